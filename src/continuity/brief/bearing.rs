//! The notes that bear on the work at hand: on the files that have changed, or on the branch's name.

use foldhash::HashSet;

use crate::error::Result;
use crate::git::Branches;
use crate::search::{Asked, Search};
use crate::text::{path, words};
use crate::upkeep::files::{notes_about, notes_naming};
use crate::vault::{Entry, Vault};

/// A branch that has changed everything must not crowd out the standing rules.
const MOST: usize = 12;
/// How many of the changed files are looked for in the notes' texts.
const SEARCHED_FILES: usize = 20;
/// The words of a branch's name that say what kind of work it is, and not what it is about.
const KINDS_OF_WORK: [&str; 12] = [
    "add", "bug", "bugfix", "chore", "feat", "feature", "fix", "hotfix", "issue", "patch",
    "update", "wip",
];
/// Of the name's weight, the share that a passage must hold.
const COVERAGE: f32 = 0.6;

/// The closest first.
pub fn notes<'a>(
    vault: &'a Vault,
    branches: &Branches,
    wanted: &(dyn Fn(&Entry) -> bool + Sync),
) -> Result<Vec<&'a Entry>> {
    let files = branches.changed_files();
    let mut notes = notes_about(vault, &files);
    notes.retain(|note| wanted(note));
    notes.sort_by_key(|note| std::cmp::Reverse((note.card.standing.priority, note.recency())));
    if !files.is_empty() {
        notes.extend(notes_naming(vault, &files[..files.len().min(SEARCHED_FILES)], MOST, wanted)?);
    }
    let branch = crate::continuity::plan::branch(vault.context);
    if let Some(name) = branch.filter(|name| !branches.is_trunk(name)) {
        let search = Search {
            asked: Asked::Prose(&subject(&name)),
            limit: MOST / 2,
            wanted: &|note| wanted(note) && vault.is_of_project(note),
            boost: &|note| note.card.standing.factor(),
            meaning: None,
        };
        let matches = search.run(vault)?.matches;
        notes.extend(matches.iter().filter(|it| it.coverage >= COVERAGE).map(|it| it.note));
    }
    let mut seen = HashSet::default();
    notes.retain(|note| seen.insert(&note.path));
    log::debug!("brief: {} notes bear on the branch and its {} files", notes.len(), files.len());
    notes.truncate(MOST);
    Ok(notes)
}

/// `gift cards` for `ann/fix-412-gift-cards`.
fn subject(branch: &str) -> String {
    let says_what = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit())
            && !KINDS_OF_WORK.iter().any(|kind| kind.eq_ignore_ascii_case(word))
    };
    words::bare(path::name(branch)).filter(says_what).collect::<Vec<_>>().join(" ")
}
