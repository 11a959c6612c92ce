//! Opens a vault: walks it, takes from the cache each note whose stamp is unchanged, and reads the rest.

use std::sync::{Arc, OnceLock};
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use globset::{Glob, GlobSet};
use rayon::prelude::*;

use super::entry::Shelf;
use super::{Entry, FileKind, OtherFile, Vault};
use crate::config::obsidian::Excluded;
use crate::config::{Catalog, Context, GLOBAL, Mode, Scope, is_project_folder, person};
use crate::error::Result;
use crate::note::{self, Card, digest};
use crate::platform::Stamp;
use crate::store::cache::{Cache, Sections, should_rebuild};
use crate::store::{Walk, Walked};
use crate::text::{byte_size, path};

/// Which markdown files count as notes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Include {
    Notes,
    /// Those in `raw/` too.
    Raw,
    /// Those that settings hide too.
    Excluded,
}

impl Include {
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Notes => "",
            Self::Raw => "-raw",
            Self::Excluded => "-whole",
        }
    }
}

/// Obsidian's excluded files, and the globs of the setting `exclude`.
pub(super) struct Hidden(Excluded, GlobSet);

impl Hidden {
    fn of(context: &Context) -> Self {
        let globs = context
            .settings
            .exclude
            .iter()
            .map(|glob| glob.trim_matches('/'))
            .flat_map(|glob| [glob.to_owned(), format!("{glob}/**")]);
        let globs =
            GlobSet::new(globs.filter_map(|glob| Glob::new(&glob).ok())).unwrap_or_default();
        Self(Excluded::of(&context.scope.absolute(&context.scope.link_root)), globs)
    }

    pub fn hides(&self, scope: &Scope, path: &str) -> bool {
        let in_obsidian = path::below(path, &scope.link_root).unwrap_or(path);
        self.0.hides(in_obsidian)
            || (!self.1.is_empty()
                && (self.1.is_match(scope.short(path)) || self.1.is_match(in_obsidian)))
    }
}

impl<'a> Vault<'a> {
    pub fn open_with(context: &'a Context, scope: Scope, include: Include) -> Result<Self> {
        context.scope.check()?;
        let started = context.env.system_time();
        let mut vault = Self {
            context,
            cache: Cache::of(&context.env, &scope.folder, !context.flags.no_cache),
            hidden: Hidden::of(context),
            scope,
            notes: Vec::new(),
            files: Vec::new(),
            include,
            positions: OnceLock::new(),
            resolver: OnceLock::new(),
        };
        let names = [vault.cache_name("notes"), vault.cache_name("notes-recent")];
        let shelves = names.each_ref().map(|name| {
            Some(Arc::new(Shelf {
                sections: vault.cache.load(name)?,
                top: vault.scope.top.clone(),
            }))
        });
        let (found, cards) = rayon::join(
            || vault.walk(),
            || shelves.each_ref().map(|shelf| cards(shelf.as_deref())),
        );
        let stamped = vault.sort_out(found);
        let in_base = cards[0].len();

        // For each note, its key if its stamp can be trusted from now on, and whether the base has it.
        let mut keys = Vec::new();
        let recall = |(path, stamp): (String, Stamp)| {
            let key = key(&path, &stamp);
            let cached = (0..2).find_map(|which| {
                let (index, card) = cards[which].get(&key)?;
                Some((
                    which == 0,
                    postcard::from_bytes::<Card>(card).ok()?,
                    Some((shelves[which].clone()?, *index)),
                ))
            });
            let (from_base, mut card, stored) = cached.unwrap_or_default();
            card.standing.archived = super::is_archived(context, &path);
            let key = (stored.is_some() || stamp.is_settled(started)).then_some(key);
            let modified =
                stamp.modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
            (Entry::new(path, card, modified, stored), (key, from_base))
        };
        vault.notes.reserve(stamped.len() + 1);
        let recalled = stamped.into_par_iter().with_min_len(512).map(recall);
        recalled.unzip_into_vecs(&mut vault.notes, &mut keys);
        let unread: Vec<usize> =
            (0..keys.len()).filter(|&at| vault.notes[at].stored.is_none()).collect();
        vault.read(&unread);

        let kept = || {
            vault
                .notes
                .iter()
                .zip(&keys)
                .filter(|(note, (key, _))| key.is_some() && note.stored.is_some())
        };
        let live = keys.iter().filter(|(_, from_base)| *from_base).count();
        let learned =
            unread.iter().any(|&at| keys[at].0.is_some() && vault.notes[at].stored.is_some());
        if should_rebuild(in_base, live, kept().count() - live) {
            vault.save(&names[0], kept());
            vault.cache.remove(&names[1]);
        } else if learned {
            vault.save(&names[1], kept().filter(|(_, (_, from_base))| !from_base));
        }
        for unreadable in vault.notes.extract_if(.., |note| note.stored.is_none()) {
            vault.files.push(OtherFile { path: unreadable.path, kind: FileKind::Skipped });
        }
        Ok(vault)
    }

