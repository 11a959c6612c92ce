//! Builds one segment of the word index.
//!
//! Section 0 is the [`Docs`], section 1 the terms with a line break after each, and the others are
//! buckets of terms by hash. A bucket holds, for each term, runs of [`Postings`].

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::passage::{body_start, paragraphs};
use super::postings::{Postings, put};

use crate::note::{blocks, keys, visible};
use crate::text::words::{TermKind, terms_in, words};
use crate::text::{Languages, date, path};
use crate::vault::raw::Original;
use crate::vault::{Entry, Vault};

pub const TITLE: u32 = 0;
pub const ALIAS: u32 = 1;
pub const TAG: u32 = 2;
pub const DATE: u32 = 3;
/// The file's name and the other properties.
pub const ABOUT: u32 = 4;
/// Paragraph `n` is slot `BODY + 2n`, or one more if it is a heading.
pub const BODY: u32 = 6;

#[derive(Default, Serialize, Deserialize)]
pub struct Docs {
    pub buckets: usize,
    /// The [`key`] of each note.
    pub keys: Vec<[u8; 8]>,
    /// Where each note's `lengths` end.
    pub ends: Vec<u32>,
    /// For each note, the number of words in its title and then in each paragraph.
    pub lengths: Vec<u16>,
    /// The notes that are not in English, by their number.
    pub languages: Vec<(u32, Languages)>,
}

/// Stands for a note's path and content, from which its terms follow.
pub fn key(path: &str, content: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(path.as_bytes(), content)
}

/// One term for `8 May` and `May 8th`, since a day's number says nothing without its month.
pub fn day_term(day: &str, month: &str) -> Option<String> {
    let number: u8 = day.trim_end_matches(char::is_alphabetic).parse().ok()?;
    let month = ["%B", "%b"]
        .iter()
        .find_map(|form| jiff::fmt::strtime::parse(form, month).ok()?.month())?;
    Some(format!("{month}/{number}."))
}

pub fn bucket(term: &str, buckets: usize) -> usize {
    2 + (crate::store::hash(term.as_bytes()) % buckets.max(1) as u64) as usize
}

pub fn segment(vault: &Vault, notes: &[&Entry]) -> Vec<Vec<u8>> {
    let share = notes.len().div_ceil(rayon::current_num_threads().min(8)).max(256);
    let builders: Vec<Builder> = notes
        .par_chunks(share)
        .enumerate()
        .map(|(chunk, notes)| {
            let mut builder = Builder::default();
            for (at, note) in notes.iter().enumerate() {
                builder.doc = (chunk * share + at) as u32;
                // A note that cannot be read is filed under the key of an empty one, and so is tried again.
                builder.add(note, &vault.or_warn(vault.bytes_of(note)).unwrap_or_default());
            }
            builder.postings.file();
            builder
        })
        .collect();

    let buckets = builders.iter().map(|builder| builder.ids.len()).max().unwrap_or(0) / 16 + 1;
    let mut docs = Docs { buckets, ..Docs::default() };
    let mut sections = vec![Vec::new(); 2 + buckets];
    for (which, builder) in builders.iter().enumerate() {
        docs.ends.extend(builder.docs.ends.iter().map(|end| end + docs.lengths.len() as u32));
        docs.languages.extend(&builder.docs.languages);
        docs.keys.extend(&builder.docs.keys);
        docs.lengths.extend(&builder.docs.lengths);
        for (term, &id) in &builder.ids {
            if !builders[..which].iter().any(|earlier| earlier.ids.contains_key(term)) {
                sections[1].extend(term.bytes().chain([b'\n']));
            }
            let section = &mut sections[bucket(term, buckets)];
            for field in [term.as_bytes(), builder.postings.of(id)] {
                put(section, field.len() as u32);
                section.extend_from_slice(field);
            }
        }
    }
    sections[0] = postcard::to_stdvec(&docs).unwrap_or_default();
    rayon::spawn(move || drop(builders));
    sections
}

/// Code is in no language, so it has no say.
fn languages_of(title: &str, body: &str) -> Languages {
    let prose = blocks::lines(body).filter(|line| !line.is_fenced).map(|line| line.text);
    let texts = [title].into_iter().chain(prose);
    Languages::of(texts.flat_map(|text| words(text).map(move |range| &text[range])))
}

#[derive(Default)]
struct Builder {
    doc: u32,
    /// Of the note at hand.
    languages: Languages,
    docs: Docs,
    ids: HashMap<Box<str>, u32>,
    postings: Postings,
    /// By [`Self::word_key`]. Most words repeat, so each is folded and stemmed once.
    known: HashMap<u64, Known>,
    /// The terms of the words that have more than one.
    several: Vec<u32>,
    scratch: (Vec<Word>, Vec<Option<Known>>),
}

/// A word's key and place.
type Word = (u64, std::ops::Range<usize>);

#[derive(Clone, Copy)]
struct Known {
    /// The word's one term, or else where its terms start in `several`.
    first: u32,
    count: u16,
    /// What it adds to a paragraph's length.
    length: u16,
}

