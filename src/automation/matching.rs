//! Whether a search result is about a text that was not written as a query. A search always has a
//! best result, and a reminder that misses costs attention on every prompt, so doubt means no.

use std::collections::HashSet;

use crate::search::Match;
use crate::text::words::{TermKind, terms, words};

/// Of a prompt's weight, the share that one passage must hold.
const COVERAGE: f32 = 0.5;
/// Of a title or a line of output, the share that the other side must hold.
const MOST: f32 = 0.7;

/// Words that the errors of every program share.
const USUAL_IN_ERRORS: &str = "error cannot open read write file directory found failed command \
    permission denied exit code status";

/// The stems of a text's words, without stop words and numbers.
pub struct Stems(HashSet<String>);

impl Stems {
    pub fn of(text: &str) -> Self {
        let mut stems = HashSet::new();
        for word in words(text).map(|range| &text[range]) {
            terms(word, &mut |term, part| {
                if part == TermKind::Whole && term.contains(char::is_alphabetic) {
                    stems.insert(term.to_owned());
                }
            });
        }
        Self(stems)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    fn shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    fn is_mostly_in(&self, other: &Self, fewest: usize) -> bool {
        let shared = self.shared(other);
        shared >= fewest && shared as f32 >= MOST * self.count() as f32
    }
}

/// The prompt names the note's subject, or the note holds much of what is rare in the prompt.
pub fn fits_prompt(found: &Match, prompt: &Stems) -> bool {
    let title = Stems::of(found.note.title());
    let shown = Stems::of(&format!("{} {}", found.note.title(), found.snippet.text));
    let is_close = title.shared(prompt) >= 2 || shown.shared(prompt) >= 3;
    title.is_mostly_in(prompt, 2) || (found.coverage >= COVERAGE && is_close)
}

/// The note quotes a line of the output, or the output says what the title does.
pub fn fits_output(title: &str, text: &str, output: &str) -> bool {
    let note = Stems::of(text);
    let usual = Stems::of(USUAL_IN_ERRORS);
    let is_quoted = |line: &str| {
        let stems = Stems::of(line);
        // "No module named 'yaml'" is another error than "No module named 'requests'".
        let names = line.split(['\'', '"', '`']).skip(1).step_by(2);
        let mut names = names.filter(|name| !name.contains([' ', '/']));
        stems.is_mostly_in(&note, 3)
            && stems.0.difference(&usual.0).any(|stem| note.0.contains(stem))
            && names.all(|name| Stems::of(name).0.is_subset(&note.0))
    };
    let named = Stems::of(title).is_mostly_in(&Stems::of(output), 2);
    named || output.lines().any(is_quoted)
}

/// Whether `text` has the path `file`, and not merely a longer path or name that holds it.
pub fn names_file(text: &str, file: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || "_-/".contains(c);
    text.match_indices(file).any(|(at, _)| {
        let (before, after) = (text[..at].trim_end_matches("./"), &text[at + file.len()..]);
        !before.ends_with(continues) && !after.trim_start_matches('.').starts_with(continues)
    })
}
