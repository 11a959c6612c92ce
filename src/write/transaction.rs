//! How every operation writes: lock, read, plan, keep the books, apply, journal.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::draft::Draft;
use super::{Done, Planned, catalog_file};
use crate::config::{Catalog, Context};
use crate::error::{ErrorKind, Result};
use crate::store::{Change, Content, Lock, Receipt, Role, Store, file};
use crate::vault_path::VaultPath;

/// How often a plan is made again when a file changed between its reading and its writing.
const TRIES: usize = 8;
const HOOK_PATIENCE: Duration = Duration::from_millis(700);

/// Runs `plan` and applies what it drafted, whole or not at all. `label` names the operation for
/// `undo`; without one it is not journalled. `plan` may run more than once, so anything slow or
/// with effects of its own comes before this call.
pub fn transact<R>(
    context: &Context,
    label: Option<&str>,
    plan: impl Fn(&mut Draft) -> Result<R>,
) -> Result<Done<R>> {
    context.scope.check()?;
    // Taking the lock makes a folder, which a command that fails or changes nothing should not leave behind.
    if context.flags.dry_run || !Store::was_locked(&context.scope) {
        let (draft, report) = draft(context, &plan)?;
        if context.flags.dry_run || is_idle(&draft) {
            return Ok(Done { report, changes: context.flags.dry_run.then(|| describe(&draft)) });
        }
    }
    let store = Store::lock(
        &context.env,
        &context.scope,
        if context.flags.automatic { HOOK_PATIENCE } else { Lock::PATIENCE },
    )?;
    // Another directory of the same name may have taken the folder while we waited.
    let is_new = context.scope.project.record.is_some() || context.scope.project.claim.is_some();
    let fresh =
        is_new.then(|| Context::new(context.env.clone(), context.flags.clone())).transpose()?;
    let context = fresh.as_ref().unwrap_or(context);
    let mut tries = 1;
    loop {
        match attempt(context, &store, label, &plan) {
            Err(error) if error.kind == ErrorKind::Changed && tries < TRIES => {
                log::debug!("write: planning again, since {error}");
                tries += 1;
            }
            outcome => return outcome.map(|report| Done { report, changes: None }),
        }
    }
}

fn attempt<R>(
    context: &Context,
    store: &Store,
    label: Option<&str>,
    plan: &impl Fn(&mut Draft) -> Result<R>,
) -> Result<R> {
    let (env, scope) = (&context.env, &context.scope);
    let (draft, report) = draft(context, plan)?;
    if is_idle(&draft) {
        log::debug!("write: nothing changes");
        return Ok(report);
    }
    for change in &draft.set.changes {
        log::debug!("write: {change}");
    }
    let receipt = Receipt::new(context, label, draft.undoes.as_ref(), draft.pull.as_ref());
    store.commit(env, &draft.set, receipt)?;
    // The notes are safe by now, so what is left may fail without failing the operation.
    let is_derived = |change: &Change| matches!(change, Change::Write { role: Role::Derived, .. });
    if !draft.set.changes.iter().all(is_derived) {
        crate::search::meaning::worker::after_change(&draft.vault);
    }
    if let Some(directory) = &scope.project.claim {
        let claimed = crate::write::config_file::edit(env, false, |file| {
            file.put(
                &["folders", &scope.folder.to_string_lossy()],
                Some(directory.to_string_lossy().as_ref().into()),
            );
            Ok(())
        });
        if let Err(error) = claimed {
            env.warn(format!("the project's folder is not remembered: {error}"));
        }
    }
    Ok(report)
}

fn is_idle(draft: &Draft) -> bool {
    draft.set.is_empty() && draft.set.asides.is_empty() && draft.undoes.is_none()
}

fn draft<'a, R>(
    context: &'a Context,
    plan: &impl Fn(&mut Draft) -> Result<R>,
) -> Result<(Draft<'a>, R)> {
    let mut draft = Draft::new(context)?;
    let report = plan(&mut draft)?;
    catalog_file::update(&mut draft)?;
    Ok((draft, report))
}

fn describe(draft: &Draft) -> Vec<Planned> {
    let plain = |action, path: &VaultPath| Planned {
        action,
        path: draft.vault.absolute(path),
        to: None,
        diff: None,
    };
    let describe = |change: &Change| match change {
        Change::Write { path, old, content, .. } => match content {
            Content::Bytes(new)
                if new.len() < 4 << 20 && (old.is_none() || draft.before.contains_key(path)) =>
            {
                Planned::write(
                    draft.vault.absolute(path),
                    draft.before.get(path).filter(|_| old.is_some()).map(Vec::as_slice),
                    new,
                )
            }
            _ => plain(if old.is_some() { "replace" } else { "create" }, path),
        },
        Change::Move { from, to } => {
            Planned { to: Some(draft.vault.absolute(to)), ..plain("move", from) }
        }
        Change::Remove { path, .. } => plain("remove", path),
    };
    draft
        .set
        .folders
        .iter()
        .map(|folder| plain("create", folder))
        .chain(draft.set.changes.iter().map(describe))
        .collect()
}

#[derive(Serialize)]
pub struct Indexed {
    /// `None` where we keep no catalog.
    pub path: Option<PathBuf>,
    pub notes: usize,
    pub changed: bool,
}

/// Regenerates the catalog, and changes nothing else.
pub fn index(context: &Context) -> Result<Done<Indexed>> {
    transact(context, Some("index"), |draft| {
        let scope = &draft.context.scope;
        draft.refresh_catalog = true;
        let place = scope.absolute(&scope.layout.catalog());
        let old = file::read(&place)?;
        let is_ours =
            !scope.is_plain() && old.as_ref().is_none_or(|old| Catalog::of(old).is_some());
        let changed = is_ours
            && old.is_none_or(|old| {
                old != crate::catalog::render(&draft.vault, &scope.layout).as_bytes()
            });
        Ok(Indexed {
            path: is_ours.then_some(place),
            notes: draft.vault.own_notes().count(),
            changed,
        })
    })
}
