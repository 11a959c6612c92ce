//! Secrets in URLs and headers.

use super::cue::Cued;
use super::is_among;
use super::looks::{self, Looks, Written};
use super::value::{self, BLANKS};
use super::verdict::{self, Holds};

/// `scheme://user:password@host`, or a token in place of the user.
pub fn url_password(place: Cued<'_>) -> Option<&str> {
    let url = place.after().split(|c: char| c.is_whitespace() || "\"'`\\".contains(c)).next()?;
    let authority = url.split('/').next()?;
    // People paste passwords that have a slash, too.
    let has_slash = !authority.contains('@');
    let (account, host) =
        if has_slash { url.split_once('@')? } else { authority.rsplit_once('@')? };
    let Some((user, password)) = account.split_once(':') else {
        return (!has_slash && verdict::is_secret(account, Holds::MaybeKey, Written::Literally))
            .then_some(account);
    };
    // In `host:8080?to=a@b`, the `@` is not the authority's.
    let is_port = password
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .starts_with(['?', ',', '#', '/', ')']);
    if is_port || user.contains(['?', '[', '/']) || (has_slash && looks::of(password) < Looks::Odd)
    {
        return None;
    }
    if looks::of(user) >= Looks::Hash && is_among(password, "x-oauth-basic x") {
        return Some(user);
    }
    let is_secret = verdict::is_secret(password, Holds::Password, Written::Literally);
    (is_secret && !is_stock(user, password, host)).then_some(password)
}

/// `postgres:postgres@localhost` is in every tutorial. On a host with a domain, it opens something.
fn is_stock(user: &str, password: &str, host: &str) -> bool {
    let host = host.split(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c)).next();
    let host = host.unwrap_or_default().trim_end_matches('.');
    let is_local = !host.contains('.') || is_among(host, "127.0.0.1 0.0.0.0 host.docker.internal");
    is_local && user == password && looks::of(password) == Looks::Word
}

/// `user:password@tcp(host)`, as Go's MySQL driver has it.
pub fn dsn_password(place: Cued<'_>) -> Option<&str> {
    let account =
        place.before().rsplit(|c: char| c.is_whitespace() || "\"'`=".contains(c)).next()?;
    let (user, password) = account.rsplit("://").next()?.split_once(':')?;
    let host = place.after();
    (verdict::is_secret(password, Holds::Password, Written::Literally)
        && !is_stock(user, password, host))
    .then_some(password)
}

/// `user/password@host`.
pub fn oracle_password(place: Cued<'_>) -> Option<&str> {
    let (account, _) = value::read(place.after())?.text.split_once('@')?;
    let (_, password) = account.split_once('/')?;
    verdict::is_secret(password, Holds::Password, Written::Literally).then_some(password)
}

/// The text after a header's name, whether in a request, a dictionary or a call.
fn header_text(place: Cued<'_>) -> Option<&str> {
    let rest = place.after().trim_start_matches(['"', '\'', '`', '\\', ']', '*']);
    let text = rest.trim_start_matches([' ', '\t', ':', '=', '>', ',', '*']);
    (text != rest).then(|| text.trim_start_matches("\\\"").trim_start_matches(['"', '\'', '`']))
}

/// `Authorization: Basic x`, with any scheme or none.
pub fn authorization(place: Cued<'_>) -> Option<&str> {
    const SCHEMES: &str = "bearer basic token bot apikey api-key key oauth ssws jwt negotiate ntlm";
    // `AWS::Config::AggregationAuthorization` is a type.
    let text = header_text(place)
        .filter(|_| !place.before().trim_end_matches(char::is_alphabetic).ends_with("::"))?;
    let first = value::read(text)?;
    if verdict::is_secret(first.text, Holds::MaybeKey, Written::Loosely) {
        return Some(first.text);
    }
    let credential = value::read(first.rest.strip_prefix(' ')?)?.text;
    if !is_among(first.text, SCHEMES) {
        return verdict::is_secret(credential, Holds::MaybeKey, Written::Loosely)
            .then_some(credential);
    }
    // Short credentials in Base64 may have no digit.
    let is_plain = looks::of(credential) == Looks::Word
        && credential.chars().skip(1).filter(char::is_ascii_uppercase).count() < 3;
    let is_name = !credential.contains(|c: char| c.is_lowercase() || c.is_numeric());
    (!is_plain && !is_name && verdict::is_secret(credential, Holds::Password, Written::Literally))
        .then_some(credential)
}

/// `Bearer x` without its header.
pub fn bearer(place: Cued<'_>) -> Option<&str> {
    let token = value::read(place.after())?.text;
    verdict::is_secret(token, Holds::MaybeKey, Written::Loosely).then_some(token)
}

/// A session's cookie without its header. An agent's session has a UUID, which stays.
pub fn session(place: Cued<'_>) -> Option<&str> {
    let value = value::read(place.after())?.text;
    verdict::is_secret(value, Holds::Unknown, Written::Loosely).then_some(value)
}

/// The values in `Cookie: a=x; b=y` that could be a session's.
pub fn cookies(place: Cued<'_>) -> Vec<&str> {
    const SESSIONS: [&str; 5] = ["sess", "sid", "auth", "token", "remember"];
    let mut secrets = Vec::new();
    let mut rest = header_text(place).unwrap_or_default();
    loop {
        let after =
            rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        let name = rest[..rest.len() - after.len()].to_ascii_lowercase();
        let Some(value) = after.strip_prefix('=').and_then(value::read) else { return secrets };
        let is_session = SESSIONS.iter().any(|part| name.contains(part));
        let holds = if is_session { Holds::Key } else { Holds::Unknown };
        if verdict::is_secret(value.text, holds, Written::Literally) {
            secrets.push(value.text);
        }
        rest = value.rest.strip_prefix(';').unwrap_or_default().trim_start_matches(BLANKS);
    }
}
