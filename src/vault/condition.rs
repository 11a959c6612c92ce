//! What `--where` and Obsidian's search operators ask of a note, and how `--where` is written.

use std::fmt;
use std::ops::Range;

use pulldown_cmark::{Event, Tag};
use regex::Regex;

use super::comparison::{Comparator, Comparison};
use super::{Entry, Vault};
use crate::error::{Error, Result};
use crate::note::{Frontmatter, Value, blocks};
use crate::text::{fold, path};

#[derive(Clone, Debug)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// This tag, or one below it.
    Tag(String),
    /// In the note's path from Obsidian's root.
    Path(Needle),
    FileName(Needle),
    /// In a task that is not ticked.
    OpenTask(Needle),
    /// With or without a value.
    HasProperty(String),
    HasValue(String),
    Compares(Comparison),
}

/// Something to find in a text, in any case.
#[derive(Clone, Debug)]
pub enum Needle {
    Text(String),
    Pattern(Regex),
    All(Vec<Needle>),
    Any(Vec<Needle>),
}

impl Needle {
    fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Text(part) => fold(text).contains(&*fold(part)),
            Self::Pattern(pattern) => pattern.is_match(text),
            Self::All(needles) => needles.iter().all(|needle| needle.is_in(text)),
            Self::Any(needles) => needles.iter().any(|needle| needle.is_in(text)),
        }
    }

    /// The first line of the first open task in a note's `text` that has this.
    pub fn open_task(&self, text: &str) -> Option<Range<usize>> {
        let start = text.contains("[ ]").then(|| Frontmatter::skip(text))?;
        let items =
            blocks::events(&text[start..]).filter(|(event, _)| *event == Event::Start(Tag::Item));
        let mut lines = items.map(|(_, span)| {
            let length = text[start..][span.clone()].lines().next().map_or(0, str::len);
            start + span.start..start + span.start + length
        });
        lines.find(|line| {
            let after_bullet = text[line.clone()].trim_start().split_once([' ', '\t']);
            let task = after_bullet.and_then(|(_, rest)| rest.trim_start().strip_prefix("[ ]"));
            task.is_some_and(|task| self.is_in(task))
        })
    }
}

impl Condition {
    pub fn holds(&self, vault: &Vault, note: &Entry) -> bool {
        let property = |key| note.summary().properties.get(key);
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(vault, note)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(vault, note)),
            Self::Not(inner) => !inner.holds(vault, note),
            Self::Tag(tag) => note.has_tag(tag),
            Self::Path(needle) => {
                needle.is_in(path::below(&note.path, &vault.scope.link_root).unwrap_or(&note.path))
                    || (note.is_original() && needle.is_in(note.file_name()))
            }
            Self::FileName(needle) => needle.is_in(path::name(if note.is_original() {
                note.file_name()
            } else {
                &note.path
            })),
            Self::OpenTask(needle) => {
                let text = vault.or_warn(vault.text_of(note));
                text.is_some_and(|text| needle.open_task(&text).is_some())
            }
            Self::HasProperty(key) => property(key).is_some(),
            Self::HasValue(key) => property(key).is_some_and(|value| {
                *value == Value::Nested || value.items().iter().any(|item| !item.is_empty())
            }),
            Self::Compares(comparison) => comparison.holds(vault, note),
        }
    }

    /// This condition and all that it is made of.
    pub fn parts(&self) -> Vec<&Self> {
        let inner = match self {
            Self::All(parts) | Self::Any(parts) => parts.as_slice(),
            Self::Not(inner) => std::slice::from_ref(&**inner),
            _ => &[],
        };
        [self].into_iter().chain(inner.iter().flat_map(Self::parts)).collect()
    }

    pub fn property(&self) -> Option<&str> {
        match self {
            Self::HasProperty(key) | Self::HasValue(key) => Some(key),
            Self::Compares(comparison) => Some(&comparison.key),
            _ => None,
        }
    }

    /// Reads the text of `--where`: comparisons, joined by `and` and `or`, of which `and` binds closer.
    pub fn of_where(text: &str) -> Result<Self> {
        let all_of = |part: &str| {
            joined_by(part, " and ")
                .into_iter()
                .map(comparison)
                .collect::<Result<_>>()
                .map(Self::All)
        };
        joined_by(text, " or ").into_iter().map(all_of).collect::<Result<_>>().map(Self::Any)
    }
}

