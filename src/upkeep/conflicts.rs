//! How a new note bears on older ones. The check reads only a few, chosen by their cards, and only reports.

use std::path::PathBuf;

use serde::Serialize;

use crate::english::{self, Text};
use crate::error::{Error, ErrorKind, Result};
use crate::note::{Kind, Note, Signature};
use crate::text::same_name;
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};
use crate::write::{Draft, NewNote};

const CANDIDATES: usize = 20;
const COMPARED_BYTES: usize = 4 << 10;

#[derive(Serialize)]
pub struct Conflict {
    pub path: PathBuf,
    pub title: String,
    pub kind: english::Relation,
}

/// The active notes of its type that `new`, which is stored at `path`, repeats, contradicts or replaces.
/// If it was appended to a page, that page counts too, as it still is on disk.
pub fn check(vault: &Vault, path: &VaultPath, new: &NewNote, is_appended: bool) -> Vec<Conflict> {
    // Sessions tell what happened, and preferences have a check of their own.
    if matches!(new.kind, Kind::Session | Kind::Preference) {
        return Vec::new();
    }
    let now = vault.context.env.now().as_second();
    let signature = Signature::of(&format!("{}\n{}", new.title, opening(&new.body)));
    let is_peer = |note: &&Entry| {
        note.kind() == Some(new.kind)
            && (is_appended || note.path != path)
            && !note.card.standing.is_hidden(now)
            && vault.is_of_project(note)
    };
    let likeness = |note: &Entry| {
        note.card.signature.likeness(&signature) + f32::from(same_name(note.title(), &new.title))
    };
    let peers = vault.notes.iter().filter(is_peer).map(|note| (likeness(note), note));
    let mut likely: Vec<(f32, &Entry)> = peers.filter(|(likeness, _)| *likeness > 0.0).collect();
    let order = |a: &(f32, &Entry), b: &(f32, &Entry)| {
        b.0.total_cmp(&a.0)
            .then_with(|| (b.1.recency(), &b.1.path).cmp(&(a.1.recency(), &a.1.path)))
    };
    if likely.len() > CANDIDATES {
        likely.select_nth_unstable_by(CANDIDATES, order);
        likely.truncate(CANDIDATES);
    }
    likely.sort_by(order);
    let new = Text::new(&new.title, opening(&new.body));
    let compare = |(_, old): (f32, &Entry)| {
        let said = Note::parse(&vault.or_warn(vault.text(&old.path))?).entries().join("\n\n");
        let kind = english::conflict(&Text::new(old.title(), opening(&said)), &new)?;
        // An update is meant to overlap with its page.
        (old.path != path || kind != english::Relation::Overlap).then(|| Conflict {
            path: vault.absolute(&old.path),
            title: old.title().to_owned(),
            kind,
        })
    };
    likely.into_iter().filter_map(compare).collect()
}

fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(COMPARED_BYTES)]
}

/// Marks the note called `name` as replaced by the one at `new`. Returns its path, and whether anything changed.
pub fn supersede(draft: &mut Draft, new: &VaultPath, name: &str) -> Result<(VaultPathBuf, bool)> {
    let old = replaced(&draft.vault, new, name)?;
    let changed = draft.supersede(new, &old)?;
    Ok((old, changed))
}

/// The new note often has the title of the one that it replaces, and so may earlier versions.
fn replaced(vault: &Vault, new: &VaultPath, name: &str) -> Result<VaultPathBuf> {
    let error = match vault.find(name) {
        Ok(note) if note.path != new => return Ok(note.path.clone()),
        Err(error) if error.kind != ErrorKind::Ambiguous => return Err(error),
        Err(error) => error,
        Ok(note) => Error::usage(format!("{} cannot supersede itself", vault.describe(note)))
            .with_hint("name the older note, or rewrite this one with --replace"),
    };
    let mut others = vault.named(name);
    others.retain(|note| note.path != new);
    if others.iter().any(|note| !note.card.standing.superseded) {
        others.retain(|note| !note.card.standing.superseded);
    } else if others.len() > 1 {
        others.retain(|note| vault.incoming(&note.path).any(|(from, _)| from.path == new));
    }
    match others[..] {
        [note] => Ok(note.path.clone()),
        _ => Err(error),
    }
}
