//! Which files in `raw/` the source pages stand for.

use foldhash::{HashMap, HashSet};

use super::{Entry, FileKind, Vault};
use crate::note::{Kind, keys};
use crate::text::{fold_case, path};
use crate::vault_path::{VaultPath, VaultPathBuf};

impl Vault<'_> {
    /// The vault paths that a page names in `sources`, which start from the project's folder.
    pub fn sources_of<'a>(&'a self, page: &'a Entry) -> impl Iterator<Item = VaultPathBuf> {
        self.listed(page, keys::SOURCES)
    }

    fn listed<'a>(
        &'a self,
        page: &'a Entry,
        key: &str,
    ) -> impl Iterator<Item = VaultPathBuf> + use<'a> {
        let listed = page.summary().properties.list(key).iter();
        listed.filter_map(|source| self.scope.layout.base.follow(source))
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

    /// The raw files of which a newer version was ingested, each with its source page.
    pub fn superseded(&self) -> HashMap<VaultPathBuf, &Entry> {
        let mut old = HashMap::default();
        for page in self.source_pages() {
            old.extend(self.listed(page, keys::EARLIER_SOURCES).map(|file| (file, page)));
        }
        for current in self.source_pages().flat_map(|page| self.sources_of(page)) {
            old.remove(&current);
        }
        old
    }

    /// The files in this project's `raw/` that no source page names or links to.
    pub fn unprocessed(&self) -> Vec<&VaultPath> {
        if self.raw_files().next().is_none() {
            return Vec::new();
        }
        let mut covered = HashSet::default();
        for page in self.source_pages() {
            let named = self.sources_of(page).chain(self.listed(page, keys::EARLIER_SOURCES));
            covered.extend(named.map(|source| fold_case(&source).into_owned()));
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
