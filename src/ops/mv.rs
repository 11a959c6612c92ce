//! `mv`: renames or moves a note. Every link that resolved before resolves to the same note afterwards.

use std::path::PathBuf;

use serde::Serialize;

use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::text::{check_name, path, same_name};
use crate::vault_path::{VaultPath, VaultPathBuf};
use crate::write::relink::relocate;
use crate::write::{Done, Draft, transact};

#[derive(Serialize)]
pub struct Report {
    pub from: PathBuf,
    pub path: PathBuf,
    /// The files whose links were rewritten.
    pub relinked: Vec<PathBuf>,
}

pub fn run(context: &Context, name: &str, new: &str) -> Result<Done<Report>> {
    transact(context, Some(&format!("mv {name} {new}")), |draft| {
        let from = draft.vault.find(name)?.path.clone();
        let to = destination(draft, &from, new)?;
        let relinked =
            if from == to { Vec::new() } else { relocate(draft, &[(from.clone(), to.clone())])? };
        let absolute = |path: &VaultPathBuf| draft.vault.absolute(path);
        Ok(Report {
            from: absolute(&from),
            path: absolute(&to),
            relinked: relinked.iter().map(absolute).collect(),
        })
    })
}

/// A bare name stays in the note's folder. A path starts from the project's, and may name just a folder.
fn destination(draft: &Draft, from: &VaultPath, new: &str) -> Result<VaultPathBuf> {
    let scope = &draft.context.scope;
    let home =
        scope.global.as_ref().filter(|_| draft.vault.is_global(from)).unwrap_or(&scope.layout.base);
    let outside = || {
        Error::usage(format!("{new:?} is not inside {}", scope.describe()))
            .with_hint("give a new name, or a path such as Decisions/new-name")
    };
    let mut to = match new.trim() {
        absolute if std::path::Path::new(absolute).is_absolute() => {
            VaultPath::within(&scope.top, &draft.context.env.absolute(absolute))
        }
        relative if relative.contains('/') => home.follow(relative),
        name => Some(from.parent().join(name)).filter(|_| !name.is_empty()),
    }
    .ok_or_else(outside)?;
    if new.ends_with('/') || (new.contains('/') && scope.absolute(&to).is_dir()) {
        to = to.join(path::name(from));
    } else if !path::is_markdown(&to) {
        check_name(path::name(&to)).map_err(|why| {
            Error::usage(format!("the name {new:?} {why}")).with_hint("choose another")
        })?;
        to = to.parent().join(&format!("{}.md", path::name(&to)));
    }
    // Folders that exist, and the name that the note has, are the user's to choose.
    let mut part = to.as_path();
    while path::below(part, home).is_some() && !part.is_empty() && !scope.absolute(part).is_dir() {
        if path::name(part) != path::name(from) {
            check_name(path::name(part)).map_err(|why| {
                Error::usage(format!("the name {:?} {why}", path::name(part)))
                    .with_hint("choose another")
            })?;
        }
        part = part.parent();
    }
    let inner = path::below(&to, home)
        .filter(|inner| !inner.split('/').any(|part| part.starts_with('.')))
        .ok_or_else(outside)?;
    if scope.layout.raw().is_some() && inner.starts_with("raw/") {
        return Err(Error::usage("raw/ holds only sources, which never change")
            .with_hint("move the note below wiki/"));
    }
    let namesakes = draft.vault.resolver().namesakes(&to);
    let taken = namesakes.into_iter().find(|other| *other != from && same_name(other, &to));
    if let Some(taken) = taken.or((draft.exists(&to) && !same_name(from, &to)).then_some(&to)) {
        return Err(Error::new(
            ErrorKind::Exists,
            format!("{} exists already", scope.absolute(taken).display()),
        )
        .with_hint("choose another name, or remove that note first"));
    }
    if scope.absolute(from).is_symlink() && from.parent() != to.parent() {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("{} is a symlink, which a move could break", scope.absolute(from).display()),
        )
        .with_hint("move it by hand"));
    }
    Ok(to)
}
