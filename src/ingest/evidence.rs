//! `compile PAGE`: the passages of `raw/` that say most about a page, each with its citation.
//! Versions that a newer one replaced are not evidence.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use super::require_wiki;
use super::spellings::{Variants, same_topic};
use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::note::{Kind, Lines};
use crate::secrets::redact;
use crate::text::budget::Budget;
use crate::text::{budget, line_start, path, same_name};
use crate::vault::raw::{self, Segment};
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// In characters, where the caller names none.
pub const BUDGET: usize = 20_000;
const PASSAGE_BYTES: usize = 2000;
/// How many passages of one original file, and of one raw file, stay in the running.
const PER_FILE: usize = 24;
const PER_RAW_FILE: usize = 200;
/// The parts of an application that hold its domain, in the order in which they are read.
const ROLES: [&str; 5] = [
    "model models entity entities schema",
    "service services",
    "controller controllers handler handlers",
    "job jobs worker workers",
    "test tests spec specs",
];
const DEFINING: &str = "class struct enum trait interface type def fn func function module mod \
    table create_table record message typedef";
const PROSE: [&str; 9] = ["md", "txt", "rst", "pdf", "html", "htm", "docx", "adoc", "markdown"];

#[derive(Serialize)]
pub struct Report {
    pub path: PathBuf,
    pub title: String,
    pub passages: Vec<Passage>,
    /// How many original files name the page.
    pub files: usize,
    /// Whether the budget left passages out.
    pub truncated: bool,
}

#[derive(Serialize)]
pub struct Passage {
    /// `raw/FILE:LINE`.
    pub citation: String,
    pub path: PathBuf,
    pub line: usize,
    /// The original file, and the line in it.
    pub file: String,
    pub file_line: usize,
    pub text: String,
    #[serde(skip)]
    pub(super) raw: VaultPathBuf,
    /// Tells originals apart, whose names may be the same in two sources.
    #[serde(skip)]
    original: String,
    #[serde(skip)]
    score: usize,
}

impl Passage {
    /// Its citation, where it came from, and its text in a fence.
    pub fn render(&self) -> String {
        let Self { citation, file, file_line, text, .. } = self;
        let fence = crate::text::fence(text);
        let from =
            if citation.starts_with(file) { "" } else { &format!(" ({file}, line {file_line})") };
        format!("`{citation}`{from}\n{fence}\n{text}\n{fence}\n\n")
    }
}

/// `budget` bounds the characters of the rendered passages.
pub fn run(context: &Context, page: &str, budget: usize) -> Result<Report> {
    require_wiki(context, "compile")?;
    let context = &context.confined();
    let vault = Vault::open(context)?;
    Ok(gather(&vault, find_page(&vault, page)?, budget))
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
        || !vault.scope.holds(&page.path)
    {
        let message =
            format!("{} is not a concept or entity of this project", vault.describe(page));
        return Err(Error::new(ErrorKind::Invalid, message)
            .with_hint("`agent-notes memory compile` lists the pages that wait for a text"));
    }
    Ok(page)
}

pub(super) fn gather(vault: &Vault, page: &Entry, budget: usize) -> Report {
    let aliases = page.summary().aliases().iter().map(String::as_str);
    let variants = Variants::of(aliases.chain([page.title()]));
    let superseded = vault.superseded();
    let current = |file: &&VaultPath| raw::is_text(file) && !superseded.contains_key(*file);
    let search = |file: &&VaultPath| {
        let bytes = vault.or_warn(vault.bytes(file)).unwrap_or_default();
        let text = raw::text_of(&bytes);
        let segments = raw::segments(&text);
        // Redacted whole, since a passage may hold only the end of a key.
        let search = |segment: &Segment| {
            passages(
                vault,
                file,
                &Segment { text: &redact(segment.text).text, ..*segment },
                &variants,
            )
        };
        let naming = segments.iter().filter(|segment| variants.find(segment.text).next().is_some());
        let mut found: Vec<Passage> = naming.flat_map(search).collect();
        let originals: HashSet<String> = found.iter().map(|found| found.original.clone()).collect();
        found.sort_by_key(|passage| Reverse(passage.score));
        found.truncate(PER_RAW_FILE);
        (found, originals)
    };
    let files: Vec<&VaultPath> = vault.raw_files().filter(current).collect();
    let (found, originals): (Vec<_>, Vec<_>) = files.par_iter().map(search).unzip();
    let mut found: Vec<Passage> = found.into_iter().flatten().collect();
    found.sort_by_key(|passage| Reverse(passage.score));

    let (total, mut budget, mut chosen) = (found.len(), Budget::new(budget), Vec::new());
    let mut seen: HashSet<String> = HashSet::default();
    let mut repeats = 0;
    for mut passage in found {
        if !seen.insert(passage.text.clone()) {
            repeats += 1;
            continue;
        }
        // The best passage is cut short rather than left out.
        if chosen.is_empty() {
            let frame = budget::size(&passage.render()) - budget::size(&passage.text);
            passage.text = passage.text.chars().take(budget.left().saturating_sub(frame)).collect();
        }
        if !passage.text.is_empty() && budget.spend(&passage.render()) {
            chosen.push(passage);
        }
    }
    Report {
        path: vault.absolute(&page.path),
        title: page.title().to_owned(),
        truncated: chosen.len() + repeats < total,
        passages: chosen,
        files: originals.into_iter().flatten().collect::<HashSet<_>>().len(),
    }
}

