//! Where the work stood, what was decided, and who the agent works with. All of it is ordinary
//! notes, selected by their cards and read back from text that a person may have edited.

pub mod brief;
pub mod checkpoint;
pub mod people;
pub mod plan;
pub mod preference;
pub mod profile;
mod sections;
pub mod thread;

use crate::config::Context;
use crate::error::{Error, Result};
use crate::note::emit::Field;
use crate::note::{Kind, keys};
use crate::text::date::DAY;
use crate::text::{byte_size, count, one_line};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;
use crate::write::redact::storable;
use crate::write::{Action, Draft};

/// The longest text that one argument may hold.
const TEXT_LIMIT: usize = 1 << 20;

/// The notes of one type that apply in this project.
fn of_kind<'a>(vault: &'a Vault, kind: Kind) -> impl Iterator<Item = &'a Entry> {
    vault.notes.iter().filter(move |note| note.kind() == Some(kind) && vault.applies_here(note))
}

/// `text` as it may be stored: trimmed, and without secrets or what is private.
fn clean(context: &Context, text: &str) -> Result<String> {
    if text.len() > TEXT_LIMIT {
        return Err(Error::usage(format!(
            "the text is larger than {}",
            byte_size(TEXT_LIMIT as u64)
        ))
        .with_hint("a text of that size is a source: use `memory ingest`"));
    }
    Ok(storable(context, text.trim(), false)?.trim().to_owned())
}

/// Each of `texts` that says anything, cleaned.
fn clean_all(context: &Context, texts: &[String]) -> Result<Vec<String>> {
    texts.iter().filter(|text| !text.trim().is_empty()).map(|text| clean(context, text)).collect()
}

/// One cleaned line, which must not be empty.
fn required(context: &Context, what: &str, text: &str) -> Result<String> {
    Some(one_line(&clean(context, text)?)).filter(|line| !line.is_empty()).ok_or_else(|| {
        Error::usage(format!("the {what} is empty")).with_hint("--help shows examples")
    })
}

/// Makes the note at `path` the latest of its type, although times are whole seconds.
fn put_last(draft: &mut Draft, path: &VaultPath) -> Result<()> {
    let note = draft.note(path)?;
    let (time, own) = note.recency();
    let peers =
        draft.vault.notes.iter().filter(|other| other.kind() == note.kind() && other.path != path);
    let last = peers.map(Entry::recency).filter(|(other, _)| *other == time).max();
    match last {
        Some((_, last)) if last >= own => {
            draft.set(path, keys::SEQUENCE, &Field::bare(last.saturating_add(1))).map(drop)
        }
        _ => Ok(()),
    }
}

/// Starts a note's lifetime again when it is added to, or said again after it has expired.
pub fn renew(draft: &mut Draft, path: &VaultPath, action: Action) -> Result<Action> {
    let now = draft.context.env.now();
    let standing = &draft.note(path)?.card.standing;
    let is_due = match action {
        Action::Created => false,
        Action::Unchanged => standing.is_expired(now.as_second()),
        Action::Updated | Action::Appended => standing.expires.is_some(),
    };
    let renewed = is_due && draft.set(path, keys::UPDATED_AT, &Field::bare(now))?;
    Ok(if renewed && action == Action::Unchanged { Action::Updated } else { action })
}

/// `3 days ago`.
fn age(context: &Context, time: i64) -> String {
    let seconds = context.env.now().as_second() - time;
    let unit = [(DAY, "day"), (3_600, "hour"), (60, "minute")]
        .into_iter()
        .find(|(unit, _)| seconds >= *unit);
    unit.map_or("just now".into(), |(unit, name)| {
        format!("{} ago", count((seconds / unit) as usize, name))
    })
}
