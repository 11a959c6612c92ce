//! Settings, layouts, and which folder a command works on. Nothing here writes: an edit of the
//! settings is returned as text.

mod agent_files;
mod beside;
mod hook_settings;
mod layout;
pub mod obsidian;
pub mod person;
mod project;
mod python;
mod scope;
mod settings;
mod upkeep_settings;

pub use agent_files::is_agent_file;
pub use layout::{Catalog, Filing, GLOBAL, Layout, Mode};
pub use project::{RECORD, Reason, is_project_folder};
pub use scope::{Beside, Flags, Scope, Storage};
pub use settings::{
    ConfigFile, DEFAULT_MODEL, DEFAULT_SHARE, IngestSettings, Personal, Settings, Severity, keys,
};

pub use self::hook_settings::{HookTask, Hooks};
pub use self::upkeep_settings::Upkeep;
use crate::env::Env;
use crate::error::Result;

/// Everything that an operation needs to know about where and how it runs.
#[derive(Clone)]
pub struct Context {
    pub env: Env,
    pub settings: Settings,
    pub flags: Flags,
    pub scope: Scope,
}

impl Context {
    pub fn new(env: Env, flags: Flags) -> Result<Self> {
        let mut settings = ConfigFile::settings(&env)?;
        let command = env.var("AGENT_NOTES_LLM").map(str::to_owned).or(settings.llm.command);
        settings.llm.command = command.filter(|line| !line.trim().is_empty());
        let scope = Scope::resolve(&env, &settings, &flags)?;
        log::debug!(
            "scope: {} mode, project {} ({}), in {}",
            scope.layout.mode.name(),
            scope.project.name,
            scope.project.reason.describe(),
            scope.folder.display()
        );
        Ok(Self { env, settings, flags, scope })
    }

    /// The same context, in which a vault opens without the files that symlinks bring in from outside.
    pub fn confined(&self) -> Self {
        let mut confined = self.clone();
        confined.flags.confined = true;
        confined
    }

    /// The context that a command with the same flags would have in `directory`.
    pub fn in_directory(&self, directory: &std::path::Path) -> Result<Self> {
        let mut env = self.env.clone();
        env.cwd = directory.to_owned();
        Self::new(env, self.flags.clone())
    }

    /// The id of the active session: ours, or else the host's.
    pub fn session(&self) -> Option<&str> {
        let variables = [
            "AGENT_NOTES_SESSION",
            "CLAUDE_CODE_SESSION_ID",
            "CODEX_THREAD_ID",
            "GEMINI_SESSION_ID",
        ];
        let named = self.flags.session.as_deref().filter(|id| !id.trim().is_empty());
        named.or_else(|| variables.iter().find_map(|name| self.env.var(name)))
    }
}
