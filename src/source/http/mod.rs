//! HTTP: the one configured client, and the fetching of a page. The address rule is applied in the
//! resolver, so the addresses that were checked are the ones connected to, on every redirect.

use std::io::Read;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::config::{Config, ConfigBuilder, RedirectAuthHeaders};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::{Host, Url};

use super::format::{self, Clues, Document};
use super::{SIZE_LIMIT, Unreadable, printable};
use crate::env::Env;
use crate::error::Result;
use crate::secrets::redact;

const REDIRECT_LIMIT: usize = 5;
/// The longest that a server may stay silent.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// A client for a URL that we trust: proxy variables, the system's certificates and a limit on
/// silence. It follows redirects, with credentials only to the same host, leaves the status to the
/// caller, and has no address rule and no limit on total time.
pub fn agent(env: &Env, url: &str) -> Result<Agent> {
    let proxy = parse(url).and_then(|url| proxy(&|name| env.var(name), &url));
    let config = settings(proxy.map_err(|why| why.about(&label(url)))?);
    let config = config.redirect_auth_headers(RedirectAuthHeaders::SameHost);
    Ok(config.http_status_as_error(false).build().new_agent())
}

/// A client that reaches only this machine: no proxy and no redirect. The caller limits its time.
pub fn loopback_agent() -> Agent {
    let config = settings(None).max_redirects(0).http_status_as_error(false).timeout_per_read(None);
    let guard = Guard(Arc::new(|address| address.ip().is_loopback()));
    Agent::with_parts(config.build(), DefaultConnector::default(), guard)
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but is far quicker to build")]
fn settings(proxy: Option<Proxy>) -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy)
        .user_agent(concat!("agent-notes/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(SILENCE_LIMIT))
        .timeout_connect(Some(SILENCE_LIMIT))
        .timeout_per_read(Some(SILENCE_LIMIT))
}

type Variables<'a> = dyn Fn(&str) -> Option<&'a str> + 'a;

/// The proxy for one URL, chosen as curl chooses it.
fn proxy(variables: &Variables, url: &Url) -> Result<Option<Proxy>, Unreadable> {
    let either = |name: &str| variables(name).or_else(|| variables(&name.to_uppercase()));
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let exempt = either("no_proxy").unwrap_or_default().split(',').any(|entry| {
        let domain = entry.trim().trim_start_matches(['*', '.']).to_lowercase();
        let front = host.strip_suffix(&domain).filter(|_| !domain.is_empty());
        entry.trim() == "*" || front.is_some_and(|front| front.is_empty() || front.ends_with('.'))
    });
    let chosen = either(&format!("{}_proxy", url.scheme())).or_else(|| either("all_proxy"));
    let Some(chosen) = chosen.filter(|_| !exempt) else { return Ok(None) };
    let proxy = Proxy::new(chosen).map_err(|_| {
        Unreadable::new("the proxy variable is not a URL", "check HTTPS_PROXY and HTTP_PROXY")
    })?;
    if !matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) {
        return Err(Unreadable::new(
            "the proxy is a SOCKS proxy, and only HTTP proxies are supported",
            "set HTTPS_PROXY and HTTP_PROXY to an HTTP proxy, or name this host in NO_PROXY",
        ));
    }
    Ok(Some(proxy))
}