impl Builder {
    fn add(&mut self, note: &Entry, bytes: &[u8]) {
        // Keyed by what was read, in case the note changed after it was summarised.
        self.docs.keys.push(key(&note.path, note.hash_of(bytes)).to_le_bytes());
        let text = note.indexable(bytes);
        let (front, body) = text.split_at(body_start(note, &text));
        self.languages =
            if note.is_code() { Languages::default() } else { languages_of(note.title(), body) };
        if !self.languages.is_empty() {
            self.docs.languages.push((self.doc, self.languages));
        }
        match &note.original {
            Some(original) => self.add_fields_of_original(original, front),
            None => self.add_fields(note),
        }
        for (at, paragraph) in paragraphs(note, &text).into_iter().enumerate() {
            let source = &text[paragraph.span];
            let is_title = at == 0 && paragraph.is_heading && source[1..].trim() == note.title();
            let slot = BODY + 2 * at as u32 + u32::from(paragraph.is_heading);
            let length = if is_title { 0 } else { self.index(&visible(source), slot) };
            self.docs.lengths.push(length);
        }
        self.docs.ends.push(self.docs.lengths.len() as u32);
    }

    /// A file's name is a title: `flags/parse.rs` is about parsing flags. The folders further up
    /// are shared by too many files to say as much.
    fn add_fields_of_original(&mut self, original: &Original, frontmatter: &str) {
        let (folder, file) = (path::parent(&original.name), path::name(&original.name));
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let name = format!("{} {stem}", path::name(folder)).replace(['-', '_', '.'], " ");
        let length = match &original.title {
            Some(title) => {
                self.index(&name, ALIAS);
                self.index(title, TITLE)
            }
            None => self.index(&name, TITLE),
        };
        self.docs.lengths.push(length);
        for tag in &original.tags {
            self.index(tag, TAG);
        }
        self.index(&original.name, ABOUT);
        self.index(frontmatter, ABOUT);
    }

    fn add_fields(&mut self, note: &Entry) {
        let summary = note.summary();
        let title = self.index(note.title(), TITLE);
        self.docs.lengths.push(title);
        for alias in summary.aliases() {
            self.index(alias, ALIAS);
        }
        for tag in &summary.tags {
            self.index(tag, TAG);
        }
        if let Some(time) = note.authors_day() {
            let [day, month, year] = ["%d", "%B", "%Y"].map(|part| time.strftime(part).to_string());
            self.index(&format!("{month} {year}"), DATE);
            for term in day_term(&day, &month).into_iter().chain([date::utc_day(time)]) {
                let id = self.id(&term);
                self.postings.post(id, self.doc, DATE);
            }
        }
        if crate::text::slug(note.title()) != date::without_leading(note.stem())
            && note.title() != note.stem()
        {
            self.index(date::without_leading(note.stem()), ABOUT);
        }
        for (_, value) in
            summary.properties.0.iter().filter(|(key, _)| keys::policy(key).is_searched)
        {
            for item in value.items() {
                self.index(&visible(item), ABOUT);
            }
        }
    }

    /// Returns the number of words that count.
    fn index(&mut self, text: &str, slot: u32) -> u16 {
        // Each step is a loop of its own, so that the processor waits for many cache misses at once.
        let (mut found, mut known) = std::mem::take(&mut self.scratch);
        found.clear();
        found.extend(
            words(text).map(|range| (self.word_key(&text.as_bytes()[range.clone()]), range)),
        );
        known.clear();
        known.extend(found.iter().map(|(hash, _)| self.known.get(hash).copied()));
        let mut length = 0_u16;
        for ((hash, range), known) in found.iter().zip(&known) {
            let known = known.unwrap_or_else(|| self.learn(&text[range.clone()], *hash));
            length = length.saturating_add(known.length);
            if known.count == 1 {
                self.postings.post(known.first, self.doc, slot);
            } else {
                (known.first..known.first + u32::from(known.count))
                    .for_each(|at| self.postings.post(self.several[at as usize], self.doc, slot));
            }
        }
        self.scratch = (found, known);
        length
    }

    /// The same word has other terms in a note of another language.
    #[inline]
    fn word_key(&self, word: &[u8]) -> u64 {
        crate::store::hash(word) ^ u64::from(self.languages.bits())
    }

    fn id(&mut self, term: &str) -> u32 {
        self.ids.get(term).copied().unwrap_or_else(|| {
            let id = self.postings.add_term();
            self.ids.insert(term.into(), id);
            id
        })
    }

    #[cold]
    fn learn(&mut self, word: &str, hash: u64) -> Known {
        if let Some(known) = self.known.get(&hash) {
            return *known;
        }
        // A capital that only starts a sentence changes no term.
        let (initial, rest) = word.as_bytes().split_at(1);
        if initial[0].is_ascii_uppercase() && rest.iter().all(u8::is_ascii_lowercase) {
            let lower = word.to_ascii_lowercase();
            let known = self.learn(&lower, self.word_key(lower.as_bytes()));
            self.known.insert(hash, known);
            return known;
        }
        let mut known = Known { first: self.several.len() as u32, count: 0, length: 0 };
        let counts = !self.languages.stops(word);
        terms_in(self.languages, word, &mut |term, part| {
            let id = self.id(term);
            self.several.push(id);
            known.count = known.count.saturating_add(1);
            known.length =
                known.length.saturating_add(u16::from(counts && part == TermKind::Whole));
        });
        if known.count == 1 {
            known.first = self.several.pop().unwrap_or_default();
        }
        self.known.insert(hash, known);
        known
    }
}
