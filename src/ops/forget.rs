//! `rm --from-session`: moves what one session wrote to the trash. A note that another session
//! went on with stays, and threads and preferences are left as if the session had not been. No
//! hook and no `backfill` records that session again.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::links::{self, Incoming};
use crate::config::Context;
use crate::continuity::thread;
use crate::conversation::{forgetting, parts_of};
use crate::error::{Error, ErrorKind, Result};
use crate::note::emit::Field;
use crate::note::{Kind, Note, Splice, keys};
use crate::store::Store;
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};
use crate::write::{Done, Draft, session, transact};

/// The properties in which a preference links to other notes.
const LINK_LISTS: [&str; 3] = [keys::ENTRIES, keys::SUPERSEDES, keys::SUPERSEDED_BY];

pub struct Selection {
    pub removed: BTreeSet<VaultPathBuf>,
    pub kept: Vec<VaultPathBuf>,
}

#[derive(Serialize)]
pub struct Report {
    pub removed: Vec<PathBuf>,
    /// What the session started and another went on with.
    pub kept: Vec<PathBuf>,
    pub broken_links: Vec<Incoming>,
    pub trash: PathBuf,
}

pub fn select(vault: &Vault, id: &str) -> Result<Selection> {
    let own = session::find(vault, id).or_else(|| {
        vault.own_notes().find(|note| note.kind() == Some(Kind::Session) && note.stem() == id)
    });
    let stem = session::id_stem(id);
    let parts = parts_of(vault, id);
    let is_its = |note: &Entry| {
        let names_it = |name: &str| name == id || session::names(name, &stem);
        note.property(keys::SESSION).is_some_and(names_it)
            || own.iter().chain(&parts).any(|own| own.path == note.path)
    };
    let is_continued = |note: &&Entry| match note.kind() {
        Some(Kind::Session | Kind::Conversation) => false,
        Some(Kind::Thread) if !note.card.standing.thread_entry => {
            !thread::entries(vault, &note.path).into_iter().all(is_its)
        }
        _ => vault
            .incoming(&note.path)
            .any(|(from, _)| from.kind() == Some(Kind::Session) && !is_its(from)),
    };
    let (kept, removed): (Vec<&Entry>, Vec<&Entry>) =
        vault.own_notes().filter(|note| is_its(note)).partition(is_continued);
    if removed.is_empty() {
        return Err(Error::new(
            ErrorKind::NotFound,
            format!("session {id:?} has no notes of its own in {}", vault.scope.describe()),
        )
        .with_hint("`agent-notes memory stats` lists the sessions"));
    }
    let path = |note: &Entry| note.path.clone();
    Ok(Selection {
        removed: removed.into_iter().map(path).collect(),
        kept: kept.into_iter().map(path).collect(),
    })
}

pub fn run(context: &Context, id: &str) -> Result<Done<Report>> {
    transact(context, Some(&format!("rm --from-session {id}")), |draft| {
        let Selection { removed, kept } = select(&draft.vault, id)?;
        let linking =
            removed.iter().flat_map(|path| draft.vault.incoming(path)).map(|(from, _)| from);
        let books: BTreeSet<VaultPathBuf> = linking
            .filter(|from| {
                matches!(from.kind(), Some(Kind::Thread | Kind::Preference))
                    && !removed.contains(&from.path)
            })
            .map(|from| from.path.clone())
            .collect();
        books.iter().try_for_each(|path| unlink(draft, path, &removed))?;
        let mut whole = Vault::open_whole(context)?;
        for path in &books {
            whole.put(path, &draft.bytes(path)?);
        }
        let gone: Vec<PathBuf> = removed.iter().map(|path| draft.vault.absolute(path)).collect();
        let broken_links = removed
            .iter()
            .flat_map(|path| links::incoming(&whole, path))
            .filter(|link| !gone.contains(&link.path))
            .collect();
        removed.iter().try_for_each(|path| draft.remove(path))?;
        forgetting::forget(draft, id)?;
        let threads: Vec<VaultPathBuf> = thread::threads(&draft.vault)
            .map(|note| note.path.clone())
            .filter(|path| books.contains(path))
            .collect();
        threads.iter().try_for_each(|path| thread::recount(draft, path))?;
        let kept = kept.iter().map(|path| draft.vault.absolute(path)).collect();
        Ok(Report { removed: gone, kept, broken_links, trash: Store::trash(&context.scope) })
    })
}

/// Takes out of a thread or a preference the list items that are just a link to a removed note.
fn unlink(draft: &mut Draft, path: &VaultPath, removed: &BTreeSet<VaultPathBuf>) -> Result<()> {
    let is_dead = |item: &str| {
        let note = Note::parse(item);
        let [link] = note.markup.links.as_slice() else { return false };
        link.span == (0..item.len())
            && draft
                .vault
                .resolver()
                .resolve(path, &link.target)
                .is_some_and(|to| removed.contains(to))
    };
    let mut text = draft.text(path)?;
    for key in LINK_LISTS {
        let note = Note::parse(&text);
        let all = note.front.properties.list(key);
        let alive: Vec<String> = all.iter().filter(|item| !is_dead(item)).cloned().collect();
        text = match alive.len() {
            left if left == all.len() => continue,
            0 => note.unset_property(key)?,
            _ => note.set_property(key, &Field::List(alive))?,
        };
    }
    let note = Note::parse(&text);
    let (mut at, mut cuts) = (note.front.end, Vec::new());
    for line in note.body().split_inclusive('\n') {
        if line.trim_end().strip_prefix("- ").is_some_and(is_dead) {
            cuts.push(Splice::new(at..at + line.len(), ""));
        }
        at += line.len();
    }
    let text = note.spliced(cuts);
    draft.edit(path, |_| Ok(text)).map(drop)
}
