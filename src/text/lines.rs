//! Single lines of markdown. Which of them are code is for `note::blocks` to say.

/// A code fence that nothing in `text` can close.
pub fn fence(text: &str) -> String {
    let (mut longest, mut run, mut next) = (0, 0, 0);
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        run = if at == next { run + 1 } else { 1 };
        (longest, next) = (longest.max(run), at + 1);
    }
    "`".repeat(longest.max(2) + 1)
}

pub fn is_bullet(line: &str) -> bool {
    ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark))
}

pub fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

/// Whether the line around `at` holds a field of Logseq or Dataview: `key:: value`.
pub fn is_in_field(text: &str, at: usize) -> bool {
    // A huge line with many mentions must not be read once for each.
    const REACH: usize = 2_000;
    let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let after = &text[at..text.floor_char_boundary(at + REACH)];
    let line =
        [before.rsplit('\n').next(), after.lines().next()].map(Option::unwrap_or_default).concat();
    // `Vec::new` is code, and `up::[[Home]]` a field.
    let mut values = line.split("::").skip(1);
    values.any(|value| value.is_empty() || value.starts_with([' ', '\t', '[']))
        || line
            .split_once("::")
            .is_some_and(|(key, _)| !key.trim_start_matches([' ', '\t', '-']).contains([' ', '`']))
}

/// The offset at which the line around `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// Whether `text` has every line of `other` that is not blank, in the same order.
pub fn has_lines_of(text: &str, other: &str) -> bool {
    let mut rest = text.lines();
    other.lines().filter(|line| !line.trim().is_empty()).all(|line| rest.any(|own| own == line))
}
