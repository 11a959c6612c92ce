//! A small record that hooks keep between their runs, outside the vault. Every change is made
//! under a lock, and a file that cannot be read counts as empty.

use std::marker::PhantomData;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Lock, file};
use crate::config::Context;
use crate::error::{At, Result};
use crate::text::date;

const PATIENCE: Duration = Duration::from_secs(2);

pub struct StateFile<'a, T> {
    context: &'a Context,
    path: PathBuf,
    kind: PhantomData<T>,
}

impl<'a, T: Clone + Default + PartialEq + Serialize + DeserializeOwned> StateFile<'a, T> {
    /// `name` is its path from the hooks' folder.
    pub fn named(context: &'a Context, name: &str) -> Self {
        Self { context, path: context.env.hooks_dir().join(name), kind: PhantomData }
    }

    /// One of the running session's files. Without an id, a day in one directory counts as a session.
    pub fn of_session(context: &'a Context, extension: &str) -> Self {
        let env = &context.env;
        let unnamed = || format!("{} {}", date::day(env.now()), env.cwd.display());
        let id = context.session().map_or_else(unnamed, str::to_owned);
        Self::named(context, &format!("sessions/{:016x}.{extension}", super::hash(id.as_bytes())))
    }

    pub fn read(&self) -> T {
        let bytes = file::read(&self.path).ok().flatten().unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// `change` must be quick: all hooks share the lock.
    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        if self.context.flags.dry_run {
            return Ok(change(&mut self.read()));
        }
        let _lock = Lock::acquire(&self.context.env.hooks_dir().join("lock"), PATIENCE)?;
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
