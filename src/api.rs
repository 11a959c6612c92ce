//! The public library. Everything here is a promise, so it is small and hands out no inner type.

use std::path::Path;
use std::sync::Arc;

use crate::config::{Context, Flags, Mode, Scope, Settings};
use crate::continuity::people::{self, Fact};
use crate::env::{Env, Silent};
use crate::error::Result;
use crate::guard;

/// What one project remembers about its users, as the notes that `agent-notes memory remember` writes.
///
/// User ids are any text but the empty one, and `Ann` and `ann` are two users. Threads and processes
/// may share a vault. The `agent-notes` config is neither read nor written; the cache and the undo
/// history go to the same folders as the command's.
///
/// ```no_run
/// let memory = agent_notes::Memory::open("/srv/vault", "support")?;
/// memory.remember("ann@example.com", "Runs a bakery in Oslo", "context", 4)?;
/// let for_the_prompt = memory.recall("ann@example.com", 10)?;
/// # Ok::<(), agent_notes::Error>(())
/// ```
#[derive(Clone)]
pub struct Memory {
    context: Context,
    persona: Option<String>,
}

impl Memory {
    /// Opens the folder `project` of `vault`. Both are created by the first fact that is stored.
    pub fn open(vault: impl AsRef<Path>, project: &str) -> Result<Self> {
        let mut env = Env::read(Arc::new(Silent))?;
        let vault = env.absolute(vault);
        // The user's note templates are part of their config.
        env.config_dir = vault.join(".agent-notes");
        let is_wiki = vault.join(project).join("wiki").is_dir();
        let flags = Flags {
            mode: Some(Mode::of_folder(is_wiki)),
            vault: Some(vault),
            project: Some(project.to_owned()),
            ..Flags::default()
        };
        let settings = Settings::default();
        let mut scope = Scope::resolve(&env, &settings, &flags)?;
        // The folder is the service's, wherever its process happens to run.
        (scope.project.record, scope.project.claim, scope.makes_root) = (None, None, true);
        scope.check()?;
        Ok(Self { context: Context { env, settings, flags, scope }, persona: None })
    }

    /// The memory of another of the agent's characters. The default is `mind`.
    #[must_use]
    pub fn persona(&self, name: &str) -> Self {
        Self { context: self.context.clone(), persona: Some(name.to_owned()) }
    }

    /// Stores a fact, with any secret in it redacted. `kind` is a word such as `goal`, and
    /// `importance` goes from 1 to 5. An exact repeat adds nothing.
    pub fn remember(&self, user: &str, fact: &str, kind: &str, importance: u8) -> Result<()> {
        let fact = Fact {
            content: fact.to_owned(),
            kind: Some(kind.to_owned()),
            importance: Some(importance),
        };
        people::remember(&self.of(user)?, self.persona.as_deref(), &fact).map(drop)
    }

    /// Stores, and returns, the at most three facts that a model finds in `exchange`. `model_command`
    /// is a shell command that reads a prompt on stdin and prints the answer. A bad answer stores nothing.
    pub fn remember_from(
        &self,
        user: &str,
        exchange: &str,
        model_command: &str,
    ) -> Result<Vec<String>> {
        let mut context = self.of(user)?;
        context.settings.llm.command = Some(model_command.to_owned());
        let done = people::remember_from(&context, self.persona.as_deref(), exchange)?;
        Ok(done.report.memories.into_iter().map(|stored| stored.memory.content).collect())
    }

    /// A block for a prompt with at most `limit` facts, the most important first and then the
    /// newest. It is empty if nothing is known of the user.
    pub fn recall(&self, user: &str, limit: usize) -> Result<String> {
        let block = people::recall(&self.of(user)?, self.persona.as_deref(), limit)?.block();
        Ok(guard::outgoing(&block).into_owned())
    }

    fn of(&self, user: &str) -> Result<Context> {
        self.context.clone().for_user(Some(user.to_owned()))
    }
}
