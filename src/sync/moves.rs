//! Which of the files that went and came were moved. Git records no renames.

use std::collections::{BTreeMap, HashMap};

use crate::note::Note;
use crate::text::decode;
use crate::vault::without_archive;

const TELLING_BYTES: usize = 200;

/// The old and new names of the moves in `changes`. `olds` has the bytes before each change.
pub fn among(
    changes: &BTreeMap<String, Option<Vec<u8>>>,
    olds: &[Option<Vec<u8>>],
) -> Vec<(String, String)> {
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for ((name, new), old) in changes.iter().zip(olds) {
        match (old, new) {
            (Some(old), None) => gone.push((name, old)),
            (None, Some(new)) => come.push((name, new)),
            _ => {}
        }
    }
    if gone.is_empty() {
        return Vec::new();
    }
    let mut arrivals: HashMap<String, Vec<&String>> = HashMap::new();
    for (name, bytes) in come {
        marks(name, bytes).for_each(|mark| arrivals.entry(mark).or_default().push(name));
    }
    let mut departures: HashMap<String, usize> = HashMap::new();
    for mark in gone.iter().flat_map(|(name, bytes)| marks(name, bytes)) {
        *departures.entry(mark).or_default() += 1;
    }
    let moved = |(name, bytes): (&String, &Vec<u8>)| {
        let own = marks(name, bytes).filter(|mark| departures.get(mark) == Some(&1));
        let alike = own.filter_map(|mark| arrivals.get(&mark));
        let to = alike.filter(|names| names.len() == 1).map(|names| names[0]).next()?;
        Some((name.clone(), to.clone()))
    };
    gone.into_iter().filter_map(moved).collect()
}

/// What a move keeps, the surest first. It may rewrite the note's own links.
fn marks(name: &str, bytes: &[u8]) -> impl Iterator<Item = String> + use<> {
    let birth = crate::text::path::is_markdown(name).then(|| {
        let text = decode(bytes).0;
        let note = Note::parse(&text);
        Some(format!("note {} {}", note.created()?, note.title()?))
    });
    // Unrelated files may both be empty, or hold `TODO`.
    let kept_name = if bytes.len() < TELLING_BYTES { crate::text::path::name(name) } else { "" };
    let content = format!("bytes {} {kept_name}", crate::store::hash(bytes));
    [format!("path {}", without_archive(name)), content].into_iter().chain(birth.flatten())
}
