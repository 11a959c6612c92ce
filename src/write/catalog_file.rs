//! Keeps the generated files of a project up to date: its catalog, and the record of whose it is.

use super::Draft;
use crate::catalog;
use crate::config::{Catalog, Layout, RECORD};
use crate::error::Result;
use crate::note::Kind;
use crate::store::{Change, Content, Role, file};
use crate::text::same_name;
use crate::vault_path::VaultPath;

/// Adds to a finished draft what follows from its changes.
pub(super) fn update(draft: &mut Draft) -> Result<()> {
    let scope = &draft.context.scope;
    // The catalog lists no conversation, and one of them grows at every turn.
    let conversations = scope.layout.folder(Kind::Conversation, None);
    let is_unlisted = |change: &Change| matches!(change, Change::Write { path, old: Some(_), .. } if path.parent() == conversations);
    let is_unchanged = draft.set.folders.is_empty() && draft.set.changes.iter().all(is_unlisted);
    if scope.is_plain() || (is_unchanged && !draft.refresh_catalog) {
        return Ok(());
    }
    let touches_global = draft.set.changes.iter().any(|change| match change {
        Change::Write { path, .. }
        | Change::Move { to: path, .. }
        | Change::Remove { path, .. } => draft.vault.is_global(path),
    });
    let global =
        scope.global.as_ref().filter(|_| touches_global).map(|global| scope.layout.at(global));
    for layout in [&scope.layout].into_iter().chain(&global) {
        write_catalog(draft, layout)?;
    }
    let mut new: Vec<_> = [scope.layout.catalog()].into_iter().chain(scope.layout.log()).collect();
    new.retain(|file| draft.exists(file) && !scope.absolute(file).exists());
    super::relink::protect(draft, &new.iter().map(|file| &**file).collect::<Vec<_>>())?;
    if let Some(record) = &scope.project.record {
        let before = draft.set.changes.len();
        derive(draft, &scope.layout.base.join(RECORD), record.clone(), |_| true)?;
        // The record goes first, so that a kill never leaves notes in a folder that is nobody's.
        let added = draft.set.changes.len() - before;
        draft.set.changes.rotate_right(added);
    }
    Ok(())
}

fn write_catalog(draft: &mut Draft, layout: &Layout) -> Result<()> {
    let file = layout.catalog();
    let users_own = draft
        .vault
        .notes
        .iter()
        .find(|note| note.path.len() == file.len() && same_name(&note.path, &file))
        .map(|note| note.path.clone());
    let text = catalog::render(&draft.vault, layout);
    if users_own.is_some() || !derive(draft, &file, text, |old| Catalog::of(old).is_some())? {
        let place = draft.vault.absolute(users_own.as_ref().unwrap_or(&file));
        draft.context.env.warn(format!(
            "{} is not ours, so it is left alone and there is no catalog; rename it to get one",
            place.display()
        ));
    }
    Ok(())
}

/// Writes a generated file, unless it holds this text already. `false` if `is_ours` refuses what
/// it holds, or if something other than a file has its name.
fn derive(
    draft: &mut Draft,
    path: &VaultPath,
    text: String,
    is_ours: impl Fn(&[u8]) -> bool,
) -> Result<bool> {
    let leaving = draft.set.changes.iter().any(|change| matches!(change, Change::Move { from: gone, .. } | Change::Remove { path: gone, .. } if gone == path));
    let place = draft.vault.absolute(path);
    let is_odd = place
        .symlink_metadata()
        .map_or_else(|_| file::is_placeholder(&place), |_| !place.is_file());
    if is_odd {
        return Ok(false);
    }
    match file::read(&place)?.filter(|_| !leaving) {
        None => draft.place_file(path, Content::Bytes(text.into_bytes()), Role::Derived)?,
        Some(old) if old == text.as_bytes() => {}
        Some(old) if is_ours(&old) => draft.replace(path, old, text.into_bytes(), Role::Derived)?,
        Some(_) => return Ok(false),
    }
    Ok(true)
}
