//! `compile PAGE`: the passages of the sources that say most about a page, each with its citation.
//! The search engine finds them. Here they are weighed for the writer of an encyclopedia page, who
//! wants the definition first, and several files rather than one.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashSet;
use serde::Serialize;

use super::require_wiki;
use super::spellings::{Variants, same_topic};
use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::note::{Kind, Lines};
use crate::search::meaning::Meaning;
use crate::search::{Asked, Excerpts, Search};
use crate::text::budget::{self, Budget};
use crate::text::{line_start, same_name};
use crate::vault::sources::Reference;
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPathBuf;

/// In characters, where the caller names none.
pub const BUDGET: usize = 20_000;
/// How many files, and how many passages of each, stay in the running.
const FILES: usize = 60;
const PER_FILE: usize = 12;
/// A file that does not name a page bears on it if it has this much of the name, or this cosine.
const LEAST_COVERAGE: f32 = 0.5;
const LEAST_COSINE: f32 = 0.3;
/// What a passage's score is multiplied by if it spells the name out, and if it declares it.
const NAMING: f32 = 1.5;
const DEFINING: f32 = 2.5;
/// The parts of an application that hold its domain, in the order in which they are read, each
/// with the factor for a file that names the page.
const ROLES: [(&str, f32); 5] = [
    ("model models entity entities schema", 2.25),
    ("service services", 1.9),
    ("controller controllers handler handlers", 1.55),
    ("job jobs worker workers", 1.2),
    ("test tests spec specs", 1.0),
];
const DECLARATIONS: &str = "class struct enum trait interface type def fn func function module mod \
    table create_table record message typedef";

/// What to find evidence for: a page, some words, or a page by other words than its name.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub page: Option<&'a str>,
    pub query: Option<&'a str>,
    /// The most characters of the rendered passages.
    pub budget: usize,
}

#[derive(Serialize)]
pub struct Report {
    /// `None` without a page.
    pub path: Option<PathBuf>,
    /// The page's, or else the query.
    pub title: String,
    pub passages: Vec<Passage>,
    /// How many of the files that were found name the page, or have all the words in one passage.
    pub files: usize,
    /// Whether the budget left passages out.
    pub truncated: bool,
}

#[derive(Serialize)]
pub struct Passage {
    pub citation: String,
    /// The raw file, and the line in it.
    pub path: PathBuf,
    pub line: usize,
    /// The original file, and the line in it.
    pub file: String,
    pub file_line: usize,
    pub text: String,
    #[serde(skip)]
    pub(super) raw: VaultPathBuf,
    /// The [`Reference`] to its original.
    #[serde(skip)]
    pub(super) original: String,
    #[serde(skip)]
    score: f32,
}

impl Passage {
    /// Its citation, and its text in a fence.
    pub fn render(&self) -> String {
        let Self { citation, text, .. } = self;
        let fence = crate::text::fence(text);
        format!("{citation}\n{fence}\n{text}\n{fence}\n\n")
    }
}

pub fn run(context: &Context, request: Request) -> Result<Report> {
    require_wiki(context, "compile")?;
    let context = &context.confined();
    let vault = Vault::open_searched(context)?;
    let page = request.page.map(|name| find_page(&vault, name)).transpose()?;
    Gatherer::new(context, request).gather(&vault, page)
}

/// The page that a `PAGE` argument names. A topic goes before the source that it is named after.
pub(super) fn find_page<'a>(vault: &'a Vault, name: &str) -> Result<&'a Entry> {
    let only = |fits: &dyn Fn(&&Entry) -> bool| {
        let mut fitting = super::pages::topics(vault).filter(fits);
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let page = only(&|page| same_name(page.title(), name) || same_name(page.stem(), name))
        .map_or_else(|| vault.find(name), Ok)
        .or_else(|error| only(&|page| same_topic(page.title(), name)).ok_or(error))?;
    if matches!(page.kind(), Some(Kind::Source | Kind::Session | Kind::Conversation))
        || page.is_original()
        || !vault.scope.holds(&page.path)
    {
        let message =
            format!("{} is not a concept or entity of this project", vault.describe(page));
        return Err(Error::new(ErrorKind::Invalid, message)
            .with_hint("`agent-notes memory compile` lists the pages that wait for a text"));
    }
    Ok(page)
}

/// Finds the evidence for one page after another.
pub(super) struct Gatherer<'a> {
    query: Option<&'a str>,
    budget: usize,
    meaning: Option<Meaning>,
}

impl<'a> Gatherer<'a> {
    pub fn new(context: &Context, Request { query, budget, .. }: Request<'a>) -> Self {
        Self { query, budget, meaning: Meaning::if_on(context) }
    }

