//! Where a graph may be written. `undo` does not cover it, so it replaces nothing of the vault's.

use std::path::Path;

use crate::config::Scope;
use crate::error::{Error, ErrorKind, Result};
use crate::store::file;
use crate::text::path::has_extension;

/// Of the files that Obsidian edits.
const NOTE_EXTENSIONS: [&str; 4] = ["md", "markdown", "canvas", "base"];
/// How each format starts.
const OPENINGS: [&str; 5] = [
    "<!doctype html>\n<!-- agent-notes graph -->",
    "digraph notes {\n",
    "graph LR\n",
    "{\"nodes\":[{\"path\":",
    "{\"nodes\":[],\"edges\":[]}",
];

pub fn check(scope: &Scope, path: &Path) -> Result<()> {
    let refuse = |why: &str| {
        Err(Error::new(ErrorKind::Exists, format!("{} {why}", path.display()))
            .with_hint("give --output another name, such as graph.html"))
    };
    let real = file::real_path(path);
    let names_note = |path: &Path| {
        NOTE_EXTENSIONS.iter().any(|extension| has_extension(&path.to_string_lossy(), extension))
    };
    if names_note(path) || names_note(&real) {
        return refuse("names a note, and a graph is never written over one");
    }
    if real.exists() && !real.is_file() {
        return refuse("is not a regular file");
    }
    let is_graph = |old: Vec<u8>| OPENINGS.iter().any(|start| old.starts_with(start.as_bytes()));
    let in_vault = |place: &Path| {
        [&scope.top, &scope.root].iter().any(|top| place.starts_with(file::real_path(top)))
    };
    if (in_vault(path) || in_vault(&real)) && !file::read(&real)?.is_none_or(is_graph) {
        return refuse("is a file of the vault, and not an earlier graph");
    }
    Ok(())
}