/// Whether an address belongs to the open internet, rather than to this machine or its network.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => !matches!(
            v4.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 168, ..]
                | [192, 0, 0, _]
                | [198, 18..=19, ..]
        ),
        IpAddr::V6(v6) => match v6.segments() {
            // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
            [0, 0, 0, 0, 0, 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Teredo hides one.
            [0x2001, 0, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// The URL without its credentials, tokens and fragment.
pub fn label(url: &str) -> String {
    let plain = Url::parse(url).map(|mut url| {
        let _ = (url.set_username(""), url.set_password(None));
        url.set_fragment(None);
        String::from(url)
    });
    printable(&redact(plain.as_deref().unwrap_or(url)).text)
}

#[derive(Debug)]
pub(super) struct Page {
    url: Url,
    content_type: String,
    bytes: Vec<u8>,
}

impl Page {
    pub(super) fn convert(self, limits: super::Limits) -> Result<Document, Unreadable> {
        let url = label(self.url.as_str());
        let name = crate::text::path::name(self.url.path());
        let clues =
            Clues { name, content_type: &self.content_type, url: Some(&url), in_folder: false };
        format::convert(self.bytes, &clues, limits)
    }
}

pub(super) fn fetch(env: &Env, url: &str, allow_private: bool) -> Result<Page, Unreadable> {
    let rule: Rule = Arc::new(move |address| allow_private || is_public(address.ip()));
    follow(&|name| env.var(name), url, &rule, TIME_LIMIT)
}

type Rule = Arc<dyn Fn(&SocketAddr) -> bool + Send + Sync>;

fn parse(url: &str) -> Result<Url, Unreadable> {
    let url = Url::parse(url)
        .map_err(|cause| Unreadable::new(format!("not a valid URL ({cause})"), "check the URL"))?;
    if !matches!(url.scheme(), "http" | "https") {
        let reason = format!("only http and https are fetched, not {}", url.scheme());
        return Err(Unreadable::new(reason, "download it, then ingest the file"));
    }
    Ok(url)
}

fn follow(
    variables: &Variables,
    url: &str,
    rule: &Rule,
    time: Duration,
) -> Result<Page, Unreadable> {
    let started = Instant::now();
    let mut url = parse(url)?;
    for _ in 0..=REDIRECT_LIMIT {
        url.set_fragment(None);
        let proxy = proxy(variables, &url)?;
        let guard = if proxy.is_some() {
            check_before_proxy(&url, rule).map_err(explain)?;
            // Only the proxy is connected to, and the user chose it.
            Guard(Arc::new(|_| true))
        } else {
            Guard(rule.clone())
        };
        let left = time.saturating_sub(started.elapsed());
        let config = settings(proxy).max_redirects(0).http_status_as_error(false);
        let config = config.timeout_global(Some(left)).build();
        let agent = Agent::with_parts(config, DefaultConnector::default(), guard);
        let response = agent.get(url.as_str()).call().map_err(explain)?;
        let header = |name: &str| {
            response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()))
        };
        let status = response.status();
        if let Some(location) = header("location").filter(|_| status.is_redirection()) {
            url = parse(url.join(&location).as_ref().map_or(&location, Url::as_str))?;
            continue;
        } else if !status.is_success() {
            let hint = "check the URL; if the page needs a login, save it and ingest the file";
            return Err(Unreadable::new(format!("the server answered {status}"), hint));
        } else if response.body().content_length().is_some_and(|length| length > SIZE_LIMIT) {
            return Err(Unreadable::too_large(SIZE_LIMIT));
        }
        let content_type = header("content-type").unwrap_or_default().to_lowercase();
        // The limit counts bytes after decompression.
        let mut body = response.into_body().into_reader().take(SIZE_LIMIT + 1);
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).map_err(|cause| explain(cause.into()))?;
        if bytes.len() as u64 > SIZE_LIMIT {
            return Err(Unreadable::too_large(SIZE_LIMIT));
        }
        return Ok(Page { url, content_type, bytes });
    }
    Err(Unreadable::new(format!("more than {REDIRECT_LIMIT} redirects"), "give the final URL"))
}

/// A proxy resolves the name itself, and may know names that this machine does not.
fn check_before_proxy(url: &Url, rule: &Rule) -> Result<(), ureq::Error> {
    let named = matches!(url.host(), Some(Host::Domain(_)));
    match url.socket_addrs(|| None) {
        Ok(addresses) => check(&addresses, rule),
        Err(_) if named => Ok(()),
        Err(cause) => Err(cause.into()),
    }
}

fn check(addresses: &[SocketAddr], rule: &Rule) -> Result<(), ureq::Error> {
    let Some(refused) = addresses.iter().find(|address| !rule(address)) else { return Ok(()) };
    let reason = format!("{} is a loopback, private or link-local address", refused.ip());
    Err(ureq::Error::Other(reason.into()))
}

struct Guard(Rule);

impl std::fmt::Debug for Guard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Guard")
    }
}

impl Resolver for Guard {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        check(&addresses, &self.0)?;
        Ok(addresses)
    }
}

fn explain(error: ureq::Error) -> Unreadable {
    match error {
        ureq::Error::Other(refusal) => {
            Unreadable::new(refusal.to_string(), "pass --allow-private if you trust it")
        }
        ureq::Error::Timeout(_) => Unreadable::new(
            "timed out waiting for the server",
            "try again later, or download it and ingest the file",
        ),
        other => Unreadable::new(other.to_string(), "check the URL, the network and any proxy"),
    }
}

#[cfg(test)]
mod tests;
