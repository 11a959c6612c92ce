//! The notes in scope, as they are on disk at this moment. Each is summarised, and its text is
//! read on demand. Opening a vault never writes to it.

pub mod bases;
pub mod canvas;
pub mod comparison;
pub mod condition;
mod digests;
mod entry;
mod filter;
pub mod fingerprint;
mod grounds;
mod landmarks;
pub mod likeness;
mod load;
pub mod lookup;
mod mentions;
mod names;
pub mod neighbours;
pub mod raw;
pub mod raw_citation;
mod raw_contents;
pub mod renewals;
mod resolver;
pub mod sources;
pub mod staleness;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use entry::Entry;
pub use filter::Filter;
use foldhash::HashMap;
pub use grounds::Outdating;
pub use load::Include;
pub use mentions::Mentions;
pub use resolver::{Anchors, Resolver};

use crate::config::{Catalog, Context, Scope};
use crate::error::{At, Error, ErrorKind, Result};
use crate::guard;
use crate::note::Turn;
use crate::store::cache::Cache;
use crate::store::file;
use crate::store::tiers::Tiers;
use crate::text::{decode, path};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// The folder of a project that holds its archived notes.
pub const ARCHIVE: &str = "_archived";

/// The path that a file has when it is not archived.
pub fn without_archive(path: &str) -> String {
    path.split('/').filter(|part| *part != ARCHIVE).collect::<Vec<_>>().join("/")
}

fn is_archived(context: &Context, path: &VaultPath) -> bool {
    path.contains(ARCHIVE) && context.scope.short(path).split('/').any(|part| part == ARCHIVE)
}

fn leads_outside(place: &Path) -> Error {
    Error::new(ErrorKind::Vault, format!("{} leads out of the vault", place.display()))
        .with_hint("it is a symlink, and none is followed out of the vault here")
}

pub struct Vault<'a> {
    pub context: &'a Context,
    /// The context's scope, or a wider one.
    pub scope: Scope,
    /// For a search, the originals in `raw/` may follow the notes.
    pub notes: Vec<Entry>,
    /// What lies in scope and is not a note.
    pub files: Vec<OtherFile>,
    pub cache: Cache,
    include: Include,
    hidden: load::Hidden,
    /// Loaded only if some note has a use for them.
    renewals: OnceLock<renewals::Renewals>,
    positions: OnceLock<HashMap<VaultPathBuf, usize>>,
    resolver: OnceLock<Resolver>,
    raw_contents: OnceLock<HashMap<VaultPathBuf, raw::RawContents>>,
}

pub struct OtherFile {
    pub path: VaultPathBuf,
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
    /// Reached through a symlink that leaves a confined vault. Its bytes are never read.
    Outside,
    Attachment,
}

impl<'a> Vault<'a> {
    pub fn open(context: &'a Context) -> Result<Self> {
        Self::open_with(context, context.scope.clone(), Include::Notes)
    }

    /// With the user's own notes and an enclosing project's, for a command that only reads.
    pub fn open_to_read(context: &'a Context) -> Result<Self> {
        Self::open_with(context, context.reading_scope(), Include::Notes)
    }

    /// What a search covers unless it is told otherwise: those, and a wiki's sources.
    pub fn open_searched(context: &'a Context) -> Result<Self> {
        Self::open_with(context, context.reading_scope(), Include::searched(&context.scope))
    }

    /// Every note that Obsidian sees, hidden ones too: what a change of names must take into account.
    pub fn open_whole(context: &'a Context) -> Result<Self> {
        Self::open_with(context, context.scope.widened(VaultPath::TOP), Include::Excluded)
    }

    pub fn position(&self, path: &VaultPath) -> Option<usize> {
        let all =
            || self.notes.iter().enumerate().map(|(at, note)| (note.path.clone(), at)).collect();
        self.positions.get_or_init(all).get(path).copied()
    }

    pub fn note(&self, path: &VaultPath) -> Option<&Entry> {
        self.position(path).map(|at| &self.notes[at])
    }

    /// The notes of the scope's own folder, without those of `_global/`.
    pub fn own_notes(&self) -> impl Iterator<Item = &Entry> {
        self.notes.iter().filter(|note| self.scope.holds(&note.path))
    }

    pub fn files_of(&self, kind: FileKind) -> impl Iterator<Item = &VaultPath> {
        self.files.iter().filter(move |file| file.kind == kind).map(|file| file.path.as_path())
    }

    /// Of every file, note or not.
    pub fn paths(&self) -> impl Iterator<Item = &VaultPath> {
        self.notes
            .iter()
            .map(|note| note.path.as_path())
            .chain(self.files.iter().map(|file| file.path.as_path()))
    }

    pub fn resolver(&self) -> &Resolver {
        self.resolver.get_or_init(|| Resolver::new(&self.scope, self.paths()))
    }

    /// A resolver for the files as they are now, which later changes leave as it is.
    pub fn take_resolver(&mut self) -> Resolver {
        self.resolver.take().unwrap_or_else(|| Resolver::new(&self.scope, self.paths()))
    }

    pub fn absolute(&self, path: &VaultPath) -> PathBuf {
        self.scope.absolute(path)
    }

