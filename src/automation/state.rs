//! What hooks remember between their runs, outside the vault. Every change is made under a lock.
//! Text in it has been redacted, and a file that cannot be read counts as empty.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Start;
use crate::config::Context;
use crate::english::Capture;
use crate::error::{At, Result};
use crate::hosts::failures::folder;
use crate::store::{self, Lock, file};
use crate::text::date::{self, DAY};

const PATIENCE: Duration = Duration::from_secs(2);
const SESSION_LIFETIME: Duration = Duration::from_secs(30 * DAY as u64);

/// Of one session.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The start that was last answered, and when by the real clock, until the session moves on.
    pub started: Option<(Start, u64)>,
    /// Whether it was compacted and has had no brief since.
    pub compacted: bool,
    /// The notes shown since the last compaction.
    pub shown: BTreeSet<u64>,
    /// What has been captured, extracted from or recorded.
    pub done: BTreeSet<u64>,
    pub captures: usize,
    /// Captures that found the vault locked, each with the folder that it is for.
    pub waiting: Vec<(PathBuf, Capture)>,
    /// The user's words, until a reply to them has ended.
    pub unanswered: String,
    /// The user's words, until the background has sent them to the model command.
    pub to_extract: String,
    /// The first request and the latest few.
    pub requests: Vec<String>,
    pub reply: String,
    pub files: Vec<String>,
}

impl SessionState {
    pub fn compact(&mut self) {
        (self.started, self.compacted) = (None, true);
        self.shown.clear();
    }

    /// Whether nobody has done this yet. From now on somebody has.
    pub fn claim(&mut self, what: &str, text: &str) -> bool {
        self.done.insert(deed(what, text))
    }

    pub fn release(&mut self, what: &str, text: &str) {
        self.done.remove(&deed(what, text));
    }
}

fn deed(what: &str, text: &str) -> u64 {
    store::hash(format!("{what} {text}").as_bytes())
}

/// Of one project folder, in seconds since 1970.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    pub upkeep: Option<i64>,
    pub groups: Option<i64>,
}

pub struct StateFile<'a, T> {
    context: &'a Context,
    path: PathBuf,
    kind: PhantomData<T>,
}

impl<'a> StateFile<'a, SessionState> {
    /// Without an id, a day in one directory counts as a session.
    pub fn of_session(context: &'a Context) -> Self {
        let env = &context.env;
        let unnamed = || format!("{} {}", date::day(env.now()), env.cwd.display());
        let id = context.session().map_or_else(unnamed, str::to_owned);
        let name = format!("{:016x}.json", store::hash(id.as_bytes()));
        Self { context, path: folder(env).join("sessions").join(name), kind: PhantomData }
    }
}

impl<'a> StateFile<'a, Schedule> {
    pub fn of_project(context: &'a Context) -> Self {
        let name = format!("{}.json", store::folder_key(&context.scope.folder));
        Self { context, path: folder(&context.env).join("projects").join(name), kind: PhantomData }
    }
}

impl<T: Clone + Default + PartialEq + Serialize + DeserializeOwned> StateFile<'_, T> {
    pub fn read(&self) -> T {
        let bytes = file::read(&self.path).ok().flatten().unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// `change` must be quick: all hooks share the lock.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        if self.context.flags.dry_run {
            return Ok(change(&mut self.read()));
        }
        let _lock = Lock::acquire(&folder(&self.context.env).join("lock"), PATIENCE)?;
        let old = self.read();
        let mut new = old.clone();
        let result = change(&mut new);
        if new != old {
            let text = crate::text::json(&new)?;
            file::replace_private(&self.path, &[text.as_bytes()]).at("write", &self.path)?;
        }
        Ok(result)
    }
}

/// Forgets the sessions that have long been silent.
pub fn prune(context: &Context) {
    let now = context.env.system_time();
    let sessions = std::fs::read_dir(folder(&context.env).join("sessions"));
    for session in sessions.into_iter().flatten().flatten().filter(|_| !context.flags.dry_run) {
        let modified = session.metadata().and_then(|metadata| metadata.modified()).unwrap_or(now);
        if now.duration_since(modified).is_ok_and(|age| age > SESSION_LIFETIME) {
            let _ = std::fs::remove_file(session.path());
        }
    }
}
