//! A three-way merge of lines. Unlike git's, it lets edits of neighbouring lines merge, and keeps
//! both sides' additions at one place, which is how notes grow. `None` is a conflict.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::note::blocks;

/// One side's replacement of some of the base's lines.
#[derive(Clone)]
struct Hunk<'a> {
    old: Range<usize>,
    new: &'a [&'a str],
    is_ours: bool,
}

/// The side that changed, unless both did and differ.
pub fn pick<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if ours == base || ours == theirs { Some(theirs) } else { (theirs == base).then_some(ours) }
}

pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    if let Some(text) = pick(base, ours, theirs) {
        return Some(text.to_owned());
    }
    // Otherwise whoever appends would seem to have changed the last line.
    let end = if base.contains("\r\n") { "\r\n" } else { "\n" };
    let texts = [base, ours, theirs].map(|text| {
        [text, if text.is_empty() || text.ends_with('\n') { "" } else { end }].concat()
    });
    let [base, ours, theirs] =
        texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut all = [hunks(&base, &theirs, false), hunks(&base, &ours, true)].concat();
    all.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    let all = without_repeats(&all);

    let (mut merged, mut done, mut rest) = (Vec::new(), 0, all.as_slice());
    while let Some(first) = rest.first() {
        let (mut span, mut length) = (first.old.clone(), 1);
        while let Some(next) =
            rest.get(length).filter(|it| it.old.start < span.end || it.old == span)
        {
            span.end = span.end.max(next.old.end);
            length += 1;
        }
        let group;
        (group, rest) = rest.split_at(length);
        let side = |is_ours: bool| {
            let (mut lines, mut at) = (Vec::new(), span.start);
            for hunk in group.iter().filter(|hunk| hunk.is_ours == is_ours) {
                lines.extend([&base[at..hunk.old.start], hunk.new].concat());
                at = hunk.old.end;
            }
            [&lines, &base[at..span.end]].concat()
        };
        merged.extend(&base[done..span.start]);
        merged.extend(resolve(&base[span.clone()], &side(true), &side(false))?);
        done = span.end;
    }
    merged.extend(&base[done..]);
    Some(merged.concat())
}

fn hunks<'a>(base: &[&str], side: &'a [&'a str], is_ours: bool) -> Vec<Hunk<'a>> {
    let steps = capture_diff_slices(Algorithm::Myers, base, side);
    let is_change = |step: &similar::DiffOp| step.tag() != DiffTag::Equal;
    let (mut old, mut new, mut hunks) = (0, 0, Vec::new());
    for run in steps.chunk_by(|a, b| is_change(a) == is_change(b)) {
        let old_end = old + run.iter().map(|step| step.old_range().len()).sum::<usize>();
        let new_end = new + run.iter().map(|step| step.new_range().len()).sum::<usize>();
        if run.iter().any(is_change) {
            hunks.push(Hunk { old: old..old_end, new: &side[new..new_end], is_ours });
        }
        (old, new) = (old_end, new_end);
    }
    hunks
}

/// Drops an addition that the other side's edit beside it has too, as after an interrupted sync.
fn without_repeats<'a>(all: &[Hunk<'a>]) -> Vec<Hunk<'a>> {
    let is_repeat = |at: usize, hunk: &Hunk| {
        let mut beside = all[at.saturating_sub(1)..].iter().take(3);
        hunk.old.is_empty()
            && beside.any(|other| {
                other.is_ours != hunk.is_ours
                    && !other.old.is_empty()
                    && ((other.old.end == hunk.old.start && other.new.ends_with(hunk.new))
                        || (other.old.start == hunk.old.start && other.new.starts_with(hunk.new)))
            })
    };
    all.iter()
        .enumerate()
        .filter(|(at, it)| !is_repeat(*at, it))
        .map(|(_, it)| it.clone())
        .collect()
}

fn resolve<'a>(base: &[&'a str], ours: &[&'a str], theirs: &[&'a str]) -> Option<Vec<&'a str>> {
    if let Some(lines) = pick(base, ours, theirs) {
        return Some(lines.to_vec());
    }
    if base.is_empty() {
        return Some(both(theirs, ours));
    }
    let is_link = |line: &&str| {
        is_blank(line) || (line.trim().starts_with("- [[") && line.trim().ends_with("]]"))
    };
    [base, ours, theirs]
        .iter()
        .all(|lines| lines.iter().all(is_link))
        .then(|| union(base, ours, theirs))
}

/// Their items without those that we removed, and then those that we added.
pub fn union<T: PartialEq + Clone>(base: &[T], ours: &[T], theirs: &[T]) -> Vec<T> {
    let kept = theirs.iter().filter(|item| ours.contains(item) || !base.contains(item));
    let added = ours.iter().filter(|item| !base.contains(item) && !theirs.contains(item));
    kept.chain(added).cloned().collect()
}

/// Two additions at one place. What continues the section above comes before any new section.
fn both<'a>(first: &[&'a str], second: &[&'a str]) -> Vec<&'a str> {
    // After an interrupted sync, one side has the other's lines already, among its own.
    let holds = |all: &[&str], part: &[&str]| {
        let mut rest = all.iter();
        part.iter().all(|line| rest.any(|other| other == line))
    };
    if holds(first, second) {
        return first.to_vec();
    }
    if holds(second, first) {
        return second.to_vec();
    }
    let ((lead, sections), (other_lead, other_sections)) = (split(first), split(second));
    let is_list = |lines: &[&str]| {
        lines.iter().any(|line| !is_blank(line))
            && lines.iter().all(|line| is_blank(line) || line.starts_with("- "))
    };
    let mut lines = lead.to_vec();
    if is_list(lead) && is_list(other_lead) {
        let end = lead.iter().rposition(|line| !is_blank(line)).map_or(0, |last| last + 1);
        let new = other_lead.iter().filter(|line| !is_blank(line) && !lead.contains(line));
        lines.splice(end..end, new.copied());
    } else {
        lines.extend(other_lead);
    }
    let heading =
        |lines: &[&'a str]| lines.iter().copied().enumerate().find(|(_, line)| !is_blank(line));

    lines.extend(match (heading(sections), heading(other_sections)) {
        (Some((at, one)), Some((other_at, other))) if one == other && !is_update(one) => {
            [&sections[..=at], &both(&sections[at + 1..], &other_sections[other_at + 1..])].concat()
        }
        (Some((_, one)), Some((_, other))) if comes_before(other, one) => {
            [other_sections, sections].concat()
        }
        _ => [sections, other_sections].concat(),
    });
    lines
}

fn is_update(line: &str) -> bool {
    line.strip_prefix("## ").is_some_and(crate::note::is_update_heading)
}

/// Updates come last. Headings that differ only in a date or a number go in its order.
fn comes_before(line: &str, other: &str) -> bool {
    let words = |line: &str| line.replace(|c: char| c.is_ascii_digit(), "");
    if words(line) == words(other) { line < other } else { is_update(other) && !is_update(line) }
}

/// Cuts before the first section and the blank lines above it. Code is never cut.
fn split<'a, 'b>(lines: &'b [&'a str]) -> (&'b [&'a str], &'b [&'a str]) {
    let text = lines.concat();
    let heading = blocks::lines(&text)
        .take_while(|line| !line.is_fenced)
        .position(|line| line.text.starts_with("## "));
    lines.split_at(heading.map_or(lines.len(), |at| {
        lines[..at].iter().rposition(|line| !is_blank(line)).map_or(0, |last| last + 1)
    }))
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
