//! Which files in `raw/` the source pages stand for, and which of their originals are current.
//!
//! A source page lists in `sources` the raw files that hold its current version. It lists in
//! `earlier_sources` those that hold none of it, and one by one, the replaced originals of the others.

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::raw::{self, Original};
use super::{Entry, FileKind, Vault};
use crate::note::{Kind, keys};
use crate::text::{fold_case, path};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// One original as a property names it: `raw/app-c32be7d9.md#models/order.rb`.
pub struct Reference<'a> {
    /// From the project's folder.
    pub file: &'a str,
    /// The original's [`Original::id`].
    pub id: &'a str,
}

impl<'a> Reference<'a> {
    /// `None` for the name of a whole file.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (file, id) = text.rsplit_once('#')?;
        path::name(file).contains('.').then_some(Self { file, id })
    }
}

impl fmt::Display for Reference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}#{}", self.file, self.id)
    }
}

/// What newer versions have replaced or removed.
#[derive(Default)]
pub struct ReplacedOriginals {
    files: HashSet<VaultPathBuf>,
    /// The ids of the originals, in each file that still holds current ones.
    originals: HashMap<VaultPathBuf, HashSet<String>>,
}

impl ReplacedOriginals {
    pub fn has(&self, file: &VaultPath, original: &Original) -> bool {
        self.has_whole(file) || self.originals.get(file).is_some_and(|it| it.contains(&original.id))
    }

    pub fn has_whole(&self, file: &VaultPath) -> bool {
        self.files.contains(file)
    }

    /// The raw files of which something is replaced.
    pub fn files(&self) -> impl Iterator<Item = &VaultPath> {
        self.files.iter().chain(self.originals.keys()).map(VaultPathBuf::as_path)
    }
}

