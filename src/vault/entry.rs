//! One note of a vault, without its text.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;

use crate::config::person;
use crate::note::{Card, Kind, Outline, Summary, digest};
use crate::store::cache::Sections;
use crate::text::{date, path};

/// Cards in section 0, then a summary and an outline for each.
pub(super) struct Shelf {
    pub sections: Sections,
    /// To read a note again if its section is damaged.
    pub top: PathBuf,
}

pub struct Entry {
    /// A vault path.
    pub path: String,
    pub card: Card,
    /// In seconds since 1970.
    pub modified: i64,
    pub(super) stored: Option<(Arc<Shelf>, usize)>,
    summary: OnceLock<Box<Summary>>,
    outline: OnceLock<Box<Outline>>,
}

impl Entry {
    pub(super) fn new(
        path: String,
        card: Card,
        modified: i64,
        stored: Option<(Arc<Shelf>, usize)>,
    ) -> Self {
        Self { path, card, modified, stored, summary: OnceLock::new(), outline: OnceLock::new() }
    }

    pub(super) fn of_bytes(path: &str, bytes: &[u8], modified: i64) -> Self {
        let (card, summary, outline) = digest(bytes);
        Self {
            summary: Box::new(summary).into(),
            outline: Box::new(outline).into(),
            ..Self::new(path.to_owned(), card, modified, None)
        }
    }

    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| self.decode(1, |(_, summary, _)| summary))
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| self.decode(2, |(.., outline)| outline))
    }

    pub(super) fn section(&self, part: usize) -> Option<&[u8]> {
        let (shelf, index) = self.stored.as_ref()?;
        shelf.sections.section(2 * index + part)
    }

    fn decode<T: DeserializeOwned>(
        &self,
        part: usize,
        pick: fn((Card, Summary, Outline)) -> T,
    ) -> Box<T> {
        let cached = self.section(part).and_then(|bytes| postcard::from_bytes(bytes).ok());
        Box::new(cached.unwrap_or_else(|| {
            let bytes = self
                .stored
                .as_ref()
                .and_then(|(shelf, _)| std::fs::read(shelf.top.join(&self.path)).ok());
            pick(digest(&bytes.unwrap_or_default()))
        }))
    }

    pub fn stem(&self) -> &str {
        path::stem(&self.path)
    }

    pub fn title(&self) -> &str {
        self.summary().title.as_deref().unwrap_or_else(|| self.stem())
    }

    pub fn property(&self, key: &str) -> Option<&str> {
        self.summary().properties.text(key)
    }

    /// Its type, or else the type whose folder it lies in.
    pub fn kind(&self) -> Option<Kind> {
        self.card.kind.or_else(|| {
            Kind::from_name(path::name(path::parent(&self.path)))
                .filter(|_| self.property("type").is_none())
        })
    }

    /// One of our types in its usual spelling, or any other as it is written.
    pub fn type_name(&self) -> Option<&str> {
        self.kind().map(Kind::name).or_else(|| self.property("type"))
    }

    /// When it was written, by its properties or else its name, in seconds since 1970.
    pub fn created(&self) -> Option<i64> {
        self.card.created.or_else(|| date::leading(self.stem()).map(|day| day.as_second()))
    }

    /// [`Self::created`], or else when the file was last changed.
    pub fn time(&self) -> i64 {
        self.created().unwrap_or(self.modified)
    }

    /// Orders notes by when they were last written to.
    pub fn recency(&self) -> (i64, u32) {
        let standing = &self.card.standing;
        (standing.touched.unwrap_or_else(|| self.time()), standing.sequence)
    }

    /// Whether it records work or a person rather than a subject. A command finds such a note,
    /// so it needs no link, and its title is a label that may recur.
    pub fn is_record(&self) -> bool {
        use Kind::{Checkpoint, Preference, Summary, Task, Thread};
        matches!(self.card.kind, Some(Checkpoint | Preference | Summary | Task | Thread))
            || self.card.standing.plan
            || person::owner(&self.path).is_some()
    }

    /// Whether it is a page that still waits for its text.
    pub fn is_stub(&self) -> bool {
        self.card.blank
            && self.kind().map_or_else(|| self.summary().properties.0.is_empty(), Kind::is_page)
    }
}
