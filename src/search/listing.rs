//! The answer to a query that has operators and no words. There is nothing to rank by, so the
//! newest note comes first.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::score::ScoreParts;
use super::{Found, Match, Search, Snippet};
use crate::note::{Lines, Note};
use crate::text::{one_line, shorten};
use crate::vault::condition::Needle;
use crate::vault::{Entry, Vault};

const SNIPPET_CHARS: usize = 200;

impl Search<'_> {
    pub(super) fn list<'v>(&self, vault: &'v Vault, task: Option<&Needle>) -> Found<'v> {
        let mut notes: Vec<&Entry> =
            vault.notes.par_iter().filter(|note| (self.wanted)(note)).collect();
        notes.sort_by_cached_key(|note| Reverse(note.recency()));
        notes.truncate(self.limit);
        let listed = |note: &'v Entry| {
            let text = vault.or_warn(vault.guarded_text_of(note)).unwrap_or_default();
            Match {
                note,
                score: 1.0,
                parts: ScoreParts::default(),
                words: Vec::new(),
                coverage: 1.0,
                snippet: snippet(&text, task),
            }
        };
        Found { matches: notes.into_iter().map(listed).collect(), ..Found::default() }
    }
}

/// The task that was asked for, or else the first line of text.
fn snippet(text: &str, task: Option<&Needle>) -> Snippet {
    let first_text = || {
        let start = Note::parse(text).text_start();
        text[start..].find(|c: char| !c.is_whitespace()).map(|blank| start + blank)
    };
    let task = task.and_then(|task| task.open_task(text)).map(|line| line.start);
    let Some(start) = task.or_else(first_text) else {
        return Snippet { line: 1, ..Snippet::default() };
    };
    let line = one_line(text[start..].lines().next().unwrap_or_default());
    Snippet {
        line: Lines::new(text).of(start),
        text: shorten(&line, SNIPPET_CHARS).into_owned(),
        marks: Vec::new(),
    }
}
