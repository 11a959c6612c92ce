//! The *watermark* says which commit of the remote a folder has taken in. It lies in the vault, and
//! is written in the same change set as what a pull brings. So it is right after a kill, and a vault
//! that is put back from a copy brings the watermark of that day with it.

use serde::{Deserialize, Serialize};

use super::repository::{Files, Id, SyncRepository, Tree};
use crate::config::Scope;
use crate::error::Result;
use crate::store::{self, Aside, Store, file};
use crate::text::path;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Watermark {
    /// `None` if the remote was empty.
    taken: Option<Id>,
    /// The commit that was about to be pushed. Only the remote's history can tell whether it arrived.
    sent: Option<Id>,
    /// The files of those commits that the folder did not take in, such as personal ones.
    left_out: Vec<String>,
}

fn name(scope: &Scope) -> String {
    let folder = path::within(&scope.root, &scope.folder).unwrap_or_default();
    format!("sync/{:016x}.json", store::hash(folder.as_bytes()))
}

impl Watermark {
    /// For a folder that has taken in `base` of `theirs`, the files of `taken`.
    pub fn new(taken: Option<Id>, sent: Option<Id>, theirs: &Tree, base: &Files) -> Self {
        let left_out = theirs.iter().filter(|(name, blob)| base.get(*name) != Some(&blob.id));
        Self { taken, sent, left_out: left_out.map(|(name, _)| name.clone()).collect() }
    }

    /// A damaged one is none.
    pub fn read(scope: &Scope) -> Option<Self> {
        let bytes = file::read(&Store::record(scope, &name(scope))).ok()??;
        let is_id = |id: &Id| id.len() == 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        serde_json::from_slice(&bytes)
            .ok()
            .filter(|it: &Self| it.taken.iter().chain(&it.sent).all(is_id))
    }

    pub fn as_aside(&self, scope: &Scope) -> Aside {
        Aside::Record { name: name(scope), bytes: serde_json::to_vec(self).unwrap_or_default() }
    }

    /// The commit that the folder has taken in, if it belongs to the history of `tip`.
    pub fn commit(&self, repository: &SyncRepository, tip: &Id) -> Result<Option<Id>> {
        for commit in self.sent.iter().chain(&self.taken) {
            if commit == tip || repository.is_ancestor(commit, tip)? {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }

    /// What the folder has taken in of `commit`.
    pub fn files(&self, repository: &SyncRepository, commit: &Id) -> Result<Files> {
        let mut files = repository.files(commit)?;
        for name in &self.left_out {
            files.remove(name);
        }
        Ok(files)
    }
}