    /// A file's true bytes, for an edit or a copy.
    pub fn bytes(&self, path: &VaultPath) -> Result<Vec<u8>> {
        let place = self.absolute(path);
        if self.context.flags.confined && self.files_of(FileKind::Outside).any(|file| file == path)
        {
            return Err(leads_outside(&place));
        }
        file::read(&place)?.ok_or_else(|| {
            Error::new(
                ErrorKind::Changed,
                format!("{} has just been moved or removed", place.display()),
            )
            .with_hint("run the command again")
        })
    }

    /// A file's true text, for an edit or a judgement.
    pub fn text(&self, path: &VaultPath) -> Result<String> {
        Ok(decode(&self.bytes(path)?).0.into_owned())
    }

    /// A file's text as a model or a terminal may see it. Read this way before cutting text short,
    /// since half a secret is not known for one. Every line keeps its number.
    pub fn guarded(&self, path: &VaultPath) -> Result<String> {
        Ok(guard::outgoing(&self.text(path)?).into_owned())
    }

    /// The turn that holds this line, if `note` is a conversation.
    pub fn turn_at(&self, note: &Entry, line: usize) -> Option<Turn> {
        if !note.is_conversation() {
            return None;
        }
        Turn::at_line(&note.outline().headings, &self.text(&note.path).ok()?, line)
    }

    /// What was read, or else a warning: for a command that goes on without one file.
    pub fn or_warn<T>(&self, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.context.env.warn(error.to_string())).ok()
    }

    /// The true bytes of a note, or those of an original as UTF-8.
    pub fn bytes_of(&self, note: &Entry) -> Result<Vec<u8>> {
        match &note.original {
            Some(original) => self.original_text(&note.path, original).map(String::into_bytes),
            // No entry lies outside a confined vault.
            None => {
                let place = self.absolute(&note.path);
                std::fs::read(&place).at("read", &place)
            }
        }
    }

    /// [`Self::text`] for an entry that may be an original.
    pub fn text_of(&self, note: &Entry) -> Result<String> {
        Ok(decode(&self.bytes_of(note)?).0.into_owned())
    }

    /// [`Self::guarded`] for an entry that may be an original.
    pub fn guarded_text_of(&self, note: &Entry) -> Result<String> {
        Ok(guard::outgoing(&self.text_of(note)?).into_owned())
    }

    pub fn include(&self) -> Include {
        self.include
    }

    /// Whether Obsidian's settings or ours hide the file at `path`.
    pub fn hides(&self, path: &VaultPath) -> bool {
        self.hidden.hides(&self.context.scope, path)
    }

    /// Where something that is derived from each of these notes is cached.
    pub fn tiers(&self, what: &str) -> Tiers {
        let beside = if self.scope.beside.is_empty() { "" } else { "-beside" };
        Tiers::new(&self.cache, format!("{what}{}{beside}", self.include.suffix()))
    }

    /// Takes in a markdown file as a planned change will leave it.
    pub fn put(&mut self, path: &VaultPath, bytes: &[u8]) {
        if Catalog::may_be_named(path) && Catalog::of(bytes).is_some() {
            return self.put_file(path, FileKind::Generated);
        }
        let mut entry = Entry::of_bytes(path, bytes, self.context.env.now().as_second());
        entry.card.standing.archived = is_archived(self.context, path);
        renewals::apply(self.context, &self.renewals, &mut entry);
        match self.position(path) {
            Some(at) => self.notes[at] = entry,
            None => {
                if let Some(positions) = self.positions.get_mut() {
                    positions.insert(path.to_owned(), self.notes.len());
                }
                if let Some(resolver) = self.resolver.get_mut() {
                    resolver.insert(path);
                }
                self.notes.push(entry);
            }
        }
    }

    /// Takes in the hidden notes below `folder`, which a write there must know of all the same.
    pub fn reveal(&mut self, folder: &VaultPath) {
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
    pub fn put_file(&mut self, path: &VaultPath, kind: FileKind) {
        if !self.files.iter().any(|file| file.path == path) {
            self.files.push(OtherFile { path: path.to_owned(), kind });
            if let Some(resolver) = self.resolver.get_mut() {
                resolver.insert(path);
            }
        }
    }

    /// Lets links resolve to a file that a planned change will put at `path`.
    pub fn expect(&mut self, path: &VaultPath) {
        self.resolver();
        if let Some(resolver) = self.resolver.get_mut() {
            resolver.insert(path);
        }
    }

    /// Drops a file that a planned change moves or removes. Another note may take its position.
    pub fn forget(&mut self, path: &VaultPath) {
        match (self.position(path), self.positions.get_mut()) {
            (Some(at), Some(positions)) => {
                positions.remove(path);
                self.notes.swap_remove(at);
                positions.extend(self.notes.get(at).map(|moved| (moved.path.clone(), at)));
            }
            _ => self.files.retain(|file| file.path != path),
        }
        if let Some(resolver) = self.resolver.get_mut() {
            resolver.remove(path);
        }
    }
}

impl Drop for Vault<'_> {
    /// Freeing a large vault takes a tenth of a command's time, and the process usually ends first.
    fn drop(&mut self) {
        let parts = (std::mem::take(&mut self.notes), self.resolver.take(), self.positions.take());
        rayon::spawn(move || drop(parts));
    }
}
