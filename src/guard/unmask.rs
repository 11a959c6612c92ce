//! An agent reads a note with markers in it, changes a sentence, and writes the whole text back.
//! The markers must not then take the place of what they hid.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::{control_pictures, host_tags, invisible, outgoing};
use crate::error::{Error, ErrorKind, Result};
use crate::secrets;

/// A line of the old text that a reader saw with a marker, even if the note itself has that marker.
/// A private key goes on over the next lines, which the reader saw empty.
struct Masked<'a> {
    /// The first line's place in the old text.
    at: usize,
    seen: Vec<&'a str>,
    hidden: Vec<&'a str>,
}

impl<'a> Masked<'a> {
    /// The first line, without the start and the end that the reader saw.
    fn behind_markers(&self) -> &'a str {
        let (seen, hidden) = (self.seen[0], self.hidden[0]);
        let same = |(a, b): &(char, char)| a == b;
        let start =
            seen.chars().zip(hidden.chars()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
        let ends = seen[start..].chars().rev().zip(hidden[start..].chars().rev());
        let end: usize = ends.take_while(same).map(|(c, _)| c.len_utf8()).sum();
        &hidden[start..hidden.len() - end]
    }
}

/// A marked line as it was read. *Twins* are lines that read the same and hide different text. They
/// are told apart by their *anchor*: the nearest line above that both texts have exactly once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spot<'a> {
    seen: &'a str,
    anchor: Option<&'a str>,
}

/// How often a text has each line.
struct Tally<'a>(HashMap<&'a str, usize>);

impl<'a> Tally<'a> {
    fn of(text: &'a str) -> Self {
        let mut counts = HashMap::default();
        for line in text.lines() {
            *counts.entry(line).or_default() += 1;
        }
        Self(counts)
    }

    fn count(&self, line: &str) -> usize {
        self.0.get(line).copied().unwrap_or(0)
    }
}

pub struct Unmasked {
    pub text: String,
    /// How many markers gave way to what they hid.
    pub restored: usize,
}

/// `new`, in which each line that is a guarded reading of a line of `old` is that line again.
/// `None` if there is no such line. Fails if what a marker hid has no sure place: its line was
/// changed, or only some of several twins are left.
pub fn restore(old: &str, new: &str) -> Result<Option<Unmasked>> {
    if !new.contains(secrets::MARK) && new.is_ascii() {
        return Ok(None);
    }
    let (in_old, in_new) = (Tally::of(old), Tally::of(new));
    let keeps_every_line = in_old.0.iter().all(|(line, count)| in_new.count(line) >= *count);
    if keeps_every_line || markers(new).next().is_none() {
        return Ok(None);
    }
    // `show` into a pipe changes only control characters.
    let (guarded, piped) = (outgoing(old), control_pictures(old));
    let mut lost = masked_lines(old, &guarded);
    let seen_guarded: HashSet<&str> = lost.iter().map(|masked| masked.seen[0]).collect();
    lost.extend(
        masked_lines(old, &piped).into_iter().filter(|it| !seen_guarded.contains(it.seen[0])),
    );
    let is_missing = |masked: &Masked, tally: &Tally| {
        tally.count(masked.hidden[0]) < in_old.count(masked.hidden[0])
    };
    lost.retain(|masked| masked.seen == masked.hidden || is_missing(masked, &in_new));

    let (old_anchors, new_anchors) =
        (anchors(&guarded, &in_old, &in_new), anchors(new, &in_new, &in_old));
    let (unmasked, stray) = put_back(new, &lost, &old_anchors, &new_anchors);

    let in_result = Tally::of(&unmasked.text);
    for masked in lost.iter().filter(|it| it.seen != it.hidden && is_missing(it, &in_result)) {
        let Some(marker) = markers(masked.seen[0]).find(|it| stray.contains(it)) else { continue };
        // An edit of the true text, such as a link's repair, may change a line and keep its secret.
        let behind = masked.behind_markers();
        if unmasked.text.matches(behind).count() < old.matches(behind).count() {
            let message = format!(
                "the new text has the marker {marker} where the note has text that it hides"
            );
            return Err(Error::new(ErrorKind::Invalid, message).with_hint(
                "nothing was changed; leave a marked line as and where you read it, or remove its marker",
            ));
        }
    }
    Ok((unmasked.restored > 0).then_some(unmasked))
}

