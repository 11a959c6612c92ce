use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use super::*;
use crate::source::tests::{PDF_TEXT, pdf};

/// Gives every request the same answer, and a `CONNECT` its tunnel first.
fn serve(head: &str, body: &[u8]) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let answer =
        [format!("HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").as_bytes(), body].concat();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut lines =
                BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
            let mut request = || lines.by_ref().take_while(|l| !l.is_empty()).collect::<String>();
            if request().starts_with("CONNECT") {
                let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
                request();
            }
            let _ = stream.write_all(&answer);
        }
    });
    address
}

fn anywhere() -> Rule {
    Arc::new(|_| true)
}

fn get(server: SocketAddr, rule: &Rule) -> Result<Document, Unreadable> {
    follow(&|_| None, &format!("http://{server}/get?id=7"), rule, TIME_LIMIT)?
        .convert(Default::default())
}

#[test]
fn only_addresses_of_the_open_internet_are_public() {
    let private = "127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 169.254.1.1 100.64.0.1 \
        255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:a00:1::";
    for address in private.split(' ') {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
    for address in ["172.32.0.1", "100.128.0.1", "2a00::1", "::ffff:172.32.0.1"] {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn the_rule_holds_for_the_first_address_and_after_a_redirect() {
    let target = serve("200 OK", b"inside");
    let public: Rule = Arc::new(|address| is_public(address.ip()));
    assert!(get(target, &public).unwrap_err().hint.contains("--allow-private"));
    let front = serve(&format!("302 Found\r\nLocation: http://{target}/"), b"");
    let only_front: Rule = Arc::new(move |address| *address == front);
    assert!(get(front, &only_front).unwrap_err().hint.contains("--allow-private"));
    assert_eq!(get(front, &anywhere()).unwrap().text, "inside\n");
}

#[test]
fn a_pdf_is_known_by_its_content() {
    let server = serve("200 OK\r\nContent-Type: application/octet-stream", &pdf(PDF_TEXT));
    assert!(get(server, &anywhere()).unwrap().text.contains("returned in cents"));
}

#[test]
fn a_page_is_read_in_its_declared_charset_without_scripts_or_menus() {
    let page =
        "<title>返金</title><nav>Menu</nav><script>run()</script><p>返金は三十日以内です。</p>";
    for (header, meta) in [("; charset=Shift_JIS", ""), ("", "<meta charset=\"Shift_JIS\">")] {
        let page = format!("{meta}{page}");
        let head = format!("200 OK\r\nContent-Type: text/html{header}");
        let server = serve(&head, &encoding_rs::SHIFT_JIS.encode(&page).0);
        assert_eq!(get(server, &anywhere()).unwrap().text, "# 返金\n\n返金は三十日以内です。\n");
    }
}

#[test]
fn a_bad_answer_is_named() {
    for (head, cause) in [
        ("404 Not Found", "404"),
        ("302 Found\r\nLocation: /again", "5 redirects"),
        ("302 Found\r\nLocation: file:///nowhere", "only http and https"),
        ("200 OK\r\nContent-Length: 9999999999", "larger than"),
        ("200 OK\r\nContent-Length: 100", "disconnected"),
    ] {
        let reason = get(serve(head, b"text"), &anywhere()).unwrap_err().reason;
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn a_silent_server_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let why = follow(&|_| None, &url, &anywhere(), Duration::from_millis(50)).unwrap_err();
    assert!(why.reason.contains("timed out"), "{why:?}");
}

#[test]
fn a_proxy_is_used_unless_the_host_is_exempt_and_does_not_lift_the_rule() {
    let url = format!("http://{}/", serve("200 OK", b"direct"));
    let proxy = format!("http://{}", serve("200 OK", b"proxied"));
    let through = |exempt: &'static str, rule: Rule| {
        let variables = |name: &str| match name {
            "HTTP_PROXY" => Some(proxy.as_str()),
            "no_proxy" => Some(exempt),
            _ => None,
        };
        follow(&variables, &url, &rule, TIME_LIMIT).map(|page| page.bytes)
    };
    assert_eq!(through("other.test", anywhere()).unwrap(), b"proxied");
    assert_eq!(through("other.test, 127.0.0.1", anywhere()).unwrap(), b"direct");
    assert!(through("", Arc::new(|_| false)).unwrap_err().hint.contains("--allow-private"));
}

#[test]
fn a_label_holds_no_credentials() {
    let url = "https://me:tulip@docs.test/a?token=q7Zr2LmX9vTb#top";
    assert_eq!(label(url), "https://docs.test/a?token=REDACTED");
}
