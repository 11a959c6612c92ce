//! `open`: the `obsidian://` address of a note or of the project's catalog.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Serialize;

use crate::config::{Context, obsidian};
use crate::error::Result;
use crate::platform;
use crate::vault::Vault;

#[derive(Serialize)]
pub struct Report {
    pub uri: String,
    pub path: PathBuf,
    /// Whether the address was handed to the desktop.
    pub opened: bool,
}

pub fn run(context: &Context, name: Option<&str>, launch: bool) -> Result<Report> {
    let (env, scope) = (&context.env, &context.scope);
    let vault = Vault::open(context)?;
    let catalog = Some(scope.absolute(&scope.layout.catalog())).filter(|catalog| catalog.exists());
    let path = match name {
        Some(name) => vault.absolute(&vault.find(name)?.path),
        None => catalog.unwrap_or_else(|| scope.folder.clone()),
    };
    let uri = obsidian::address(&path);
    let has_desktop =
        platform::ALWAYS_HAS_DESKTOP || env.var("DISPLAY").or(env.var("WAYLAND_DISPLAY")).is_some();
    let start = |(program, arguments): (&&str, &[&str])| {
        Command::new(program)
            .args(arguments)
            .arg(&uri)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .is_ok()
    };
    let opened = launch && has_desktop && platform::opener().split_first().is_some_and(start);
    if opened
        && !crate::config::obsidian::known_vaults(env).iter().any(|known| path.starts_with(known))
    {
        env.warn(format!("Obsidian may not know this vault yet: choose \"Open folder as vault\" there, and pick {}", scope.top.display()));
    }
    Ok(Report { uri, path, opened })
}
