//! `show`: the text of one note, or of all the notes of an agent, a category or a page type.

use serde::Serialize;

use super::list::Listed;
use crate::config::Context;
use crate::error::Result;
use crate::search::usage;
use crate::text::path;
use crate::vault::{ARCHIVE, Entry, FileKind, Vault, lookup};

#[derive(Serialize)]
pub struct Report {
    pub notes: Vec<Shown>,
    /// Whether the name was that of a group, however few notes it has.
    #[serde(skip)]
    pub is_group: bool,
    /// Whether the text is one note's true text, secrets included.
    #[serde(skip)]
    pub is_exact: bool,
}

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub note: Listed,
    pub content: String,
}

/// Text is guarded, unless the caller `wants_exact` text and `name` is one note.
pub fn run(context: &Context, name: &str, wants_exact: bool) -> Result<Report> {
    let vault = Vault::open_to_read(context)?;
    let show = |note: &Entry| {
        Ok(Shown { note: Listed::of(&vault, note), content: vault.guarded(&note.path)? })
    };
    // The Python tool's `show` takes only folders, so a folder goes before a note of its name.
    let missing = match vault.find(name) {
        Ok(note) if lookup::in_folder(&vault, name).is_empty() => {
            usage::record(context, &[&note.path]);
            let mut shown = show(note)?;
            if wants_exact {
                shown.content = vault.text(&note.path)?;
            }
            return Ok(Report { notes: vec![shown], is_group: false, is_exact: wants_exact });
        }
        found => found.err(),
    };
    let paths = vault.paths_for(name);
    let mut others = vault
        .files_of(FileKind::Generated)
        .chain(vault.files_of(FileKind::Raw))
        .filter(|file| path::is_markdown(file));
    if let Some(file) = others
        .find(|file| paths.iter().any(|path| path::without_md(path) == path::without_md(file)))
    {
        let note = Listed {
            path: vault.absolute(file),
            title: path::stem(file).to_owned(),
            ..Listed::default()
        };
        return Ok(Report {
            notes: vec![Shown { note, content: vault.guarded(file)? }],
            is_group: false,
            is_exact: false,
        });
    }
    let mut notes = lookup::group(&vault, name).map_err(|error| missing.unwrap_or(error))?;
    notes.retain(|note| !note.card.standing.archived || name.contains(ARCHIVE));
    // They lie below the sessions, and would drown them.
    if !notes.iter().all(|note| note.is_conversation()) {
        notes.retain(|note| !note.is_conversation());
    }
    notes.retain(|note| !note.is_conversation() || vault.applies_here(note));
    Ok(Report {
        notes: notes.into_iter().map(show).collect::<Result<_>>()?,
        is_group: true,
        is_exact: false,
    })
}
