//! The catalog of a project, and the entries of a wiki's log. The same notes give the same bytes.

use std::cmp::Reverse;
use std::fmt::Write;

use jiff::Timestamp;
use rayon::prelude::*;

use crate::config::{Catalog, Layout, Mode, person};
use crate::note::{Kind, emit};
use crate::text::{date, fold_case, path, shorten};
use crate::vault::{Entry, Vault};

const PAGE_HEADINGS: [(Kind, &str); 5] = [
    (Kind::Source, "Sources"),
    (Kind::Concept, "Concepts"),
    (Kind::Entity, "Entities"),
    (Kind::Synthesis, "Synthesis"),
    (Kind::Session, "Sessions"),
];

pub fn render(vault: &Vault, layout: &Layout) -> String {
    let catalog = layout.catalog();
    let is_own = layout.base == vault.scope.layout.base;
    let listed = |note: &&Entry| {
        path::below(&note.path, &layout.base).is_some()
            && !(is_own && vault.is_global(&note.path))
            && !note.card.standing.archived
            && person::owner(&note.path).is_none()
            && !vault.hides(&note.path)
    };
    let mut rows: Vec<_> = vault
        .notes
        .par_iter()
        .with_min_len(512)
        .filter(listed)
        .map(|note| {
            let by_name = layout.mode == Mode::Wiki && note.kind() != Some(Kind::Session);
            let order = if by_name {
                (Reverse(None), fold_case(note.title()))
            } else {
                (Reverse(note.created()), "".into())
            };
            ((group(layout, note), order, &note.path), row(&catalog, layout, note))
        })
        .collect();
    rows.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));

    let mut text = format!("# Index\n\n{}\n", Catalog::MARKER);
    text.reserve(rows.iter().map(|(_, row)| row.len()).sum());
    for rows in rows.chunk_by(|a, b| a.0.0 == b.0.0) {
        match rows[0].0.0 {
            (_, "") => text.push('\n'),
            (_, heading) => drop(write!(text, "\n## {}\n\n", emit::inline(heading))),
        }
        text.extend(rows.iter().map(|(_, row)| row.as_str()));
    }
    text
}

/// The place and heading of the section that lists `note`.
fn group<'a>(layout: &Layout, note: &'a Entry) -> (usize, &'a str) {
    let folder = path::below(&note.path, &layout.base)
        .and_then(|rest| rest.split_once('/'))
        .map(|(folder, _)| folder);
    match layout.mode {
        Mode::Obsidian => (0, ""),
        Mode::Local => {
            (usize::from(layout.agent_of(&note.path).is_none()), folder.unwrap_or("Other"))
        }
        Mode::Wiki => {
            let kind = Kind::from_name(path::name(path::parent(&note.path))).or(note.kind());
            let known =
                PAGE_HEADINGS.iter().enumerate().find(|(_, (known, _))| Some(*known) == kind);
            known.map_or(
                (PAGE_HEADINGS.len(), folder.filter(|name| *name != "wiki").unwrap_or("Other")),
                |(at, (_, heading))| (at, heading),
            )
        }
    }
}

fn row(catalog: &str, layout: &Layout, note: &Entry) -> String {
    let mut row = format!("- {}", emit::link(catalog, &note.path, note.title()));
    let kind = note
        .kind()
        .filter(|kind| layout.mode != Mode::Wiki || !(kind.is_page() || *kind == Kind::Session));
    let day = note
        .created()
        .filter(|_| layout.mode != Mode::Wiki)
        .map(|time| date::day(date::from_seconds(time)));
    let description = note.property("description").map(|text| emit::inline(&shorten(text, 200)));
    for part in [
        kind.map(Kind::name),
        day.as_deref(),
        note.is_stub().then_some("stub"),
        description.as_deref(),
    ]
    .into_iter()
    .flatten()
    {
        row.extend([" — ", part]);
    }
    row + "\n"
}

/// One entry of the log. `touched` pairs a verb with a path from the project's folder.
pub fn log_entry(time: Timestamp, action: &str, title: &str, touched: &[(&str, String)]) -> String {
    let lines: String =
        touched.iter().map(|(verb, path)| format!("\n- {verb}: {}", emit::inline(path))).collect();
    format!("## [{time}] {action} | {}\n{lines}", emit::inline(title)).trim_end().to_owned()
}
