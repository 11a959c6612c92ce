//! An agent reads a note with markers in it, changes a sentence, and writes the whole text back.
//! The markers must not then take the place of what they hid.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{control_pictures, host_tags, invisible, outgoing};
use crate::error::{Error, ErrorKind, Result};
use crate::secrets;

/// A line of the old text that a reader saw with a marker. A private key goes on over the next
/// lines, which the reader saw empty.
struct Masked<'a> {
    seen: Vec<&'a str>,
    hidden: Vec<&'a str>,
}

pub struct Unmasked {
    pub text: String,
    /// How many markers gave way to what they hid.
    pub restored: usize,
}

/// `new`, in which each line that is a guarded reading of a line of `old` is that line again.
/// `None` if there is no such line. Fails if a marked line was changed, so that what it hid has no place.
pub fn restore(old: &str, new: &str) -> Result<Option<Unmasked>> {
    if !new.contains(secrets::MARK) && new.is_ascii() {
        return Ok(None);
    }
    let old_lines: HashSet<&str> = old.lines().collect();
    if !new.lines().any(|line| markers(line).next().is_some() && !old_lines.contains(line)) {
        return Ok(None);
    }
    let new_lines: HashSet<&str> = new.lines().collect();
    // `show` into a pipe changes only control characters.
    let readings = [outgoing(old), control_pictures(old)];
    let mut lost: HashMap<&str, VecDeque<Masked>> = HashMap::default();
    for (which, reading) in readings.iter().enumerate() {
        let earlier: HashSet<&str> = lost.keys().copied().collect();
        for masked in masked_lines(old, reading) {
            let is_repeat = which > 0 && earlier.contains(masked.seen[0]);
            if !is_repeat && !new_lines.contains(masked.hidden[0]) {
                lost.entry(masked.seen[0]).or_default().push_back(masked);
            }
        }
    }

    let (mut text, mut restored) = (String::with_capacity(new.len()), 0);
    let mut lines = new.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let Some(masked) = lost.get_mut(content(line)).and_then(VecDeque::pop_front) else {
            text.push_str(line);
            continue;
        };
        for seen in &masked.seen[1..] {
            lines.next_if(|line| content(line) == *seen);
        }
        let end = &line[content(line).len()..];
        text.push_str(&masked.hidden.join(if end.is_empty() { "\n" } else { end }));
        text.push_str(end);
        restored += 1;
    }

    let kept: HashSet<&str> = text.lines().collect();
    for masked in lost.values().flatten().filter(|masked| !kept.contains(masked.hidden[0])) {
        let is_added = |marker: &String| text.matches(marker).count() > old.matches(marker).count();
        if let Some(marker) = markers(masked.seen[0]).find(is_added) {
            let message = format!(
                "the new text has the marker {marker} where the note has text that it hides"
            );
            return Err(Error::new(ErrorKind::Invalid, message).with_hint(
                "nothing was changed; leave a marked line exactly as you read it, or remove its marker",
            ));
        }
    }
    Ok((restored > 0).then_some(Unmasked { text, restored }))
}

fn masked_lines<'a>(text: &'a str, reading: &'a str) -> Vec<Masked<'a>> {
    let mut all: Vec<Masked> = Vec::new();
    let mut follows_masked = false;
    for (hidden, seen) in text.lines().zip(reading.lines().chain(std::iter::repeat(""))) {
        let is_marked = markers(seen).next().is_some();
        let goes_on = follows_masked && !is_marked && (hidden != seen || seen.is_empty());
        match all.last_mut() {
            Some(last) if goes_on => {
                last.seen.push(seen);
                last.hidden.push(hidden);
            }
            _ if hidden != seen => all.push(Masked { seen: vec![seen], hidden: vec![hidden] }),
            _ => {}
        }
        follows_masked = goes_on || hidden != seen;
    }
    // Blank lines belong to a key only if more of it follows them.
    for masked in &mut all {
        while masked.hidden.len() > 1 && masked.hidden.last() == Some(&"") {
            masked.hidden.pop();
            masked.seen.pop();
        }
    }
    all
}

fn markers(line: &str) -> impl Iterator<Item = String> {
    let is_marker =
        |c: &char| matches!(*c, invisible::MARKER | host_tags::MARKER | '\u{2400}'..='\u{241f}');
    let word = line.contains(secrets::MARK).then(|| secrets::MARK.to_owned());
    word.into_iter().chain(line.chars().filter(is_marker).map(String::from))
}

fn content(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}
