//! A chunk in `raw/` that no longer matches its checksum. Pages cite its lines by number, and
//! take it for what the source said.

use foldhash::HashSet;

use crate::lint::{Finding, Survey};
use crate::note::keys;
use crate::text::path;
use crate::vault::raw;
use crate::vault_path::{VaultPath, VaultPathBuf};

pub fn check(survey: &Survey) -> Vec<Finding> {
    let vault = survey.vault;
    let files: Vec<&VaultPath> = vault.raw_files().filter(|file| path::is_markdown(file)).collect();
    if files.is_empty() {
        return Vec::new();
    }
    // A chunk that lost its frontmatter is still known by its name.
    let mut chunks: HashSet<VaultPathBuf> = HashSet::default();
    for page in vault.source_pages() {
        let version = page.property(keys::SOURCE_HASH).unwrap_or_default();
        chunks.extend(vault.sources_of(page).filter(|file| raw::is_of_version(file, version)));
    }
    let help = "restore it, or delete it and ingest its source again; corrections go in the source";
    let facts = vault.raw_facts("chunks", &files).into_iter();
    facts
        .filter(|(file, facts)| !facts.intact.unwrap_or_else(|| !chunks.contains(*file)))
        .map(|(file, _)| Finding::at(file, 1, "this chunk was edited after it was ingested", help))
        .collect()
}