impl Vault<'_> {
    /// The vault path of a raw file that a property of `page` names, from its project's folder.
    pub fn listed_file(&self, page: &Entry, file: &str) -> Option<VaultPathBuf> {
        let base = &self.context.scope.layout.base;
        let home = page.path.rsplit_once("/wiki/").and_then(|(home, _)| VaultPath::new(home));
        // The Python tool's wiki is the vault's root, and so may hold other projects.
        home.filter(|home| home.len() > base.len() || path::below(&page.path, base).is_none())
            .unwrap_or(base)
            .follow(file)
    }

    /// The vault paths that a page names in `sources`.
    pub fn sources_of<'a>(&'a self, page: &'a Entry) -> impl Iterator<Item = VaultPathBuf> {
        let listed = page.summary().properties.list(keys::SOURCES).iter();
        listed.filter_map(|file| self.listed_file(page, file))
    }

    /// Those that a source page names in `earlier_sources`, each with the original, if it names one.
    fn earlier_of<'a>(
        &'a self,
        page: &'a Entry,
    ) -> impl Iterator<Item = (VaultPathBuf, Option<&'a str>)> {
        page.summary().properties.list(keys::EARLIER_SOURCES).iter().filter_map(|listed| {
            let (file, id) = Reference::parse(listed).map(|it| (it.file, it.id)).unzip();
            Some((self.listed_file(page, file.unwrap_or(listed))?, id))
        })
    }

    /// The raw files of all versions of a source, the earlier ones first.
    pub fn versions_of(&self, page: &Entry) -> Vec<VaultPathBuf> {
        let earlier = self.earlier_of(page).filter(|(_, id)| id.is_none()).map(|(file, _)| file);
        earlier.chain(self.sources_of(page)).collect()
    }

    pub fn source_pages(&self) -> impl Iterator<Item = &Entry> {
        self.own_notes().filter(|note| note.kind() == Some(Kind::Source))
    }

    /// Whether this vault path lies in this project's `raw/`.
    pub fn is_raw(&self, file: &str) -> bool {
        self.scope.layout.raw().is_some_and(|raw| path::below(file, &raw).is_some())
    }

    pub fn raw_files(&self) -> impl Iterator<Item = &VaultPath> {
        self.files_of(FileKind::Raw).filter(|file| self.is_raw(file))
    }

    /// Two sources may share a chunk. What is current in one of them is not replaced.
    pub fn replaced(&self) -> ReplacedOriginals {
        let mut replaced = ReplacedOriginals::default();
        let mut current = Vec::new();
        for page in self.notes.iter().filter(|note| note.kind() == Some(Kind::Source)) {
            let mut own: HashMap<VaultPathBuf, HashSet<String>> = HashMap::default();
            for (file, id) in self.earlier_of(page) {
                match id {
                    Some(id) => own.entry(file).or_default().insert(id.to_owned()),
                    None => replaced.files.insert(file),
                };
            }
            current.extend(self.sources_of(page).map(|file| (own.remove(&file), file)));
        }
        for (ids, file) in current {
            let ids = ids.unwrap_or_default();
            replaced.files.remove(&file);
            let shared = replaced.originals.entry(file).or_insert_with(|| ids.clone());
            shared.retain(|id| ids.contains(id));
        }
        replaced.originals.retain(|_, ids| !ids.is_empty());
        replaced
    }

    /// The originals of a source's current version, each with its raw file.
    pub fn originals_of(&self, page: &Entry) -> Vec<(&VaultPath, &Original)> {
        let earlier: HashSet<(VaultPathBuf, Option<&str>)> = self.earlier_of(page).collect();
        let mut all = Vec::new();
        for listed in self.sources_of(page) {
            let Some((file, contents)) = self.raw_contents().get_key_value(&listed) else {
                continue;
            };
            let is_current = |it: &&Original| !earlier.contains(&(file.clone(), Some(&it.id)));
            all.extend(contents.originals.iter().filter(is_current).map(|it| (file.as_path(), it)));
        }
        all
    }

    /// Every original in scope, by the name of its raw file. A dropped file that has been
    /// converted is known by its chunk.
    pub fn originals(&self) -> Vec<(&VaultPath, &Original)> {
        let sources = self.notes.iter().filter(|note| note.kind() == Some(Kind::Source));
        let origins =
            sources.filter_map(|page| self.listed_file(page, page.property(keys::ORIGIN)?));
        let converted: HashSet<VaultPathBuf> = origins.filter(|file| !raw::is_text(file)).collect();
        let mut files: Vec<_> = self.raw_contents().iter().collect();
        files.retain(|(file, _)| !converted.contains(*file));
        files.sort_unstable_by_key(|(file, _)| *file);
        let each = files.into_iter().flat_map(|(file, contents)| {
            contents.originals.iter().map(|original| (file.as_path(), original))
        });
        each.collect()
    }

    /// The chunks of the sources that were only a summary, which their pages say too.
    pub fn archived_summaries(&self) -> HashSet<VaultPathBuf> {
        let mut files = HashSet::default();
        for page in self.source_pages().filter(|page| page.property(keys::ORIGIN).is_none()) {
            let is_summary = |file: &VaultPathBuf| matches!(self.originals_in(file), [only] if only.is_in_chunk() && only.name == page.title());
            files.extend(self.sources_of(page).filter(is_summary));
        }
        files
    }

    /// The files in this project's `raw/` that no source page names or links to.
    pub fn unprocessed(&self) -> Vec<&VaultPath> {
        if self.raw_files().next().is_none() {
            return Vec::new();
        }
        let mut covered = HashSet::default();
        for page in self.source_pages() {
            covered.extend(self.versions_of(page).iter().map(|file| fold_case(file).into_owned()));
            let linked = page
                .outline()
                .links
                .iter()
                .filter_map(|link| self.resolver().resolve(&page.path, &link.target));
            covered.extend(linked.map(|file| fold_case(file).into_owned()));
        }
        self.raw_files().filter(|file| !covered.contains(&*fold_case(file))).collect()
    }
}
