//! A remote's address. It is only ever an argument to git, and is shown without its credentials.

use std::path::Path;

use crate::env::Env;
use crate::error::{Error, Result};
use crate::secrets;

#[derive(Clone)]
pub struct Remote {
    url: String,
    /// The address without credentials.
    pub shown: String,
}

impl Remote {
    pub fn parse(env: &Env, text: &str) -> Result<Self> {
        let text = text.trim();
        let is_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
        let names_program = text.split_once("::").is_some_and(|(it, _)| it.chars().all(is_scheme));
        if text.is_empty()
            || text.starts_with('-')
            || names_program
            || text.contains(char::is_control)
        {
            return Err(Error::usage("the remote is not the address of a git repository")
                .with_hint("give an https or ssh address, or the path of a bare repository"));
        }
        let has_host = text
            .split_once(':')
            .is_some_and(|(before, _)| before.len() > 1 && !before.contains(['/', '\\']));
        let url =
            if has_host { text.to_owned() } else { env.absolute(text).to_string_lossy().into() };
        Ok(Self { shown: without_credentials(&url).0, url })
    }

    /// The whole address, for git and for the private file that remembers it.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Where it lies, if it is on this machine.
    pub fn folder(&self) -> Option<&Path> {
        Some(Path::new(self.url.strip_prefix("file://").unwrap_or(&self.url)))
            .filter(|path| path.is_absolute())
    }

    /// What git said, as it may be shown.
    pub fn scrub(&self, said: &str) -> String {
        let mut said = said.replace(&self.url, &self.shown);
        for secret in without_credentials(&self.url).1.into_iter().filter(|it| !it.is_empty()) {
            let decoded = percent_encoding::percent_decode_str(secret).decode_utf8_lossy();
            said = said.replace(secret, secrets::MARK).replace(&*decoded, secrets::MARK);
        }
        secrets::redact(&said).text.into_owned()
    }
}

/// The address that is safe to show, and the secrets that were cut from it.
fn without_credentials(url: &str) -> (String, Vec<&str>) {
    let Some((scheme, rest)) = url.split_once("://") else { return (url.to_owned(), Vec::new()) };
    // A password may hold a slash, and a path may hold an `@`.
    let is_login = |(login, _): &(&str, &str)| {
        login.split_once('/').is_none_or(|(first, _)| {
            first.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err())
        })
    };
    let (login, place) = rest.rsplit_once('@').filter(is_login).unwrap_or(("", rest));
    let (place, query) = place.split_once('?').unwrap_or((place, ""));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if scheme.contains("ssh") && !user.is_empty() {
        return (format!("{scheme}://{user}@{place}"), vec![password, query]);
    }
    // Over https a token is often given as the user's name.
    (format!("{scheme}://{place}"), vec![login, password, query])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_cut_from_addresses_and_from_what_git_says() {
        for (url, shown) in [
            ("https://ann:hunter2@git.test/a.git", "https://git.test/a.git"),
            ("https://ann:hunter2/x@git.test/a.git", "https://git.test/a.git"),
            ("https://hunter2@git.test/a.git", "https://git.test/a.git"),
            ("https://git.test:8443/@a.git?t=hunter2", "https://git.test:8443/@a.git"),
            ("ssh://git:hunter2@git.test/a.git", "ssh://git@git.test/a.git"),
        ] {
            let remote = Remote { url: url.into(), shown: without_credentials(url).0 };
            assert_eq!(remote.shown, shown);
            assert!(!remote.scrub(&format!("fatal: cannot reach '{url}/'")).contains("hunter2"));
        }
    }
}
