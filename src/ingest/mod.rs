//! Sources: reading them, storing them as linked pages, and compiling those pages from raw text.
//! Reading and model calls come before the lock.

mod analyse;
mod chunks;
pub mod compile;
pub mod evidence;
pub mod intake;
mod pages;
mod prepared;
pub mod scan;
mod spellings;
mod tree;
mod versions;

use std::path::PathBuf;

pub use self::pages::Report;
use crate::config::{Context, is_project_folder, person};
use crate::env::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{self, Source};
use crate::store::file;

/// A source, as a caller names it.
#[derive(Clone, Debug)]
pub enum Input {
    /// A path or a URL.
    Named(String),
    /// The content itself, in any format that a file may have.
    Bytes(Vec<u8>),
}

/// What may be read.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// Fetch from loopback, private and link-local addresses.
    pub allow_private: bool,
    /// Read credential files, and redact nothing that is stored. A model is still sent no secret.
    pub keep_secrets: bool,
    /// Refuse a file or folder that, with symbolic links followed, is not in this directory.
    pub confine_to: Option<PathBuf>,
}

impl Access {
    fn open(&self, env: &Env, input: Input) -> Result<Source> {
        let name = match input {
            Input::Bytes(bytes) => return Ok(Source::Stdin(bytes)),
            Input::Named(name) => name,
        };
        let source = Source::require(env, &name);
        // A missing path is refused alike, so that the answer tells nothing about what is outside.
        if let Some(directory) = &self.confine_to
            && !matches!(source, Ok(Source::Url(_)))
            && !file::real_path(&env.absolute(&name)).starts_with(file::real_path(directory))
        {
            let message = format!("{name:?} is outside {}", directory.display());
            return Err(Error::new(ErrorKind::Source, message)
                .with_hint("run `agent-notes memory ingest` on it in a shell"));
        }
        if let Ok(Source::File(place) | Source::Folder(place)) = &source
            && is_memory(&file::real_path(place))
        {
            let message = format!("{name:?} is part of the memory itself");
            return Err(Error::new(ErrorKind::Source, message)
                .with_hint("`agent-notes memory query` searches it as it is"));
        }
        source
    }

    fn options(&self, context: &Context) -> source::Options {
        source::Options {
            allow_private: self.allow_private,
            keep_secrets: self.keep_secrets,
            confine_to: self.confine_to.clone(),
            ..source::Options::of(context)
        }
    }
}

/// Whether `place` holds people's memories, or is a folder of a project's notes.
fn is_memory(place: &std::path::Path) -> bool {
    let is_persons = |path: &std::path::Path| {
        person::owner(&format!("{}/", path.to_string_lossy().replace('\\', "/"))).is_some()
    };
    let mut inner = std::fs::read_dir(place).into_iter().flatten().flatten();
    let project = place.ancestors().skip(1).find(|above| is_project_folder(above));
    is_persons(place)
        || inner.any(|entry| is_persons(&entry.path()))
        || (place.is_dir()
            && project.is_some_and(|project| !place.starts_with(project.join("raw"))))
}

/// Fails outside wiki mode. `what` needs `raw/`.
fn require_wiki(context: &Context, what: &str) -> Result<()> {
    let layout = &context.scope.layout;
    if layout.keeps_sources() {
        return Ok(());
    }
    let message = format!("{what} needs wiki mode, and this is {} mode", layout.mode.name());
    Err(Error::new(ErrorKind::Config, message).with_hint(CHANGE_MODE))
}

const CHANGE_MODE: &str = "`agent-notes install --reconfigure` changes the mode";

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::env::Silent;

    #[test]
    fn confinement_refuses_what_lies_or_leads_outside_the_directory() {
        let top = tempfile::tempdir().unwrap();
        let mut env = Env::read(Arc::new(Silent)).unwrap();
        env.cwd = top.path().join("project");
        std::fs::create_dir_all(env.cwd.join("docs")).unwrap();
        std::os::unix::fs::symlink(top.path(), env.cwd.join("link")).unwrap();
        let access = Access { confine_to: Some(env.cwd.clone()), ..Access::default() };
        let open = |name: &str| access.open(&env, Input::Named(name.into()));
        assert_eq!(open("docs").unwrap(), Source::Folder(env.cwd.join("docs")));
        for name in ["..", "../missing", "link"] {
            assert!(open(name).unwrap_err().message.contains("is outside"), "{name}");
        }
    }
}
