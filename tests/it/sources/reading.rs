//! What is read of files, folders and URLs, and what is kept out.

use super::*;
use crate::harness::column;

#[test]
fn the_pages_of_a_scan_keep_to_the_budget_join_to_the_text_and_write_nothing() {
    let text = format!("one\ntwo größe\n{}\nend\n", "ü".repeat(50));
    let world = wiki(&[("a.txt", &text)]);
    let scan = |page: u64| {
        world.memory(&["ingest", "--scan", "a.txt", "--budget", "16", "--page", &page.to_string()])
    };
    let total =
        world.json(&["ingest", "--scan", "a.txt", "--budget", "16"])["pages"].as_u64().unwrap();
    let pages: Vec<String> = (1..=total).map(|page| scan(page).ok().out).collect();
    assert!(pages.iter().all(|page| page.chars().count() <= 16));
    assert_eq!(pages.concat(), text);
    scan(total + 1).fails(2, "there is no page");
    assert_eq!(world.pipe(&["memory", "ingest", "--scan", "-"], "piped").ok().out, "piped\n");
    assert_eq!(std::fs::read_dir(&world.vault).unwrap().count(), 0);
}

#[test]
fn urls_give_readable_text_whatever_their_name_and_charset() {
    let prose = "返品は三十日以内に受け付けます。".repeat(20);
    let page = format!(
        "<html><title>返品</title><body><nav><a href=/>MENU</a></nav><script>track()</script><article><p>{prose}</p></article></body></html>"
    );
    let server = serve(vec![
        ("/get?id=7", "application/pdf", pdf(PDF_TEXT, None)),
        ("/jp", "text/html; charset=Shift_JIS", encoding_rs::SHIFT_JIS.encode(&page).0.into()),
    ]);
    let world = wiki(&[]);
    world.memory(&["ingest", &format!("{server}/jp")]).fails(1, "--allow-private");
    for path in ["/get?id=7", "/jp"] {
        world.memory(&["ingest", &format!("{server}{path}"), "--allow-private"]).ok();
    }
    let raw = raw_text(&world);
    assert!(raw.contains("weighed at the depot") && raw.contains(&prose), "{raw}");
    assert!(!raw.contains("track()") && !raw.contains("MENU"), "{raw}");
}

#[test]
fn legacy_encodings_are_stored_as_utf8() {
    let world = wiki(&[]);
    let utf16: Vec<u8> = "\u{feff}größe eins".encode_utf16().flat_map(u16::to_le_bytes).collect();
    put(world.cwd.join("docs/a.txt"), utf16);
    put(world.cwd.join("docs/b.txt"), b"gr\xf6\xdfe zwei");
    world.memory(&["ingest", "docs"]).ok();
    assert!(raw_text(&world).contains("größe eins") && raw_text(&world).contains("größe zwei"));
}

