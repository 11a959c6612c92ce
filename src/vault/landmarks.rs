//! A *landmark* is something in a file that a note is about: lines that it names, code that it
//! quotes, or failing those, the file's lines at large. Only hashes are kept, in which white space
//! does not count, so a landmark is found again wherever in the file it has moved.

use std::fmt;
use std::ops::RangeInclusive;

use foldhash::HashSet;
use pulldown_cmark::{Event, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use crate::note::blocks;
use crate::store;
use crate::text::{is_word_char, one_line};

/// How many of a file's lines stand for all of them.
const SAMPLED_LINES: usize = 24;
const MOST_QUOTES: usize = 24;
/// How many pieces of code in a note are looked for in its files.
const TRIED_QUOTES: usize = 200;
const SHORTEST_QUOTE: usize = 3;

/// Line numbers, from 1.
pub type LineRange = RangeInclusive<usize>;

/// A file's text, as landmarks are looked for in it.
pub struct SourceText {
    /// Those that are not blank.
    lines: Vec<HashedLine>,
    /// All of it, with one space for any white space.
    flat: String,
}

struct HashedLine {
    number: usize,
    hash: u64,
    /// `}` has none, and is in any version of the file.
    has_words: bool,
}

impl SourceText {
    pub fn of(text: &str) -> Self {
        let numbered = (1..).zip(text.lines().map(one_line)).filter(|(_, line)| !line.is_empty());
        let hashed = |(number, line): (usize, String)| HashedLine {
            number,
            hash: store::hash(line.as_bytes()),
            has_words: line.contains(char::is_alphanumeric),
        };
        Self { lines: numbered.map(hashed).collect(), flat: one_line(text) }
    }

    pub fn last_line(&self) -> usize {
        self.lines.last().map_or(0, |line| line.number)
    }

    pub fn has_any_of(&self, range: &LineRange) -> bool {
        self.lines.iter().any(|line| range.contains(&line.number))
    }

    /// Whether `quote` stands in it, and not as a part of a longer name or number.
    fn holds(&self, quote: &str) -> bool {
        let is_inner = |c: char| is_word_char(c) || c == '_';
        self.flat.match_indices(quote).any(|(at, _)| {
            let (before, after) = (&self.flat[..at], &self.flat[at + quote.len()..]);
            let goes_on_before = quote.starts_with(is_inner) && before.ends_with(is_inner);
            let goes_on_after = quote.ends_with(is_inner) && after.starts_with(is_inner);
            !goes_on_before && !goes_on_after
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Landmark {
    Lines(NamedLines),
    /// The hash of each piece of code in the note that the file had.
    Quotes(Vec<u16>),
    /// The hashes of some of the file's lines.
    Sample(Vec<u16>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedLines {
    /// Where they were.
    place: LineRange,
    /// How many are not blank.
    count: usize,
    /// How often they stood in the file. A twin elsewhere must not hide that they changed.
    times: usize,
    hash: u32,
    /// The hashes of the first and the last, by which they are found after a change in between.
    first: u16,
    last: u16,
}

impl NamedLines {
    fn of(source: &SourceText, range: &LineRange) -> Option<Self> {
        let start = source.lines.partition_point(|line| line.number < *range.start());
        let end = source.lines.partition_point(|line| line.number <= *range.end());
        let lines = source.lines.get(start..end)?;
        let (first, last) = (lines.first()?, lines.last()?);
        let mut named = Self {
            place: first.number..=last.number,
            count: lines.len(),
            times: 0,
            hash: hash_of_lines(lines),
            first: first.hash as u16,
            last: last.hash as u16,
        };
        named.times = named.places(source).len();
        Some(named)
    }

    /// Everywhere that they stand unchanged.
    fn places(&self, source: &SourceText) -> Vec<LineRange> {
        let is_them = |lines: &&[HashedLine]| {
            lines[0].hash as u16 == self.first && hash_of_lines(lines) == self.hash
        };
        let found = source.lines.windows(self.count).filter(is_them);
        found.map(|lines| lines[0].number..=lines[self.count - 1].number).collect()
    }

    /// Where they are now. If they have changed, their first or last line tells, or else their numbers.
    fn place_in(&self, source: &SourceText) -> LineRange {
        let (start, end) = (*self.place.start(), *self.place.end());
        let places = self.places(source);
        let nearest = places.iter().min_by_key(|place| place.start().abs_diff(start));
        if let Some(place) = nearest.filter(|_| places.len() >= self.times) {
            return place.clone();
        }
        let line_near = |hash: u16, number: usize| {
            let same = source.lines.iter().filter(|line| line.hash as u16 == hash);
            same.map(|line| line.number).min_by_key(|own| own.abs_diff(number))
        };
        let length = end - start;
        // One line that has changed is not found by its twin.
        let new_start = line_near(self.first, start).filter(|_| self.count > 1).unwrap_or(start);
        let expected_end = new_start.saturating_add(length);
        let new_end = line_near(self.last, expected_end)
            .filter(|found| *found > new_start && found.abs_diff(expected_end) <= length);
        new_start..=new_end.unwrap_or(expected_end)
    }
}

fn hash_of_lines(lines: &[HashedLine]) -> u32 {
    let bytes: Vec<u8> = lines.iter().flat_map(|line| line.hash.to_le_bytes()).collect();
    store::hash(&bytes) as u32
}

impl Landmark {
    /// Those of a note with the markdown `note`, which names `ranges` of this file.
    pub fn all(source: &SourceText, ranges: &[LineRange], note: &str) -> Vec<Self> {
        let named = ranges.iter().filter_map(|range| NamedLines::of(source, range));
        let mut all: Vec<Self> = named.map(Self::Lines).collect();
        all.dedup();
        if all.is_empty() {
            all.extend(Some(sample(source)).filter(|it| !it.is_empty()).map(Self::Sample));
        }
        let found = quotes(note).into_iter().filter(|quote| source.holds(quote));
        let hashes: Vec<u16> = found.take(MOST_QUOTES).map(|quote| short_hash(&quote)).collect();
        all.extend(Some(hashes).filter(|it| !it.is_empty()).map(Self::Quotes));
        all
    }

    /// `note` gives the note's markdown, since a quote that it has dropped no longer counts.
    pub fn has_changed(&self, source: &SourceText, note: impl FnOnce() -> String) -> bool {
        match self {
            Self::Lines(lines) => lines.places(source).len() < lines.times,
            Self::Quotes(hashes) => quotes(&note())
                .iter()
                .any(|quote| hashes.contains(&short_hash(quote)) && !source.holds(quote)),
            Self::Sample(hashes) => {
                let now: HashSet<u16> = source.lines.iter().map(|line| line.hash as u16).collect();
                2 * hashes.iter().filter(|hash| !now.contains(hash)).count() >= hashes.len()
            }
        }
    }

    /// Where the lines that it names are now, if it names any.
    pub fn place_in(&self, source: &SourceText) -> Option<LineRange> {
        match self {
            Self::Lines(lines) => Some(lines.place_in(source)),
            Self::Quotes(_) | Self::Sample(_) => None,
        }
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let hex = |text: &str| u16::from_str_radix(text, 16).ok();
        let hashes = |list: &str| list.split('.').map(hex).collect::<Option<Vec<u16>>>();
        match text.split(':').collect::<Vec<_>>()[..] {
            ["lines", place, count, times, hash, first, last] => Some(Self::Lines(NamedLines {
                place: line_range(place).filter(|place| !place.is_empty())?,
                count: count.parse().ok().filter(|count| *count > 0)?,
                times: times.parse().ok()?,
                hash: u32::from_str_radix(hash, 16).ok()?,
                first: hex(first)?,
                last: hex(last)?,
            })),
            ["quotes", list] => hashes(list).map(Self::Quotes),
            ["sample", list] => hashes(list).map(Self::Sample),
            _ => None,
        }
    }
}

impl fmt::Display for Landmark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list = |hashes: &[u16]| {
            hashes.iter().map(|hash| format!("{hash:x}")).collect::<Vec<_>>().join(".")
        };
        match self {
            Self::Lines(NamedLines { place, count, times, hash, first, last }) => {
                let (start, end) = (place.start(), place.end());
                write!(out, "lines:{start}-{end}:{count}:{times}:{hash:x}:{first:x}:{last:x}")
            }
            Self::Quotes(hashes) => write!(out, "quotes:{}", list(hashes)),
            Self::Sample(hashes) => write!(out, "sample:{}", list(hashes)),
        }
    }
}

/// `10-25`, or `10` for one line.
pub fn line_range(text: &str) -> Option<LineRange> {
    let (start, end) = text.split_once('-').unwrap_or((text, text));
    Some(start.parse().ok()?..=end.parse().ok()?)
}

/// Lines from all over the file. The high bits of a hash choose them, and the low bits are kept.
fn sample(source: &SourceText) -> Vec<u16> {
    let telling = source.lines.iter().filter(|line| line.has_words);
    let mut hashes: Vec<u64> = telling.map(|line| line.hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.iter().take(SAMPLED_LINES).map(|hash| *hash as u16).collect()
}

fn short_hash(quote: &str) -> u16 {
    store::hash(quote.as_bytes()) as u16
}

/// The code spans of `markdown` and the lines of its code blocks, each once.
fn quotes(markdown: &str) -> Vec<String> {
    let (mut found, mut is_in_block) = (Vec::new(), false);
    for (event, _) in blocks::events(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_block = true,
            Event::End(TagEnd::CodeBlock) => is_in_block = false,
            Event::Text(code) if is_in_block => found.extend(code.lines().map(one_line)),
            // `total()` names a function, whatever its arguments are.
            Event::Code(code) => found.push(one_line(code.strip_suffix("()").unwrap_or(&code))),
            _ => {}
        }
    }
    let mut seen = HashSet::default();
    found.retain(|quote| {
        quote.len() >= SHORTEST_QUOTE
            && quote.contains(char::is_alphanumeric)
            && seen.insert(quote.clone())
    });
    found.truncate(TRIED_QUOTES);
    found
}
