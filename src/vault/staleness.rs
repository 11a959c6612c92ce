//! Checks notes against the work tree. A file has *changed* if any of it has. A note is *stale*
//! only if what it is about has changed, and not by the running session's own hand.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::fingerprint::{FileState, Fingerprint};
use super::landmarks::{Landmark, LineRange, SourceText};
use super::{Entry, Vault};
use crate::config::Context;
use crate::error::Result;
use crate::note::{Kind, Note};
use crate::store::{self, StateFile};

/// A file is followed through this many renames.
const RENAMES: usize = 8;
/// Where a note has no landmarks, any change to a file of at most this many lines may be its subject.
const SMALL_FILE: usize = 100;

/// A file that is no longer what a note described.
#[derive(Clone, Debug, Serialize)]
pub struct Stale {
    pub file: String,
    pub state: FileState,
}

impl fmt::Display for Stale {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let what = if self.state == FileState::Missing { "has gone" } else { "has changed" };
        write!(out, "{} {what}", self.file)
    }
}

/// What a session's own edits mean for it. Both parts go by the [`key`] of a note's fingerprint.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct OwnEdits {
    /// The file as the session left it. For that session, only a change since then counts.
    left: BTreeMap<u64, Fingerprint>,
    /// What was stale when the session read the file. No edit makes that fresh.
    found_stale: BTreeSet<u64>,
}

impl OwnEdits {
    fn file(context: &Context) -> StateFile<'_, Self> {
        StateFile::of_session(context, "edits.json")
    }
}

fn key(print: &Fingerprint) -> u64 {
    store::hash(&serde_json::to_vec(print).unwrap_or_default())
}

/// A file as it is now, under the name that it has now.
struct Current {
    print: Fingerprint,
    source: OnceCell<Option<SourceText>>,
}

/// It reads each file once, and starts git only for a missing one.
pub struct Watch<'a> {
    vault: &'a Vault<'a>,
    /// By recorded path.
    current: HashMap<String, Rc<Current>>,
    /// What git prints of the renames that are not committed.
    uncommitted: Option<String>,
    own_edits: OnceCell<OwnEdits>,
}

impl<'a> Watch<'a> {
    pub fn new(vault: &'a Vault) -> Self {
        Self { vault, current: HashMap::default(), uncommitted: None, own_edits: OnceCell::new() }
    }

    /// Every file of the note that differs in any way.
    pub fn changed(&mut self, note: &Entry) -> Vec<Stale> {
        let prints = recorded(self.vault, note);
        prints.iter().filter_map(|then| change(then, &self.current(&then.path).print)).collect()
    }

    /// The files that make the note stale.
    pub fn stale(&mut self, note: &Entry) -> Vec<Stale> {
        recorded(self.vault, note).iter().filter_map(|then| self.judge(note, then)).collect()
    }

    /// The fingerprints that the note would get today, with its lines where they now are.
    pub fn refreshed(&mut self, note: &Entry) -> Vec<Fingerprint> {
        recorded(self.vault, note).iter().map(|then| self.refresh(note, then)).collect()
    }

    /// Where the lines that the note names in `file` are now.
    pub fn lines(&mut self, note: &Entry, file: &str) -> Vec<LineRange> {
        recorded_of(self.vault, note, file).map_or_else(Vec::new, |then| self.places(&then))
    }

    /// Takes note that the session has read `file`, which these notes describe.
    pub fn note_reading(&mut self, file: &str, notes: &[&Entry]) -> Result<()> {
        let mut verdicts = Vec::new();
        for note in notes {
            if let Some(then) = recorded_of(self.vault, note, file) {
                verdicts.push((key(&then), self.judge(note, &then).is_some()));
            }
        }
        self.change_own_edits(verdicts, |edits, (key, is_stale)| {
            if is_stale {
                edits.found_stale.insert(key);
            } else {
                edits.found_stale.remove(&key);
            }
        })
    }

    /// Takes note that the session has edited `file`, which these notes describe.
    pub fn note_editing(&mut self, file: &str, notes: &[&Entry]) -> Result<()> {
        let mut prints = Vec::new();
        for note in notes {
            if let Some(then) = recorded_of(self.vault, note, file) {
                prints.push((key(&then), self.refresh(note, &then)));
            }
        }
        self.change_own_edits(prints, |edits, (key, print)| {
            if !edits.found_stale.contains(&key) {
                edits.left.insert(key, print);
            }
        })
    }

    fn change_own_edits<T>(&mut self, news: Vec<T>, apply: fn(&mut OwnEdits, T)) -> Result<()> {
        if news.is_empty() {
            return Ok(());
        }
        let changed = OwnEdits::file(self.vault.context).update(|edits| {
            news.into_iter().for_each(|one| apply(edits, one));
            edits.clone()
        })?;
        self.own_edits = changed.into();
        Ok(())
    }

