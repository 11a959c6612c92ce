//! `config`: reads and changes settings.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::config::{ConfigFile, Flags, HookTask, Hooks, Storage, keys};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::write::{Planned, config_file};

#[derive(Serialize)]
pub struct SettingsShown {
    pub path: PathBuf,
    /// Every setting with the value that holds, set or not.
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

pub fn show(env: &Env, flags: &Flags) -> Result<SettingsShown> {
    let settings = ConfigFile::settings(env)?;
    let storage = Storage::unpinned(env, &settings, flags)?;
    let mut all: Map<String, Value> = keys()
        .map(|(key, _)| Ok(((*key).to_owned(), settings.get(key)?)))
        .collect::<Result<_>>()?;
    all.insert("mode".into(), storage.mode.name().into());
    all.insert("vault".into(), storage.root.to_string_lossy().into());
    for rule in crate::lint::RULES {
        all.insert(
            format!("lint.{}", rule.name),
            serde_json::json!(settings.lint.get(rule.name).unwrap_or(&rule.severity)),
        );
    }
    all.insert("pins".into(), serde_json::json!(settings.pins));
    Ok(SettingsShown { path: ConfigFile::path(env), settings: all })
}

pub fn get(env: &Env, flags: &Flags, key: &str) -> Result<Value> {
    check_rule(key)?;
    show(env, flags)?.settings.remove(key).map_or_else(|| ConfigFile::settings(env)?.get(key), Ok)
}

/// Empty text unsets the key.
pub fn set(env: &Env, key: &str, text: &str, dry_run: bool) -> Result<Option<Planned>> {
    check_rule(key)?;
    if key == "search.model" {
        crate::embedding::check_setting(text).map_err(|error| {
            Error::usage(error.to_string()).with_hint(error.hint().unwrap_or_default())
        })?;
    }
    let is_path = !text.is_empty()
        && (key == "vault" || (key == "search.model" && env.absolute(text).is_dir()));
    let text =
        if is_path { env.absolute(text).to_string_lossy().into_owned() } else { text.to_owned() };
    let change = config_file::edit(env, dry_run, |file| file.set(key, &text))?;
    let lacks_conversation =
        |hooks: Hooks| hooks.switch(HookTask::Distil) && !hooks.switch(HookTask::Conversation);
    if key.starts_with("hooks.")
        && ConfigFile::settings(env).is_ok_and(|all| lacks_conversation(all.hooks))
    {
        env.warn("hooks.distil does nothing until hooks.conversation is true");
    }
    Ok(change)
}

fn check_rule(key: &str) -> Result<()> {
    key.strip_prefix("lint.").map_or(Ok(()), |name| crate::lint::rule(name).map(drop))
}
