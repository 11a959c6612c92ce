//! Search by meaning: embeds passages into the cache, and blends their similarity to a query with
//! the scores of its words.
//!
//! Section 0 of a pack lists the content hashes of its notes, and each further section holds one
//! note's passages: the text's hash, its first paragraph, a scale, and the vector in bytes.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use rayon::prelude::*;

use super::Hit;
use super::passage::{body_start, paragraphs};
use crate::embedding::Encoder;
use crate::error::Result;
use crate::note::visible;
use crate::store::cache::Sections;
use crate::store::tiers::{Coverage, Tier, Tiers};
use crate::vault::{Entry, Vault};

/// A paragraph shorter than this many bytes is embedded together with the next.
const SHORT: usize = 400;
/// The least similarity at which a note that shares no word with the query is a result.
const RELATED: f32 = 0.2;
/// An interrupted run loses at most about this much work.
const SAVE_EVERY: Duration = Duration::from_secs(5);
const HEAD: usize = 16;

/// The hits by words and by meaning together. Each kind of score is scaled from 0 to 1 first.
pub(super) fn blend(
    vault: &Vault,
    encoder: &Encoder,
    share: f32,
    query: &str,
    by_words: Vec<Hit>,
    wanted: &(dyn Fn(&Entry) -> bool + Sync),
) -> Result<Vec<Hit>> {
    let tiers = vault.tiers(&format!("meaning-{:016x}", encoder.fingerprint()));
    let packs = [Tier::Base, Tier::Recent].map(|tier| tiers.load(tier));
    let vectors = vectors(vault, encoder, &tiers, &packs)?;
    let (scale, question) = quantise(&encoder.embed(query)?);
    let nearest = |(at, note): (usize, &Entry)| {
        let passages = vectors
            .get(&note.card.hash)
            .filter(|_| wanted(note))?
            .chunks_exact(HEAD + question.len());
        let scored = passages.filter_map(|passage| {
            let dot: i32 = passage[HEAD..]
                .iter()
                .zip(&question)
                .map(|(&a, &b)| i32::from(a as i8) * i32::from(b as i8))
                .sum();
            let own_scale = f32::from_le_bytes(*passage[12..].first_chunk()?);
            Some((
                dot as f32 * scale * own_scale,
                u32::from_le_bytes(*passage[8..].first_chunk()?) as usize,
            ))
        });
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(similarity, paragraph)| (at, similarity, paragraph))
    };
    let similar: Vec<(usize, f32, usize)> =
        vault.notes.par_iter().enumerate().filter_map(nearest).collect();
    let (least, most) =
        similar.iter().fold((f32::MAX, f32::MIN), |(least, most), (_, value, _)| {
            (least.min(*value), most.max(*value))
        });
    let best_by_words = by_words.iter().map(|hit| hit.score).fold(f32::MIN_POSITIVE, f32::max);
    let mut hits: HashMap<usize, Hit> = by_words
        .into_iter()
        .map(|hit| (hit.note, Hit { score: (1.0 - share) * hit.score / best_by_words, ..hit }))
        .collect();
    for (note, similarity, paragraph) in similar {
        let score = share * if most > least { (similarity - least) / (most - least) } else { 1.0 };
        match hits.get_mut(&note) {
            Some(hit) => hit.score += score,
            None if similarity >= RELATED && share > 0.0 => {
                hits.insert(
                    note,
                    Hit { note, score, coverage: 0.0, paragraphs: paragraph..paragraph + 2 },
                );
            }
            None => {}
        }
    }
    Ok(hits.into_values().collect())
}

type Vectors<'a> = HashMap<u64, Cow<'a, [u8]>>;

