//! `list`: the notes of a project, the newest first or by a key.

use std::cmp::{Ordering, Reverse};
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::config::Context;
use crate::continuity::people;
use crate::error::Result;
use crate::note::{Kind, Note, Value, keys};
use crate::text::date;
use crate::vault::comparison::SortValue;
use crate::vault::{Entry, Filter, Vault};

#[derive(Serialize)]
pub struct Report {
    pub notes: Vec<Listed>,
}

#[derive(Default, Serialize)]
pub struct Listed {
    pub path: PathBuf,
    pub title: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub tags: Vec<String>,
    pub created_at: Option<String>,
    /// Whether it is one of the user's own notes, which `search.also` brings in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub properties: Option<Map<String, Json>>,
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
            own: vault.scope.is_users_own(&note.path),
            properties: None,
            day: note.day(),
        }
    }

    pub(super) fn with_properties(vault: &Vault, note: &Entry) -> Self {
        Self { properties: Some(properties(vault, note)), ..Self::of(vault, note) }
    }
}

fn properties(vault: &Vault, note: &Entry) -> Map<String, Json> {
    // A number or a truth value only if nothing of its spelling is lost, as it would be of `007`.
    let scalar = |text: &String| match serde_json::from_str(text) {
        Ok(value @ (Json::Number(_) | Json::Bool(_))) if value.to_string().eq(text) => value,
        _ => Json::from(text.as_str()),
    };
    // The cache holds no nested values.
    let nested = |key: &str| {
        let text = vault.or_warn(vault.text(&note.path))?;
        let note = Note::parse(&text);
        let source = note.property_source(note.front.properties.position(key)?);
        serde_yaml::from_str::<Map<String, Json>>(source).ok()?.shift_remove(key)
    };
    let each = note.summary().properties.0.iter().map(|(key, value)| {
        let value = match value {
            Value::Null => Json::Null,
            Value::Text(text) => scalar(text),
            Value::List(items) => items.iter().map(scalar).collect(),
            Value::Nested => nested(key).unwrap_or_default(),
        };
        (key.clone(), value)
    });
    each.collect()
}

#[derive(Default)]
pub struct Request {
    pub filter: Filter,
    pub limit: Option<usize>,
    /// A property or one of [`OWN_KEYS`], with `-` before it for the highest first.
    pub sort: Option<String>,
    pub with_properties: bool,
}

/// What every note can be sorted by, whatever its properties.
pub const OWN_KEYS: [&str; 5] = ["title", "path", "type", "created", "modified"];

pub fn run(context: &Context, request: &Request) -> Result<Report> {
    let vault = Vault::open(context)?;
    let wanted = request.filter.matcher(&vault)?;
    let mut notes: Vec<&Entry> = vault.own_notes().filter(|note| wanted(note)).collect();
    notes.sort_by_cached_key(|note| Reverse(note.created()));
    if let Some(key) = &request.sort {
        notes = sorted(&vault, notes, key);
    }
    notes.truncate(request.limit.unwrap_or(usize::MAX));
    let listed = if request.with_properties { Listed::with_properties } else { Listed::of };
    Ok(Report { notes: notes.par_iter().map(|note| listed(&vault, note)).collect() })
}

/// In either direction, text comes after numbers and dates, and notes without the key last.
/// A list counts by its first item.
fn sorted<'a>(vault: &Vault, notes: Vec<&'a Entry>, key: &str) -> Vec<&'a Entry> {
    let (key, is_descending) = key.strip_prefix('-').map_or((key, false), |key| (key, true));
    if !OWN_KEYS.contains(&key) {
        vault.warn_of_unknown_property(key);
    }
    let value = |note: &Entry| match key {
        "title" => Some(SortValue::of(note.title())),
        "path" => Some(SortValue::of(&note.path)),
        "type" => note.type_name().map(SortValue::of),
        "created" => Some(SortValue::Time(note.time())),
        "modified" if note.property(key).is_none() => Some(SortValue::Time(note.modified)),
        _ => note.summary().properties.list(key).first().map(|item| SortValue::of(item)),
    };
    let rank = |value: &Option<SortValue>| match value {
        Some(SortValue::Number(_) | SortValue::Time(_)) => 0,
        Some(SortValue::Text(_)) => 1,
        None => 2,
    };
    let mut valued: Vec<_> = notes.into_iter().map(|note| (value(note), note)).collect();
    valued.sort_by(|(a, _), (b, _)| {
        let order = if is_descending { b.partial_cmp(a) } else { a.partial_cmp(b) };
        rank(a).cmp(&rank(b)).then(order.unwrap_or(Ordering::Equal))
    });
    valued.into_iter().map(|(_, note)| note).collect()
}
