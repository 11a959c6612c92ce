//! What a write tells its caller.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::guard;
use crate::text::decode;

/// An operation's report. After a dry run, nothing was written and `changes` says what would be.
#[derive(Serialize)]
pub struct Done<R> {
    #[serde(flatten)]
    pub report: R,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<Planned>>,
}

#[derive(Serialize)]
pub struct Planned {
    /// `create`, `replace`, `move` or `remove`.
    pub action: &'static str,
    pub path: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl Planned {
    /// The writing of `new` to a file that holds `old`.
    pub fn write(path: PathBuf, old: Option<&[u8]>, new: &[u8]) -> Self {
        let (before, after) = (decode(old.unwrap_or_default()).0, decode(new).0);
        // With a sign before each line, a private key would not be known for one on its way out.
        let (before, after) = (guard::outgoing(&before), guard::outgoing(&after));
        let diff = similar::TextDiff::configure()
            .timeout(Duration::from_secs(1))
            .diff_lines(&*before, &*after);
        let diff = Some(diff.unified_diff().context_radius(2).to_string());
        Self { action: if old.is_some() { "replace" } else { "create" }, path, to: None, diff }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Created,
    Updated,
    Appended,
    Unchanged,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Appended => "appended",
            Self::Unchanged => "unchanged",
        }
    }
}
