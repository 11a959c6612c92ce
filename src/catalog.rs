//! The catalog of a project, and the entries of a wiki's log. The same notes give the same bytes.

use std::borrow::Cow;
use std::cmp::Reverse;

use jiff::Timestamp;
use rayon::prelude::*;

use crate::config::{Catalog, Filing, Layout, person};
use crate::note::{Kind, emit, keys};
use crate::secrets::redact;
use crate::text::{date, fold_case, path, shorten};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

const PAGE_HEADINGS: [(Kind, &str); 5] = [
    (Kind::Source, "Sources"),
    (Kind::Concept, "Concepts"),
    (Kind::Entity, "Entities"),
    (Kind::Synthesis, "Synthesis"),
    (Kind::Session, "Sessions"),
];

/// One line of the catalog. Rows sort by their fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row<'a> {
    group: Group<'a>,
    /// Set for dated notes, which come newest first.
    newest_first: Reverse<Option<i64>>,
    /// Set for pages, which come by title.
    title: Cow<'a, str>,
    path: &'a VaultPath,
    text: String,
}

/// A section of the catalog.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group<'a> {
    rank: usize,
    heading: &'a str,
}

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
        .filter(|note| !note.is_conversation())
        .filter(listed)
        .map(|note| {
            let by_name = layout.has_pages() && note.kind() != Some(Kind::Session);
            Row {
                group: group(layout, note),
                newest_first: Reverse(note.created().filter(|_| !by_name)),
                title: if by_name { fold_case(note.title()) } else { "".into() },
                path: &note.path,
                text: row(&catalog, layout, note),
            }
        })
        .collect();
    rows.par_sort_unstable();

    let mut text = format!("# Index\n\n{}\n", Catalog::MARKER);
    text.reserve(rows.iter().map(|row| row.text.len()).sum());
    for rows in rows.chunk_by(|a, b| a.group == b.group) {
        match rows[0].group.heading {
            "" => text.push('\n'),
            heading => text += &format!("\n## {}\n\n", emit::inline(heading)),
        }
        text.extend(rows.iter().map(|row| row.text.as_str()));
    }
    text
}

fn group<'a>(layout: &Layout, note: &'a Entry) -> Group<'a> {
    let folder = path::below(&note.path, &layout.base)
        .and_then(|rest| rest.split_once('/'))
        .map(|(folder, _)| folder);
    let (rank, heading) = match layout.traits().filing {
        Filing::ByCategory => (0, ""),
        Filing::ByAgent => {
            (usize::from(layout.agent_of(&note.path).is_none()), folder.unwrap_or("Other"))
        }
        Filing::AsPages => {
            let kind = Kind::from_name(path::name(note.path.parent())).or(note.kind());
            let known =
                PAGE_HEADINGS.iter().enumerate().find(|(_, (known, _))| Some(*known) == kind);
            known.map_or(
                (PAGE_HEADINGS.len(), folder.filter(|name| *name != "wiki").unwrap_or("Other")),
                |(at, (_, heading))| (at, *heading),
            )
        }
    };
    Group { rank, heading }
}

fn row(catalog: &str, layout: &Layout, note: &Entry) -> String {
    let mut row = format!("- {}", emit::link(catalog, &note.path, note.title()));
    let kind = note
        .kind()
        .filter(|kind| !layout.has_pages() || !(kind.is_page() || *kind == Kind::Session));
    let day = note.authors_day().filter(|_| !layout.has_pages()).map(date::utc_day);
    let description = note
        .property(keys::DESCRIPTION)
        .map(|text| emit::inline(&shorten(&redact(text).text, 200)));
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
