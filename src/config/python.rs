//! The Python tool's `state.json`, which is only ever read.

use std::path::PathBuf;

use serde_json::Value;

use super::Mode;
use crate::env::Env;
use crate::error::{Error, ErrorKind, Result};

pub struct PythonState {
    pub mode: Mode,
    /// `None` for the default of local mode.
    pub vault: Option<PathBuf>,
    /// Its `per-project` strategy keeps notes in `<project>/<project>/`.
    pub nested: bool,
}

pub fn state(env: &Env) -> Result<Option<PythonState>> {
    // That tool uses `~/.config` on every system.
    let config = env.var("XDG_CONFIG_HOME").map_or_else(|| env.home.join(".config"), PathBuf::from);
    let file = config.join("agent-notes/state.json");
    let Ok(bytes) = std::fs::read(&file) else { return Ok(None) };
    let state: Value = serde_json::from_str(&crate::text::decode(&bytes).0).map_err(|cause| {
        Error::new(
            ErrorKind::Config,
            format!("the Python tool's {} is not valid: {cause}", file.display()),
        )
        .with_hint(
            "mend it, or say where your notes are: agent-notes install --mode MODE --vault DIR",
        )
    })?;
    let memory = &state["memory"];
    let (mode, default) = match memory["backend"].as_str() {
        Some("obsidian") => (Mode::Obsidian, Some("~/Obsidian/agent-notes/projects")),
        Some("wiki") => (Mode::Wiki, Some("~/Obsidian/agent-notes/knowledge")),
        _ => (Mode::Local, None),
    };
    let vault = memory["path"].as_str().filter(|path| !path.is_empty()).or(default);
    let nested = mode == Mode::Obsidian && memory["strategy"] == "per-project";
    Ok(Some(PythonState { mode, vault: vault.map(|path| env.absolute(path)), nested }))
}
