//! Scores notes by their words: BM25 over weighted fields, for the whole note and for its best passage.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Hit;
use super::build::{ABOUT, ALIAS, BODY, DATE, TAG, TITLE};
use super::index::Index;
use super::snippet::{self, Weights};
use super::terms::Terms;
use crate::note::name_key;
use crate::text::is_stop_word;
use crate::text::words::words;
use crate::vault::Vault;

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Paragraphs in a passage.
const WINDOW: usize = 3;
/// The best passage's share of a score. The rest is the whole note's.
const PASSAGE_SHARE: f32 = 0.7;
/// What a title that consists of the query adds, where one mention in the text gives about 1.
const TITLE_BONUS: f32 = 1.0;
/// Terms count as close within this many words, stop words aside.
const NEAR: usize = 4;
const CLOSENESS_SHARE: f32 = 0.5;
const LONGEST_FOR_CLOSENESS: usize = 32 << 10;
/// The most that incoming links add to a score, as a share of it.
const LINK_NUDGE: f32 = 0.05;

/// How many mentions in the text one in this slot is worth.
fn worth(slot: u32) -> f32 {
    match slot {
        TITLE | ALIAS => 4.0,
        TAG => 2.5,
        DATE => 1.0,
        ABOUT => 1.0,
        heading if heading % 2 == 1 => 2.0,
        _ => 1.0,
    }
}

fn saturate(frequency: f32) -> f32 {
    frequency * (K1 + 1.0) / (frequency + K1)
}

/// A hit for every note that has one of the terms and is `wanted`, in no order.
pub fn score(index: &Index, terms: &Terms, wanted: impl Fn(usize) -> bool) -> Vec<Hit> {
    // Sorting these groups them by note, with fields first and then paragraphs in order.
    let mut all: Vec<(u32, u32, u32)> = Vec::new();
    for (which, term) in terms.found.iter().enumerate() {
        all.extend(term.occurrences.iter().map(|at| (at.note, at.slot, which as u32)));
    }
    all.sort_unstable();
    let (mut words, mut paragraphs) = (0, 0);
    for lengths in (0..index.notes() as u32).map(|note| &index.lengths(note)[1..]) {
        words += sum(lengths);
        paragraphs += lengths.iter().filter(|length| **length > 0).count();
    }
    let usual_note = (words as f32 / index.notes() as f32).max(1.0);
    let usual_passage =
        (WINDOW as f32 * words as f32 / paragraphs.max(1) as f32).clamp(1.0, usual_note);

    let (mut fields, mut counts) = (vec![0.0; terms.found.len()], vec![0.0; terms.found.len()]);
    let mut hits = Vec::new();
    for found in all.chunk_by(|a, b| a.0 == b.0).filter(|found| wanted(found[0].0 as usize)) {
        let Some((title_length, lengths)) = index.lengths(found[0].0).split_first() else {
            continue;
        };
        let (in_fields, in_body) =
            found.split_at(found.partition_point(|(_, slot, _)| *slot < BODY));
        fields.fill(0.0);
        in_fields.iter().for_each(|&(_, slot, term)| fields[term as usize] += worth(slot));
        let mut bm25 = |part: &[(u32, u32, u32)], length: usize, usual: f32| {
            counts.fill(0.0);
            part.iter().for_each(|&(_, slot, term)| counts[term as usize] += worth(slot));
            let norm = 1.0 - B + B * length as f32 / usual;
            let each = terms.found.iter().zip(fields.iter().zip(&counts));
            let matched = each
                .clone()
                .filter(|(_, (field, count))| **field + **count > 0.0)
                .map(|(term, _)| term.weight);
            (
                each.map(|(term, (field, count))| term.weight * saturate(field + count / norm))
                    .sum::<f32>(),
                matched.sum::<f32>(),
            )
        };
        let (whole, _) = bm25(in_body, sum(lengths), usual_note);
        let paragraph = |slot: u32| ((slot - BODY) / 2) as usize;
        let mut best = (bm25(&[], 0, usual_passage), 0);
        let mut next = 0;
        for at in in_body.iter().map(|(_, slot, _)| paragraph(*slot)) {
            let last = at.min(lengths.len().saturating_sub(WINDOW));
            for start in next.max(at.saturating_sub(WINDOW - 1))..=last {
                let end = (start + WINDOW).min(lengths.len());
                let inside =
                    |limit: usize| in_body.partition_point(|(_, slot, _)| paragraph(*slot) < limit);
                let passage = bm25(
                    &in_body[inside(start)..inside(end)],
                    sum(&lengths[start..end]),
                    usual_passage,
                );
                if passage.0 > best.0.0 {
                    best = (passage, start);
                }
            }
            next = next.max(last + 1);
        }
        let in_title = in_fields
            .chunk_by(|a, b| a == b)
            .map(|same| same[0])
            .filter(|(_, slot, _)| *slot == TITLE);
        let covered =
            (in_title.clone().count() as f32 / f32::from(*title_length).max(1.0)).min(1.0);
        let titled: f32 = in_title.map(|(.., term)| terms.found[term as usize].weight).sum();
        let ((passage, matched), start) = best;
        hits.push(Hit {
            note: found[0].0 as usize,
            score: (1.0 - PASSAGE_SHARE) * whole
                + PASSAGE_SHARE * passage
                + TITLE_BONUS * titled * covered,
            coverage: (matched / terms.total).min(1.0),
            paragraphs: start..start + WINDOW,
        });
    }
    hits
}

fn sum(lengths: &[u16]) -> usize {
    lengths.iter().map(|&length| usize::from(length)).sum()
}

/// What `text` earns for having different terms within a few words of each other, after Rasolofo and Savoy.
pub fn closeness(text: &str, weights: &Weights) -> f32 {
    let mut pairs: BTreeMap<(usize, usize), f32> = BTreeMap::new();
    let mut recent: Vec<(usize, usize)> = Vec::new();
    let (mut position, mut done) = (0, 0);
    for (word, term) in
        snippet::matches(&text[..text.floor_char_boundary(LONGEST_FOR_CLOSENESS)], weights)
    {
        if word.start >= done {
            position += 1 + words(&text[done..word.start])
                .filter(|between| !is_stop_word(&text[done..][between.clone()]))
                .take(NEAR)
                .count();
            done = word.end;
        }
        recent.retain(|(at, _)| position - at <= NEAR);
        for &(at, other) in recent.iter().filter(|(at, other)| *other != term && *at < position) {
            *pairs.entry((other.min(term), other.max(term))).or_default() +=
                1.0 / ((position - at) as f32).powi(2);
        }
        recent.push((position, term));
    }
    CLOSENESS_SHARE
        * pairs
            .iter()
            .map(|((a, b), often)| weights[*a].1.min(weights[*b].1) * saturate(*often))
            .sum::<f32>()
}

/// Raises the notes that many others link to. Links are counted by name, which needs no resolving.
pub fn nudge_by_links(vault: &Vault, hits: &mut [Hit]) {
    let keys: Vec<u32> = hits.iter().map(|hit| name_key(&vault.notes[hit.note].path)).collect();
    let mut counts: HashMap<u32, f32> = keys.iter().map(|key| (*key, 0.0)).collect();
    for key in vault.notes.iter().flat_map(|note| &note.card.linked) {
        if let Some(count) = counts.get_mut(key) {
            *count += 1.0;
        }
    }
    for (hit, key) in hits.iter_mut().zip(keys) {
        hit.score *= 1.0 + LINK_NUDGE * counts[&key] / (counts[&key] + 3.0);
    }
}