#[derive(Clone, Copy)]
struct Anchor<'a> {
    line: &'a str,
    /// Whether the other text has all the lines since, so that this is still the same passage.
    is_unbroken: bool,
}

/// For each line of `text`, the nearest anchor above it.
fn anchors<'a>(text: &'a str, own: &Tally, other: &Tally) -> Vec<Anchor<'a>> {
    let mut nearest = Anchor { line: "", is_unbroken: true };
    let mut all = Vec::new();
    for line in text.lines() {
        all.push(nearest);
        if line.is_empty() || markers(line).next().is_some() {
            continue;
        }
        match (own.count(line), other.count(line)) {
            (1, 1) => nearest = Anchor { line, is_unbroken: true },
            (_, 0) => nearest.is_unbroken = false,
            _ => {}
        }
    }
    // A key at the very end leaves an empty last line, which `lines` does not count.
    all.push(nearest);
    all
}

/// `new` with the hidden text of each marked line that has a sure place among the `lost` ones,
/// and the markers of the lines that have none.
fn put_back<'a>(
    new: &'a str,
    lost: &[Masked<'a>],
    old_anchors: &[Anchor<'a>],
    new_anchors: &[Anchor<'a>],
) -> (Unmasked, HashSet<String>) {
    let mut first_hidden = HashMap::default();
    let twins: HashSet<&str> = lost
        .iter()
        .filter(|masked| {
            *first_hidden.entry(masked.seen[0]).or_insert(&masked.hidden) != &masked.hidden
        })
        .map(|masked| masked.seen[0])
        .collect();
    let spot = |seen: &'a str, anchor: &Anchor<'a>| Spot {
        seen,
        anchor: twins.contains(seen).then_some(anchor.line),
    };
    let mut waiting: HashMap<Spot, VecDeque<&Masked>> = HashMap::default();
    for masked in lost {
        waiting.entry(spot(masked.seen[0], &old_anchors[masked.at])).or_default().push_back(masked);
    }
    let mut places: HashMap<Spot, Vec<Anchor>> = HashMap::default();
    for (line, anchor) in new.lines().zip(new_anchors).filter(|(line, _)| twins.contains(line)) {
        places.entry(spot(line, anchor)).or_default().push(*anchor);
    }
    for (spot, places) in &places {
        let Some(twins) = waiting.get_mut(spot) else { continue };
        // A twin may have gone with its heading. If one of two under a heading is gone, nothing says which.
        if twins.len() > places.len() && places.iter().all(|anchor| anchor.is_unbroken) {
            twins.retain(|masked| old_anchors[masked.at].is_unbroken);
        }
        if twins.len() != places.len() {
            twins.clear();
        }
    }

    let (mut text, mut restored) = (String::with_capacity(new.len()), 0);
    let mut stray = HashSet::default();
    let mut lines = new.split_inclusive('\n').zip(new_anchors).peekable();
    while let Some((line, anchor)) = lines.next() {
        let Some(masked) =
            waiting.get_mut(&spot(content(line), anchor)).and_then(VecDeque::pop_front)
        else {
            stray.extend(markers(line));
            text.push_str(line);
            continue;
        };
        for seen in &masked.seen[1..] {
            lines.next_if(|(line, _)| content(line) == *seen);
        }
        let end = &line[content(line).len()..];
        text.push_str(&masked.hidden.join(if end.is_empty() { "\n" } else { end }));
        text.push_str(end);
        restored += usize::from(masked.seen != masked.hidden);
    }
    (Unmasked { text, restored }, stray)
}

fn masked_lines<'a>(text: &'a str, reading: &'a str) -> Vec<Masked<'a>> {
    let mut all: Vec<Masked> = Vec::new();
    let mut follows_masked = false;
    let lines = text.lines().zip(reading.lines().chain(std::iter::repeat("")));
    for (at, (hidden, seen)) in lines.enumerate() {
        let is_marked = markers(seen).next().is_some();
        let goes_on = follows_masked && !is_marked && (hidden != seen || seen.is_empty());
        match all.last_mut() {
            Some(last) if goes_on => {
                last.seen.push(seen);
                last.hidden.push(hidden);
            }
            _ if is_marked => all.push(Masked { at, seen: vec![seen], hidden: vec![hidden] }),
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
