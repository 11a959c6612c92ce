//! When each error note was last recalled for a failure, which starts its lifetime again. Reading
//! never writes to the vault, so the times lie beside the usage counts, and may be lost like those.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::Entry;
use crate::config::Context;
use crate::store::{self, file};

/// In seconds since 1970, by the hash of a note's path.
pub(super) type Renewals = BTreeMap<u64, i64>;

/// Moves the end of the note's life to where its last recall puts it.
pub(super) fn apply(context: &Context, renewals: &OnceLock<Renewals>, note: &mut Entry) {
    let standing = &mut note.card.standing;
    if let Some((lifetime, expires)) = standing.lifetime.zip(standing.expires)
        && let Some(recalled) = renewals.get_or_init(|| load(context)).get(&key(&note.path))
    {
        standing.expires = Some(expires.max(recalled.saturating_add(lifetime)));
    }
}

/// Notes that `note` was recalled just now.
pub fn record(context: &Context, note: &Entry) {
    if context.flags.dry_run || note.card.standing.lifetime.is_none() {
        return;
    }
    let mut renewals = load(context);
    renewals.insert(key(&note.path), context.env.now().as_second());
    let bytes = postcard::to_stdvec(&renewals).unwrap_or_default();
    if let Err(cause) = file::replace_private(&place(context), &[&bytes]) {
        log::debug!("usage: the recall of {} is not saved: {cause}", note.path);
    }
}

fn load(context: &Context) -> Renewals {
    let bytes = file::read(&place(context)).ok().flatten().unwrap_or_default();
    postcard::from_bytes(&bytes).unwrap_or_default()
}

fn key(path: &str) -> u64 {
    store::hash(path.as_bytes())
}

fn place(context: &Context) -> PathBuf {
    let name = format!("{}-recalled", store::folder_key(&context.scope.top));
    context.env.state_dir.join("usage").join(name)
}
