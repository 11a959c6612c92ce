//! One side's changes to a text. A *hunk* is a run of the base's lines, with what replaces it.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::additions::{is_blank, is_link};
use crate::note::blocks;
use crate::text::{is_bullet, is_heading};

#[derive(Clone)]
pub struct Hunk<'a> {
    pub old: Range<usize>,
    pub new: &'a [&'a str],
    pub is_ours: bool,
}

/// In the order of the base.
pub fn hunks<'a>(base: &[&str], side: &'a [&'a str], is_ours: bool) -> Vec<Hunk<'a>> {
    let steps = capture_diff_slices(Algorithm::Myers, base, side);
    let is_change = |step: &similar::DiffOp| step.tag() != DiffTag::Equal;
    let (mut old, mut new, mut hunks) = (0, 0, Vec::new());
    for run in steps.chunk_by(|a, b| is_change(a) == is_change(b)) {
        let old_end = old + run.iter().map(|step| step.old_range().len()).sum::<usize>();
        let new_end = new + run.iter().map(|step| step.new_range().len()).sum::<usize>();
        if run.iter().any(is_change) {
            let lines = &side[new..new_end];
            let (edit, section) = lines.split_at(new_section(&base[old..old_end], lines));
            hunks.push(Hunk { old: old..old_end, new: edit, is_ours });
            if !section.is_empty() {
                hunks.push(Hunk { old: old_end..old_end, new: section, is_ours });
            }
        }
        (old, new) = (old_end, new_end);
    }
    hunks
}

/// Where in `new` a section starts that follows the edit of `old`, or else its end. As a hunk of
/// its own, that section goes below what the other side has added to the edited one.
fn new_section(old: &[&str], new: &[&str]) -> usize {
    if old.is_empty() || old.iter().any(|line| is_heading(line)) {
        return new.len();
    }
    let opens = |&at: &usize| is_blank(new[at]) && new.get(at + 1).is_some_and(|it| is_heading(it));
    (old.len()..new.len()).find(opens).unwrap_or(new.len())
}

/// Whether one side's change would land below another heading, label or question than its writer
/// saw. A diff pairs lines that are merely equal, so where the other side has swapped two
/// questions, the "No." below the first passes for unchanged.
pub fn would_stray(base: &[&str], ours: &[Hunk], theirs: &[Hunk]) -> bool {
    let landmarks = Landmarks::of(base);
    [(ours, theirs), (theirs, ours)].into_iter().any(|(own, other)| {
        let written = other.iter().flat_map(|hunk| hunk.new).copied().collect();
        own.iter().any(|hunk| landmarks.is_adrift(hunk, own, other, &written))
    })
}

/// The lines of the base by which a place in it is known.
struct Landmarks<'a> {
    base: &'a [&'a str],
    times: HashMap<&'a str, usize>,
    /// The positions of the lines that stand only once.
    unique: Vec<usize>,
    headings: Vec<usize>,
}

impl<'a> Landmarks<'a> {
    fn of(base: &'a [&'a str]) -> Self {
        let mut times = HashMap::default();
        for line in base {
            *times.entry(*line).or_default() += 1;
        }
        let (mut unique, mut headings, text) = (Vec::new(), Vec::new(), base.concat());
        for (at, (line, parsed)) in base.iter().zip(blocks::lines(&text)).enumerate() {
            if times[line] == 1 && !is_blank(line) {
                unique.push(at);
            }
            if is_heading(line) && !parsed.is_fenced {
                headings.push(at);
            }
        }
        Self { base, times, unique, headings }
    }

    /// `hunk` is one of `own`, and `written` are the new lines of `other`.
    fn is_adrift(
        &self,
        hunk: &Hunk,
        own: &[Hunk],
        other: &[Hunk],
        written: &HashSet<&str>,
    ) -> bool {
        let mut lines = hunk.new.iter().chain(&self.base[hunk.old.clone()]);
        let Some(first) = lines.find(|line| !is_blank(line) && !is_link(line)) else {
            return false;
        };
        let removal = |at: usize| replacing(other, at).filter(|_| replacing(own, at).is_none());
        let anchor = last_before(&self.unique, hunk.old.end).filter(|&at| removal(at).is_some());
        let Some(anchor) = anchor.filter(|_| !is_heading(first)) else { return false };
        // The next item of a list does not speak of the one before it.
        let is_next_item = hunk.old == (anchor + 1..anchor + 1)
            && is_bullet(self.base[anchor])
            && is_bullet(first);
        let is_new_heading = |line: &&str| is_heading(line) && !self.times.contains_key(line);
        let has_lost_heading = last_before(&self.headings, hunk.old.start)
            .and_then(removal)
            .is_some_and(|removal| !removal.new.iter().any(is_new_heading));
        (written.contains(self.base[anchor]) && !is_next_item)
            || (has_lost_heading && !hunk.new.is_empty())
    }
}

/// The one of `hunks` that replaces the base's line `at`.
fn replacing<'h, 'a>(hunks: &'h [Hunk<'a>], at: usize) -> Option<&'h Hunk<'a>> {
    let next = hunks.get(hunks.partition_point(|hunk| hunk.old.end <= at));
    next.filter(|hunk| hunk.old.contains(&at))
}

fn last_before(positions: &[usize], end: usize) -> Option<usize> {
    positions[..positions.partition_point(|&at| at < end)].last().copied()
}
