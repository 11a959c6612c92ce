//! Cuts a paragraph into sentences.

use std::ops::Range;

/// Where the sentences of a paragraph are. None ends inside code, brackets or a quotation.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut start, mut depth, mut code, mut quoted) = (0, 0_usize, false, false);
    let mut cut = |end: usize, start: &mut usize| {
        let piece = text[*start..end].trim_start();
        if !piece.is_empty() {
            found.push(end - piece.len()..end - piece.len() + piece.trim_end().len());
        }
        *start = end;
    };
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match c {
            '`' if !text[..at].ends_with('`') => code = !code,
            _ if code => {}
            '"' | '“' | '”' => quoted = !quoted,
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ if quoted || depth > 0 => {}
            '。' => cut(end, &mut start),
            '.' | '!' | '?'
                if text[end..].starts_with(char::is_whitespace)
                    && (c != '.' || ends_sentence(&text[start..at])) =>
            {
                cut(end, &mut start);
            }
            _ => {}
        }
    }
    cut(text.len(), &mut start);
    found
}

/// Whether a full stop after this text is no abbreviation, initial, ellipsis or `.` argument.
fn ends_sentence(before: &str) -> bool {
    const SHORT: &str = "e.g i.e etc vs cf approx incl dr mr mrs prof st fig no inc u.s a.m p.m";
    let last = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let initial = last.len() == 1 && !last.starts_with(char::is_numeric);
    let short = SHORT.split(' ').any(|short| short.eq_ignore_ascii_case(last));
    !(last.is_empty() || last.ends_with('.') || initial || short)
}
