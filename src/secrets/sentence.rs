//! Sentences in which the secret does not follow its name.

use super::cue::Cued;
use super::is_among;
use super::looks::{self, Looks, Written};
use super::named::FindNames;
use super::value;
use super::verdict::{self, Holds};

/// "Use x as the password", "x is my API key".
pub fn before_its_name<'a>(place: Cued<'a>, names_in: FindNames) -> Option<&'a str> {
    let value = value::read(place.before().rsplit([' ', '\n', '[', '(', '|']).next()?)?;
    if !value.rest.is_empty() || looks::of(value.text) < Looks::Odd {
        return None;
    }
    let words = value::first_line(place.after()).split(['.', ',', ';']).next()?;
    let mut holds = None;
    for name in names_in(&words[..words.floor_char_boundary(40)]) {
        let next = name.beyond.split_whitespace().next();
        if name.before.matches(' ').count() <= 2
            && next.is_none_or(|it| is_among(it, "for of to and"))
        {
            holds = holds.max(Some(name.holds));
        }
    }
    verdict::is_secret(value.text, holds?, Written::Loosely).then_some(value.text)
}

/// "The login is ann / x", "credentials: ann:x".
pub fn after_a_user(place: Cued<'_>) -> Option<&str> {
    let line = value::first_line(place.after());
    let line = &line[..line.floor_char_boundary(120)];
    let (aside, rest) =
        [": ", ":** ", " is ", " are "].iter().find_map(|verb| line.split_once(verb))?;
    if !aside.trim_matches('*').is_empty() && !aside.starts_with(" for ") {
        return None;
    }
    let rest = &place.after()[line.len() - rest.len()..];
    let user = value::read(rest)?;
    let password = match user.rest.strip_prefix(" / ") {
        Some(rest) => value::read(rest)?.text,
        None => user.text.split_once(':').filter(|(_, it)| !it.starts_with('/'))?.1,
    };
    verdict::is_secret(password, Holds::Password, Written::Loosely).then_some(password)
}
