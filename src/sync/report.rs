//! What `sync` is asked, what it asks, and what it tells.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::held::Suspicion;
use super::round_plan::ConflictKind;
use crate::config::Mode;

#[derive(Default)]
pub struct Request {
    pub remote: Option<String>,
    /// Fetch again what is missing here, was cut short or was put back, rather than push that.
    pub restore: bool,
    /// The files that are sent although they seem to hold a secret. An empty list means all.
    pub keep_secrets: Option<Vec<String>>,
    /// Send notes with conflict markers, with a warning.
    pub sends_markers: bool,
}

/// What needs the user's consent before it is pushed.
pub struct Question {
    pub concern: Concern,
    pub remote: String,
    /// From the project's folder.
    pub files: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    FirstPush,
    MassDeletion,
    CutShort,
    PutBack,
}

#[derive(Serialize)]
pub struct Report {
    pub remote: String,
    pub project: String,
    pub mode: Mode,
    pub folder: PathBuf,
    /// The directory to which the mode and the project were pinned.
    pub pinned: Option<PathBuf>,
    #[serde(flatten)]
    pub outcome: Exchanged,
}

#[derive(Default, Serialize)]
pub struct Exchanged {
    pub offline: bool,
    /// Why the remote could not be reached.
    pub offline_cause: Option<String>,
    /// Files written or removed here.
    pub pulled: BTreeSet<PathBuf>,
    /// Files written or removed on the remote.
    pub pushed: BTreeSet<PathBuf>,
    /// Files that are committed, and wait for the remote.
    pub waiting: BTreeSet<PathBuf>,
    pub conflicts: Vec<Unmerged>,
    pub skipped: Vec<NotShared>,
    /// Edits that went where the other side had moved or merged their note.
    pub followed: Vec<Followed>,
    /// Files that one side deleted and the other changed. They are kept.
    pub revived: Vec<PathBuf>,
    pub held: Vec<Held>,
    /// Whether the vault was older than this machine's last sync, as after a restore from a backup.
    pub caught_up: bool,
    /// Set if the pull removed a file or some text, which is then in there.
    pub trash: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Unmerged {
    pub path: PathBuf,
    /// Holds the text that did not get into `path`.
    pub copy: PathBuf,
    pub kind: ConflictKind,
}

#[derive(Serialize)]
pub struct NotShared {
    /// As the repository names it, since it may be no place in the vault.
    pub name: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Followed {
    pub from: PathBuf,
    pub path: PathBuf,
}

/// A file that was not pushed.
#[derive(Serialize)]
pub struct Held {
    pub path: PathBuf,
    pub line: usize,
    pub reason: Suspicion,
}
