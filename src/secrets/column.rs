//! Secrets that are known by the title of their column.

use super::cue::Cued;
use super::looks::Written;
use super::named::{self, FindNames};
use super::value::{self, first_line, last_line};
use super::verdict::{self, Holds};

/// A markdown table. The cue ends the line of dashes below its header.
pub fn of_table<'a>(place: Cued<'a>, names_in: FindNames) -> Vec<&'a str> {
    let dashes = last_line(place.before());
    if !dashes.contains(['|', '+']) || dashes.contains(|c| !"|+-: ".contains(c)) {
        return Vec::new();
    }
    let header = last_line(place.before()[..place.before().len() - dashes.len()].trim_end());
    cells(header, place.after(), '|', names_in)
}

/// Comma-separated values. The cue is in their header.
pub fn of_csv<'a>(place: Cued<'a>, names_in: FindNames) -> Vec<&'a str> {
    let (start, end) = (last_line(place.before()), first_line(place.after()));
    let header = [start, place.cue(), end].concat();
    if header.contains(|c: char| !c.is_alphanumeric() && !"_, ".contains(c))
        || header.contains(", ")
    {
        return Vec::new();
    }
    cells(&header, &place.after()[end.len()..], ',', names_in)
}

fn cells<'a>(header: &str, rows: &'a str, separator: char, names_in: FindNames) -> Vec<&'a str> {
    let titles = header.replace(separator, " | ") + " |";
    let mut columns: Vec<Option<Holds>> = vec![None; titles.matches('|').count()];
    // One title at a time, after a user's column if there is one: that makes `Pass` a password.
    let user = if named::mentions_a_user(&titles) { "user | " } else { "" };
    for (title, holds) in titles.split_inclusive('|').zip(&mut columns) {
        for name in names_in(&format!("{user}{title}")) {
            if name.beyond.trim_start().starts_with(['|', '(']) {
                *holds = (*holds).max(Some(name.holds));
            }
        }
    }
    let rows =
        rows.trim_start_matches(['\r', '\n']).lines().take_while(|row| row.contains(separator));
    let mut secrets = Vec::new();
    for (cell, holds) in rows.flat_map(|row| row.split(separator).zip(&columns)) {
        if let Some(holds) = *holds
            && let Some(value) = value::read(cell)
            && value.rest.trim().is_empty()
            && verdict::is_secret(value.text, holds, Written::Loosely)
        {
            secrets.push(value.text);
        }
    }
    secrets
}
