//! What tells one note from another when its name does not: when it was made, its title, and its text.

use foldhash::HashSet;

use crate::note::{Note, Splice, is_our_heading};
use crate::store::hash;
use crate::text::words::words;
use crate::text::{decode, fold_case, is_stop_word};

/// Shorter files may be equal by chance, as two that hold `TODO`.
pub const TELLING_BYTES: usize = 16;

pub struct Portrait {
    created: Option<jiff::Timestamp>,
    pub title: Option<String>,
    /// A hash of each line below the title. Links are left out, since a move rewrites them.
    pub lines: HashSet<u64>,
    words: HashSet<u64>,
    is_telling: bool,
}

/// `None` if either lacks the fact.
fn agree<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> Option<bool> {
    a.as_ref().zip(b.as_ref()).map(|(a, b)| a == b)
}

/// Whether `new` has more than half of `old`.
fn keeps_most(old: &HashSet<u64>, new: &HashSet<u64>) -> bool {
    old.intersection(new).count() * 2 > old.len()
}

impl Portrait {
    pub fn of(bytes: &[u8]) -> Self {
        let text = decode(bytes).0;
        let note = Note::parse(&text);
        let start = note.text_start();
        let links = note.markup.links.iter().map(|link| link.span.clone());
        let cuts = std::iter::once(0..start).chain(links.filter(|span| span.start >= start));
        let said =
            fold_case(&note.spliced(cuts.map(|cut| Splice::new(cut, "")).collect())).into_owned();
        let ours: HashSet<String> = (note.markup.headings.iter())
            .filter(|heading| is_our_heading(&heading.text))
            .map(|heading| format!("## {}", fold_case(&heading.text)))
            .collect();
        let mut lines: Vec<&str> = said.lines().map(str::trim).collect();
        lines.retain(|line| line.contains(char::is_alphanumeric) && !ours.contains(*line));
        let all_words = lines.iter().flat_map(|line| words(line).map(|span| &line[span]));
        Self {
            created: note.created(),
            title: note.title().map(|title| fold_case(&title).into_owned()),
            words: all_words.filter(|it| !is_stop_word(it)).map(|it| hash(it.as_bytes())).collect(),
            lines: lines.iter().map(|line| hash(line.as_bytes())).collect(),
            is_telling: bytes.len() >= TELLING_BYTES,
        }
    }

    /// In thousandths, the share of their lines that both have.
    pub fn likeness(&self, other: &Self) -> usize {
        let shared = self.lines.intersection(&other.lines).count();
        let all = self.lines.len() + other.lines.len() - shared;
        (shared * 1000).checked_div(all).unwrap_or(1000)
    }

    /// Whether nothing speaks against `new` being this note, and most of its lines speak for it.
    pub fn is_surely(&self, new: &Self) -> bool {
        agree(&self.created, &new.created) != Some(false)
            && agree(&self.title, &new.title) != Some(false)
            && keeps_most(&self.lines, &new.lines)
    }

    /// Whether `new`, which has this note's name, is an edit of it and not another note.
    pub fn was_edited_into(&self, new: &Self) -> bool {
        match (agree(&self.created, &new.created), agree(&self.title, &new.title)) {
            (Some(false), Some(false)) => false,
            (Some(false), _) => keeps_most(&self.lines, &new.lines),
            (_, Some(false)) => !self.lines.is_empty() && self.lines.is_subset(&new.lines),
            (Some(true), _) | (_, Some(true)) => true,
            (None, None) => {
                self.words.is_empty() || new.words.is_empty() || !self.words.is_disjoint(&new.words)
            }
        }
    }

    /// Whether `new`, under another name, is this note. That takes more proof.
    pub fn was_moved_into(&self, new: &Self) -> bool {
        let has_all = !self.lines.is_empty() && self.lines.is_subset(&new.lines);
        match (agree(&self.created, &new.created), agree(&self.title, &new.title)) {
            (Some(false), _) | (None, Some(false)) => false,
            (Some(true), Some(true)) => true,
            (Some(true), Some(false)) => has_all,
            (None, Some(true)) => self.words.is_empty() || keeps_most(&self.words, &new.words),
            (_, None) => {
                let is_alike =
                    keeps_most(&self.lines, &new.lines) && keeps_most(&new.lines, &self.lines);
                self.is_telling && (has_all || is_alike)
            }
        }
    }

    /// Whether `new` may be this note, although it cannot be shown to be.
    pub fn may_be(&self, new: &Self) -> bool {
        match (self.created, new.created) {
            (None, None) => true,
            (own, other) if own != other => false,
            _ => self.title == new.title || !self.lines.is_disjoint(&new.lines),
        }
    }
}