#[test]
fn a_folder_says_what_it_left_out() {
    let world = wiki(&[
        ("app/.gitignore", "build/\n"),
        ("app/build/out.txt", "generated"),
        ("app/data.txt", "\0\0\0\0\0\0\0\0"),
        ("app/main.py", "print(1)\n"),
    ]);
    std::fs::File::create(world.cwd.join("app/huge.log")).unwrap().set_len(2 << 30).unwrap();
    let said = world.memory(&["ingest", "app"]).ok().err;
    for line in ["build/: git-ignored", "data.txt: binary", "huge.log: larger than"] {
        assert!(said.contains(line), "{said}");
    }
    assert_eq!(raw_text(&world).matches("\nFile `").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_loop_and_a_dangling_link_end_the_walk_and_count_nothing_twice() {
    let world = wiki(&[("docs/a.md", "Only once.\n")]);
    std::os::unix::fs::symlink(".", world.cwd.join("docs/loop")).unwrap();
    std::os::unix::fs::symlink("gone", world.cwd.join("docs/dangling")).unwrap();
    let report = world.json(&["ingest", "docs"]);
    assert_eq!(report["files"], 1);
    assert_eq!(column(&report["skipped"], "path"), ["dangling", "loop"]);
}

#[cfg(unix)]
#[test]
fn no_secret_reaches_the_vault_the_cache_the_journal_or_the_model() {
    let key = "q7Zr2LmX9vTb4KcW8nYd3HsF6jPg5RaE1uNo";
    let edge = |word: &str| format!("-----{word} RSA PRIVATE KEY-----");
    let script = format!("DB_PASSWORD=tulip-4471\n{}\n{key}\n{}\n", edge("BEGIN"), edge("END"));
    let token = format!("ghp_{key}");
    let mut world = wiki(&[
        ("app/.env", "A=tulip-4471"),
        ("app/run.sh", &script),
        (&format!("app/{token}.txt"), "x"),
    ]);
    script_model(&mut world, "", "title: App\nsummary: DB_PASSWORD=tulip-4471");
    let said = world.memory(&["ingest", "app", "--llm"]).ok().err;
    assert!(said.contains("2 secrets") && said.contains(".env: credential file"), "{said}");
    world
        .memory(&[
            "ingest",
            &token,
            &script,
            &format!("Key {token}"),
            &token,
            &token,
            "--agent",
            &token,
        ])
        .ok();
    world.memory(&["compile", "Key REDACTED", "--body", &script, "--confidence", "medium"]).ok();

    let prompt = std::fs::read_to_string(world.top.join("prompt.txt")).unwrap();
    assert!(prompt.contains("DB_PASSWORD=REDACTED"));
    let all = (prompt + &text_below(&world.vault) + &text_below(&world.home)).to_lowercase();
    assert!(!all.contains("tulip-4471") && !all.contains(&key[..12].to_lowercase()));

    world.memory(&["ingest", "app/run.sh", "--keep-secrets"]).ok();
    assert!(raw_text(&world).contains("tulip-4471"));
}

#[test]
fn a_scan_of_a_folder_starts_with_its_tree_and_ends_with_housekeeping() {
    let in_order = [
        "README.md",
        "GUIDE.md",
        "docs/security.md",
        "Cargo.toml",
        "src/main.rs",
        "build.rs",
        "src/history.rs",
        "examples/a.rs",
        "tests/a.rs",
        "CHANGELOG.md",
        "LICENSE-MIT",
        ".github/ci.yml",
    ];
    let world = wiki(&[]);
    in_order.iter().for_each(|name| put(world.cwd.join("app").join(name), "text\n"));
    let text = world.memory(&["ingest", "--scan", "app"]).ok().out;
    assert!(text.starts_with("--- TREE ---\n./: README.md, GUIDE.md, Cargo.toml,"), "{text}");
    assert!(text.contains("\nsrc/: main.rs, history.rs\n"), "{text}");
    let files: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("--- FILE: ")?.strip_suffix(" ---"))
        .collect();
    assert_eq!(files, in_order);

    (0..600).for_each(|number| put(world.cwd.join(format!("app/src/part{number}/a.rs")), "text\n"));
    let text = world.memory(&["ingest", "--scan", "app", "--budget", "4200"]).ok().out;
    assert!(
        text.contains("\nsrc/: main.rs, history.rs, and 600 more\n")
            && text.contains("FILE: README.md"),
        "{text}"
    );
}

#[test]
fn no_stub_is_made_for_a_template_a_month_or_a_common_word() {
    let world = wiki(&[(
        "adr/lib.rs",
        "/// A value.\npub struct Value;\n/// One line of a bill.\npub struct LedgerEntry;\n",
    )]);
    for (number, subject) in
        ["Billing queue", "Refund window", "Audit trail", "Tax engine"].iter().enumerate()
    {
        let lower = subject.to_lowercase();
        let record = format!(
            "# {subject}\n\nThe {lower} was agreed in March by Ana. We will review the {lower} in March again.\n\n\
            ## Who gets paged\n\nThe rota changes for the {lower}.\n\n## Rollout window\n\nIt goes out in week {number}.\n\n\
            ## Decision Outcome\n\nChosen option: a {lower}, because it is simple. The chosen option for the {lower} is cheap.\n"
        );
        put(world.cwd.join(format!("adr/{number}.md")), record);
    }
    let report = world.json(&["ingest", "adr"]);
    let stubs =
        [column(&report["concepts"], "title"), column(&report["entities"], "title")].concat();
    let subjects =
        ["Billing queue", "Refund window", "Audit trail", "Tax engine", "LedgerEntry", "Ana"];
    assert!(
        stubs.len() >= 3 && stubs.iter().all(|stub| subjects.contains(&stub.as_str())),
        "{stubs:?}"
    );
}

#[test]
fn a_stub_comes_after_any_page_that_matches() {
    let world = wiki(&[]);
    world.memory(&["ingest", "Shop", "How orders are made.", "Cart,Checkout"]).ok();
    let body = format!("{} It empties the basket, or cart.", "Payment comes first. ".repeat(40));
    world
        .pipe(&["memory", "compile", "Checkout", "--body", "-", "--confidence", "medium"], &body)
        .ok();
    let titles = column(&world.json(&["query", "cart"])["results"], "title");
    assert!(titles.contains(&"Checkout".to_owned()), "{titles:?}");
    assert_eq!(titles.last().unwrap(), "Cart");
}
