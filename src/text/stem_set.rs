//! What two texts have in common, by the stems of their words.

use std::collections::HashSet;

use super::words::{TermKind, terms, words};

/// The share of a text's stems that counts as most of them.
const MOST: f32 = 0.7;

/// The stems of a text's words, without stop words and numbers.
#[derive(PartialEq)]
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

    pub fn shared(&self, other: &Self) -> usize {
        self.0.intersection(&other.0).count()
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    pub fn is_all_in(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    /// Whether `other` has most of them, and no fewer than `fewest`.
    pub fn is_mostly_in(&self, other: &Self, fewest: usize) -> bool {
        let shared = self.shared(other);
        shared >= fewest && shared as f32 >= MOST * self.count() as f32
    }
}
