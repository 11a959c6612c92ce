//! Obsidian's inline syntax: math, wikilinks, tags and block ids. Each pass is linear.

use std::ops::Range;

use memchr::{memchr_iter, memchr3_iter};

use super::Link;
use super::spans::covers;

/// `text` with each wikilink replaced by what Obsidian shows for it.
pub(super) fn shown(text: &str) -> String {
    let mut plain = String::new();
    let mut done = 0;
    for link in wikilinks(text, 0, &[]) {
        let inner = text[link.span.clone()].trim_start_matches(['!', '[']).trim_end_matches(']');
        plain.push_str(&text[done..link.span.start]);
        plain.push_str(inner.split_once('|').map_or(inner, |(_, label)| label));
        done = link.span.end;
    }
    plain + &text[done..]
}

pub(super) fn wikilinks(text: &str, start: usize, opaque: &[Range<usize>]) -> Vec<Link> {
    let bytes = text.as_bytes();
    let mut links = Vec::new();
    let mut open = None;
    for at in memchr3_iter(b'[', b']', b'\n', &bytes[start..]).map(|at| at + start) {
        let doubled = bytes.get(at + 1) == Some(&bytes[at]);
        match bytes[at] {
            b'\n' => open = None,
            _ if !doubled || covers(opaque, at) => {}
            // Of nested links the inner counts.
            b'[' if !is_escaped(bytes, at) => open = Some(at + 2),
            b']' => links.extend(open.take().and_then(|inner| Link::wiki(text, inner..at))),
            _ => {}
        }
    }
    links
}

/// `$$ ... $$` anywhere, and `$...$` on one line with no space inside either sign and no digit after.
pub(super) fn math(text: &str, start: usize, hidden: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let (mut block, mut inline, mut done) = (None, None::<usize>, start);
    for at in memchr_iter(b'$', &bytes[start..]).map(|at| at + start) {
        if at < done || is_escaped(bytes, at) || hidden(at) {
            continue;
        }
        let next = bytes.get(at + 1).copied().unwrap_or(b'\n');
        if next == b'$' {
            (inline, done) = (None, at + 2);
            match block.take() {
                Some(open) => found.push(open..at + 2),
                None => block = Some(at),
            }
        } else if block.is_none() {
            let open = inline.take().filter(|&open| !bytes[open..at].contains(&b'\n'));
            match open {
                Some(open) if !bytes[at - 1].is_ascii_whitespace() && !next.is_ascii_digit() => {
                    found.push(open..at + 1)
                }
                _ => inline = (!next.is_ascii_whitespace()).then_some(at),
            }
        }
    }
    found
}

pub(super) fn tag<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    let starts_text = |text: &str| text.chars().next_back().is_none_or(char::is_whitespace);
    let recent = &before[before.floor_char_boundary(before.len().saturating_sub(8))..];
    let after_escape =
        matches!(before.as_bytes(), [.., b'\\', mark] if mark.is_ascii_punctuation());
    if !(starts_text(recent.trim_end_matches(['*', '_', '~', '=', '>', '|'])) || after_escape) {
        return None;
    }
    let ends = |c: char| {
        c.is_whitespace()
            || (c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-/".contains(c))
            || matches!(c, '\u{2000}'..='\u{206f}' | '\u{2e00}'..='\u{2e7f}')
    };
    let name = &after[..after.find(ends).unwrap_or(after.len())];
    name.contains(|c: char| !c.is_ascii_digit()).then_some(name)
}

/// The id, if a `^` between these two texts starts one.
pub fn block_id(before: &str, after: &str) -> Option<String> {
    let length =
        after.find(|c: char| !c.is_ascii_alphanumeric() && c != '-').unwrap_or(after.len());
    let ends_line = after[length..]
        .trim_start_matches([' ', '\t', '\r'])
        .chars()
        .next()
        .is_none_or(|c| c == '\n');
    let apart = before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == ']');
    (length > 0 && ends_line && apart).then(|| after[..length].to_ascii_lowercase())
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
