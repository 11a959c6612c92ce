//! The graph as one page that needs no other file. Notes enter it only as JSON.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::images::Images;
use super::render::{Rendering, ShownProperty, Target};
use super::{CutLinks, Graph, placement};
use crate::config::obsidian;
use crate::error::Result;
use crate::guard;
use crate::note::{Link, Note, keys};
use crate::text::json;
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

const PAGE: &str = include_str!("../../templates/graph/page.html");
const STYLE: &str = concat!(
    include_str!("../../templates/graph/page.css"),
    include_str!("../../templates/graph/article.css")
);
/// Each after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("../../templates/graph/data.js"),
    include_str!("../../templates/graph/elements.js"),
    include_str!("../../templates/graph/paint.js"),
    include_str!("../../templates/graph/view.js"),
    include_str!("../../templates/graph/gestures.js"),
    include_str!("../../templates/graph/address.js"),
    include_str!("../../templates/graph/article.js"),
    include_str!("../../templates/graph/reader.js"),
    include_str!("../../templates/graph/theme.js"),
    include_str!("../../templates/graph/search.js"),
    include_str!("../../templates/graph/main.js"),
];

/// `Data` in `data.js`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    name: &'a str,
    notes: Vec<Drawn<'a>>,
    links: &'a [(usize, usize)],
    centre: Option<usize>,
    left_out: usize,
    images: &'a [String],
}

#[derive(Serialize)]
struct Drawn<'a> {
    title: Cow<'a, str>,
    #[serde(rename = "type")]
    kind: Option<Cow<'a, str>>,
    path: &'a str,
    day: Option<String>,
    obsidian: String,
    cut: CutLinks,
    #[serde(flatten)]
    content: Content,
    x: i32,
    y: i32,
}

/// What the page shows of a note's guarded text.
#[derive(Serialize)]
struct Content {
    tags: Vec<String>,
    aliases: Vec<String>,
    properties: Vec<ShownProperty>,
    html: String,
}

pub fn html(vault: &Vault, graph: &Graph, absolute_paths: bool) -> Result<String> {
    let (env, scope) = (&vault.context.env, &vault.scope);
    let positions: HashMap<&VaultPath, usize> =
        graph.notes.iter().map(|note| note.path.as_path()).zip(0..).collect();
    let images = Images::embedded_in(vault, &graph.notes);
    let content = |entry: &Entry| {
        let target = |link: &Link| {
            let Some(path) = vault.resolver().resolve(&entry.path, &link.target) else {
                return Target::Missing;
            };
            match (positions.get(path), images.positions.get(path)) {
                (Some(&at), _) => Target::Drawn(at),
                (_, Some(&at)) => Target::Image(at),
                (None, None) => Target::Elsewhere,
            }
        };
        let text = vault.or_warn(vault.guarded(&entry.path)).unwrap_or_default();
        let note = Note::parse(&text);
        let rendering = Rendering { note: &note, target: &target };
        Content {
            tags: note.tags(),
            aliases: note.front.properties.list(keys::ALIASES).to_vec(),
            properties: rendering.properties(absolute_paths),
            html: rendering.body(),
        }
    };
    let (places, contents) = rayon::join(
        || placement::places(env, graph.notes.len(), &graph.links),
        || graph.notes.par_iter().map(|note| content(note)).collect::<Vec<_>>(),
    );
    let mut notes = Vec::new();
    for (at, (note, content)) in graph.notes.iter().zip(contents).enumerate() {
        let [x, y] = places[at];
        notes.push(Drawn {
            title: guard::outgoing(note.title()),
            kind: note.type_name().map(guard::outgoing),
            path: scope.short(&note.path),
            day: note.day(),
            obsidian: obsidian_address(vault, &note.path, absolute_paths),
            cut: graph.cut_links[at],
            content,
            x,
            y,
        });
    }
    let data = Data {
        name: &scope.folder.file_name().unwrap_or_default().to_string_lossy(),
        notes,
        links: &graph.links,
        centre: graph.centre,
        left_out: graph.left_out,
        images: &images.addresses,
    };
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

fn obsidian_address(vault: &Vault, note: &VaultPath, absolute_paths: bool) -> String {
    if absolute_paths {
        return obsidian::address(&vault.absolute(note));
    }
    let obsidian_root = vault.absolute(&vault.scope.link_root);
    obsidian::address_in(&obsidian_root, vault.resolver().spelled_from_root(note))
}

/// The modules as one, in which their imports of each other are not needed.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    lines.filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}
