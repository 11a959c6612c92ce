//! What became of each file of the base on one side. Git records no renames, and a name proves
//! little: a note may have left it, and another may have taken it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::portrait::{Portrait, TELLING_BYTES};
use super::repository::{Blobs, Files, Id};
use crate::error::Result;
use crate::text::path;
use crate::vault::without_archive;

/// A mark that more files have than this tells nothing of any of them.
const MOST_ALIKE: usize = 16;

#[derive(Default)]
pub struct Fates {
    /// The files that are not under their old name: each one's new name, or `None` if it is gone.
    pub left: BTreeMap<String, Option<String>>,
    /// The names of the files that are new.
    pub new: BTreeSet<String>,
}

/// One version of a file that has changed.
struct File<'a> {
    name: &'a str,
    id: &'a Id,
    /// `None` for an attachment.
    portrait: Option<Portrait>,
    is_telling: bool,
}

/// How sure it is that two files are one. The first field counts most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Proof {
    has_stayed: bool,
    is_archived_or_restored: bool,
    has_same_bytes: bool,
    likeness: usize,
    has_same_path: bool,
    has_same_name: bool,
    is_in_archive: bool,
}

pub fn trace(base: &Files, side: &Files, blobs: &mut Blobs) -> Result<Fates> {
    // An attachment that has its name still is the same attachment.
    let changed = |own: &'_ Files, other: &Files| -> Vec<String> {
        let differs = |(name, id): &(&String, &Id)| match other.get(*name) {
            Some(other) => other != *id && path::is_markdown(name),
            None => true,
        };
        own.iter().filter(differs).map(|(name, _)| name.clone()).collect()
    };
    let (old_names, new_names) = (changed(base, side), changed(side, base));
    let mut fates = Fates {
        left: old_names.iter().map(|name| (name.clone(), None)).collect(),
        new: new_names.iter().cloned().collect(),
    };
    if old_names.is_empty() || new_names.is_empty() {
        return Ok(fates);
    }
    let is_note = |name: &&String| path::is_markdown(name);
    blobs.load(old_names.iter().filter(is_note).map(|name| &base[name]))?;
    blobs.load(new_names.iter().filter(is_note).map(|name| &side[name]))?;
    let (old, new) = (files(&old_names, base, blobs), files(&new_names, side, blobs));
    for (from, to) in paired(candidates(&old, &new)) {
        let (from, to) = (old[from].name, new[to].name);
        fates.new.remove(to);
        if from == to {
            fates.left.remove(from);
        } else {
            log::debug!("sync: {from} was moved to {to}");
            fates.left.insert(from.to_owned(), Some(to.to_owned()));
        }
    }
    Ok(fates)
}

fn files<'a>(names: &'a [String], ids: &'a Files, blobs: &Blobs) -> Vec<File<'a>> {
    let file = |name: &'a String| {
        let note = path::is_markdown(name).then(|| blobs.get(&ids[name]));
        File {
            name,
            id: &ids[name],
            portrait: note.map(Portrait::of),
            is_telling: note.is_none_or(|bytes| bytes.len() >= TELLING_BYTES),
        }
    };
    names.iter().map(file).collect()
}

/// What a file may have in common with an earlier version of itself.
fn marks(file: &File) -> Vec<String> {
    let mut marks = vec![
        format!("bytes {}", file.id),
        format!("path {}", without_archive(file.name)),
        format!("name {}", path::name(file.name)),
    ];
    if let Some(portrait) = &file.portrait {
        marks.extend(portrait.title.iter().map(|title| format!("title {title}")));
        marks.extend(portrait.lines.iter().map(|line| format!("line {line}")));
    }
    marks
}

/// Each pair of positions in `old` and `new` that may be one file.
fn candidates(old: &[File], new: &[File]) -> Vec<(Proof, usize, usize)> {
    let mut by_mark: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, file) in new.iter().enumerate() {
        marks(file).into_iter().for_each(|mark| by_mark.entry(mark).or_default().push(at));
    }
    let old_ids: HashSet<&Id> = old.iter().map(|file| file.id).collect();
    let mut all = Vec::new();
    for (from, file) in old.iter().enumerate() {
        let alike = marks(file).into_iter().filter_map(|mark| by_mark.get(&mark));
        let alike: BTreeSet<usize> =
            alike.filter(|files| files.len() <= MOST_ALIKE).flatten().copied().collect();
        let proof = |to: usize| Some((proof(file, &new[to], &old_ids)?, from, to));
        let mut own: Vec<_> = alike.into_iter().filter_map(proof).collect();
        // A conflict leaves a note where it is, and a copy of it beside it.
        if own.iter().any(|(proof, ..)| proof.has_same_path) {
            own.retain(|(proof, _, to)| proof.has_same_path || !is_conflict_copy(new[*to].name));
        }
        all.extend(own);
    }
    all
}

fn proof(old: &File, new: &File, old_ids: &HashSet<&Id>) -> Option<Proof> {
    let has_same_path = old.name == new.name;
    let has_same_name = path::name(old.name) == path::name(new.name);
    let is_twin = !has_same_path && without_archive(old.name) == without_archive(new.name);
    let has_same_bytes = old.id == new.id && (old.is_telling || has_same_name);
    let portraits = old.portrait.as_ref().zip(new.portrait.as_ref());
    let is_one = has_same_bytes
        || match portraits {
            Some((old, new)) if has_same_path || is_twin => old.was_edited_into(new),
            Some((old, new)) => old.was_moved_into(new),
            None => is_twin,
        };
    is_one.then(|| Proof {
        has_stayed: has_same_path
            && !old_ids.contains(new.id)
            && portraits.is_some_and(|(old, new)| old.is_surely(new)),
        is_archived_or_restored: is_twin,
        has_same_bytes,
        likeness: portraits.map_or(0, |(old, new)| old.likeness(new)),
        has_same_path,
        has_same_name,
        is_in_archive: is_in_archive(new.name),
    })
}

/// Takes the surest pairs first. A file with two equally sure partners gets none.
fn paired(mut candidates: Vec<(Proof, usize, usize)>) -> Vec<(usize, usize)> {
    candidates.sort_by_key(|(proof, ..)| std::cmp::Reverse(*proof));
    let (mut pairs, mut used_old, mut used_new) = (Vec::new(), HashSet::new(), HashSet::new());
    for equal in candidates.chunk_by(|a, b| a.0 == b.0) {
        let open = equal.iter().map(|(_, from, to)| (*from, *to));
        let open: Vec<_> =
            open.filter(|(from, to)| !used_old.contains(from) && !used_new.contains(to)).collect();
        let (mut torn_old, mut torn_new) = (HashSet::new(), HashSet::new());
        for (from, to) in &open {
            torn_old.extend((!used_old.insert(*from)).then_some(*from));
            torn_new.extend((!used_new.insert(*to)).then_some(*to));
        }
        pairs.extend(
            open.into_iter()
                .filter(|(from, to)| !torn_old.contains(from) && !torn_new.contains(to)),
        );
    }
    pairs
}

pub fn is_in_archive(name: &str) -> bool {
    without_archive(name) != name
}

/// What stands between a note's name and the mark of its conflict copy.
pub const COPY: &str = " (conflicted copy ";

fn is_conflict_copy(name: &str) -> bool {
    path::name(name).contains(COPY)
}
