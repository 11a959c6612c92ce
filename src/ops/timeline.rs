//! `list --days`: what was written on each of the last days.

use std::cmp::Reverse;

use serde::Serialize;

use super::list::Listed;
use crate::config::Context;
use crate::error::Result;
use crate::text::date;
use crate::vault::{Entry, Filter, Vault};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Today is the first.
    pub days: u32,
    pub per_day: Option<usize>,
    pub limit: Option<usize>,
    pub filter: Filter,
}

#[derive(Default, Serialize)]
pub struct Report {
    /// The newest first, and so in the order of `days`.
    pub notes: Vec<Listed>,
    pub days: Vec<Day>,
}

#[derive(Serialize)]
pub struct Day {
    pub date: String,
    pub count: usize,
    /// How many of its notes are listed.
    pub shown: usize,
}

pub fn run(context: &Context, request: &Request) -> Result<Report> {
    let vault = Vault::open(context)?;
    let wanted = request.filter.matcher(&vault)?;
    let day = |note: &Entry| date::day_number(note.time());
    let today = date::day_number(context.env.now().as_second());
    let is_recent = |note: &Entry| (0..i64::from(request.days)).contains(&(today - day(note)));
    let mut notes: Vec<&Entry> =
        vault.own_notes().filter(|note| is_recent(note) && wanted(note)).collect();
    notes.sort_by_key(|note| Reverse((note.time(), note.card.standing.sequence)));
    let mut report = Report::default();
    for notes in notes.chunk_by(|a, b| day(a) == day(b)) {
        let room = request.limit.unwrap_or(usize::MAX) - report.notes.len();
        let shown = notes.len().min(room).min(request.per_day.unwrap_or(usize::MAX));
        report
            .notes
            .extend(notes[..shown].iter().map(|note| Listed::with_properties(&vault, note)));
        report.days.push(Day {
            date: date::day(date::from_seconds(notes[0].time())),
            count: notes.len(),
            shown,
        });
    }
    Ok(report)
}