const SIGNS: [char; 5] = ['=', '<', '>', '!', '~'];

/// The parts between each `word`. It joins nothing inside quotes or a link, nor before text that
/// compares nothing, as in `title = War and Peace`.
fn joined_by<'a>(text: &'a str, word: &str) -> Vec<&'a str> {
    let lower = text.to_ascii_lowercase();
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, _) in lower.match_indices(word) {
        let (before, after) = (&text[start..at], &lower[at + word.len()..]);
        let is_enclosed = before.matches('"').count() % 2 == 1
            || before.matches("[[").count() > before.matches("]]").count();
        let next = after.split(word).next().unwrap_or(after);
        let has_value = before.contains(SIGNS) || before.contains(" contains ");
        if !is_enclosed && (!has_value || next.contains(SIGNS) || next.contains(" contains ")) {
            parts.push(before);
            start = at + word.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

fn comparison(text: &str) -> Result<Condition> {
    let unreadable = || {
        Error::usage(format!("--where cannot read {text:?}")).with_hint(
            "write a property, one of = != < <= > >= contains, and a value, as in 'rating > 6'; \
             or `rating` for any value, and `!rating` for none",
        )
    };
    let not = |condition| Condition::Not(Box::new(condition));
    let text = match text.trim().split_once(" contains ").filter(|(key, _)| !key.contains(SIGNS)) {
        Some((key, value)) => format!("{key}~{value}"),
        None => text.trim().to_owned(),
    };
    let (key, rest) = text.split_at(text.find(SIGNS).unwrap_or(text.len()));
    let (key, is_negated) = (key.trim().to_owned(), rest.starts_with('!'));
    let rest = rest.strip_prefix('!').unwrap_or(rest);
    let is_key = |key: &str| !key.is_empty() && !key.contains(SIGNS) && !key.contains(':');
    if key.is_empty() && is_negated && is_key(rest) {
        return Ok(not(Condition::HasValue(rest.trim().to_owned())));
    } else if is_key(&key) && rest.is_empty() && !is_negated {
        return Ok(Condition::HasValue(key));
    }
    let mut signs = Comparator::SIGNS.iter();
    let found =
        signs.find_map(|(sign, relation)| Some((*relation, rest.strip_prefix(sign)?.trim())));
    let (relation, value) = found.ok_or_else(unreadable)?;
    if key.is_empty() || value.is_empty() || value.starts_with(SIGNS) {
        return Err(unreadable());
    }
    let unquoted =
        ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let value = unquoted.unwrap_or(value).to_owned();
    let compares = Condition::Compares(Comparison { key, relation, value });
    Ok(if is_negated { not(compares) } else { compares })
}

fn write_joined(out: &mut fmt::Formatter, parts: &[impl fmt::Display], word: &str) -> fmt::Result {
    let joined = parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(word);
    if parts.len() > 1 { write!(out, "({joined})") } else { out.write_str(&joined) }
}

/// In words, to tell how a query was read.
impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All(parts) => write_joined(out, parts, " and "),
            Self::Any(parts) => write_joined(out, parts, " or "),
            Self::Not(inner) => write!(out, "not ({inner})"),
            Self::Tag(tag) => write!(out, "has the tag #{tag}"),
            Self::Path(needle) => write!(out, "path has {needle}"),
            Self::FileName(needle) => write!(out, "file name has {needle}"),
            Self::OpenTask(Needle::Text(text)) if text.is_empty() => {
                write!(out, "has an open task")
            }
            Self::OpenTask(needle) => write!(out, "an open task has {needle}"),
            Self::HasProperty(key) => write!(out, "has the property {key}"),
            Self::HasValue(key) => write!(out, "{key} has a value"),
            Self::Compares(Comparison { key, relation, value }) => {
                let verb = match relation {
                    Comparator::Equal => "is",
                    Comparator::Less => "is less than",
                    Comparator::AtMost => "is at most",
                    Comparator::More => "is more than",
                    Comparator::AtLeast => "is at least",
                    Comparator::Contains => "has",
                };
                write!(out, "{key} {verb} \"{value}\"")
            }
        }
    }
}

impl fmt::Display for Needle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => write!(out, "\"{text}\""),
            Self::Pattern(pattern) => write!(out, "/{pattern}/"),
            Self::All(needles) => write_joined(out, needles, " and "),
            Self::Any(needles) => write_joined(out, needles, " or "),
        }
    }
}
