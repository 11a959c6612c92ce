//! Finds notes: by ranked words, by likeness, by pattern and by meaning.

mod build;
mod index;
pub mod meaning;
mod passage;
mod postings;
mod rank;
mod snippet;
pub mod strength;
mod terms;
pub mod usage;

use std::ops::Range;

use rayon::prelude::*;
use regex::Regex;
pub use snippet::Snippet;

use self::index::Index;
use crate::error::Result;
use crate::note::visible;
use crate::text::words;
use crate::vault::{Entry, Vault};

/// Nudges reorder only this many of the best hits, or the limit if that is larger.
const SHORTLIST: usize = 200;

/// The index has no word positions, so this many of the best hits are read for them.
const READ_CLOSELY: usize = 12;

pub enum Asked<'a> {
    /// Words, of which those in quotes must match as a phrase.
    Words(&'a str),
    /// Like `Words`, but nothing is guessed and quotes mean nothing: for text not written as a query.
    Prose(&'a str),
    /// Notes that are like this text.
    Like(&'a str),
    Pattern(&'a Regex),
}

pub struct Search<'a> {
    pub asked: Asked<'a>,
    pub limit: usize,
    pub wanted: &'a (dyn Fn(&Entry) -> bool + Sync),
    /// A factor for a note's score.
    pub boost: &'a dyn Fn(&Entry) -> f32,
    /// The model, and the share of a score that comes from meaning.
    pub meaning: Option<(&'a crate::embedding::Encoder, f32)>,
}

#[derive(Clone, Debug)]
struct Hit {
    /// Its position in the vault.
    note: usize,
    score: f32,
    coverage: f32,
    /// Its best passage.
    paragraphs: Range<usize>,
}

pub struct Match<'a> {
    pub note: &'a Entry,
    pub score: f32,
    /// The share of the query, weighted by rarity, that its best passage holds.
    pub coverage: f32,
    pub snippet: Snippet,
}

#[derive(Default)]
pub struct Found<'a> {
    pub matches: Vec<Match<'a>>,
    /// Each word that no note has, with the word that was searched instead.
    pub guesses: Vec<(String, String)>,
}

impl Search<'_> {
    pub fn run<'v>(&self, vault: &'v Vault) -> Result<Found<'v>> {
        let (text, phrases) = match self.asked {
            Asked::Pattern(pattern) => return Ok(self.scan(vault, pattern)),
            Asked::Words(text) => (text, terms::phrases(text)),
            Asked::Prose(text) | Asked::Like(text) => (text, Vec::new()),
        };
        if words::words(text).next().is_none() {
            return Ok(Found::default());
        }
        let (terms, mut hits) = Index::with(vault, |index| {
            let terms = match self.asked {
                Asked::Like(_) => terms::terms_like(index, &visible(text))?,
                _ => terms::terms_of(
                    index,
                    text,
                    matches!(self.asked, Asked::Words(_)) && phrases.is_empty(),
                )?,
            };
            let hits = rank::score(index, &terms, |at| (self.wanted)(&vault.notes[at]));
            Ok((terms, hits))
        });
        let order = |hits: &mut [Hit]| {
            hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.note.cmp(&b.note)))
        };
        order(&mut hits);
        let weights: Vec<(&str, f32)> =
            terms.found.iter().map(|term| (term.text.as_str(), term.weight)).collect();
        if weights.len() > 1 && matches!(self.asked, Asked::Words(_)) {
            hits.par_iter_mut().take(READ_CLOSELY).for_each(|hit| {
                hit.score +=
                    rank::closeness(&visible(&vault.skim(&vault.notes[hit.note])), &weights)
            });
        }
        if let Some((encoder, share)) = self.meaning {
            hits = meaning::blend(vault, encoder, share, text, hits, self.wanted)?;
        }
        order(&mut hits);
        let most = self.limit.max(SHORTLIST);
        if !phrases.is_empty() {
            let holds_phrases = |hit: &&Hit| {
                let note = &vault.notes[hit.note];
                let text = terms::spaced_words(&visible(
                    &[note.title(), "\n", &vault.skim(note)].concat(),
                ));
                phrases.iter().all(|phrase| text.contains(phrase))
            };
            let checked = hits.chunks(256).flat_map(|some| {
                some.par_iter().filter(holds_phrases).cloned().collect::<Vec<_>>()
            });
            hits = checked.take(most).collect();
        }
        hits.truncate(most);
        rank::nudge_by_links(vault, &mut hits);
        hits.iter_mut().for_each(|hit| hit.score *= (self.boost)(&vault.notes[hit.note]));
        order(&mut hits);
        hits.truncate(self.limit);

        let show = |hit: &Hit| {
            let note = &vault.notes[hit.note];
            let snippet =
                snippet::of_words(note, &vault.skim(note), hit.paragraphs.clone(), &weights);
            Match { note, score: hit.score, coverage: hit.coverage, snippet }
        };
        let matches: Vec<Match> = hits.par_iter().map(show).collect();
        let guessed = terms
            .found
            .iter()
            .filter_map(|term| Some((term.instead_of.clone()?, as_written(&term.text, &matches))));
        Ok(Found { guesses: guessed.collect(), matches })
    }

    /// Reads every note. Those with more matches come first.
    fn scan<'v>(&self, vault: &'v Vault, pattern: &Regex) -> Found<'v> {
        let look = |note: &'v Entry| {
            let text = vault.skim(note);
            let mut found = pattern.find_iter(&text).filter(|found| !found.is_empty()).take(100);
            let snippet = snippet::of_range(&text, found.next()?.range());
            Some(Match {
                note,
                score: 1.0 + (found.count() as f32).ln_1p(),
                coverage: 1.0,
                snippet,
            })
        };
        let mut matches: Vec<Match> =
            vault.notes.par_iter().filter(|note| (self.wanted)(note)).filter_map(look).collect();
        matches.iter_mut().for_each(|found| found.score *= (self.boost)(found.note));
        matches.sort_by(|a, b| {
            b.score.total_cmp(&a.score).then(b.note.created().cmp(&a.note.created()))
        });
        matches.truncate(self.limit);
        Found { matches, guesses: Vec::new() }
    }
}

/// A term as one of the snippets spells it, since a stem is no word.
fn as_written(term: &str, matches: &[Match]) -> String {
    let mut marked = matches
        .iter()
        .flat_map(|found| found.snippet.marks.iter().map(|mark| &found.snippet.text[mark.clone()]));
    marked
        .find(|word| crate::text::stem(&crate::text::fold(word)) == term)
        .unwrap_or(term)
        .to_lowercase()
}
