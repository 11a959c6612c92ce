//! The stages of a ranked search, in the order in which they run.

use rayon::prelude::*;

use super::index::Index;
use super::terms::Terms;
use super::{Asked, Found, Hit, Match, Search, meaning, rank, snippet, terms};
use crate::error::Result;
use crate::note::visible;
use crate::text::words;
use crate::vault::Vault;

/// Boosts reorder only this many of the best hits, or the limit if that is larger.
const SHORTLIST: usize = 200;
/// The index has no word positions, so this many of the best hits are read for them.
const READ_CLOSELY: usize = 12;

/// One search on its way through the stages.
pub(super) struct Stages<'s, 'v> {
    search: &'s Search<'s>,
    vault: &'v Vault<'v>,
    text: &'s str,
    /// What a note must hold word for word.
    phrases: Vec<String>,
    terms: Terms,
    /// The best first.
    hits: Vec<Hit>,
}

impl<'s, 'v> Stages<'s, 'v> {
    pub fn new(search: &'s Search<'s>, vault: &'v Vault<'v>, text: &'s str) -> Self {
        let is_query = matches!(search.asked, Asked::Words(_));
        let phrases = if is_query { terms::phrases(text) } else { Vec::new() };
        Self { search, vault, text, phrases, terms: Terms::default(), hits: Vec::new() }
    }

    /// Scores every wanted note that has one of the words.
    pub fn retrieve(&mut self) -> Result<()> {
        if !self.has_words() {
            return Ok(());
        }
        let (vault, wanted) = (self.vault, self.search.wanted);
        let (terms, hits) = Index::with(vault, |index| {
            let terms = match self.search.asked {
                Asked::Like(_) => terms::terms_like(index, &visible(self.text))?,
                Asked::Words(_) => terms::terms_of(index, self.text, self.phrases.is_empty())?,
                _ => terms::terms_of(index, self.text, false)?,
            };
            let hits = rank::score(index, &terms, |at| wanted(&vault.notes[at]));
            Ok((terms, hits))
        })?;
        self.terms = terms;
        log::debug!(
            "search: {} notes have one of the terms {:?}",
            hits.len(),
            self.terms.weights()
        );
        self.take(hits);
        Ok(())
    }

    /// Raises the best hits in which the words stand close together.
    pub fn read_closely(&mut self) {
        let (vault, weights) = (self.vault, self.terms.weights());
        if weights.len() < 2 || !matches!(self.search.asked, Asked::Words(_)) {
            return;
        }
        let best = self.hits.len().min(READ_CLOSELY);
        self.hits[..best].par_iter_mut().for_each(|hit| {
            if let Some(text) = vault.or_warn(vault.text(&vault.notes[hit.note].path)) {
                hit.score += rank::closeness(&visible(&text), &weights);
            }
        });
        sort(&mut self.hits[..best]);
    }

    pub fn blend_with_meaning(&mut self) -> Result<()> {
        if let Some((encoder, share)) = self.search.meaning.filter(|_| self.has_words()) {
            let by_words = std::mem::take(&mut self.hits);
            self.take(meaning::blend(
                self.vault,
                encoder,
                share,
                self.text,
                by_words,
                self.search.wanted,
            )?);
            log::debug!("search: {} notes with meaning, whose share is {share}", self.hits.len());
        }
        Ok(())
    }

    /// Keeps the best hits that hold every phrase.
    pub fn shortlist(&mut self) {
        let most = self.search.limit.max(SHORTLIST);
        if self.phrases.is_empty() {
            return self.hits.truncate(most);
        }
        let (vault, phrases) = (self.vault, &self.phrases);
        let holds_phrases = |hit: &&Hit| {
            let note = &vault.notes[hit.note];
            let Some(text) = vault.or_warn(vault.text(&note.path)) else { return false };
            let text = terms::spaced_words(&visible(&[note.title(), "\n", &text].concat()));
            phrases.iter().all(|phrase| text.contains(phrase))
        };
        let checked = self
            .hits
            .chunks(256)
            .flat_map(|some| some.par_iter().filter(holds_phrases).cloned().collect::<Vec<_>>());
        self.hits = checked.take(most).collect();
    }

    /// Weighs what a note is, as opposed to what it says, and cuts to the limit.
    pub fn boost(&mut self) {
        rank::nudge_by_links(self.vault, &mut self.hits);
        for hit in &mut self.hits {
            hit.score *= (self.search.boost)(&self.vault.notes[hit.note]);
        }
        sort(&mut self.hits);
        self.hits.truncate(self.search.limit);
    }

    /// Gives each hit the line that shows why it matched.
    pub fn into_snippets(self) -> Found<'v> {
        let (vault, weights) = (self.vault, self.terms.weights());
        let show = |hit: &Hit| {
            let note = &vault.notes[hit.note];
            let text = vault.or_warn(vault.guarded(&note.path))?;
            let snippet = snippet::of_words(note, &text, hit.paragraphs.clone(), &weights);
            Some(Match { note, score: hit.score, coverage: hit.coverage, snippet })
        };
        let matches: Vec<Match> = self.hits.par_iter().filter_map(show).collect();
        let guessed =
            self.terms.found.iter().filter_map(|term| {
                Some((term.instead_of.clone()?, as_written(&term.text, &matches)))
            });
        Found { guesses: guessed.collect(), matches }
    }

    fn has_words(&self) -> bool {
        words::words(self.text).next().is_some()
    }

    fn take(&mut self, mut hits: Vec<Hit>) {
        sort(&mut hits);
        self.hits = hits;
    }
}

fn sort(hits: &mut [Hit]) {
    hits.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.note.cmp(&b.note)));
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
