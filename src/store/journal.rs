//! The undo history of one project, outside the vault: a folder for each operation, with its
//! steps and the old content of the files that it replaced.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::change::Step;
use super::{Change, ChangeSet, Content, Role, file};
use crate::config::{Context, Scope};
use crate::env::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::text::decode;
use crate::vault_path::VaultPath;

/// The bounds hold for the user's operations and for the hooks' apart, so that the hooks never
/// push the user's out.
const MAX_OPERATIONS: usize = 200;
/// The newest operation is kept whatever its size.
const MAX_BYTES: u64 = 64 << 20;
const RECORD: &str = "operation.json";
/// Ends the name of the folder of an operation that a hook made.
const AUTOMATIC: &str = "-auto";

pub struct Journal {
    folder: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub id: u64,
    pub seconds: i64,
    /// The command, as in `mv Queue Jobs`.
    pub label: String,
    /// Whether a hook made it.
    pub automatic: bool,
    /// The folders that it made.
    folders: Vec<String>,
    /// What its paths start from.
    top: PathBuf,
    steps: Vec<Step>,
}

impl Operation {
    pub fn files(&self) -> usize {
        self.steps.iter().filter(|step| !is_derived(step)).count()
    }
}

/// What a commit owes the journal. It is stored with the steps, so a kill cannot part the two.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// The [`key`](super::folder_key) of the state folder: another HOME has another history.
    state: String,
    /// The key of the project's folder.
    project: String,
    /// The operation to add, without its steps.
    adds: Option<Operation>,
    /// The id of the operation to drop.
    undoes: Option<u64>,
}

impl Receipt {
    /// For a commit that is the operation `label`, or that `undoes` one, or neither.
    pub fn new(context: &Context, label: Option<&str>, undoes: Option<&Operation>) -> Self {
        let (env, scope) = (&context.env, &context.scope);
        let adds = label.map(|label| Operation {
            id: Journal::of(env, scope).places().first().map_or(1, |newest| newest.id + 1),
            seconds: env.now().as_second(),
            label: label.to_owned(),
            automatic: context.flags.automatic,
            folders: Vec::new(),
            top: file::real_path(&scope.top),
            steps: Vec::new(),
        });
        Self {
            state: super::folder_key(&env.state_dir),
            project: super::folder_key(&scope.folder),
            adds,
            undoes: undoes.map(|operation| operation.id),
        }
    }

    /// Brings the journal up to date. Doing so twice is harmless. `old_content` gives the file
    /// that holds what a step replaced.
    pub(super) fn enter(
        &self,
        env: &Env,
        steps: &[Step],
        folders: &[String],
        old_content: &dyn Fn(usize) -> PathBuf,
    ) -> io::Result<()> {
        // The receipt was read from the vault, so it must not be able to name a path.
        let is_key = self.project.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_key || self.state != super::folder_key(&env.state_dir) {
            return Ok(());
        }
        let journal = Journal::at(env, &self.project);
        if let Some(id) = self.undoes {
            journal.forget(id);
        }
        let Some(operation) = &self.adds else { return Ok(()) };
        let (steps, folders) = (steps.to_vec(), folders.to_vec());
        journal.record(&Operation { steps, folders, ..operation.clone() }, old_content)
    }
}

impl Journal {
    pub fn of(env: &Env, scope: &Scope) -> Self {
        Self::at(env, &super::folder_key(&scope.folder))
    }

    fn at(env: &Env, key: &str) -> Self {
        Self { folder: env.state_dir.join("journal").join(key) }
    }

    fn record(
        &self,
        operation: &Operation,
        old_content: &dyn Fn(usize) -> PathBuf,
    ) -> io::Result<()> {
        let Operation { id, steps, .. } = operation;
        let places = self.places();
        if steps.iter().all(is_derived) || places.iter().any(|known| known.id == *id) {
            return Ok(());
        }
        let mut bytes = 0;
        let staged = self.folder.join("new");
        let _ = fs::remove_dir_all(&staged);
        crate::platform::create_private_folder(&staged)?;
        for (index, step) in steps.iter().enumerate() {
            if matches!(step, Step::Write { old: Some(_), .. }) && !is_derived(step) {
                bytes += fs::copy(old_content(index), staged.join(index.to_string()))?;
            }
        }
        let json = serde_json::to_vec(operation)?;
        file::replace_private(&staged.join(RECORD), &[&json])?;
        bytes += json.len() as u64;
        // The size is in the name, so that keeping to the bound takes one listing.
        let mark = if operation.automatic { AUTOMATIC } else { "" };
        fs::rename(&staged, self.folder.join(format!("{id}-{bytes}{mark}")))?;
        let peers = places.iter().filter(|place| place.automatic == operation.automatic);
        for (newer, place) in peers.enumerate() {
            bytes += place.bytes;
            if newer + 1 >= MAX_OPERATIONS || bytes > MAX_BYTES {
                fs::remove_dir_all(&place.folder)?;
            }
        }
        Ok(())
    }

