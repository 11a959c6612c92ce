//! A note that no other note or canvas links to, so that nobody browsing will come upon it.
//! The catalog and the log list everything, and do not count. Sessions are starting points, and need no link.
//! Nor do the notes that `brief`, `resume` and `recall` bring up, nor those that are archived or superseded.
//! Among the user's own notes it is only a hint: people find those by folder, property or search.

use foldhash::HashSet;

use crate::lint::{Finding, Survey};
use crate::note::{Kind, keys};
use crate::vault_path::VaultPath;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let mut linked: HashSet<&VaultPath> =
        survey.vault.canvas_links().into_iter().map(|(.., file)| file).collect();
    for (note, links) in survey.vault.notes.iter().zip(&survey.candidates) {
        linked.extend(
            links.iter().filter_map(|files| files.first()).filter(|file| **file != note.path),
        );
    }
    let orphans = survey
        .notes()
        .filter(|note| !linked.contains(note.path.as_path()) && note.kind() != Some(Kind::Session))
        .filter(|note| {
            !note.is_record()
                && !note.card.standing.archived
                && !note.card.standing.superseded
                && !matches!(note.kind(), Some(Kind::Lesson | Kind::Error))
        });
    orphans
        .map(|note| {
            let is_ours = note.kind().is_some() && note.property(keys::CREATED_AT).is_some();
            let message = format!("no note links to \"{}\"", note.title());
            Finding {
                is_hint: !is_ours,
                ..Finding::at(&note.path, 1, message, "link to it from a related note")
            }
        })
        .collect()
}
