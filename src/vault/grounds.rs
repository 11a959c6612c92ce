//! The *grounds* of a page are the originals that it was written from: those that it cites, and
//! those in its `source_files`. A page is outdated when a newer version has replaced one of them.

use foldhash::HashSet;

use super::raw::Original;
use super::sources::{Reference, ReplacedOriginals};
use super::{Entry, Vault};
use crate::note::{Kind, keys, name_key};
use crate::text::distinct;
use crate::vault_path::{VaultPath, VaultPathBuf};

pub struct Ground<'v> {
    pub file: VaultPathBuf,
    /// `None` if the page rests on the whole raw file.
    pub original: Option<&'v Original>,
    /// Whether this dropped file is no longer what it was when the page was written.
    pub was_edited: bool,
}

impl Vault<'_> {
    /// Whether `page` could have grounds in one of `files`. This reads nothing.
    pub fn may_rest_on(&self, page: &Entry, files: &HashSet<&VaultPath>) -> bool {
        if files.is_empty() || page.is_record() || page.is_original() {
            return false;
        }
        !matches!(page.kind(), Some(Kind::Source | Kind::Session))
            && (self.sources_of(page).any(|file| files.contains(file.as_path()))
                || files.iter().any(|file| page.card.linked.contains(&name_key(file))))
    }

    /// Of `page`, which has this text. One that names no original rests on all of its `sources`.
    pub fn grounds(&self, page: &Entry, text: &str) -> Vec<Ground<'_>> {
        let citations = self.citations(&page.path, text, &page.outline().links);
        let cited = citations.into_iter().filter_map(|citation| citation.cited.ok());
        let mut all: Vec<Ground> = cited
            .map(|it| Ground { file: it.file.to_owned(), original: it.original, was_edited: false })
            .collect();
        let recorded = page.summary().properties.list(keys::SOURCE_FILES).iter();
        for Reference { file, id } in recorded.filter_map(|listed| Reference::parse(listed)) {
            let Some(file) = self.listed_file(page, file) else { continue };
            let (original, was_edited) = match self.originals_in(&file) {
                [only] if only.is_dropped() => (Some(only), only.id != id),
                several => (several.iter().find(|original| original.id == id), false),
            };
            all.push(Ground { file, original, was_edited });
        }
        if all.is_empty() {
            let whole = |file| Ground { file, original: None, was_edited: false };
            all.extend(self.sources_of(page).map(whole));
        }
        all
    }
}

/// Tells which pages are outdated. It reads only those that may be.
pub struct Outdating<'v> {
    vault: &'v Vault<'v>,
    replaced: ReplacedOriginals,
}

impl<'v> Outdating<'v> {
    pub fn of(vault: &'v Vault<'v>) -> Self {
        Self { vault, replaced: vault.replaced() }
    }

    /// The names of the files that have changed since `page` was written from them.
    pub fn changed_files(&self, page: &Entry) -> Vec<String> {
        let vault = self.vault;
        let lost = self.lost_grounds(page, || vault.or_warn(vault.text(&page.path)));
        distinct(lost.into_iter().map(|ground| match ground.original {
            Some(original) => original.name.clone(),
            None => vault.context.scope.short(&ground.file).to_owned(),
        }))
    }

    /// The grounds of `page` that no longer hold. `read` gives its text, if that is needed.
    pub fn lost_grounds(
        &self,
        page: &Entry,
        read: impl FnOnce() -> Option<String>,
    ) -> Vec<Ground<'v>> {
        let touched: HashSet<&VaultPath> = self.replaced.files().collect();
        let has_record = page.kind().is_some_and(Kind::is_page)
            && !page.summary().properties.list(keys::SOURCE_FILES).is_empty();
        if !has_record && !self.vault.may_rest_on(page, &touched) {
            return Vec::new();
        }
        let mut grounds = self.vault.grounds(page, &read().unwrap_or_default());
        grounds.retain(|ground| match ground.original {
            Some(original) => ground.was_edited || self.replaced.has(&ground.file, original),
            None => touched.contains(ground.file.as_path()),
        });
        grounds
    }
}
