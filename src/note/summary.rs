//! What is known of a note without its text, in three parts so that a command decodes only what
//! it needs. All of it follows from the note's path and bytes, so it can be cached.

use serde::{Deserialize, Serialize};

use super::{
    Heading, Kind, Lines, Link, Note, Problem, Properties, Signature, Standing, Value, keys,
    name_key,
};
use crate::text::{Encoding, date, decode, fold_case, one_line};

const CREATED_KEYS: [&str; 3] = [keys::CREATED_AT, keys::CREATED, keys::DATE];

/// A note's index card: the few facts by which commands choose notes without reading them. Every
/// command loads every card, so keep it small.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    /// Of the file's bytes.
    pub hash: u64,
    /// Its `type`, or without one, the type that its folder is named after.
    pub kind: Option<Kind>,
    /// In seconds since 1970.
    pub created: Option<i64>,
    /// Whether `created` was read from a time that names its zone.
    pub has_zone: bool,
    /// Whether it says nothing beyond its title.
    pub blank: bool,
    /// The [`name_key`] of each file that it links to.
    pub linked: Vec<u32>,
    /// The [`file_key`] of each of its `files`.
    pub files: Vec<u32>,
    pub signature: Signature,
    pub standing: Standing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// As [`Note::title`] gives it.
    pub title: Option<String>,
    /// Of the frontmatter and the body.
    pub tags: Vec<String>,
    pub properties: Properties,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    pub links: Vec<Link>,
    pub headings: Vec<Heading>,
    pub block_ids: Vec<String>,
    pub problems: Vec<Problem>,
    /// Set if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// The line of the first merge marker outside code.
    pub merge_marker: Option<usize>,
}

impl Summary {
    pub fn aliases(&self) -> &[String] {
        self.properties.list(keys::ALIASES)
    }
}

/// A hash of a path from the repository's top.
pub fn file_key(file: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(file.as_bytes()) as u32
}

/// All that is kept of a note without its text.
pub struct Digest {
    pub card: Card,
    pub summary: Summary,
    pub outline: Outline,
}

/// Parses the note that lies in a folder called `folder`.
pub fn digest(folder: &str, bytes: &[u8]) -> Digest {
    let (text, encoding) = decode(bytes);
    let note = Note::parse(&text);
    let properties = &note.front.properties;
    let targets = note.markup.links.iter().filter(|link| !link.target.is_empty());
    let mut linked: Vec<u32> = targets.map(|link| name_key(&link.target)).collect();
    linked.sort_unstable();
    linked.dedup();
    let has_session = properties.get(keys::SESSION).is_some();
    let kind = Kind::of_note(properties.text(keys::TYPE), has_session, folder);
    let created = note.stated_creation();
    let card = Card {
        hash: xxhash_rust::xxh3::xxh3_64(bytes),
        kind,
        created: created.map(|created| created.time.as_second()),
        has_zone: created.is_some_and(|created| !created.is_zoneless),
        blank: note.is_blank(),
        linked,
        files: properties.list(keys::FILES).iter().map(|file| file_key(file)).collect(),
        signature: Signature::of(note.body()),
        standing: Standing::of(kind, properties),
    };
    let (title, tags, problems, merge_marker) =
        (note.title(), note.tags(), note.problems(), note.merge_marker());
    let outline = Outline {
        links: note.markup.links,
        headings: note.markup.headings,
        block_ids: note.markup.block_ids,
        problems,
        encoding: (!matches!(encoding, Encoding::Utf8 { .. })).then_some(encoding),
        merge_marker,
    };
    Digest { card, summary: Summary { title, tags, properties: note.front.properties }, outline }
}

impl Note<'_> {
    pub fn title(&self) -> Option<String> {
        let property = self.front.properties.text(keys::TITLE).map(one_line);
        // Claude Code's memory files have a `name` and a `description`, and no heading.
        let properties = &self.front.properties;
        let name =
            || properties.text(keys::DESCRIPTION).and(properties.text(keys::NAME)).map(one_line);
        property.or_else(|| self.title_heading().map(|heading| heading.text.clone())).or_else(name)
    }

    pub fn created(&self) -> Option<jiff::Timestamp> {
        self.stated_creation().map(|created| created.time)
    }

    fn stated_creation(&self) -> Option<date::StatedTime> {
        CREATED_KEYS.iter().find_map(|key| date::read(self.front.properties.text(key)?))
    }

    pub fn tags(&self) -> Vec<String> {
        let listed = match self.front.properties.get(keys::TAGS) {
            Some(Value::Text(text)) if holds_several(text) => &[],
            value => value.map_or(&[][..], Value::items),
        };
        let all = listed
            .iter()
            .map(|tag| tag.trim().trim_start_matches('#'))
            .chain(self.markup.tags.iter().map(String::as_str));
        let mut seen = foldhash::HashSet::default();
        all.filter(|tag| !tag.is_empty() && seen.insert(fold_case(tag)))
            .map(str::to_owned)
            .collect()
    }

    fn problems(&self) -> Vec<Problem> {
        let mut problems: Vec<Problem> = self.front.broken.iter().cloned().collect();
        let mut lines = Lines::new(self.text);
        for (at, (key, value)) in self.front.properties.0.iter().enumerate() {
            let source = self.property_source(at);
            let unquoted = source
                .lines()
                .any(|line| line.contains(": [[") || line.trim_start().starts_with("- [["));
            let (message, help) = match (key.to_ascii_lowercase().as_str(), value) {
                (_, Value::Nested) if unquoted => (
                    format!("the link in `{key}` has no quotes, so Obsidian reads a list"),
                    "write \"[[Note]]\"",
                ),
                (keys::TAGS, Value::Text(text)) if holds_several(text) => (
                    "`tags` is one string, so Obsidian finds no tag in it".into(),
                    "write a list: tags: [a, b]",
                ),
                (keys::ALIASES, Value::Text(text)) if text.contains(',') => (
                    "`aliases` is one string, which Obsidian does not split at commas".into(),
                    "write a list: aliases: [a, b]",
                ),
                (keys::TAG, Value::Text(_) | Value::List(_)) => (
                    format!("Obsidian does not read the key `{key}` as tags"),
                    "rename it to `tags`",
                ),
                (keys::ALIAS, Value::Text(_) | Value::List(_)) => (
                    format!("Obsidian does not read the key `{key}` as aliases"),
                    "rename it to `aliases`",
                ),
                (keys::CREATED_AT, Value::Text(text)) if date::parse(text).is_none() => (
                    format!("`{key}` is not a date, or could be either of two: {text}"),
                    "write it as 2027-02-09 or 2027-02-09T08:15:00Z",
                ),
                _ => continue,
            };
            problems.push(Problem {
                line: lines.of(self.front.places[at].key.start),
                message,
                help: help.into(),
            });
        }
        problems
    }

    fn merge_marker(&self) -> Option<usize> {
        let starts_line = |&at: &usize| {
            (at == 0 || self.text.as_bytes()[at - 1] == b'\n') && !self.markup.is_opaque(at)
        };
        let at = memchr::memmem::find_iter(self.text.as_bytes(), "<<<<<<<").find(starts_line)?;
        self.text[at..].contains("\n>>>>>>>").then(|| Lines::new(self.text).of(at))
    }
}

fn holds_several(tags: &str) -> bool {
    tags.trim().contains([',', ' '])
}
