//! Opens a vault: walks it, and decides which files are notes. A confined vault loses here the
//! files that lie outside it, so no reader has to remember to check.

use std::sync::OnceLock;

use foldhash::HashMap;
use globset::{Glob, GlobSet};
use serde::{Deserialize, Serialize};

use super::digests::CachedCards;
use super::{Entry, FileKind, OtherFile, Vault, renewals};
use crate::config::obsidian::Excluded;
use crate::config::{Catalog, Context, GLOBAL, Scope, is_project_folder, person};
use crate::error::Result;
use crate::note;
use crate::platform::Stamp;
use crate::store::cache::Cache;
use crate::store::tiers::Tier;
use crate::store::{Walk, Walked, file};
use crate::text::{byte_size, path};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// What has an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Include {
    Notes,
    /// The current originals in `raw/` too.
    Sources,
    /// And those that a newer version has replaced.
    AllVersions,
    /// Those that settings hide too.
    Excluded,
}

impl Include {
    pub fn searched(scope: &Scope) -> Self {
        if scope.layout.keeps_sources() && !scope.is_plain() { Self::Sources } else { Self::Notes }
    }
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Notes => "",
            Self::Sources => "-raw",
            Self::AllVersions => "-raw-all",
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

    pub fn hides(&self, scope: &Scope, path: &VaultPath) -> bool {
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
            include: if include == Include::Excluded { include } else { Include::Notes },
            renewals: OnceLock::new(),
            positions: OnceLock::new(),
            resolver: OnceLock::new(),
            raw_contents: OnceLock::new(),
        };
        let tiers = vault.tiers("notes");
        let cached = [Tier::Base, Tier::Recent].map(|tier| Some(vault.digests(tiers.load(tier)?)));
        let (found, cards) = rayon::join(
            || vault.walk(),
            || cached.each_ref().map(|digests| CachedCards::of(digests.as_ref())),
        );
        let found = vault.confine(found);
        let stamped = vault.sort_out(found);
        vault.take_in(stamped, &cards, started);
        for note in &mut vault.notes {
            renewals::apply(context, &vault.renewals, note);
        }
        if matches!(include, Include::Sources | Include::AllVersions) {
            vault.take_in_originals(include);
        }
        Ok(vault)
    }

    /// Where there is nothing more to take in, the smaller set's caches serve.
    fn take_in_originals(&mut self, include: Include) {
        if self.files_of(FileKind::Raw).next().is_none() {
            return;
        }
        let replaced = self.replaced();
        let mut entries = Vec::new();
        for (file, original) in self.originals() {
            let is_replaced = replaced.has(file, original);
            if include == Include::AllVersions || !is_replaced {
                let modified = self.raw_contents()[file].modified;
                entries.push(Entry::of_original(file, original, modified, is_replaced));
            }
        }
        log::debug!("vault: {} originals in raw/ are searched", entries.len());
        if entries.iter().any(|entry| entry.card.standing.superseded) {
            self.include = Include::AllVersions;
        } else if !entries.is_empty() {
            self.include = Include::Sources;
        }
        self.notes.extend(entries);
    }

    fn walk(&self) -> Vec<Walked> {
        let scope = &self.scope;
        // The Python tool's wiki is the vault root itself, which other projects may have joined.
        let among_projects =
            scope.folder == scope.root && scope.layout.keeps_sources() && !scope.is_plain();
        let skip = |folder: &VaultPath| {
            among_projects
                && folder.parent() == scope.layout.base
                && is_project_folder(&scope.absolute(folder))
        };
        let walk = Walk { top: &scope.top, stamps: true, skip: &skip };
        let (mut found, mut troubles) = walk.run(&scope.layout.base);
        if let Some(global) = scope.global.as_ref().filter(|global| !scope.holds(global)) {
            let (more, more_troubles) = walk.run(global);
            found.extend(more);
            troubles.extend(more_troubles);
        }
        self.walk_beside(&mut found, &mut troubles);
        for trouble in &troubles {
            self.context.env.warn(trouble);
        }
        found
    }

    /// Adds the folders that are only read. The user's own never bring in a project or a person,
    /// not through a symlink either.
    fn walk_beside(&self, found: &mut Vec<Walked>, troubles: &mut Vec<String>) {
        let scope = &self.scope;
        let real_top = || file::real_path(&scope.top);
        let is_ours = |path: &VaultPath| {
            let real = VaultPath::within(&real_top(), &file::real_path(&scope.absolute(path)));
            real.is_some_and(|real| scope.lies_among_projects(&real))
        };
        for folder in scope.beside.enclosing.iter().chain(&scope.beside.own) {
            let is_own = !scope.beside.enclosing.contains(folder);
            let skip = |folder: &VaultPath| is_own && scope.is_of_projects(folder);
            if is_own && is_ours(folder) {
                continue;
            }
            let (more, more_troubles) =
                Walk { top: &scope.top, stamps: true, skip: &skip }.run(folder);
            found.extend(more.into_iter().filter(|file| {
                !scope.holds(&file.path)
                    && person::owner(&file.path).is_none()
                    && !(is_own && file.is_linked && is_ours(&file.path))
            }));
            troubles.extend(more_troubles);
        }
    }

    /// `found` without the files that a confined vault must not read.
    fn confine(&mut self, mut found: Vec<Walked>) -> Vec<Walked> {
        if !self.context.flags.confined {
            return found;
        }
        let scope = &self.scope;
        let top = file::real_path(&scope.top);
        let leaves = |path: &VaultPath| !file::real_path(&scope.absolute(path)).starts_with(&top);
        // The walk does not know whether the folders that it starts from are symlinks.
        let mut starts =
            scope.global.iter().chain(&scope.beside.own).chain(&scope.beside.enclosing);
        let starts_outside = leaves(&scope.layout.base) || starts.any(|start| leaves(start));
        for outside in
            found.extract_if(.., |file| (file.is_linked || starts_outside) && leaves(&file.path))
        {
            log::debug!("vault: {} leads out of the vault, and is left out", outside.path);
            self.files.push(OtherFile { path: outside.path, kind: FileKind::Outside });
        }
        found
    }

    /// Keeps the files that are not notes, and returns those that are.
    fn sort_out(&mut self, found: Vec<Walked>) -> Vec<(VaultPathBuf, Stamp)> {
        let scope = &self.scope;
        let own_raw = self.context.scope.layout.raw();
        let mut raw_folders: HashMap<String, bool> = HashMap::default();
        let raw_finder = memchr::memmem::Finder::new("raw/");
        let mut is_raw = |path: &VaultPath| {
            raw_finder
                .find_iter(path.as_bytes())
                .filter(|&at| at == 0 || path.as_bytes()[at - 1] == b'/')
                .any(|at| {
                    let (home, raw) = (&path[..at], &path[..at + 3]);
                    let beside_wiki = || {
                        own_raw.as_ref().is_some_and(|own| own.as_str() == raw)
                            || scope.absolute(&VaultPath::TOP.join(home)).join("wiki").is_dir()
                    };
                    *raw_folders.entry(raw.to_owned()).or_insert_with(beside_wiki)
                })
        };
        let person = self.context.person();
        let mut notes = Vec::with_capacity(found.len());
        for Walked { path, stamp, .. } in found {
            let is_generated = || {
                Catalog::may_be_named(&path) && Catalog::of_file(&scope.absolute(&path)).is_some()
            };

            let kind = match stamp {
                _ if self.include != Include::Excluded
                    && person::owner(&path).is_some_and(|owner| owner != person) =>
                {
                    FileKind::Private
                }
                _ if is_raw(&path) => FileKind::Raw,
                _ if is_generated() => FileKind::Generated,
                _ if self.include != Include::Excluded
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

    /// Whether `path` lies in `_global/`.
    pub fn is_global(&self, path: &VaultPath) -> bool {
        self.scope.project.name != GLOBAL
            && self.scope.global.as_ref().is_some_and(|global| path::below(path, global).is_some())
    }
}
