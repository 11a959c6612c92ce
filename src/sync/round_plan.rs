//! What one round of `sync` is going to do, here and on the remote.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::manifest::MANIFEST;
use super::repository::{Files, Id};
use crate::text::path;
use crate::vault_path::VaultPathBuf;
use crate::write::merged_note::Merges;

/// Deleting this many files needs consent, however large the project.
const MANY: usize = 20;

#[derive(Default)]
pub struct RoundPlan {
    /// What the folder gains, or with `None` loses.
    pub incoming: BTreeMap<String, Option<Vec<u8>>>,
    /// What the remote gains, or with `None` loses.
    pub outgoing: BTreeMap<String, Option<Id>>,
    /// The base once `incoming` is applied.
    pub base: Files,
    /// The moves and merges that `incoming` amounts to.
    pub local_moves: Vec<(VaultPathBuf, VaultPathBuf)>,
    pub local_merges: Merges,
    /// For each file that `outgoing` moves, by its new name, the name that it has on the remote.
    pub remote_moves: BTreeMap<String, String>,
    pub conflicts: Vec<Unsettled>,
    /// The name under which a note was edited, and the one to which the edit has followed it.
    pub followed: Vec<(String, String)>,
    /// Files that one side deleted and the other changed.
    pub revived: Vec<String>,
    pub skipped: BTreeMap<String, String>,
}

pub struct Unsettled {
    pub kind: ConflictKind,
    pub name: String,
    /// Holds the text that did not get into `name`.
    pub copy: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConflictKind {
    /// The same lines or attachment. The copy is this machine's version.
    BothChanged,
    /// Two notes want one name. The copy is the one that had it here.
    SameName,
    /// An edit has no clear place in the note that its own was merged into. The copy is the edited member.
    Consolidated,
    /// An edited note is gone on the other side, and a new one there may be it. The copy is the edited note.
    PerhapsMoved,
}

impl RoundPlan {
    pub fn rebase(&mut self, name: &str, id: Option<&Id>) {
        match id {
            Some(id) => self.base.insert(name.to_owned(), id.clone()),
            None => self.base.remove(name),
        };
    }

    /// The base once `outgoing` is pushed too.
    pub fn pushed_base(&self) -> Files {
        let mut pushed = Self { base: self.base.clone(), ..Self::default() };
        for (name, id) in self.outgoing.iter().filter(|(name, _)| *name != MANIFEST) {
            pushed.rebase(name, id.as_ref());
        }
        pushed.base
    }

    /// Takes a file out of the push. If it was moved, the remote keeps it under its old name, which
    /// no other file can take then.
    pub fn hold_back(&mut self, name: &str) {
        let mut next = Some(name.to_owned());
        while let Some(name) = next {
            self.outgoing.remove(&name);
            next = self.remote_moves.remove(&name);
        }
    }

    /// The files that the push would delete, if that looks more like an accident than tidying up.
    pub fn mass_deletion(&self, base: &Files, log: Option<&String>) -> Option<Vec<&String>> {
        let moved: BTreeSet<&String> = self.remote_moves.values().collect();
        let written: BTreeSet<&Id> = self.outgoing.values().flatten().collect();
        let gone = self.outgoing.iter().filter(|(name, id)| {
            id.is_none()
                && !moved.contains(name)
                && base.get(*name).is_some_and(|old| !written.contains(old))
        });
        let gone: Vec<&String> = gone.map(|(name, _)| name).collect();
        let is_note = |name: &&String| {
            path::is_markdown(name) && Some(*name) != log && !name.starts_with("raw/")
        };
        let notes = gone.iter().copied().filter(is_note).count();
        let all = base.keys().filter(is_note).count();
        let is_mass = gone.len() >= MANY
            || (notes == all && (notes > 0 || gone.len() * 2 >= base.len().max(1)))
            || (notes >= 3 && notes * 2 > all);
        is_mass.then_some(gone)
    }
}