    /// The newest first.
    pub fn operations(&self) -> Vec<Operation> {
        let read =
            |place: OnDisk| serde_json::from_slice(&fs::read(place.folder.join(RECORD)).ok()?).ok();
        self.places().into_iter().filter_map(read).collect()
    }

    pub fn forget(&self, id: u64) {
        if let Some(place) = self.place(id) {
            // Without its record the operation is gone, whatever becomes of the rest.
            let _ = fs::remove_file(place.join(RECORD));
            let _ = fs::remove_dir_all(place);
        }
    }

    /// The changes that reverse `operation`, or the name of the file whose later edit they would discard.
    pub fn inverse(&self, scope: &Scope, operation: &Operation) -> Result<ChangeSet> {
        let refuse = |file: &Path, what: &str| {
            Error::new(
                ErrorKind::Changed,
                format!("cannot undo `{}`: {} {what}", operation.label, file.display()),
            )
            .with_hint("nothing was changed; undo the later change first, or mend it by hand")
        };
        let rebased = |path: &str| {
            let absolute = operation.top.join(path);
            VaultPath::within(&file::real_path(&scope.top), &absolute)
                .ok_or_else(|| refuse(&absolute, "is outside the vault"))
        };
        let place = self.place(operation.id).unwrap_or_default();
        let mut changes = Vec::new();
        let mut vacated = std::collections::HashSet::new();
        for (index, step) in
            operation.steps.iter().enumerate().rev().filter(|(_, step)| !is_derived(step))
        {
            match step {
                Step::Write { path, old, new, role } => {
                    let path = rebased(path)?;
                    let (target, kept) = (scope.absolute(&path), place.join(index.to_string()));
                    let now = file::hash(&target)?;
                    let write = |content| Change::Write {
                        path: path.clone(),
                        old: now,
                        content,
                        role: Role::Note,
                    };
                    match role {
                        _ if now == Some(*new) && old.is_none() => {
                            vacated.insert(path.clone());
                            changes.push(Change::Remove { path, old: now });
                        }
                        _ if now == Some(*new) && file::hash(&kept)? == *old => {
                            changes.push(write(Content::File(kept)))
                        }
                        _ if now == Some(*new) => return Err(refuse(&kept, "is damaged")),
                        Role::Ledger(entry) => {
                            changes.extend(without(&target, entry)?.map(Content::Bytes).map(write))
                        }
                        _ if now.is_none() => {
                            return Err(refuse(&target, "has been moved or removed since"));
                        }
                        _ => return Err(refuse(&target, "has been edited since")),
                    }
                }
                Step::Move { from: origin, to } | Step::Remove { path: origin, trash: to, .. } => {
                    let (from, to) = (rebased(to)?, rebased(origin)?);
                    let (here, back) = (scope.absolute(&from), scope.absolute(&to));
                    if here.symlink_metadata().is_err() {
                        return Err(refuse(&here, "has been moved or removed since"));
                    }
                    if back.exists()
                        && !vacated.contains(&to)
                        && file::real_path(&back) != file::real_path(&here)
                    {
                        return Err(refuse(&back, "has been created since"));
                    }
                    changes.push(Change::Move { from, to });
                }
            }
        }
        let spare_folders =
            operation.folders.iter().filter_map(|folder| rebased(folder).ok()).collect();
        Ok(ChangeSet { changes, folders: Vec::new(), spare_folders })
    }

    /// The newest first.
    fn places(&self) -> Vec<OnDisk> {
        let parse = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let name = name.to_str()?;
            let (id, size) = name.trim_end_matches(AUTOMATIC).split_once('-')?;
            Some(OnDisk {
                id: id.parse().ok()?,
                bytes: size.parse().ok()?,
                automatic: name.ends_with(AUTOMATIC),
                folder: entry.path(),
            })
        };
        let mut places: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(parse).collect();
        places.sort_by_key(|place| std::cmp::Reverse(place.id));
        places
    }

    fn place(&self, id: u64) -> Option<PathBuf> {
        self.places().into_iter().find(|place| place.id == id).map(|place| place.folder)
    }
}

/// Where one operation is kept.
struct OnDisk {
    id: u64,
    bytes: u64,
    automatic: bool,
    folder: PathBuf,
}

fn is_derived(step: &Step) -> bool {
    matches!(step, Step::Write { role: Role::Derived, .. })
}

/// The bytes of `ledger` without the lines of `entry`, if it still has them.
fn without(ledger: &Path, entry: &str) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = file::read(ledger)?.filter(|_| !entry.is_empty()) else { return Ok(None) };
    let (text, encoding) = decode(&bytes);
    let lines = format!("{entry}\n");
    let found = [lines.replace('\n', "\r\n"), lines]
        .into_iter()
        .find_map(|lines| Some((text.rfind(&lines)?, lines.len())));
    Ok(found.and_then(|(at, length)| {
        encoding.encode(&[&text[..at], &text[at + length..]].concat(), &bytes)
    }))
}