    fn walk(&self) -> Vec<Walked> {
        let scope = &self.scope;
        // The Python tool's wiki is the vault root itself, which other projects may have joined.
        let among_projects =
            scope.folder == scope.root && scope.layout.mode == Mode::Wiki && !scope.is_plain();
        let skip = |folder: &str| {
            among_projects
                && path::parent(folder) == scope.layout.base
                && is_project_folder(&scope.absolute(folder))
        };
        let walk = Walk { top: &scope.top, stamps: true, skip: &skip };
        let (mut found, mut troubles) = walk.run(&scope.layout.base);
        if let Some(global) = scope.global.as_ref().filter(|global| !scope.holds(global)) {
            let (more, more_troubles) = walk.run(global);
            found.extend(more);
            troubles.extend(more_troubles);
        }
        troubles.iter().for_each(|trouble| self.context.env.warn(trouble));
        found
    }

    /// Keeps the files that are not notes, and returns those that are.
    fn sort_out(&mut self, found: Vec<Walked>) -> Vec<(String, Stamp)> {
        let scope = &self.scope;
        let own_raw = self.context.scope.layout.raw();
        let mut raw_folders: HashMap<String, bool> = HashMap::default();
        let raw_finder = memchr::memmem::Finder::new("raw/");
        let mut is_raw = |path: &str| {
            raw_finder
                .find_iter(path.as_bytes())
                .filter(|&at| at == 0 || path.as_bytes()[at - 1] == b'/')
                .any(|at| {
                    let (home, raw) = (&path[..at], &path[..at + 3]);
                    let beside_wiki = || {
                        own_raw.as_deref() == Some(raw)
                            || scope.absolute(home).join("wiki").is_dir()
                    };
                    *raw_folders.entry(raw.to_owned()).or_insert_with(beside_wiki)
                })
        };
        let person = self.context.person();
        let mut notes = Vec::with_capacity(found.len());
        for Walked { path, stamp } in found {
            let is_generated = || {
                Catalog::may_be_named(&path) && Catalog::of_file(&scope.absolute(&path)).is_some()
            };
            let raw = is_raw(&path);
            // People drop text of any kind into `raw/`.
            let stamp = stamp.or_else(|| {
                (raw && self.include == Include::Raw).then(|| text_stamp(&scope.absolute(&path)))?
            });
            let kind = match stamp {
                _ if self.include != Include::Excluded
                    && person::owner(&path).is_some_and(|owner| owner != person) =>
                {
                    FileKind::Private
                }
                _ if raw && (self.include != Include::Raw || stamp.is_none()) => FileKind::Raw,
                _ if !raw && is_generated() => FileKind::Generated,
                _ if !raw
                    && self.include != Include::Excluded
                    && self.hidden.hides(&self.context.scope, &path) =>
                {
                    FileKind::Excluded
                }
                None => FileKind::Attachment,
                Some(stamp) if stamp.size > note::MAX_BYTES => {
                    let (place, limit) = (scope.absolute(&path), byte_size(note::MAX_BYTES));
                    self.context
                        .env
                        .warn(format!("skipped {}: it is larger than {limit}", place.display()));
                    FileKind::Skipped
                }
                Some(stamp) => {
                    notes.push((path, stamp));
                    continue;
                }
            };
            self.files.push(OtherFile { path, kind });
        }
        notes
    }

