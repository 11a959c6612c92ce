//! A chunk in `raw/` that no longer matches its checksum. Pages cite its lines by number, and
//! take it for what the source said.

use foldhash::HashSet;

use crate::lint::{Finding, Survey};
use crate::note::keys;
use crate::vault::raw;
use crate::vault_path::VaultPathBuf;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let vault = survey.vault;
    // A chunk that lost its frontmatter is still known by its name. A date is no hash.
    let mut chunks: HashSet<VaultPathBuf> = HashSet::default();
    for page in vault.source_pages() {
        let Some(version) = page.property(keys::SOURCE_HASH) else { continue };
        let is_hash = |mark: &str| version.starts_with(mark) || mark.contains(char::is_alphabetic);
        let is_origin =
            |file: &VaultPathBuf| page.property(keys::ORIGIN) == Some(vault.scope.short(file));
        let listed = vault.sources_of(page).filter(|file| !is_origin(file));
        chunks.extend(listed.filter(|file| raw::mark(file).is_some_and(is_hash)));
    }
    let help = "restore it, or delete it and ingest its source again; corrections go in the source";
    let own = vault.raw_contents().iter().filter(|(file, _)| vault.is_raw(file));
    own.filter(|(file, contents)| !contents.intact.unwrap_or_else(|| !chunks.contains(*file)))
        .map(|(file, _)| Finding::at(file, 1, "this chunk was edited after it was ingested", help))
        .collect()
}
