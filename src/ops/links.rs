//! `links`: what a note links to, what links to it, and what lies a few steps away.

use std::path::PathBuf;

use serde::Serialize;

use crate::config::Context;
use crate::error::Result;
use crate::vault::Vault;
use crate::vault::neighbours::Tie;
use crate::vault_path::VaultPath;

#[derive(Serialize)]
pub struct Report {
    pub path: PathBuf,
    pub title: String,
    pub outgoing: Vec<Outgoing>,
    pub incoming: Vec<Incoming>,
    /// Only if the graph was walked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub neighbours: Option<Vec<Nearby>>,
}

#[derive(Serialize)]
pub struct Outgoing {
    pub target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub anchor: String,
    pub path: Option<PathBuf>,
    pub line: usize,
}

#[derive(Serialize)]
pub struct Incoming {
    pub path: PathBuf,
    pub line: usize,
}

#[derive(Serialize)]
pub struct Nearby {
    pub path: PathBuf,
    pub title: String,
    pub hops: usize,
    pub weight: f64,
    pub edge: Tie,
    pub via: PathBuf,
}

pub fn run(context: &Context, name: &str, hops: Option<usize>, min_weight: f64) -> Result<Report> {
    let vault = Vault::open(context)?;
    let note = vault.find(name)?;
    let outgoing = note.outline().links.iter().map(|link| Outgoing {
        target: link.target.clone(),
        anchor: link.anchor.clone(),
        path: vault.resolver().resolve(&note.path, &link.target).map(|path| vault.absolute(path)),
        line: link.line,
    });
    let walk = |hops| {
        let near = vault
            .position(&note.path)
            .map(|start| vault.neighbours(start, hops, min_weight))
            .unwrap_or_default();
        let describe = |near: crate::vault::neighbours::Neighbour| Nearby {
            path: vault.absolute(&near.note.path),
            title: near.note.title().to_owned(),
            hops: near.hops,
            weight: (near.weight * 1000.0).round() / 1000.0,
            edge: near.tie,
            via: vault.absolute(&near.via.path),
        };
        near.into_iter().map(describe).collect()
    };
    Ok(Report {
        path: vault.absolute(&note.path),
        title: note.title().to_owned(),
        outgoing: outgoing.collect(),
        incoming: incoming(&vault, &note.path),
        neighbours: hops.or((min_weight < 1.0).then_some(1)).map(walk),
    })
}

pub(super) fn incoming(vault: &Vault, path: &VaultPath) -> Vec<Incoming> {
    let from_notes = vault.incoming(path).map(|(note, link)| (note.path.as_path(), link.line));
    let from_canvases = vault
        .canvas_links()
        .into_iter()
        .filter(|(.., to)| *to == path)
        .map(|(canvas, line, _)| (canvas, line));
    from_notes
        .chain(from_canvases)
        .map(|(path, line)| Incoming { path: vault.absolute(path), line })
        .collect()
}
