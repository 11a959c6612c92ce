//! `init`: makes a project's folders, and pins its settings to the directory.

use std::path::PathBuf;

use serde::Serialize;

use super::status::{self, Place};
use crate::config::{Catalog, Context};
use crate::error::Result;
use crate::store::{Content, Role};
use crate::write::{Done, obsidian_setup, transact};

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub place: Place,
    /// The directory to which the flags were pinned.
    pub pinned: Option<PathBuf>,
    /// Whether Obsidian's graph settings could be added, and were not.
    pub offers_obsidian_settings: bool,
}

pub fn run(context: &Context, obsidian_settings: bool) -> Result<Done<Report>> {
    let (env, flags) = (&context.env, &context.flags);
    let mut context = context.clone();
    context.scope.makes_root = !context.scope.is_plain();
    context.scope.check()?;
    let scope = &context.scope;
    let is_vault = scope.layout.has_project_folders() && !scope.is_plain();
    let sets_up = obsidian_settings || (is_vault && obsidian_setup::is_new_vault(&scope.root));
    let obsidian_root = scope.absolute(&scope.link_root);

    let done = transact(&context, Some("init"), |draft| {
        let layout = &draft.context.scope.layout;
        layout.first_folders().iter().for_each(|folder| draft.make_folder(folder));
        if let Some(log) = layout.log().filter(|log| !draft.exists(log)) {
            draft.place_file(
                &log,
                Content::Bytes(format!("{}\n", Catalog::LOG_TITLE).into_bytes()),
                Role::Derived,
            )?;
        }
        draft.refresh_catalog = true;
        Ok(status::place(draft.context))
    })?;
    let mut changes = if sets_up {
        obsidian_setup::apply(&obsidian_root, &scope.root, flags.dry_run)?
    } else {
        Vec::new()
    };
    let pins = [
        ("project", flags.project.clone()),
        ("mode", flags.mode.map(|mode| mode.name().to_owned())),
        ("vault", flags.vault.as_ref().map(|_| scope.root.to_string_lossy().into_owned())),
    ];
    let pinned = (!scope.is_plain() && pins.iter().any(|(_, value)| value.is_some()))
        .then(|| env.cwd.clone());
    if let Some(directory) = &pinned {
        changes.extend(crate::write::config_file::edit(env, flags.dry_run, |file| {
            for (key, value) in
                pins.iter().filter_map(|(key, value)| Some((key, value.as_deref()?)))
            {
                file.put(&["pins", &directory.to_string_lossy(), key], Some(value.into()));
            }
            Ok(())
        })?);
    }
    let offers = is_vault
        && !sets_up
        && obsidian_setup::plan(&obsidian_root, &scope.root).is_ok_and(|files| !files.is_empty());
    let place = Place { initialized: done.report.folder.is_dir(), ..done.report };
    Ok(Done {
        report: Report { place, pinned, offers_obsidian_settings: offers },
        changes: done.changes.map(|own| own.into_iter().chain(changes).collect()),
    })
}
