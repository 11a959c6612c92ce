//! LF, CRLF, and a CR alone. Markdown ends a line at each of them.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use similar::{Algorithm, capture_diff_slices_deadline};

/// After this long, lines that are not yet matched count as new.
const MATCHING_TIME: Duration = Duration::from_secs(2);

/// `text` with LF at the end of every line.
pub fn unix(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

pub(super) fn has_lone_cr(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'\r', bytes).any(|at| bytes.get(at + 1) != Some(&b'\n'))
}

/// `text` with LF for each CR that stands alone. Every character keeps its offset.
pub(super) fn without_lone_cr(text: Cow<'_, str>) -> Cow<'_, str> {
    if !has_lone_cr(&text) {
        return text;
    }
    let (lines, ends) = split(&text);
    let ends = ends.into_iter().map(|end| if end == "\r" { "\n" } else { end });
    lines.into_iter().zip(ends).flat_map(|(line, end)| [line, end]).collect::<String>().into()
}

/// The line end that `text` has most often.
pub fn usual(text: &str) -> &'static str {
    let pairs = text.matches("\r\n").count();
    let alone = |end: char| text.matches(end).count() - pairs;
    let counts = [(alone('\r'), "\r"), (pairs, "\r\n"), (alone('\n'), "\n")];
    counts.into_iter().max_by_key(|(count, _)| *count).map_or("\n", |(_, end)| end)
}

/// `text`, an edit of `model`, with the line ends of `model`. A line that was there keeps its own
/// end, and a new one gets the usual end.
pub fn like(text: &str, model: &str) -> String {
    let ((lines, own_ends), (old_lines, old_ends)) = (split(text), split(model));
    let usual = usual(model);
    let mut ends = vec![usual; lines.len()];
    if old_ends.iter().any(|end| *end != usual && !end.is_empty()) {
        let deadline = Some(Instant::now() + MATCHING_TIME);
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &lines, deadline) {
            for (old, new) in step.old_range().zip(step.new_range()) {
                if !old_ends[old].is_empty() {
                    ends[new] = old_ends[old];
                }
            }
        }
    }
    let mut joined = String::with_capacity(text.len());
    for ((line, own_end), end) in lines.into_iter().zip(own_ends).zip(ends) {
        joined.push_str(line);
        match end {
            _ if own_end.is_empty() => {}
            // The two would read as one CRLF, and the empty line would be gone.
            "\n" if joined.ends_with('\r') => joined.push('\r'),
            _ => joined.push_str(end),
        }
    }
    joined
}

/// The lines, and the end of each. Only the last end can be empty.
fn split(mut text: &str) -> (Vec<&str>, Vec<&str>) {
    let (mut lines, mut ends) = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let length = if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) };
        lines.push(line);
        ends.push(&rest[..length]);
        text = &rest[length..];
    }
    (lines, ends)
}