    /// `vault` holds the current originals.
    pub fn gather(&self, vault: &Vault, page: Option<&Entry>) -> Result<Report> {
        let mut names: Vec<&str> = Vec::new();
        if let Some(page) = page.filter(|_| self.query.is_none()) {
            names.push(page.title());
            names.extend(page.summary().aliases().iter().map(String::as_str));
        }
        let (variants, all_names) = (Variants::of(names.iter().copied()), names.join(", "));
        let search = Search {
            // A name that no file has is no slip, and a query may be.
            asked: self.query.map_or(Asked::Prose(&all_names), Asked::Words),
            limit: FILES,
            wanted: &|note| note.is_original() && vault.is_raw(&note.path),
            boost: &|_| 1.0,
            meaning: self.meaning.as_ref(),
        };
        let (mut files, mut found) = (0, Vec::new());
        for mut file in search.excerpts(vault, PER_FILE)? {
            let is_named = [file.note.file_name(), &file.text]
                .iter()
                .any(|text| variants.find(text).next().is_some());
            files += usize::from(is_named || file.coverage > 0.99);
            file.score *= if is_named { role(file.note) } else { 1.0 };
            let is_near = file.coverage >= LEAST_COVERAGE
                || file.cosine.is_some_and(|cosine| cosine >= LEAST_COSINE);
            if is_named || is_near || self.query.is_some() {
                found.extend(passages(vault, &file, &variants));
            }
        }
        log::debug!("compile: {} passages bear on it, and {files} files name it", found.len());
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut seen: HashSet<String> = HashSet::default();
        found.retain(|passage| seen.insert(passage.text.clone()));
        let (total, passages) = (found.len(), within_budget(found, self.budget));
        Ok(Report {
            path: page.map(|page| vault.absolute(&page.path)),
            title: page.map(Entry::title).or(self.query).unwrap_or_default().to_owned(),
            truncated: passages.len() < total,
            passages,
            files,
        })
    }
}

/// The best passage is cut short rather than left out.
fn within_budget(mut passages: Vec<Passage>, characters: usize) -> Vec<Passage> {
    if let Some(best) = passages.first_mut() {
        let frame = budget::size(&best.render()) - budget::size(&best.text);
        best.text = best.text.chars().take(characters.saturating_sub(frame)).collect();
    }
    let mut budget = Budget::new(characters);
    passages.retain(|passage| !passage.text.is_empty() && budget.spend(&passage.render()));
    passages
}

/// Those of one file. Each further one counts for less, so that other files get their turn.
fn passages(vault: &Vault, file: &Excerpts, variants: &Variants) -> Vec<Passage> {
    let (note, text) = (file.note, &file.text);
    let Some(original) = note.original.as_deref() else { return Vec::new() };
    let definition = variants.find(text).find(|name| original.is_code && is_declared(text, name));
    let mut spans = Vec::from_iter(definition.map(|name| (declaration(text, &name), DEFINING)));
    for excerpt in &file.passages {
        let span = excerpt.span.clone();
        if spans.iter().all(|(other, _)| other.end <= span.start || span.end <= other.start) {
            let is_naming = variants.find(&text[span.clone()]).next().is_some();
            spans.push((span, excerpt.share * if is_naming { NAMING } else { 1.0 }));
        }
    }
    spans.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let (short, mut lines) = (vault.scope.short(&note.path), Lines::new(text));
    let passage = |(rank, (span, weight)): (usize, (Range<usize>, f32))| {
        let line = original.first_line + lines.of(span.start) - 1;
        Passage {
            citation: vault.citation(&note.path, original, line..=line),
            path: vault.absolute(&note.path),
            line: original.to_raw_line(line),
            file: if original.is_dropped() { short } else { &original.name }.to_owned(),
            file_line: line,
            text: text[span].trim_end().to_owned(),
            raw: note.path.clone(),
            original: Reference { file: short, id: &original.id }.to_string(),
            score: file.score * weight * 3.0 / (3 + rank) as f32,
        }
    };
    spans.into_iter().enumerate().map(passage).collect()
}

fn role(file: &Entry) -> f32 {
    let words = || file.file_name().split(['/', '_', '-', '.']);
    let has =
        |names: &str| names.split(' ').any(|it| words().any(|own| own.eq_ignore_ascii_case(it)));
    // A test of a model is a test.
    let role = ROLES.iter().rfind(|(names, _)| file.is_code() && has(names));
    role.map_or(1.0, |(_, factor)| *factor)
}

/// Whether `name` is what its line of code declares.
fn is_declared(text: &str, name: &Range<usize>) -> bool {
    let near = &text[text.floor_char_boundary(name.start.saturating_sub(80))..name.start];
    let before = &near[line_start(near, near.len())..];
    let keyword = before.trim_end_matches([' ', ':', '"']).rsplit(' ').next().unwrap_or_default();
    !text[name.end..].starts_with(|c| crate::text::is_word_char(c) || c == '_' || c == ';')
        && before.ends_with([' ', ':', '"'])
        && !before.trim_start().starts_with(['/', '#', '*'])
        && DECLARATIONS.split(' ').any(|known| known.eq_ignore_ascii_case(keyword))
}

/// The declaration of `name`: from the comment above it, to the first blank line well below it.
fn declaration(text: &str, name: &Range<usize>) -> Range<usize> {
    const BYTES: usize = 2000;
    let floor = text.floor_char_boundary(name.start.saturating_sub(BYTES / 3));
    let mut start = floor + line_start(&text[floor..], name.start - floor);
    let above: Vec<&str> =
        text[floor..start].split_inclusive('\n').skip(usize::from(floor > 0)).collect();
    let comment = above.iter().rev().take(12).take_while(|line| !line.trim().is_empty());
    start -= comment.map(|line| line.len()).sum::<usize>();

    let below = &text[name.end..text.floor_char_boundary(start + BYTES).max(name.end)];
    let lines = below.split_inclusive('\n').enumerate().take(40);
    let body = lines.take_while(|(at, line)| *at < 16 || !line.trim().is_empty());
    start..name.end + body.map(|(_, line)| line.len()).sum::<usize>()
}
