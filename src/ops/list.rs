//! `list`: the notes of a project, the newest first.

use std::cmp::Reverse;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use crate::config::Context;
use crate::continuity::people;
use crate::error::Result;
use crate::note::{Kind, Note, keys};
use crate::text::date;
use crate::vault::{Entry, Filter, Vault};

#[derive(Serialize)]
pub struct Report {
    pub notes: Vec<Listed>,
}

#[derive(Serialize)]
pub struct Listed {
    pub path: PathBuf,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub tags: Vec<String>,
    pub created_at: Option<String>,
    /// The user's day of `created_at`.
    #[serde(skip)]
    pub day: Option<String>,
}

impl Listed {
    pub(super) fn of(vault: &Vault, note: &Entry) -> Self {
        Self {
            path: vault.absolute(&note.path),
            title: match note.kind() {
                // Its own title is a number, so that no file name or link tells the fact.
                Some(Kind::Memory) if note.property(keys::TYPE).is_some() => {
                    let text = vault.or_warn(vault.guarded(&note.path)).unwrap_or_default();
                    people::content(&Note::parse(&text))
                }
                _ => note.title().to_owned(),
            },
            kind: note.type_name().map(str::to_owned),
            tags: note.summary().tags.clone(),
            created_at: note.created().map(|time| date::from_seconds(time).to_string()),
            day: note.day(),
        }
    }
}

pub fn run(context: &Context, filter: &Filter, limit: Option<usize>) -> Result<Report> {
    let vault = Vault::open(context)?;
    let wanted = filter.matcher(&vault)?;
    let mut notes: Vec<&Entry> = vault.own_notes().filter(|note| wanted(note)).collect();
    notes.sort_by_cached_key(|note| Reverse(note.created()));
    notes.truncate(limit.unwrap_or(usize::MAX));
    Ok(Report { notes: notes.par_iter().map(|note| Listed::of(&vault, note)).collect() })
}
