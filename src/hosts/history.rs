//! Where the hosts keep their past sessions, and their custom commands. `source::transcript` reads them.

use std::path::{Path, PathBuf};

use super::places::Places;
use super::{Host, Reach};
use crate::config::Context;
use crate::error::Result;
use crate::source::transcript::expansions::Expansions;
use crate::source::transcript::{PastSession, claude, codex, gemini, opencode};

/// The sessions of `host` that ran where `is_wanted` says. `directories` are some such places, and
/// `scratch` takes transcripts that have to be made first.
pub fn past_sessions(
    context: &Context,
    host: Host,
    directories: &[PathBuf],
    is_wanted: &dyn Fn(&Path) -> bool,
    scratch: &Path,
) -> Result<Vec<PastSession>> {
    let folder = places(context).folder(host, Reach::User);
    let mut found = match host {
        Host::Claude => claude::sessions(&folder, directories),
        Host::Codex => codex::sessions(&folder),
        Host::Gemini => gemini::sessions(&folder),
        Host::Opencode => opencode::sessions(&context.env, scratch, is_wanted)?,
        Host::Cursor => Vec::new(),
    };
    found.retain(|session| is_wanted(&session.directory));
    Ok(found)
}

/// The custom commands that `host` would expand in this project.
pub fn expansions(context: &Context, host: Host) -> Expansions {
    Expansions::load(&places(context).commands(host))
}

fn places(context: &Context) -> Places {
    let repository = context.scope.repository.as_ref();
    Places::new(&context.env, repository.map_or(&context.env.cwd, |it| &it.work_tree))
}
