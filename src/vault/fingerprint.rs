//! The files that a note describes, and whether they still hold what they held. A fingerprint is
//! of content without line ends, at a path from the repository's top, so it holds in every clone.
//! No file outside the repository is read.

use std::fmt;
use std::io::Read;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::Entry;
use crate::config::Context;
use crate::note::emit::Field;
use crate::note::{Kind, Properties, keys};
use crate::text::path;

/// The hash of a file that is not there.
const ABSENT: &str = "absent";
/// A file is followed through this many renames.
const RENAMES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    pub path: String,
    /// `None` for what cannot be watched: a folder, or a file outside the repository.
    hash: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileState {
    Unchanged,
    Changed,
    Missing,
    Unknown,
}

impl Fingerprint {
    /// Of the file that `typed` names from the working directory, or else from the repository's top.
    pub fn take(context: &Context, typed: &str) -> Self {
        let top = top(context);
        let places = [context.env.absolute(typed), context.env.absolute(top.join(typed))];
        let place = places.iter().find(|place| place.exists()).unwrap_or(&places[0]);
        match path::within(top, place).filter(|path| !path.is_empty()) {
            Some(path) => Self { hash: hash(top, &path), path },
            None => Self { path: typed.to_owned(), hash: None },
        }
    }

    /// The properties that record `prints`: `files` for people, and `fingerprints` as `HASH PATH`.
    pub fn properties(prints: &[Self]) -> Vec<(String, Field)> {
        let files: Vec<String> = prints.iter().map(|print| print.path.clone()).collect();
        let hashes = prints
            .iter()
            .filter_map(|print| Some(format!("{} {}", print.hash.as_ref()?, print.path)));
        [(keys::FILES, files), (keys::FINGERPRINTS, hashes.collect())]
            .into_iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(key, items)| (key.to_owned(), Field::List(items)))
            .collect()
    }

    /// What [`Self::properties`] recorded.
    pub fn recorded(properties: &Properties) -> Vec<Self> {
        let hashes = properties.list(keys::FINGERPRINTS);
        let print = |path: &String| {
            let own =
                hashes.iter().filter_map(|item| item.split_once(' ')).find(|(_, of)| of == path);
            Self { path: path.clone(), hash: own.map(|(hash, _)| hash.to_owned()) }
        };
        properties.list(keys::FILES).iter().map(print).collect()
    }

    /// Whether a change of the file can be noticed, and it is there.
    pub fn is_watched(&self) -> bool {
        self.hash.as_ref().is_some_and(|hash| hash != ABSENT)
    }

    pub fn state(&self, context: &Context) -> FileState {
        let Some(then) = &self.hash else { return FileState::Unknown };
        match hash(top(context), &self.path) {
            None => FileState::Unknown,
            Some(now) if now == *then => FileState::Unchanged,
            Some(now) if now == ABSENT => FileState::Missing,
            Some(_) => FileState::Changed,
        }
    }
}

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

/// Checks notes against the work tree. It reads each file once, and starts git only for a missing one.
pub struct Watch<'a> {
    context: &'a Context,
    /// By recorded path.
    current: HashMap<String, Fingerprint>,
    /// What git prints of the renames that are not committed.
    uncommitted: Option<String>,
}

impl<'a> Watch<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, current: HashMap::default(), uncommitted: None }
    }

    /// Whether the note has files, and they are this project's. `resume` looks after a checkpoint's.
    pub fn covers(&self, note: &Entry) -> bool {
        let scope = &self.context.scope;
        !note.card.files.is_empty()
            && note.kind() != Some(Kind::Checkpoint)
            && scope.holds(&note.path)
            && (scope.layout.has_project_folders()
                || note.card.standing.may_be_of(&scope.project.name))
    }

    pub fn stale(&mut self, note: &Entry) -> Vec<Stale> {
        if !self.covers(note) {
            return Vec::new();
        }
        let check = |then: Fingerprint| {
            let recorded = then.hash.as_ref()?;
            let now = self.refreshed(&then);
            let hash = now.hash.filter(|hash| hash != recorded)?;
            let state = if hash == ABSENT { FileState::Missing } else { FileState::Changed };
            Some(Stale { file: now.path, state })
        };
        Fingerprint::recorded(&note.summary().properties).into_iter().filter_map(check).collect()
    }

    /// The fingerprint that the file has now, under the name that it has now.
    pub fn refreshed(&mut self, then: &Fingerprint) -> Fingerprint {
        if let Some(known) = self.current.get(&then.path) {
            return known.clone();
        }
        let top = top(self.context);
        let mut now = Fingerprint { hash: hash(top, &then.path), path: then.path.clone() };
        for _ in 0..RENAMES {
            let is_missing = now.hash.as_deref() == Some(ABSENT);
            let Some(path) = is_missing.then(|| self.renamed(&now.path)).flatten() else { break };
            now = Fingerprint { hash: hash(top, &path), path };
        }
        self.current.insert(then.path.clone(), now.clone());
        now
    }

    /// The name that git saw the file get, in the index or in the commit that took its old one.
    fn renamed(&mut self, old: &str) -> Option<String> {
        let git = self.context.scope.repository.as_ref()?;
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

/// The path from the repository's top of a file that is absolute or starts from the working directory.
pub fn locate(context: &Context, file: &Path) -> Option<String> {
    let (top, place) = (top(context), context.env.absolute(file));
    let real = crate::store::file::real_path;
    path::within(top, &place).or_else(|| path::within(&real(top), &real(&place)))
}

fn top(context: &Context) -> &Path {
    context.scope.repository.as_ref().map_or(&context.env.cwd, |repository| &repository.work_tree)
}

fn hash(top: &Path, path: &str) -> Option<String> {
    let place = match crate::platform::canonical(top.join(path)) {
        Ok(place) => place,
        Err(cause) => return (cause.kind() == std::io::ErrorKind::NotFound).then(|| ABSENT.into()),
    };
    (place.starts_with(crate::platform::canonical(top).ok()?) && place.is_file()).then_some(())?;
    let mut file = std::fs::File::open(place).ok()?;
    let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut buffer).ok()? {
            0 => return Some(format!("{:016x}", hasher.digest())),
            read => {
                buffer[..read].split(|byte| *byte == b'\r').for_each(|part| hasher.update(part))
            }
        }
    }
}