/// The best passages of one original file. Each further one counts for less, so that other files
/// get their turn.
fn passages(
    vault: &Vault,
    file: &VaultPath,
    segment: &Segment,
    variants: &Variants,
) -> Vec<Passage> {
    let hits: Vec<Range<usize>> = variants.find(segment.text).take(5000).collect();
    if hits.is_empty() {
        return Vec::new();
    }
    let (text, short) = (segment.text, vault.scope.short(file));
    let name = segment.name.unwrap_or(short);
    let extension = path::name(name).rsplit_once('.').map_or("md", |(_, extension)| extension);
    let is_code = !name.contains("://") && !PROSE.contains(&&*extension.to_lowercase());
    let is_named_so = variants.find(path::name(name)).next().is_some();
    let of_file = if is_code { role(name) } else { 20 } + usize::from(is_named_so) * 40;

    // Definitions choose their lines first, so that no mention's passage cuts one short.
    let mut ranked: Vec<(bool, &Range<usize>)> =
        hits.iter().map(|hit| (defines(text, hit, is_code), hit)).collect();
    ranked.sort_by_key(|(defines, _)| !defines);
    let mut windows: Vec<(usize, Range<usize>)> = Vec::new();
    let mut counts: HashMap<bool, usize> = HashMap::default();
    for (defines, hit) in ranked {
        let span = window(text, hit, defines);
        let taken = counts.entry(defines).or_default();
        if *taken < 200
            && windows.iter().all(|(_, other)| other.end <= span.start || span.end <= other.start)
        {
            let within = hits.partition_point(|hit| hit.start < span.end)
                - hits.partition_point(|hit| hit.start < span.start);
            let is_listing = is_listing(&text[span.start..hit.start], &text[hit.end..span.end]);
            let score = of_file + 10 + within.min(4) * 5 + usize::from(defines) * 80;
            windows.push((if is_listing { 1 } else { score }, span));
            *taken += 1;
        }
    }
    windows.sort_by_key(|(score, span)| (Reverse(*score), span.start));
    // The chunks of one source differ only in their number.
    let source = path::without_md(file).trim_end_matches(|c: char| c.is_ascii_digit());
    let source = source.strip_suffix('-').filter(|_| segment.name.is_some()).unwrap_or(file);
    let mut lines = Lines::new(text);
    let passage = |(rank, (score, span)): (usize, (usize, Range<usize>))| {
        let offset = lines.of(span.start) - 1;
        Passage {
            citation: format!("{short}:{}", segment.line + offset),
            path: vault.absolute(file),
            line: segment.line + offset,
            file: name.to_owned(),
            file_line: segment.original_line + offset,
            text: text[span].trim_end().to_owned(),
            raw: file.to_owned(),
            original: format!("{source}\n{name}"),
            score: score * 200 / (2 + rank),
        }
    };
    windows.into_iter().take(PER_FILE).enumerate().map(passage).collect()
}

/// Whether the line of a hit only names it: an import, a link's target, or a table of contents.
fn is_listing(before: &str, after: &str) -> bool {
    let start =
        before[line_start(before, before.len())..].trim_start_matches([' ', '\t', '/', '!']);
    let end = after.lines().next().unwrap_or_default();
    ["use ", "pub use ", "import ", "require ", "#include "]
        .iter()
        .any(|word| start.starts_with(word))
        || (start.starts_with('[') && (start.contains("]: ") || end.contains("]: ")))
        || [". . . .", "......"].iter().any(|leader| end.contains(leader))
}

fn role(name: &str) -> usize {
    let has = |role: &&str| {
        let words = || name.split(['/', '_', '-', '.']);
        role.split(' ').any(|known| words().any(|word| word.eq_ignore_ascii_case(known)))
    };
    // A test of a model is a test.
    ROLES.iter().rposition(has).map_or(20, |at| [140, 110, 80, 50, 25][at])
}

/// Whether the hit is the name in a declaration, or in a heading.
fn defines(text: &str, hit: &Range<usize>, is_code: bool) -> bool {
    let near = &text[text.floor_char_boundary(hit.start.saturating_sub(80))..hit.start];
    let before = &near[line_start(near, near.len())..];
    if !is_code {
        return before.starts_with('#');
    }
    let keyword = before.trim_end_matches([' ', ':', '"']).rsplit(' ').next().unwrap_or_default();
    !text[hit.end..].starts_with(crate::text::is_word_char)
        && !text[hit.end..].starts_with('_')
        && before.ends_with([' ', ':', '"'])
        && !before.trim_start().starts_with(['/', '#', '*'])
        && DEFINING.split(' ').any(|known| known.eq_ignore_ascii_case(keyword))
}

/// The lines around a hit: back to the start of its paragraph or comment, and on past a definition.
fn window(text: &str, hit: &Range<usize>, defines: bool) -> Range<usize> {
    let floor = text.floor_char_boundary(hit.start.saturating_sub(PASSAGE_BYTES / 3));
    let mut start = floor + line_start(&text[floor..], hit.start - floor);
    let earlier = text[floor..start].split_inclusive('\n').skip(usize::from(floor > 0));
    let earlier: Vec<&str> = earlier.collect();
    let leading = earlier.iter().rev().take(if defines { 12 } else { 3 });
    start -=
        leading.take_while(|line| !line.trim().is_empty()).map(|line| line.len()).sum::<usize>();

    let ceiling = text.floor_char_boundary(start + PASSAGE_BYTES).max(hit.end);
    let (least, most) = if defines { (16, 40) } else { (2, 8) };
    let mut end = hit.end;
    for (at, line) in text[hit.end..ceiling].split_inclusive('\n').enumerate().take(most) {
        let is_cut = at > 0 && !line.ends_with('\n') && ceiling < text.len() && end - start > 400;
        if is_cut || (at >= least && line.trim().is_empty()) {
            break;
        }
        end += line.len();
    }
    start..end
}
