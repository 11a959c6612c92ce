//! What `stats` says of the state of the memory, with the command that mends each thing.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{consolidate, prune};
use crate::error::Result;
use crate::search::strength::Strengths;
use crate::text::{count, path};
use crate::vault::staleness::Watch;
use crate::vault::{Entry, Vault};

#[derive(Default, Serialize)]
pub struct Health {
    pub archived: usize,
    /// Of the active notes that fade.
    pub never_used: usize,
    pub cache_bytes: u64,
    pub flags: Vec<Flag>,
}

#[derive(Serialize)]
pub struct Flag {
    /// `crowded`, `stale` or `unused`.
    pub flag: &'static str,
    pub message: String,
    pub command: &'static str,
}

pub fn check(vault: &Vault) -> Result<Health> {
    let context = vault.context;
    let (strengths, now) = (Strengths::load(context), context.env.now().as_second());
    let active = || vault.own_notes().filter(|note| !note.card.standing.is_hidden(now));
    let folder = |note: &Entry| path::parent(vault.scope.short(&note.path)).to_owned();

    let mut sizes: BTreeMap<String, usize> = BTreeMap::new();
    active().for_each(|note| *sizes.entry(folder(note)).or_default() += 1);
    sizes.retain(|_, notes| *notes > context.settings.upkeep.category_limit);
    let groups = consolidate::find(vault, &strengths, &Default::default())?;
    sizes.retain(|name, _| groups.iter().any(|members| folder(members[0]) == *name));
    let crowded: Vec<String> =
        sizes.iter().map(|(name, notes)| format!("{name} ({})", count(*notes, "note"))).collect();

    let mut watch = Watch::new(vault);
    let stale = active().filter(|note| !watch.changed(note).is_empty()).count();
    let due = prune::select(vault, &strengths, &Default::default());
    let unused = due.iter().filter(|(note, _)| !strengths.was_used(note)).count();
    let flags = [
        (!crowded.is_empty()).then(|| Flag {
            flag: "crowded",
            message: format!("crowded, with groups to merge: {}", crowded.join(", ")),
            command: "agent-notes memory consolidate",
        }),
        (stale > 0).then(|| Flag {
            flag: "stale",
            message: format!("{} about files that have changed", count(stale, "stale note")),
            command: "agent-notes memory lint --rule stale-note",
        }),
        (unused > 0).then(|| Flag {
            flag: "unused",
            message: format!(
                "{} due for the archive and never used, hidden ones included",
                count(unused, "note")
            ),
            command: "agent-notes memory prune",
        }),
    ];
    Ok(Health {
        archived: vault.own_notes().filter(|note| note.card.standing.archived).count(),
        never_used: active()
            .filter(|note| strengths.fading(note).is_some() && !strengths.was_used(note))
            .count(),
        cache_bytes: vault.cache.size(),
        flags: flags.into_iter().flatten().collect(),
    })
}
