//! What the hooks do. An event is a few steps, and one that fails takes no other with it.
//! Whatever is said or written is first claimed in the session's state, so hooks that run side by
//! side do it once.

mod conversation;
mod keeping;
mod matching;
mod opening;
mod remind;
mod state;
mod weekly;
mod work;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::state::{SessionState, StateFile};
use crate::config::{Context, HookTask, Reason};
use crate::env::Env;
use crate::error::{Error, Result};
use crate::hosts::{Host, failures};
use crate::store;

/// How a session comes to start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Start {
    #[default]
    Fresh,
    /// It still holds what it was told before.
    Resumed,
    Compacted,
}

/// What a tool call came to.
#[derive(Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Other,
    Edited(Vec<PathBuf>),
    /// A command's output.
    Failed(String),
    /// The plan that the user approved.
    Planned(String),
}

/// Work that is too slow for a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Extract,
    Upkeep,
}

impl Job {
    pub fn name(self) -> &'static str {
        match self {
            Self::Extract => "background-extract",
            Self::Upkeep => "background-upkeep",
        }
    }
}

#[derive(Default)]
pub struct Outcome {
    /// For the model.
    pub context: String,
    /// Lines for the user.
    pub told: Vec<String>,
    /// To be started in the background.
    pub job: Option<Job>,
    pub failures: Vec<Error>,
}

impl Outcome {
    /// The result of a step, or nothing if it failed.
    fn step<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.failures.push(error);
            T::default()
        })
    }

    fn add_context(&mut self, text: Result<String>) {
        let text = self.step(text);
        self.context += &text;
    }
}

/// One conversation in a host.
pub struct Session<'a> {
    context: &'a Context,
    host: Host,
    /// A subagent has a context of its own, so it has not seen what the main one was shown.
    agent: &'a str,
    state: StateFile<'a, SessionState>,
}

impl<'a> Session<'a> {
    pub fn new(context: &'a Context, host: Host, agent: Option<&'a str>) -> Self {
        Self {
            context,
            host,
            agent: agent.unwrap_or_default(),
            state: StateFile::of_session(context),
        }
    }

    pub fn start(&self, start: Start) -> Outcome {
        let mut outcome = Outcome::default();
        if outcome.step(opening::claim(self, start)) {
            outcome.add_context(opening::give(self));
            if self.context.is_on(HookTask::Brief) {
                outcome.add_context(weekly::mention_groups(self));
            }
            outcome.job = outcome.step(weekly::claim(self));
            state::prune(self.context);
        }
        outcome
    }

    pub fn prompt(&self, prompt: &str) -> Outcome {
        let mut outcome = Outcome::default();
        let typed = conversation::own_words(prompt);
        // Gemini CLI starts no session after it has compacted one.
        if outcome.step(work::heard(self, &typed)) && self.host == Host::Gemini {
            outcome.add_context(opening::give(self));
        }
        // Cursor takes no context with a prompt. Reminders come first, so that none is of this prompt's captures.
        if self.host != Host::Cursor && outcome.context.is_empty() {
            outcome.add_context(remind::of_prompt(self, &typed));
        }
        keeping::from_prompt(self, &typed, &mut outcome);
        outcome
    }

    pub fn tool(&self, tool: &Tool) -> Outcome {
        let mut outcome = Outcome::default();
        match tool {
            Tool::Edited(files) => {
                let real = |file| store::file::real_path(&self.context.env.absolute(file));
                let files: Vec<PathBuf> = files.iter().take(20).map(real).collect();
                outcome.step(work::edited(self, &files));
                outcome.add_context(remind::of_files(self, &files));
            }
            Tool::Failed(output) => outcome.add_context(remind::of_failure(self, output)),
            Tool::Planned(plan) => outcome.told = outcome.step(work::plan(self, plan)),
            Tool::Other => {}
        }
        outcome
    }

    pub fn compact(&self, transcript: Option<&Path>) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.step(self.state.update(SessionState::compact));
        outcome.step(work::checkpoint(self, transcript));
        outcome
    }

    pub fn stop(&self, transcript: Option<&Path>, reply: &str) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.step(work::replied(self, reply));
        outcome.job = outcome.step(keeping::claim_extraction(self, transcript));
        outcome
    }

    pub fn end(&self, transcript: Option<&Path>) -> Outcome {
        let mut outcome = Outcome::default();
        keeping::from_prompt(self, "", &mut outcome);
        outcome.step(work::summary(self, transcript));
        outcome
    }

    pub fn work(&self, job: Job) -> Outcome {
        let mut outcome = Outcome::default();
        outcome.step(match job {
            Job::Extract => keeping::extract(self),
            Job::Upkeep => weekly::run(self),
        });
        outcome
    }

    /// Whether this is a git repository or an initialised project, rather than any directory.
    fn is_in_project(&self) -> bool {
        let Context { env, settings, scope, .. } = self.context;
        let is_named = !matches!(scope.project.reason, Reason::Directory | Reason::PythonTool);
        let is_pinned = env.cwd.to_str().is_some_and(|cwd| settings.pins.contains_key(cwd));
        let has_folder = scope.folder != scope.root && scope.folder.is_dir();
        let is_project = scope.repository.is_some() || is_named || is_pinned || has_folder;
        if !is_project {
            log::debug!(
                "hook: {} is no repository and no project, so no note is written for it",
                env.cwd.display()
            );
        }
        is_project
    }

    fn may_write(&self, task: HookTask) -> bool {
        self.context.is_on(task) && self.is_in_project()
    }

    /// A file as notes name it: from the top of the repository. `None` if it lies outside.
    fn file_name(&self, file: &Path) -> Option<String> {
        crate::vault::fingerprint::locate(self.context, file).filter(|name| !name.is_empty())
    }
}

/// The first time only: that the Python tool's guard is gone.
pub fn guard_notice(env: &Env) -> Option<String> {
    let folder = failures::folder(env);
    crate::platform::create_private_folder(&folder).ok()?;
    std::fs::File::create_new(folder.join("guard-notice")).ok()?;
    Some(
        "agent-notes: the `guard-credentials` hook no longer guards anything, so the agent can read \
         .env files and keys. Remove it from settings.json, and add rules such as \"Read(**/.env)\" \
         to `permissions.deny`."
            .to_owned(),
    )
}
