//! Lists of byte ranges that are sorted and do not overlap.

use std::ops::Range;

pub(super) fn covers(sorted: &[Range<usize>], at: usize) -> bool {
    touches(sorted, &(at..at + 1))
}

pub(super) fn touches(sorted: &[Range<usize>], range: &Range<usize>) -> bool {
    let next = sorted.partition_point(|other| other.end <= range.start);
    sorted.get(next).is_some_and(|other| other.start < range.end)
}

pub(super) fn merge(ranges: &mut Vec<Range<usize>>) {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
}
