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

/// The offset at which the line around `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}