    /// What the file is compared with: the note's fingerprint, or what this session has made of it.
    fn baseline(&self, then: &Fingerprint) -> Fingerprint {
        let edits = self.own_edits.get_or_init(|| OwnEdits::file(self.vault.context).read());
        edits.left.get(&key(then)).unwrap_or(then).clone()
    }

    fn judge(&mut self, note: &Entry, then: &Fingerprint) -> Option<Stale> {
        let now = self.current(&then.path);
        change(then, &now.print)?;
        let baseline = self.baseline(then);
        let change = change(&baseline, &now.print)?;
        let is_stale = match self.source(&now) {
            None => change.state == FileState::Missing,
            Some(source) if baseline.landmarks.is_empty() => source.last_line() <= SMALL_FILE,
            Some(source) => {
                let has_changed = |it: &Landmark| it.has_changed(source, || self.markdown(note));
                baseline.landmarks.iter().any(has_changed)
            }
        };
        let verdict = if is_stale { "is stale" } else { "is about something else" };
        log::debug!("stale: {change}, and {} {verdict}", note.path);
        is_stale.then_some(change)
    }

    fn refresh(&mut self, note: &Entry, then: &Fingerprint) -> Fingerprint {
        let (now, places) = (self.current(&then.path), self.places(then));
        let landmarks =
            self.source(&now).map(|it| Landmark::all(it, &places, &self.markdown(note)));
        Fingerprint { landmarks: landmarks.unwrap_or_default(), ..now.print.clone() }
    }

    fn places(&mut self, then: &Fingerprint) -> Vec<LineRange> {
        let (now, baseline) = (self.current(&then.path), self.baseline(then));
        let Some(source) = self.source(&now) else { return Vec::new() };
        baseline.landmarks.iter().filter_map(|landmark| landmark.place_in(source)).collect()
    }

    fn markdown(&self, note: &Entry) -> String {
        let text = self.vault.or_warn(self.vault.text(&note.path)).unwrap_or_default();
        Note::parse(&text).body().to_owned()
    }

    fn source<'c>(&self, file: &'c Current) -> Option<&'c SourceText> {
        file.source.get_or_init(|| file.print.source(self.vault.context)).as_ref()
    }

    fn current(&mut self, recorded_path: &str) -> Rc<Current> {
        if let Some(known) = self.current.get(recorded_path) {
            return known.clone();
        }
        let context = self.vault.context;
        let mut print = Fingerprint::at(context, recorded_path.to_owned());
        for _ in 0..RENAMES {
            let renamed = print.is_missing().then(|| self.renamed(&print.path));
            let Some(path) = renamed.flatten() else { break };
            print = Fingerprint::at(context, path);
        }
        let current = Rc::new(Current { print, source: OnceCell::new() });
        self.current.insert(recorded_path.to_owned(), current.clone());
        current
    }

    /// The name that git saw the file get, in the index or in the commit that took its old one.
    fn renamed(&mut self, old: &str) -> Option<String> {
        let git = self.vault.context.scope.repository.as_ref()?;
        let renames = |command: &[&str]| {
            let flags = ["-M", "--diff-filter=R", "--name-status", "-z", "--"];
            git.ask(&[command, &flags].concat()).unwrap_or_default()
        };
        let new_name = |listing: &str| {
            let fields: Vec<&str> = listing.split('\0').collect();
            fields.chunks_exact(3).find(|row| row[1] == old).map(|row| row[2].to_owned())
        };
        let uncommitted =
            self.uncommitted.get_or_insert_with(|| renames(&["diff-index", "--cached", "HEAD"]));
        new_name(uncommitted).or_else(|| {
            let last = git.ask(&["--literal-pathspecs", "rev-list", "-1", "HEAD", "--", old])?;
            let last = last.lines().next()?;
            new_name(&renames(&["diff-tree", "-r", "--no-commit-id", last]))
        })
    }
}

fn change(then: &Fingerprint, now: &Fingerprint) -> Option<Stale> {
    let state = then.state_beside(now);
    matches!(state, FileState::Changed | FileState::Missing)
        .then(|| Stale { file: now.path.clone(), state })
}

/// A note's fingerprints, if its files are this project's. `resume` looks after a checkpoint's.
fn recorded(vault: &Vault, note: &Entry) -> Vec<Fingerprint> {
    let scope = &vault.context.scope;
    let is_watched = !note.card.files.is_empty()
        && note.kind() != Some(Kind::Checkpoint)
        && scope.holds(&note.path)
        && (scope.layout.has_project_folders()
            || note.card.standing.may_be_of(&scope.project.name));
    if is_watched { Fingerprint::recorded(&note.summary().properties) } else { Vec::new() }
}

fn recorded_of(vault: &Vault, note: &Entry, file: &str) -> Option<Fingerprint> {
    recorded(vault, note).into_iter().find(|print| print.path == file)
}
