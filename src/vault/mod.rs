//! The notes in scope, as they are on disk at this moment. Each is summarised, and its text is
//! read on demand. Opening a vault never writes to it.

pub mod canvas;
mod entry;
mod filter;
pub mod fingerprint;
mod load;
pub mod lookup;
mod mentions;
mod names;
pub mod neighbours;
pub mod raw;
pub mod raw_citation;
mod resolver;
mod sources;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use entry::Entry;
pub use filter::Filter;
use foldhash::HashMap;
pub use load::Include;
pub use mentions::Mentions;
pub use resolver::{Anchors, Resolver};

use crate::config::{Catalog, Context, Scope};
use crate::error::{Error, ErrorKind, Result};
use crate::store::cache::Cache;
use crate::store::file;
use crate::text::{decode, path};

/// The folder of a project that holds its archived notes.
pub const ARCHIVE: &str = "_archived";

/// The path that a file has when it is not archived.
pub fn without_archive(path: &str) -> String {
    path.split('/').filter(|part| *part != ARCHIVE).collect::<Vec<_>>().join("/")
}

fn is_archived(context: &Context, path: &str) -> bool {
    path.contains(ARCHIVE) && context.scope.short(path).split('/').any(|part| part == ARCHIVE)
}

pub struct Vault<'a> {
    pub context: &'a Context,
    /// The context's scope, or a wider one.
    pub scope: Scope,
    pub notes: Vec<Entry>,
    /// What lies in scope and is not a note.
    pub files: Vec<OtherFile>,
    pub cache: Cache,
    include: Include,
    hidden: load::Hidden,
    positions: OnceLock<HashMap<String, usize>>,
    resolver: OnceLock<Resolver>,
}

pub struct OtherFile {
    pub path: String,
    pub kind: FileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A catalog or a log.
    Generated,
    Raw,
    /// Hidden by Obsidian's settings or ours.
    Excluded,
    /// In the folder of another user.
    Private,
    /// A note that is too large or cannot be read.
    Skipped,
    Attachment,
}

impl<'a> Vault<'a> {
    pub fn open(context: &'a Context) -> Result<Self> {
        Self::open_with(context, context.scope.clone(), Include::Notes)
    }

    /// Every note that Obsidian sees, hidden ones too: what a change of names must take into account.
    pub fn open_whole(context: &'a Context) -> Result<Self> {
        Self::open_with(context, context.scope.widened(""), Include::Excluded)
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        let all =
            || self.notes.iter().enumerate().map(|(at, note)| (note.path.clone(), at)).collect();
        self.positions.get_or_init(all).get(path).copied()
    }

    pub fn note(&self, path: &str) -> Option<&Entry> {
        self.position(path).map(|at| &self.notes[at])
    }

    /// The notes of the scope's own folder, without those of `_global/`.
    pub fn own_notes(&self) -> impl Iterator<Item = &Entry> {
        self.notes.iter().filter(|note| self.scope.holds(&note.path))
    }

    pub fn files_of(&self, kind: FileKind) -> impl Iterator<Item = &str> {
        self.files.iter().filter(move |file| file.kind == kind).map(|file| file.path.as_str())
    }

