//! Cuts a note's body into paragraphs.

use std::ops::Range;

use crate::note::{Frontmatter, blocks, is_our_heading};
use crate::vault::Entry;

/// A list or a code block without blank lines is cut after this many bytes.
const LONGEST: usize = 700;

/// Paragraphs in a passage.
pub const PASSAGE: usize = 3;

pub struct Paragraph {
    pub span: Range<usize>,
    pub is_heading: bool,
}

/// Where the searchable text starts. Frontmatter that cannot be read is searched as text.
pub fn body_start(note: &Entry, text: &str) -> usize {
    let has_frontmatter = match &note.original {
        Some(original) => !original.is_code && original.first_line == 1,
        None => !note.summary().properties.0.is_empty(),
    };
    if has_frontmatter { Frontmatter::skip(text) } else { 0 }
}

/// Of the searchable part of `text`, which is the text of `note`.
pub fn paragraphs(note: &Entry, text: &str) -> Vec<Paragraph> {
    let start = body_start(note, text);
    let mut found: Vec<Paragraph> = Vec::new();
    let mut open = false;
    for line in blocks::lines_of(&text[start..], note.is_code()) {
        let span = start + line.span.start..start + line.span.end;
        let trimmed = line.text.trim();
        let is_heading = !line.is_fenced && crate::text::is_heading(line.text);
        match found.last_mut() {
            _ if trimmed.is_empty() => {}
            // Our own headings say nothing about the note.
            _ if is_heading && trimmed.strip_prefix("## ").is_some_and(is_our_heading) => {}
            Some(last) if open && !is_heading && last.span.len() < LONGEST => {
                last.span.end = span.end
            }
            _ => found.push(Paragraph { span, is_heading }),
        }
        open = !trimmed.is_empty() && !is_heading;
    }
    found
}
