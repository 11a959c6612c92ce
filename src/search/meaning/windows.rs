//! Cuts a text into *windows*: runs of paragraphs that a small model takes in at once. They do not
//! overlap, so each word is embedded once, and each starts with the title, which says what it is about.

use crate::note::{Lines, visible};
use crate::search::passage::{body_start, paragraphs};
use crate::store;
use crate::text::{one_line, shorten};
use crate::vault::Entry;

/// Raise this when windows are cut so differently that the old vectors should be made again.
pub const VERSION: u32 = 1;

/// The bytes that a window is filled to: about 160 tokens of English.
const USUAL: usize = 700;
/// A window with fewer bytes says too little, so it takes the next paragraph whatever that is.
const SHORTEST: usize = 200;
const TITLE_CHARS: usize = 160;

pub struct Window {
    /// Of `text`.
    pub hash: u64,
    /// Where it starts.
    pub line: usize,
    pub text: String,
}

/// The windows of `text`, which is the text of `note`. A text without words has one, for its title.
pub fn cut(note: &Entry, title: &str, text: &str) -> Vec<Window> {
    let mut lines = Lines::new(text);
    let mut bodies: Vec<(usize, String)> = Vec::new();
    for (at, paragraph) in paragraphs(note, text).into_iter().enumerate() {
        let source = &text[paragraph.span.clone()];
        let words = if paragraph.is_heading { source.trim_start_matches('#') } else { source };
        let is_title = at == 0 && paragraph.is_heading && words.trim() == title;
        // A list of links says what other notes are about.
        if is_title || source.lines().all(|line| line.starts_with("- [[")) {
            continue;
        }
        let line = lines.of(paragraph.span.start);
        for piece in pieces(&one_line(&visible(words))) {
            match bodies.last_mut() {
                Some((_, body))
                    if body.len() < SHORTEST
                        || (!paragraph.is_heading && body.len() + piece.len() <= USUAL) =>
                {
                    body.extend(["\n", piece]);
                }
                _ => bodies.push((line, piece.to_owned())),
            }
        }
    }
    if bodies.is_empty() {
        bodies.push((lines.of(body_start(note, text)), String::new()));
    }
    let title = shorten(title, TITLE_CHARS);
    let window = |(line, body): (usize, String)| {
        let text = format!("{title}\n{body}");
        Window { hash: store::hash(text.as_bytes()), line, text }
    };
    bodies.into_iter().map(window).collect()
}

/// A paragraph in pieces of about the same length, none longer than [`USUAL`].
fn pieces(mut paragraph: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while paragraph.len() > USUAL {
        let even = paragraph.len().div_ceil(paragraph.len().div_ceil(USUAL));
        let reach = &paragraph[..paragraph.floor_char_boundary((even + USUAL / 10).min(USUAL))];
        let late = |at: &usize| *at > even * 2 / 3;
        let sentence_end = reach.rfind(". ").map(|at| at + 1).filter(late);
        let end = sentence_end.or_else(|| reach.rfind(' ').filter(late)).unwrap_or(reach.len());
        found.push(&paragraph[..end]);
        paragraph = paragraph[end..].trim_start();
    }
    found.extend(Some(paragraph).filter(|rest| !rest.is_empty()));
    found
}
