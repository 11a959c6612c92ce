//! From what the user typed to weighted terms. Any text is a valid query.

use super::build::day_term;
use super::index::{Damaged, Index, Occurrence, note_count};
use crate::text::words::{TermKind, terms, words};
use crate::text::{fold, is_common_word, is_unspaced};

/// More terms than this come from pasted text. The rarest are kept.
const MOST_TERMS: usize = 64;
const PIECE_WEIGHT: f32 = 0.5;
const GUESS_WEIGHT: f32 = 0.6;

pub struct Term {
    pub text: String,
    /// Its inverse document frequency, times how much of the query it stands for.
    pub weight: f32,
    pub occurrences: Vec<Occurrence>,
    /// The word that matched nothing, if this term is a guess at it.
    pub instead_of: Option<String>,
}

#[derive(Default)]
pub struct Terms {
    pub found: Vec<Term>,
    /// The weight of all that was asked for, found or not.
    pub total: f32,
}

impl Terms {
    /// Each term with its weight.
    pub fn weights(&self) -> Vec<(&str, f32)> {
        self.found.iter().map(|term| (term.text.as_str(), term.weight)).collect()
    }
}

/// The folded words of each `"quoted phrase"`. A quote without a partner is punctuation.
pub fn phrases(query: &str) -> Vec<String> {
    let parts: Vec<&str> = query.split(['"', '“', '”']).collect();
    let quoted = parts.iter().take(parts.len() - 1).skip(1).step_by(2);
    quoted.map(|phrase| spaced_words(phrase)).filter(|phrase| !phrase.trim().is_empty()).collect()
}

/// The folded words of `text`, with a space on both sides of each.
pub fn spaced_words(text: &str) -> String {
    let mut spaced = String::from(" ");
    for word in crate::text::words::bare(&fold(text)) {
        spaced.extend([word, " "]);
    }
    spaced
}

/// The terms of `query`. With `guess`, a word that no note has falls back to one that is like it.
pub fn terms_of(index: &Index, query: &str, guess: bool) -> Result<Terms, Damaged> {
    let mut asked: Vec<(String, TermKind, &str)> = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let typed: Vec<&str> = words(query).take(4_096).map(|range| &query[range]).collect();
    for (at, &word) in typed.iter().enumerate() {
        let beside = [at + 1, at.wrapping_sub(1)].into_iter().filter_map(|at| typed.get(at));
        if let Some(day) = beside
            .filter_map(|month| day_term(word, month))
            .next()
            .filter(|day| seen.insert(day.clone()))
        {
            asked.push((day, TermKind::Whole, word));
        }
        terms(word, &mut |term, part| {
            if part != TermKind::Character && seen.insert(term.to_owned()) {
                asked.push((term.to_owned(), part, word));
            }
        });
    }
    if asked.iter().any(|(_, part, _)| *part != TermKind::Stop) {
        asked.retain(|(_, part, _)| *part != TermKind::Stop);
    }
    let rarity = |notes: usize| {
        ((index.notes().saturating_sub(notes) as f32 + 0.5) / (notes as f32 + 0.5)).ln_1p()
    };
    let mut all = Terms::default();
    let mut guesses_left = 8;
    for (text, part, word) in &asked {
        let occurrences = index.occurrences(text)?;
        let is_small_number = text.len() <= 2 && text.bytes().all(|byte| byte.is_ascii_digit());
        let share = if *part == TermKind::Piece || is_small_number { PIECE_WEIGHT } else { 1.0 };
        let weight = share * rarity(note_count(&occurrences).max(1));
        all.total += weight;
        if !occurrences.is_empty() {
            all.found.push(Term { text: text.clone(), weight, occurrences, instead_of: None });
        } else if guess && *part == TermKind::Whole && guesses_left > 0 {
            guesses_left -= 1;
            for (text, occurrences) in guesses(index, text, &fold(word))?
                .into_iter()
                .filter(|(text, _)| seen.insert(text.clone()))
            {
                let weight = GUESS_WEIGHT * rarity(note_count(&occurrences));
                all.found.push(Term {
                    text,
                    weight,
                    occurrences,
                    instead_of: Some((*word).to_owned()),
                });
            }
        }
    }
    all.found.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.text.cmp(&b.text)));
    all.found.truncate(MOST_TERMS);
    Ok(all)
}

/// The terms that start with `word`, or else the one nearest in spelling to its stem.
fn guesses(
    index: &Index,
    stem: &str,
    word: &str,
) -> Result<Vec<(String, Vec<Occurrence>)>, Damaged> {
    let length = word.chars().count();
    if length < 3
        || !word.chars().all(|c| c.is_alphanumeric() && !is_unspaced(c))
        || word.chars().all(char::is_numeric)
    {
        return Ok(Vec::new());
    }
    // Terms are stems, so the start of a word may run a little past the end of its term.
    let is_prefix = |term: &str| {
        term.starts_with(word)
            || (term.len() >= 6 && word.len() <= term.len() + 3 && word.starts_with(term))
    };
    let within = |edits: usize| {
        move |term: &str| {
            // A short form is one slip away from too many words.
            let is_long = |form: &str| form.chars().count() > 4 * edits;
            let near = |form: &str| {
                is_long(form)
                    && term.len().abs_diff(form.len()) <= edits * 2
                    && strsim::osa_distance(term, form) <= edits
            };
            // A slip in the first letter is rare, and ruling it out keeps unrelated words apart.
            term.chars().next() == word.chars().next() && (near(stem) || near(word))
        }
    };
    let spelled = word.chars().all(char::is_alphabetic) && !is_common_word(word);
    type Fits<'a> = &'a dyn Fn(&str) -> bool;
    let tries: [(Fits, usize, bool); 3] =
        [(&is_prefix, 4, true), (&within(1), 1, spelled), (&within(2), 1, spelled)];
    for (fits, most, _) in tries.into_iter().filter(|(.., applies)| *applies) {
        let mut found = Vec::new();
        for term in index.terms(|term| fits(term) && term.chars().all(char::is_alphanumeric))? {
            found.extend(
                Some((term.to_owned(), index.occurrences(term)?))
                    .filter(|(_, occurrences)| !occurrences.is_empty()),
            );
        }
        found.sort_by_cached_key(|(_, occurrences)| std::cmp::Reverse(note_count(occurrences)));
        found.truncate(most);
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// The terms that best set `text` apart from the other notes.
pub fn terms_like(index: &Index, text: &str) -> Result<Terms, Damaged> {
    let mut counts: foldhash::HashMap<String, f32> = foldhash::HashMap::default();
    for range in words(text).take(4_096) {
        terms(&text[range], &mut |term, _| *counts.entry(term.to_owned()).or_default() += 1.0);
    }
    let mut all = Terms::default();
    let mut texts: Vec<&str> = words(text).take(4_096).map(|range| &text[range]).collect();
    texts.sort_unstable();
    texts.dedup();
    for part in texts.chunks(MOST_TERMS / 4) {
        all.found.extend(terms_of(index, &part.join(" "), false)?.found);
    }
    all.found
        .retain(|term| note_count(&term.occurrences) > 1 && !crate::text::is_stop_word(&term.text));
    all.found.iter_mut().for_each(|term| {
        term.weight *= counts.get(&term.text).map_or(1.0, |count| count.min(4.0).sqrt())
    });
    all.found.sort_by(|a, b| a.text.cmp(&b.text));
    all.found.dedup_by(|a, b| a.text == b.text);
    all.found.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    all.found.truncate(MOST_TERMS / 2);
    all.total = all.found.iter().map(|term| term.weight).sum();
    Ok(all)
}