    /// Of every file, note or not.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.notes
            .iter()
            .map(|note| note.path.as_str())
            .chain(self.files.iter().map(|file| file.path.as_str()))
    }

    pub fn resolver(&self) -> &Resolver {
        self.resolver.get_or_init(|| Resolver::new(&self.scope, self.paths()))
    }

    /// A resolver for the files as they are now, which later changes leave as it is.
    pub fn take_resolver(&mut self) -> Resolver {
        self.resolver.take().unwrap_or_else(|| Resolver::new(&self.scope, self.paths()))
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        self.scope.absolute(path)
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        let place = self.absolute(path);
        file::read(&place)?.ok_or_else(|| {
            Error::new(
                ErrorKind::Changed,
                format!("{} has just been moved or removed", place.display()),
            )
            .with_hint("run the command again")
        })
    }

    pub fn text(&self, path: &str) -> Result<String> {
        Ok(decode(&self.bytes(path)?).0.into_owned())
    }

    /// The text of a note that the walk found. One that has gone since reads as empty.
    pub fn skim(&self, note: &Entry) -> String {
        self.shown(note, &std::fs::read(self.absolute(&note.path)).unwrap_or_default()).into_owned()
    }

    /// The text of a note's bytes. A file that was dropped into `raw/` never passed our redaction,
    /// and is never changed, so it is redacted here.
    pub fn shown<'b>(&self, note: &Entry, bytes: &'b [u8]) -> Cow<'b, str> {
        let text = decode(bytes).0;
        let is_raw = self.include == Include::Raw && note.path.split('/').any(|part| part == "raw");
        if is_raw && !raw::is_chunk(&text) {
            return crate::secrets::redact(&text).text.into_owned().into();
        }
        text
    }

    /// Whether Obsidian's settings or ours hide the file at `path`.
    pub fn hides(&self, path: &str) -> bool {
        self.hidden.hides(&self.context.scope, path)
    }

    /// The name under which something derived from these notes is cached.
    pub fn cache_name(&self, what: &str) -> String {
        format!("{what}{}", self.include.suffix())
    }

    /// Takes in a markdown file as a planned change will leave it.
    pub fn put(&mut self, path: &str, bytes: &[u8]) {
        if Catalog::may_be_named(path) && Catalog::of(bytes).is_some() {
            return self.put_file(path, FileKind::Generated);
        }
        let mut entry = Entry::of_bytes(path, bytes, self.context.env.now().as_second());
        entry.card.standing.archived = is_archived(self.context, path);
        match self.position(path) {
            Some(at) => self.notes[at] = entry,
            None => {
                self.positions
                    .get_mut()
                    .map(|positions| positions.insert(path.to_owned(), self.notes.len()));
                self.resolver.get_mut().into_iter().for_each(|resolver| resolver.insert(path));
                self.notes.push(entry);
            }
        }
    }

    /// Takes in the hidden notes below `folder`, which a write there must know of all the same.
    pub fn reveal(&mut self, folder: &str) {
        let is_inside = |file: &mut OtherFile| {
            file.kind == FileKind::Excluded
                && path::is_markdown(&file.path)
                && path::below(&file.path, folder).is_some()
        };
        for file in self.files.extract_if(.., is_inside).collect::<Vec<_>>() {
            match self.bytes(&file.path) {
                Ok(bytes) => self.put(&file.path, &bytes),
                Err(_) => self.files.push(OtherFile { kind: FileKind::Skipped, ..file }),
            }
        }
    }

    /// Takes in a planned file that is not a note.
    pub fn put_file(&mut self, path: &str, kind: FileKind) {
        if !self.files.iter().any(|file| file.path == path) {
            self.files.push(OtherFile { path: path.to_owned(), kind });
            self.resolver.get_mut().into_iter().for_each(|resolver| resolver.insert(path));
        }
    }

    /// Lets links resolve to a file that a planned change will put at `path`.
    pub fn expect(&mut self, path: &str) {
        self.resolver();
        self.resolver.get_mut().into_iter().for_each(|resolver| resolver.insert(path));
    }

    /// Drops a file that a planned change moves or removes. Another note may take its position.
    pub fn forget(&mut self, path: &str) {
        match (self.position(path), self.positions.get_mut()) {
            (Some(at), Some(positions)) => {
                positions.remove(path);
                self.notes.swap_remove(at);
                positions.extend(self.notes.get(at).map(|moved| (moved.path.clone(), at)));
            }
            _ => self.files.retain(|file| file.path != path),
        }
        self.resolver.get_mut().into_iter().for_each(|resolver| resolver.remove(path));
    }
}

impl Drop for Vault<'_> {
    /// Freeing a large vault takes a tenth of a command's time, and the process usually ends first.
    fn drop(&mut self) {
        let parts = (std::mem::take(&mut self.notes), self.resolver.take(), self.positions.take());
        rayon::spawn(move || drop(parts));
    }
}
