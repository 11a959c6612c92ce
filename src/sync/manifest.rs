//! The file by which a repository says which project it holds, and the settings that tie a
//! directory and a folder to that repository.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::remote::Remote;
use super::repository::{SyncRepository, Tree};
use crate::config::{Context, Mode, Reason, Scope, Storage};
use crate::error::{At, Error, ErrorKind, Result};
use crate::store::{self, file};
use crate::write::Planned;

pub const MANIFEST: &str = ".agent-notes.toml";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    pub mode: Mode,
    project: String,
}

impl Manifest {
    pub fn of(context: &Context) -> Self {
        let scope = &context.scope;
        Self { format: FORMAT, mode: scope.layout.mode, project: scope.project.name.clone() }
    }

    pub fn text(&self) -> String {
        let table = toml_edit::ser::to_string(self).unwrap_or_default();
        format!("# Notes shared by `agent-notes memory sync`.\n{table}")
    }

    /// Fails if the remote holds anything but shared notes.
    pub fn read(repository: &SyncRepository, tree: &Tree, remote: &Remote) -> Result<Self> {
        let refuse = |why: &str, hint: &str| {
            Error::new(ErrorKind::Invalid, format!("{} {why}", remote.shown)).with_hint(hint)
        };
        let item = tree.get(MANIFEST).filter(|item| item.size.is_some_and(|size| size < 1 << 16));
        let bytes = repository.read(item.map(|item| &item.id))?.into_values().next();
        let bytes = bytes.ok_or_else(|| {
            let hint = "give an empty repository, or one that a teammate shared with `sync`";
            refuse("holds something other than shared notes", hint)
        })?;
        let manifest = toml_edit::de::from_str::<Self>(&String::from_utf8_lossy(&bytes)).ok();
        manifest.filter(|manifest| manifest.format == FORMAT).ok_or_else(|| {
            let why = format!("has a {MANIFEST} that this version cannot read");
            refuse(&why, "update agent-notes, or mend that file")
        })
    }
}

/// A folder with its remote.
pub struct Share {
    pub context: Context,
    pub remote: Remote,
    /// The directory that is to be pinned, when the share is new.
    pub pin: Option<PathBuf>,
}

fn key(scope: &Scope) -> String {
    file::real_path(&scope.folder).to_string_lossy().into_owned()
}

pub fn saved_remote(context: &Context) -> Option<&String> {
    context.settings.sync.remotes.get(&key(&context.scope))
}

/// Where the git directory, its lock and the address with its credentials are kept.
pub fn state_folder(context: &Context) -> PathBuf {
    context.env.state_dir.join("sync").join(store::folder_key(&context.scope.folder))
}

impl Share {
    pub fn saved(context: &Context) -> Result<Self> {
        let shown = saved_remote(context).ok_or_else(|| {
            Error::new(ErrorKind::Config, format!("{} is not shared", context.scope.describe()))
                .with_hint(
                    "share it, or join a teammate's, with `agent-notes memory sync --remote URL`",
                )
        })?;
        let whole = std::fs::read_to_string(state_folder(context).join("url")).ok();
        let whole = whole.and_then(|url| Remote::parse(&context.env, &url).ok());
        let remote = match whole.filter(|remote| remote.shown == *shown) {
            Some(remote) => remote,
            None => Remote::parse(&context.env, shown)?,
        };
        Ok(Self { context: context.clone(), remote, pin: None })
    }

    /// Shares this directory's folder, or with a manifest joins the project that it names.
    pub fn new(context: &Context, remote: Remote, manifest: Option<Manifest>) -> Result<Self> {
        let manifest = manifest.unwrap_or_else(|| Manifest::of(context));
        let mode = manifest.mode;
        let directory = directory(context);
        let mut joined = context.clone();
        if *joined.flags.mode.get_or_insert(mode) != mode {
            return Err(Error::usage(format!(
                "{} is shared in {} mode",
                remote.shown,
                mode.name()
            ))
            .with_hint("leave out --mode"));
        }
        let own = Scope::resolve(&joined.env, &joined.settings, &joined.flags)?;
        let is_named = matches!(own.project.reason, Reason::Flag | Reason::Environment);
        let is_saved = |scope: &Scope| context.settings.sync.remotes.get(&key(scope));
        let stays = is_named
            || own.project.name == manifest.project
            || is_saved(&own) == Some(&remote.shown);
        let pin = joined.settings.pins.entry(directory.to_string_lossy().into()).or_default();
        pin.mode = Some(mode);
        // A wiki that lies in the vault root has no project folder to name.
        if !(stays && mode.traits().keeps_sources && own.folder == own.root) {
            pin.project = Some(if stays { own.project.name.clone() } else { manifest.project });
        }
        if context.flags.vault.is_some() {
            pin.vault = Some(own.root.to_string_lossy().into());
        }
        joined.scope = Scope::resolve(&joined.env, &joined.settings, &joined.flags)?;
        let scope = &mut joined.scope;
        scope.makes_root |= scope.root == Storage::default_root(&context.env, mode);
        if scope.folder != own.folder
            && scope.folder.exists()
            && is_saved(scope) != Some(&remote.shown)
        {
            let message = format!("{} exists, and is not this directory's", scope.folder.display());
            return Err(Error::new(ErrorKind::Exists, message).with_hint(
                "add --project NAME: a new name for a folder of its own, or that name to merge with it",
            ));
        }
        Ok(Self { context: joined, remote, pin: Some(directory) })
    }

    /// Remembers a new share, and returns the change to the config file.
    pub fn save(&self) -> Result<Option<Planned>> {
        let Some(directory) = self.pin.as_ref().map(|pin| pin.to_string_lossy()) else {
            return Ok(None);
        };
        let context = &self.context;
        if !context.flags.dry_run {
            let place = state_folder(context).join("url");
            file::replace_private(&place, &[self.remote.url().as_bytes()]).at("write", &place)?;
        }
        let pin = context.settings.pins.get(&*directory).cloned().unwrap_or_default();
        crate::write::config_file::edit(&context.env, context.flags.dry_run, |file| {
            let mode = pin.mode.map(Mode::name);
            for (name, value) in [
                ("mode", mode),
                ("project", pin.project.as_deref()),
                ("vault", pin.vault.as_deref()),
            ] {
                file.put(&["pins", &directory, name], value.map(Into::into));
            }
            let shown = self.remote.shown.as_str();
            file.put(&["sync", "remotes", &key(&context.scope)], Some(shown.into()));
            Ok(())
        })
    }
}

/// The directory whose pin holds here: in a repository its top, unless one below has a pin.
fn directory(context: &Context) -> PathBuf {
    let cwd = &context.env.cwd;
    let repository = context.scope.repository.as_ref();
    let Some(repository) = repository.filter(|_| context.scope.project.reason != Reason::Directory)
    else {
        return cwd.clone();
    };
    let mut inside = cwd.ancestors().take_while(|folder| folder.starts_with(&repository.work_tree));
    let pinned =
        inside.find(|folder| context.settings.pins.contains_key(&*folder.to_string_lossy()));
    pinned.unwrap_or(&repository.main).to_owned()
}
