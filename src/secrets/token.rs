//! Secrets that are known by their own shape: service tokens, JWTs and private key blocks.

use super::cue::Cued;
use super::looks::{self, Looks};

/// The cue and at least `length` more letters, digits and characters of `also`.
pub fn prefixed<'a>(place: Cued<'a>, also: &str, length: usize) -> Option<&'a str> {
    if place.is_inside_a_word() {
        return None;
    }
    let after = place.after();
    let end = after.find(|c: char| !c.is_ascii_alphanumeric() && !also.contains(c));
    let body = after[..end.unwrap_or(after.len())].trim_end_matches('.');
    if body.len() < length || is_sample(body) {
        return None;
    }
    // A file may be called `sk-ant-keys-are-rotated-monthly`.
    let is_name = body.matches(['-', '_']).count() * 8 > body.len() || length < 20;
    let is_name = is_name && body.contains(['-', '_']) && looks::of(body) < Looks::Hash;
    (!is_name).then(|| place.with_cue(body.len()))
}

/// Only long markers count here: a short one such as `xxx` turns up in real tokens by chance.
fn is_sample(body: &str) -> bool {
    const MARKS: [&str; 7] =
        ["xxxxxxxx", "00000000000000", "example", "redacted", "placeholder", "your-", "your_"];
    let lower = body.to_ascii_lowercase();
    MARKS.iter().any(|mark| lower.contains(mark))
}

/// An AWS key's id has a fixed length, which tells it from a stretch of some longer encoding.
pub fn aws_key(place: Cued<'_>) -> Option<&str> {
    let is_base32 = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    prefixed(place, "", 16).filter(|key| key.len() == 20 && key.bytes().all(is_base32))
}

/// Any JSON starts with `eyJ` in Base64, but only a web token has parts with dots between them.
pub fn web_token(place: Cued<'_>) -> Option<&str> {
    prefixed(place, "_-.", 20).filter(|token| {
        let mut parts = token.split('.').skip(1);
        parts.next().is_some_and(|claims| claims.starts_with("eyJ")) || parts.count() == 3
    })
}

/// From `-----BEGIN` to the footer, or to the last line of Base64 if the key was cut off.
pub fn private_key(place: Cued<'_>) -> Option<&str> {
    let (label, rest) = place.after().split_once("-----")?;
    if label.len() > 40 || !label.contains("PRIVATE KEY") {
        return None;
    }
    let footer = format!("-----END {label}-----");
    let body = rest.split("-----").next().unwrap_or(rest);
    let is_closed = rest[body.len()..].starts_with(&footer);
    let is_bare = body.trim().len() >= 8 && body.chars().all(|c| is_base64(c) || c < ' ');
    let length = if is_closed && (is_bare || encoded_length(body) > 0) {
        body.len() + footer.len()
    } else {
        // A quoted key that was cut off does not go on into the next item or property.
        let quote = body.find(['"', '\'']).unwrap_or(body.len());
        let end = body[quote..].find([',', ':', ']']).map_or(body.len(), |at| quote + at);
        Some(encoded_length(&body[..end])).filter(|length| *length > 0)?
    };
    Some(place.with_cue(label.len() + "-----".len() + length))
}

/// How far the lines of Base64 reach. Quotes, comment marks and headers may lie between them.
fn encoded_length(body: &str) -> usize {
    let has_headers = ["Proc-Type:", "Version:", "Comment:"].iter().any(|name| body.contains(name));
    let (mut at, mut end, mut short_words) = (0, 0, 0);
    for piece in body.split_inclusive(|c| !is_base64(c)) {
        if at - end > 160 || (short_words > 2 && !(has_headers && end == 0)) {
            break;
        }
        let word = piece.trim_end_matches(|c| !is_base64(c));
        let last_line = end > 0 && at - end <= 2 && word.ends_with('=');
        if last_line || (word.len() >= 24 && word.contains(|c: char| c.is_ascii_uppercase())) {
            (end, short_words) = (at + word.len(), 0);
        } else if word.len() > 1 {
            short_words += 1;
        }
        at += piece.len();
    }
    end
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// A bot's token follows its number and a colon.
pub fn telegram(place: Cued<'_>) -> Option<&str> {
    let digits = place.before().bytes().rev().take_while(u8::is_ascii_digit).count();
    let is_bot = (8..=12).contains(&digits) && place.cue() == ":AA";
    prefixed(place, "_-", 32).filter(|_| is_bot)?.strip_prefix(':')
}
