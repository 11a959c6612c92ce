//! What the commands on this machine have done to each file since some point of the undo history.
//! By it, `sync` tells a change that somebody meant from one that only happened.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::change::Step;
use super::journal::is_derived;
use super::{Cause, Journal, file};
use crate::config::Scope;
use crate::vault_path::{VaultPath, VaultPathBuf};

/// The label of the operation that brings files back from a backup.
const IMPORT: &str = "import";

#[derive(Default)]
pub struct Trail {
    /// Whether files came back from a backup. Whoever did that meant it for this machine, so the
    /// trail starts after it.
    pub follows_an_import: bool,
    runs: HashMap<VaultPathBuf, EditRun>,
    taken_away: HashSet<VaultPathBuf>,
    undone: HashSet<VaultPathBuf>,
}

/// The latest steps on one file, each of which started from the bytes that the one before left.
#[derive(Clone, Default)]
pub struct EditRun {
    /// Where the file was before them. `None` if a command or a pull made it what it was.
    origin: Option<VaultPathBuf>,
    /// The journal's copy of what the first write replaced.
    start: Option<PathBuf>,
    /// Of the file before each write, and after the last. Empty if it was only moved.
    hashes: Vec<u64>,
    last_cause: Cause,
}

impl EditRun {
    pub fn origin(&self) -> Option<&VaultPathBuf> {
        self.origin.as_ref()
    }

    pub fn has_written(&self) -> bool {
        !self.hashes.is_empty()
    }

    /// Whether the file's bytes are what a command wrote, and neither a pull nor `undo`.
    pub fn is_by_a_command(&self) -> bool {
        self.has_written() && self.last_cause == Cause::Command
    }

    /// What the file held before the run, unless it held the bytes with this hash on the way.
    pub fn start_unless_through(&self, hash: u64) -> Option<Vec<u8>> {
        file::read(self.start.as_ref().filter(|_| !self.hashes.contains(&hash))?).ok()?
    }
}

impl Trail {
    /// The run that ends in the file at `path`, which has this hash now.
    pub fn run(&self, path: &VaultPath, hash: u64) -> Option<&EditRun> {
        self.runs.get(path).filter(|run| run.hashes.last().is_none_or(|last| *last == hash))
    }

    /// Whether a command removed the file at `path`, or moved it away.
    pub fn has_taken_away(&self, path: &VaultPath) -> bool {
        self.taken_away.contains(path)
    }

    /// Whether `undo` wrote the file at `path`.
    pub fn was_undone(&self, path: &VaultPath) -> bool {
        self.undone.contains(path)
    }

    fn write(
        &mut self,
        path: VaultPathBuf,
        old: Option<u64>,
        new: u64,
        kept: PathBuf,
        cause: &Cause,
    ) {
        let mut run = self.take(&path);
        if !run.has_written() || run.hashes.last() != old.as_ref() {
            let origin = if run.has_written() { Some(path.clone()) } else { run.origin };
            run = EditRun {
                origin,
                start: Some(kept),
                hashes: Vec::from_iter(old),
                ..EditRun::default()
            };
        }
        if old.is_none() || matches!(cause, Cause::Pull(_)) {
            run.origin = None;
        }
        if *cause == Cause::Undo {
            self.undone.insert(path.clone());
        }
        run.hashes.push(new);
        run.last_cause = cause.clone();
        self.runs.insert(path, run);
    }

    fn take(&mut self, path: &VaultPath) -> EditRun {
        self.runs
            .remove(path)
            .unwrap_or_else(|| EditRun { origin: Some(path.to_owned()), ..EditRun::default() })
    }
}

impl Journal {
    /// Of the operations after the one with the id `last`.
    pub fn trail(&self, scope: &Scope, last: u64) -> Trail {
        let (mut trail, top) = (Trail::default(), file::real_path(&scope.top));
        // The history may have been deleted since, and have started again from 1.
        let last = if last > self.newest_id() { 0 } else { last };
        let mut operations = self.operations_after(last);
        // An operation that was undone has left the history, so its undoing would stand alone.
        operations.retain(|operation| operation.cancels.is_none_or(|undone| undone <= last));
        for operation in operations.iter().rev() {
            if operation.label == IMPORT && operation.cause == Cause::Command {
                trail = Trail { follows_an_import: true, ..Trail::default() };
                continue;
            }
            let folder = self.place(operation.id).unwrap_or_default();
            let place = |path: &str| VaultPath::within(&top, &operation.top.join(path));
            for (index, step) in
                operation.steps.iter().enumerate().filter(|(_, it)| !is_derived(it))
            {
                match step {
                    Step::Write { path, old, new, .. } => {
                        let (Some(path), kept) = (place(path), folder.join(index.to_string()))
                        else {
                            continue;
                        };
                        trail.write(path, *old, *new, kept, &operation.cause);
                    }
                    Step::Move { from, to } | Step::Remove { path: from, trash: to, .. } => {
                        let (Some(from), Some(to)) = (place(from), place(to)) else { continue };
                        let run = trail.take(&from);
                        trail.runs.insert(to, run);
                        trail.taken_away.insert(from);
                    }
                }
            }
        }
        trail
    }
}
