//! What an operation wants done to a vault, as a value that can be shown, applied and reversed.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::text::{decode, has_lines_of};
use crate::vault_path::{VaultPath, VaultPathBuf};

#[derive(Clone, Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    /// Large content, copied from a file that outlives the commit.
    File(PathBuf),
}

/// What undoing means for a written file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It gets its old bytes back, unless it was edited since.
    #[default]
    Note,
    /// A session note or log that gained this text. If others have added to it since, only this text
    /// goes. With an empty text it then stays as it is.
    Ledger(String),
    /// A catalog or a record, which is regenerated rather than journalled.
    Derived,
}

/// `old` is the hash that the file must still have.
#[derive(Clone, Debug)]
pub enum Change {
    /// With no `old`, the file must not exist.
    Write {
        path: VaultPathBuf,
        old: Option<u64>,
        content: Content,
        role: Role,
    },
    Move {
        from: VaultPathBuf,
        to: VaultPathBuf,
    },
    /// Moves the file to the vault's trash.
    Remove {
        path: VaultPathBuf,
        old: Option<u64>,
    },
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Write { path, old: None, .. } => write!(out, "create {path}"),
            Self::Write { path, .. } => write!(out, "replace {path}"),
            Self::Move { from, to } => write!(out, "move {from} to {to}"),
            Self::Remove { path, .. } => write!(out, "remove {path}"),
        }
    }
}

/// A file in the vault's own hidden folder. It is written with a change set or not at all, and
/// is neither shown nor undone.
#[derive(Clone, Debug)]
pub enum Aside {
    /// A copy in the trash of what `path` held.
    Trash { path: VaultPathBuf, bytes: Vec<u8> },
    /// One of our own records, which [`Store::record`](super::Store::record) finds again.
    Record { name: String, bytes: Vec<u8> },
}

#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    /// Applied in order.
    pub changes: Vec<Change>,
    /// Folders to make even if they stay empty.
    pub folders: Vec<VaultPathBuf>,
    /// Folders to remove if they end up empty, the outermost first.
    pub spare_folders: Vec<VaultPathBuf>,
    pub asides: Vec<Aside>,
}

impl ChangeSet {
    /// Whether nothing changes that the user sees.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.folders.is_empty()
    }

    /// Keeps `old` in the trash if `new`, which takes its place at `path`, lacks one of its lines.
    /// Returns whether it does.
    pub fn keep_lost_text(&mut self, path: &VaultPath, old: &[u8], new: &[u8]) -> bool {
        let is_lost = !has_lines_of(&decode(new).0, &decode(old).0);
        if is_lost {
            self.asides.push(Aside::Trash { path: path.to_owned(), bytes: old.to_vec() });
        }
        is_lost
    }
}

/// A change once its content is on disk: what is recorded for recovery and for undo. Anyone may
/// have edited such a record, so its paths are plain text, and are checked where they are used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Step {
    Write { path: String, old: Option<u64>, new: u64, role: Role },
    Move { from: String, to: String },
    Remove { path: String, old: Option<u64>, trash: String },
}
