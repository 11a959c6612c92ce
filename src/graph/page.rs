//! The graph as one page that needs no other file. Notes enter it only as JSON.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::render::{self, Target};
use super::{Graph, placement};
use crate::config::obsidian;
use crate::error::Result;
use crate::guard;
use crate::note::Link;
use crate::text::json;
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

const PAGE: &str = include_str!("../../templates/graph/page.html");
const STYLE: &str = include_str!("../../templates/graph/page.css");
/// Each after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("../../templates/graph/data.js"),
    include_str!("../../templates/graph/elements.js"),
    include_str!("../../templates/graph/paint.js"),
    include_str!("../../templates/graph/view.js"),
    include_str!("../../templates/graph/gestures.js"),
    include_str!("../../templates/graph/reader.js"),
    include_str!("../../templates/graph/search.js"),
    include_str!("../../templates/graph/main.js"),
];

/// `Data` in `data.js`.
#[derive(Serialize)]
struct Data<'a> {
    name: &'a str,
    notes: Vec<Drawn<'a>>,
    links: &'a [(usize, usize)],
    centre: Option<usize>,
}

#[derive(Serialize)]
struct Drawn<'a> {
    title: Cow<'a, str>,
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    path: &'a str,
    tags: &'a [String],
    /// In seconds since 1970.
    created: Option<i64>,
    obsidian: String,
    html: String,
    x: i32,
    y: i32,
}

pub fn html(vault: &Vault, graph: &Graph) -> Result<String> {
    let (env, scope) = (&vault.context.env, &vault.scope);
    let positions: HashMap<&VaultPath, usize> =
        graph.notes.iter().map(|note| note.path.as_path()).zip(0..).collect();
    let body = |note: &Entry| {
        let target = |link: &Link| match vault.resolver().resolve(&note.path, &link.target) {
            Some(path) => positions.get(path).map_or(Target::Elsewhere, |&at| Target::Drawn(at)),
            None => Target::Missing,
        };
        let text = vault.or_warn(vault.guarded(&note.path));
        render::html(&text.unwrap_or_default(), target)
    };
    let (places, bodies) = rayon::join(
        || placement::places(env, graph.notes.len(), &graph.links),
        || graph.notes.par_iter().map(|note| body(note)).collect::<Vec<_>>(),
    );
    let notes = graph.notes.iter().zip(places).zip(bodies).map(|((note, [x, y]), html)| Drawn {
        title: guard::outgoing(note.title()),
        kind: note.type_name(),
        path: scope.short(&note.path),
        tags: &note.summary().tags,
        created: note.created(),
        obsidian: obsidian::address(&vault.absolute(&note.path)),
        html,
        x,
        y,
    });
    let folder = scope.folder.file_name().unwrap_or_default().to_string_lossy();
    let name = &*folder;
    let data = Data { name, notes: notes.collect(), links: &graph.links, centre: graph.centre };
    // Only `</script` and `<!--` mean anything inside a script element.
    let data = json(&data)?.replace("</", "<\\/").replace("<!", "\\u003c!");
    // No note can hold the hash of a text that it is part of.
    let nonce = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(data.as_bytes()));
    // The data goes in last, so that nothing in it is taken for a slot.
    Ok(PAGE
        .replace("\r\n", "\n")
        .replace("{{nonce}}", &nonce)
        .replacen("{{style}}", &STYLE.replace("\r\n", "\n"), 1)
        .replacen("{{script}}", &script(), 1)
        .replacen("{{data}}", &data, 1))
}

/// The modules as one, in which their imports of each other are not needed.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}
