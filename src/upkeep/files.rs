//! The files that a note describes: recording them, and finding the notes about one.

use std::path::Path;

use crate::error::Result;
use crate::note::{file_key, keys};
use crate::vault::fingerprint::{self, Fingerprint};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;
use crate::write::Draft;

/// The notes whose `files` name `file`, which is absolute or starts from the working directory.
/// Hidden notes and those of another project are left out.
pub fn notes_about<'a>(vault: &'a Vault, file: &Path) -> Vec<&'a Entry> {
    let context = vault.context;
    let Some(file) = fingerprint::locate(context, file) else { return Vec::new() };
    let (key, now) = (file_key(&file), context.env.now().as_second());
    let is_about = |note: &&Entry| {
        note.card.files.contains(&key)
            && !note.card.standing.is_hidden(now)
            && vault.is_of_project(note)
            && note.summary().properties.list(keys::FILES).contains(&file)
    };
    vault.notes.iter().filter(is_about).collect()
}

/// Adds `prints` to those that the note has. Returns whether anything changed.
pub fn attach(draft: &mut Draft, path: &VaultPath, prints: &[Fingerprint]) -> Result<bool> {
    if prints.is_empty() {
        return Ok(false);
    }
    let mut all = Fingerprint::recorded(&draft.note(path)?.summary().properties);
    for print in prints {
        match all.iter_mut().find(|known| known.path == print.path) {
            Some(known) => *known = print.clone(),
            None => all.push(print.clone()),
        }
    }
    record(draft, path, &all)
}

/// Makes `prints` the files of the note. Returns whether anything changed.
pub(super) fn record(draft: &mut Draft, path: &VaultPath, prints: &[Fingerprint]) -> Result<bool> {
    let properties = Fingerprint::properties(prints);
    let mut changed = false;
    for key in [keys::FILES, keys::FINGERPRINTS] {
        changed |= match properties.iter().find(|(name, _)| name == key) {
            Some((_, field)) => draft.set(path, key, field)?,
            None => draft.unset(path, key)?,
        };
    }
    Ok(changed)
}
