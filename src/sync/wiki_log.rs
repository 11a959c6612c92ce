//! A wiki's log, merged entry by entry. An entry about a personal note stays in the local file
//! and is left out of the shared one.

use std::collections::{HashMap, HashSet};

use crate::note::emit;
use crate::text::path;

pub struct Merged {
    pub shared: String,
    pub local: String,
}

/// Tells the entries that may leave this machine.
pub struct Audience<'a> {
    /// The shared files, as the log writes their paths.
    files: HashSet<String>,
    personal_names: &'a [String],
}

impl<'a> Audience<'a> {
    pub fn new<'b>(files: impl Iterator<Item = &'b String>, personal_names: &'a [String]) -> Self {
        Self { files: files.map(|file| emit::inline(file)).collect(), personal_names }
    }

    /// Nobody can tell any more whether a note that is gone was personal, so it counts as such.
    fn may_see(&self, entry: &str) -> bool {
        let touched = entry.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(": "));
        let notes: Vec<&str> =
            touched.map(|(_, file)| file.trim()).filter(|file| path::is_markdown(file)).collect();
        if !notes.is_empty() {
            return notes.iter().all(|note| self.files.contains(*note));
        }
        let names = |name: &String| entry.contains(name) || entry.contains(&emit::inline(name));
        if stamp(entry).is_empty() {
            return !entry
                .lines()
                .skip(1)
                .any(|line| self.personal_names.iter().any(|name| line.contains(name)));
        }
        !self.personal_names.iter().any(names)
    }
}

/// `was_undone` if `undo` has changed our log since the base.
pub fn merge(
    base: &str,
    ours: &str,
    theirs: &str,
    audience: &Audience,
    was_undone: bool,
) -> Merged {
    let (old, mut mine, mut shared) = (entries(base), entries(ours), entries(theirs));
    // A log that was emptied, cut short or put back from a copy lacks its last entry.
    let is_cut = !was_undone && old.last().is_some_and(|last| !mine.contains(last));
    if is_cut {
        mine.pop_if(|last| old.iter().any(|whole| whole.starts_with(*last)) && !old.contains(last));
    }
    let (in_base, in_ours, in_theirs) = (tally(&old), tally(&mine), tally(&shared));
    let times = |tally: &HashMap<&str, usize>, entry: &str| tally.get(entry).copied().unwrap_or(0);
    let before = shared.clone();
    // An entry that `undo` took back goes. So does one that was deleted by hand from among others.
    if !is_cut && old.iter().any(|entry| !stamp(entry).is_empty() && in_ours.contains_key(entry)) {
        shared.retain(|entry| in_ours.contains_key(entry) || !in_base.contains_key(entry));
    }
    let mut private = Vec::new();
    let mut met: HashMap<&str, usize> = HashMap::new();
    for &entry in &mine {
        let nth = met.entry(entry).and_modify(|nth| *nth += 1).or_insert(1);
        let known = if theirs.is_empty() { 0 } else { times(&in_base, entry) };
        if *nth > known.max(times(&in_theirs, entry)) {
            if audience.may_see(entry) { shared.push(entry) } else { private.push(entry) }
        }
    }
    let shared_text = match &shared {
        same if *same == before => theirs.to_owned(),
        same if *same == mine && !is_cut => ours.to_owned(),
        _ => render(shared.clone()),
    };
    let all = [shared, private.clone()].concat();
    let local = if private.is_empty() {
        shared_text.clone()
    } else if tally(&all) == in_ours && !is_cut {
        ours.to_owned()
    } else {
        render(all)
    };
    Merged { shared: shared_text, local }
}

/// The title with what follows it, and then each entry.
fn entries(log: &str) -> Vec<&str> {
    let starts = log.match_indices("\n## [").map(|(at, _)| at + 1);
    let cuts: Vec<usize> = [0].into_iter().chain(starts).chain([log.len()]).collect();
    cuts.windows(2).map(|cut| log[cut[0]..cut[1]].trim_end()).filter(|it| !it.is_empty()).collect()
}

fn tally<'a>(entries: &[&'a str]) -> HashMap<&'a str, usize> {
    let mut tally = HashMap::new();
    entries.iter().for_each(|&entry| *tally.entry(entry).or_default() += 1);
    tally
}

/// An entry's time. Empty for the log's title.
fn stamp(entry: &str) -> &str {
    entry.strip_prefix("## [").and_then(|rest| rest.split(']').next()).unwrap_or("")
}

fn render(mut entries: Vec<&str>) -> String {
    entries.sort_by_key(|entry| stamp(entry));
    entries.join("\n\n") + "\n"
}
