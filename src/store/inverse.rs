//! Turns an operation of the journal into the changes that reverse it.

use std::path::Path;

use super::change::Step;
use super::journal::is_derived;
use super::{Change, ChangeSet, Content, Journal, Operation, Role, file};
use crate::config::Scope;
use crate::error::{Error, ErrorKind, Result};
use crate::text::decode;
use crate::vault_path::VaultPath;

impl Journal {
    /// The changes that reverse `operation`, or the name of the file whose later edit they would discard.
    /// Text that they take out of a note goes to the trash.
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
        let mut set = ChangeSet::default();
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
                            set.changes.push(Change::Remove { path, old: now });
                        }
                        _ if now == Some(*new) && file::hash(&kept)? == *old => {
                            if *role == Role::Note
                                && let [Some(now), Some(old)] =
                                    [file::read(&target)?, file::read(&kept)?]
                            {
                                set.keep_lost_text(&path, &now, &old);
                            }
                            set.changes.push(write(Content::File(kept)))
                        }
                        _ if now == Some(*new) => return Err(refuse(&kept, "is damaged")),
                        Role::Ledger(entry) => set
                            .changes
                            .extend(without(&target, entry)?.map(Content::Bytes).map(write)),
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
                    set.changes.push(Change::Move { from, to });
                }
            }
        }
        set.spare_folders =
            operation.folders.iter().filter_map(|folder| rebased(folder).ok()).collect();
        Ok(set)
    }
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