    /// Reads and parses the notes at these positions. One that cannot be read stays without a shelf.
    fn read(&mut self, unread: &[usize]) {
        let parse = |&at: &usize| {
            let place = self.absolute(&self.notes[at].path);
            let bytes = std::fs::read(&place).and_then(|bytes| match note::excess(&bytes) {
                Some(excess) => Err(std::io::Error::other(format!("it is {excess}"))),
                None => Ok(bytes),
            });
            let (card, summary, outline) = digest(&bytes.map_err(|cause| (place, cause))?);
            Ok((
                card,
                [postcard::to_stdvec(&summary), postcard::to_stdvec(&outline)]
                    .map(Result::unwrap_or_default),
            ))
        };
        let parsed: Vec<Result<_, (std::path::PathBuf, std::io::Error)>> =
            unread.par_iter().map(parse).collect();
        let mut sections = vec![Vec::new()];
        let mut shelved = Vec::new();
        for (&at, parsed) in unread.iter().zip(parsed) {
            match parsed {
                Ok((mut card, parts)) => {
                    card.standing.archived = self.notes[at].card.standing.archived;
                    self.notes[at].card = card;
                    sections.extend(parts);
                    shelved.push(at);
                }
                Err((_, cause)) if cause.kind() == std::io::ErrorKind::NotFound => {}
                Err((place, cause)) => {
                    self.context.env.warn(format!("skipped {}: {cause}", place.display()))
                }
            }
        }
        let shelf =
            Arc::new(Shelf { sections: Sections::Built(sections), top: self.scope.top.clone() });
        for (index, at) in shelved.into_iter().enumerate() {
            self.notes[at].stored = Some((shelf.clone(), index));
        }
    }

    fn save<'n>(
        &self,
        name: &str,
        notes: impl Iterator<Item = (&'n Entry, &'n (Option<u64>, bool))>,
    ) {
        let mut cards = Vec::new();
        let mut parts: Vec<&[u8]> = vec![&[]];
        for (note, (key, _)) in notes {
            if let (Some(key), Some(summary), Some(outline)) =
                (key, note.section(1), note.section(2))
            {
                cards
                    .push((key.to_le_bytes(), postcard::to_stdvec(&note.card).unwrap_or_default()));
                parts.extend([summary, outline]);
            }
        }
        if let Ok(cards) = postcard::to_stdvec(&cards) {
            parts[0] = &cards;
            self.cache.save(name, &parts);
        }
    }

    /// Whether `path` lies in `_global/`.
    pub fn is_global(&self, path: &str) -> bool {
        self.scope.project.name != GLOBAL
            && self.scope.global.as_ref().is_some_and(|global| path::below(path, global).is_some())
    }
}

/// The cards of a shelf with their places on it, by key. They stay bytes until they are needed,
/// since touching fresh memory is much of what a warm command costs.
fn cards(shelf: Option<&Shelf>) -> HashMap<u64, (usize, &[u8])> {
    let listed = shelf.and_then(|shelf| postcard::from_bytes(shelf.sections.section(0)?).ok());
    let listed: Vec<([u8; 8], &[u8])> = listed.unwrap_or_default();
    listed
        .into_iter()
        .enumerate()
        .map(|(index, (key, card))| (u64::from_le_bytes(key), (index, card)))
        .collect()
}

fn key(path: &str, stamp: &Stamp) -> u64 {
    let numbers = stamp.numbers().map(u64::to_le_bytes);
    xxhash_rust::xxh3::xxh3_64_with_seed(
        path.as_bytes(),
        crate::store::hash(numbers.as_flattened()),
    )
}

/// The stamp of a file, if it starts like text.
fn text_stamp(place: &std::path::Path) -> Option<Stamp> {
    let file = std::fs::File::open(place).ok()?;
    let mut head = Vec::new();
    std::io::Read::read_to_end(&mut std::io::Read::take(&file, 1024), &mut head).ok()?;
    let is_text = !crate::text::decode(&head).0.contains('\0') && !head.starts_with(b"%PDF");
    Some(Stamp::of(&file.metadata().ok()?)).filter(|_| is_text)
}
