//! A three-way merge of lines. Unlike git's, it lets edits of neighbouring lines merge, and keeps
//! both sides' additions at one place, which is how notes grow. `None` is a conflict.

use super::additions::{self, is_blank, is_link};
use super::hunks::{Hunk, hunks, would_stray};

/// Whether the same new lines on both sides may be one addition that reached both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    /// The base is what both sides last agreed on, so each wrote its own.
    Never,
    /// The base may be older than that, as in a vault that was put back from a copy.
    Possible,
}

/// The side that changed, unless both did and differ.
pub fn pick<T: PartialEq>(base: T, ours: T, theirs: T) -> Option<T> {
    if ours == base || ours == theirs { Some(theirs) } else { (theirs == base).then_some(ours) }
}

/// The texts have LF line ends.
pub fn merge(base: &str, ours: &str, theirs: &str, overlap: Overlap) -> Option<String> {
    let is_written_twice = ours == theirs && ours != base && overlap == Overlap::Never;
    if let Some(text) = pick(base, ours, theirs).filter(|_| !is_written_twice) {
        return Some(text.to_owned());
    }
    // Otherwise whoever appends would seem to have changed the last line.
    let texts = [base, ours, theirs].map(|text| {
        [text, if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }].concat()
    });
    // What was added to an emptied note goes below its title, when that comes back.
    if base.is_empty()
        && theirs.trim_start().starts_with("# ")
        && !ours.trim_start().starts_with("# ")
    {
        return Some(format!("{}\n{}", texts[2], texts[1].trim_start_matches('\n')));
    }
    let [base, ours, theirs] =
        texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (our_hunks, their_hunks) = (hunks(&base, &ours, true), hunks(&base, &theirs, false));
    if would_stray(&base, &our_hunks, &their_hunks) {
        log::debug!("sync: a change belongs to lines that the other side has moved or removed");
        return None;
    }
    let mut all = [their_hunks, our_hunks].concat();
    all.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));
    if overlap == Overlap::Possible {
        all = without_repeats(&all);
    }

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
        merged.extend(resolve(&base[span.clone()], &side(true), &side(false), overlap)?);
        done = span.end;
    }
    merged.extend(&base[done..]);
    Some(merged.concat())
}

/// Drops an addition that the other side's edit beside it has too.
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

fn resolve<'a>(
    base: &[&'a str],
    ours: &[&'a str],
    theirs: &[&'a str],
    overlap: Overlap,
) -> Option<Vec<&'a str>> {
    if base.is_empty() {
        return Some(both(theirs, ours, overlap));
    }
    if let Some(lines) = pick(base, ours, theirs) {
        return Some(lines.to_vec());
    }
    if [base, ours, theirs].iter().all(|lines| lines.iter().all(|it| is_blank(it) || is_link(it))) {
        return Some(union(base, ours, theirs));
    }
    // Both made the same change, and added lines below it.
    let (changed, more) = ours.split_at_checked(base.len())?;
    let other_more = theirs.strip_prefix(changed)?;
    Some([changed, &both(other_more, more, overlap)].concat())
}

/// Their items without those that we removed, and then those that we added.
pub fn union<T: PartialEq + Clone>(base: &[T], ours: &[T], theirs: &[T]) -> Vec<T> {
    let kept = theirs.iter().filter(|item| ours.contains(item) || !base.contains(item));
    let added = ours.iter().filter(|item| !base.contains(item) && !theirs.contains(item));
    kept.chain(added).cloned().collect()
}

/// Two additions at one place.
fn both<'a>(first: &[&'a str], second: &[&'a str], overlap: Overlap) -> Vec<&'a str> {
    let holds = |all: &[&str], part: &[&str]| {
        let mut rest = all.iter();
        part.iter().all(|line| rest.any(|other| other == line))
    };
    let may_overlap = overlap == Overlap::Possible;
    if second.is_empty() || (may_overlap && holds(first, second)) {
        return first.to_vec();
    }
    if first.is_empty() || (may_overlap && holds(second, first)) {
        return second.to_vec();
    }
    let (end, repeated) = if may_overlap { opening_within(first, second) } else { (0, 0) };
    [&first[..end], &additions::joined(&first[end..], &second[repeated..])].concat()
}

/// The longest opening of `second` that stands somewhere in `first`, blank lines aside: where it
/// ends in each.
fn opening_within(first: &[&str], second: &[&str]) -> (usize, usize) {
    let filled =
        |lines: &[&str]| Vec::from_iter((0..lines.len()).filter(|&at| !is_blank(lines[at])));
    let (in_first, in_second) = (filled(first), filled(second));
    let mut longest = (0, 0);
    for start in 0..in_first.len() {
        let pairs = in_first[start..].iter().zip(&in_second);
        let last = pairs.take_while(|(a, b)| first[**a] == second[**b]).last();
        if let Some((a, b)) = last.filter(|(_, b)| **b >= longest.1) {
            longest = (a + 1, b + 1);
        }
    }
    longest
}