/// The passages of every note by its content hash, embedding those that the cache lacks.
fn vectors<'a>(
    vault: &Vault,
    encoder: &Encoder,
    tiers: &Tiers,
    packs: &'a [Option<Sections>; 2],
) -> Result<Vectors<'a>> {
    let [base, recent] =
        packs.each_ref().map(|pack| pack.as_ref().and_then(contents).unwrap_or_default());
    let mut all = Vectors::default();
    let mut missing: Vec<&Entry> = Vec::new();
    for note in &vault.notes {
        match base.get(&note.card.hash).or(recent.get(&note.card.hash)) {
            Some(passages) => drop(all.insert(note.card.hash, Cow::Borrowed(*passages))),
            None => missing.push(note),
        }
    }
    if missing.is_empty() {
        return Ok(all);
    }
    // A changed note keeps most of its passages.
    let stored = base
        .values()
        .chain(recent.values())
        .flat_map(|passages| passages.chunks_exact(HEAD + encoder.dimensions()));
    let mut known: Vectors = stored
        .filter_map(|passage| {
            Some((u64::from_le_bytes(*passage.first_chunk()?), passage[12..].into()))
        })
        .collect();
    let mut saved = Instant::now();
    let mut done = 0;
    for notes in missing.chunks(8) {
        let read = |note: &&Entry| {
            let bytes = vault.bytes(&note.path)?;
            Ok(passages(note, &vault.indexable(&note.path, &bytes)))
        };
        let texts: Vec<Vec<(u64, usize, String)>> =
            notes.iter().map(read).collect::<Result<_>>()?;
        let new: HashMap<u64, &String> = texts
            .iter()
            .flatten()
            .filter(|(hash, ..)| !known.contains_key(hash))
            .map(|(hash, _, text)| (*hash, text))
            .collect();
        let embed = |(hash, text): (&u64, &&String)| {
            let (scale, vector) = quantise(&encoder.embed(text)?);
            Ok((*hash, [&scale.to_le_bytes(), vector.as_slice()].concat().into()))
        };
        known.extend(new.par_iter().map(embed).collect::<Result<Vec<_>>>()?);
        for (note, texts) in notes.iter().zip(&texts) {
            let record = |(hash, paragraph, _): &(u64, usize, String)| {
                [&hash.to_le_bytes()[..], &(*paragraph as u32).to_le_bytes(), &known[hash]].concat()
            };
            all.insert(note.card.hash, texts.iter().flat_map(record).collect::<Vec<u8>>().into());
        }
        done += notes.len();
        vault.context.env.progress("embedding notes", done as u64, missing.len() as u64);
        if done == missing.len() || saved.elapsed() > SAVE_EVERY {
            let live = all.keys().filter(|hash| base.contains_key(hash)).count();
            let tier =
                Coverage { stored: base.len(), live, fresh: all.len() - live }.tier_to_write();
            let (hashes, mut sections): (Vec<[u8; 8]>, Vec<&[u8]>) = all
                .iter()
                .filter(|(hash, _)| tier == Tier::Base || !base.contains_key(hash))
                .map(|(hash, passages)| (hash.to_le_bytes(), &**passages))
                .unzip();
            sections.insert(0, hashes.as_flattened());
            tiers.save(tier, &sections);
            saved = Instant::now();
        }
    }
    Ok(all)
}

/// The sound sections of a pack, by content hash.
fn contents(pack: &Sections) -> Option<HashMap<u64, &[u8]>> {
    let hashes = pack.section(0)?.as_chunks().0.iter().enumerate();
    Some(
        hashes
            .filter_map(|(at, hash)| Some((u64::from_le_bytes(*hash), pack.section(at + 1)?)))
            .collect(),
    )
}

/// The hash, first paragraph and text of each passage.
fn passages(note: &Entry, text: &str) -> Vec<(u64, usize, String)> {
    let all = paragraphs(text, body_start(note, text));
    // A list of links says what other notes are about.
    let prose = all
        .iter()
        .enumerate()
        .map(|(at, paragraph)| (at, &text[paragraph.span.clone()]))
        .filter(|(_, text)| !text.lines().all(|line| line.starts_with("- [[")));
    let prose: Vec<(usize, Cow<str>)> =
        prose.map(|(at, text)| (at, visible(text.trim_start_matches('#').trim()))).collect();
    let passage = |(which, (at, text)): (usize, &(usize, Cow<str>))| {
        let joined = match (prose.get(which + 1), which.checked_sub(1)) {
            (Some((_, next)), _) if text.len() < SHORT => format!("{text}\n{next}"),
            (None, Some(before)) if prose[before].1.len() < SHORT => return None,
            _ => text.to_string(),
        };
        Some((crate::store::hash(joined.as_bytes()), *at, joined))
    };
    prose.iter().enumerate().filter_map(passage).collect()
}

/// A vector as signed bytes, and the factor that restores it.
fn quantise(vector: &[f32]) -> (f32, Vec<u8>) {
    let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
    (scale, vector.iter().map(|value| (value / scale).round() as i8 as u8).collect())
}
