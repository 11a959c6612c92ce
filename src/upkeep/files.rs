//! The files that a note describes: recording them, and finding the notes about some.

use foldhash::HashSet;

use crate::error::Result;
use crate::note::{Note, file_key, keys};
use crate::search::{Asked, Search};
use crate::text::path;
use crate::vault::fingerprint::{Fingerprint, NamedFile};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;
use crate::write::Draft;

/// The notes that have one of `files`, which start from the repository's top, among their own.
/// Hidden notes and those of another project are left out.
pub fn notes_about<'a>(vault: &'a Vault, files: &[String]) -> Vec<&'a Entry> {
    let wanted: HashSet<u32> = files.iter().map(|file| file_key(file)).collect();
    let now = vault.context.env.now().as_second();
    let is_about = |note: &&Entry| {
        note.card.files.iter().any(|key| wanted.contains(key))
            && !note.card.standing.is_hidden(now)
            && vault.is_of_project(note)
            && note.summary().properties.list(keys::FILES).iter().any(|own| files.contains(own))
    };
    vault.notes.iter().filter(is_about).collect()
}

/// Of the `most` best matches for `files`, the notes whose text names one of them.
pub fn notes_naming<'a>(
    vault: &'a Vault,
    files: &[String],
    most: usize,
    wanted: &(dyn Fn(&Entry) -> bool + Sync),
) -> Result<Vec<&'a Entry>> {
    let search = Search {
        asked: Asked::Prose(&files.join(" ")),
        limit: most,
        // In local mode, another project's `src/main.rs` is another file.
        wanted: &|note| wanted(note) && vault.is_of_project(note),
        boost: &|note| note.card.standing.factor(),
        meaning: None,
    };
    let names_one = |note: &&Entry| {
        let text = vault.or_warn(vault.text(&note.path)).unwrap_or_default();
        files.iter().any(|file| {
            let short = path::name(file);
            names_file(&text, file) || (short.contains('.') && names_file(&text, short))
        })
    };
    Ok(search.run(vault)?.matches.iter().map(|found| found.note).filter(names_one).collect())
}

/// Whether `text` has the path `file`, and not merely a longer path or name that holds it.
fn names_file(text: &str, file: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || "_-/".contains(c);
    text.match_indices(file).any(|(at, _)| {
        let (before, after) = (text[..at].trim_end_matches("./"), &text[at + file.len()..]);
        !before.ends_with(continues) && !after.trim_start_matches('.').starts_with(continues)
    })
}

/// Adds `files` to those that the note has. Returns whether anything changed.
pub fn attach(draft: &mut Draft, path: &VaultPath, files: &[NamedFile]) -> Result<bool> {
    if files.is_empty() {
        return Ok(false);
    }
    let text = draft.text(path)?;
    let markdown = Note::parse(&text).body();
    let mut all = Fingerprint::recorded(&draft.note(path)?.summary().properties);
    for print in files.iter().map(|file| file.fingerprint(draft.context, markdown)) {
        match all.iter_mut().find(|known| known.path == print.path) {
            Some(known) => *known = print,
            None => all.push(print),
        }
    }
    record(draft, path, &all)
}

/// Makes `prints` the files of the note. Returns whether anything changed.
pub(super) fn record(draft: &mut Draft, path: &VaultPath, prints: &[Fingerprint]) -> Result<bool> {
    let properties = Fingerprint::properties(prints);
    let mut changed = false;
    for key in [keys::FILES, keys::FINGERPRINTS, keys::LANDMARKS] {
        changed |= match properties.iter().find(|(name, _)| name == key) {
            Some((_, field)) => draft.set(path, key, field)?,
            None => draft.unset(path, key)?,
        };
    }
    Ok(changed)
}
