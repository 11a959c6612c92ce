//! The settings of hooks. One is on where its switch is on and no rule of `hooks.off` covers it.

use std::path::Path;

use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

use super::Context;
use crate::text::same_name;

pub(super) const KEYS: &[(&str, &str)] = &[
    ("hooks.brief", "give the brief at the start of a session and after compaction"),
    ("hooks.subagents", "give a subagent a much shorter brief"),
    ("hooks.remind", "recall the notes that match a prompt"),
    ("hooks.capture", "keep the decisions, lessons, preferences and facts that a prompt states"),
    ("hooks.files", "recall the notes about a file when it is first read"),
    ("hooks.errors", "recall the error or mistake that matches a failed command"),
    ("hooks.plan", "keep an approved plan as a decision note"),
    ("hooks.checkpoint", "save a checkpoint before compaction"),
    ("hooks.summary", "add a summary to the session note when the session ends"),
    ("hooks.conversation", "keep the prose of each session as a note that `query` finds"),
    (
        "hooks.conversation_days",
        "delete a conversation this many days after its last turn; 0 is never",
    ),
    ("hooks.distil", "have the model command write notes from a kept conversation when it ends"),
    ("hooks.distil_calls", "the most calls of the model command that distilling makes in a day"),
    ("hooks.nudge", "suggest that the agent save what it found, after a hard fix or a commit"),
    ("hooks.extract", "have the model command find facts about you after each reply"),
    ("hooks.upkeep", "back up and prune weekly, and mention groups worth merging"),
    ("hooks.prune_shared", "let the weekly upkeep prune a shared project too"),
    ("hooks.off", "where hooks are off, as HOOK@PROJECT or HOOK@PATH-PATTERN; `all` is every hook"),
];

/// One thing that hooks do, which can be switched off by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum HookTask {
    Brief,
    Subagents,
    Remind,
    Capture,
    Files,
    Errors,
    Plan,
    Checkpoint,
    Summary,
    Conversation,
    Distil,
    Nudge,
    Extract,
    Upkeep,
}

impl HookTask {
    /// Its setting.
    pub fn key(self) -> String {
        format!("hooks.{self:?}").to_lowercase()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Hooks {
    brief: bool,
    subagents: bool,
    remind: bool,
    capture: bool,
    files: bool,
    errors: bool,
    plan: bool,
    checkpoint: bool,
    summary: bool,
    conversation: bool,
    pub conversation_days: u32,
    distil: bool,
    pub distil_calls: u32,
    nudge: bool,
    extract: bool,
    upkeep: bool,
    pub prune_shared: bool,
    off: Vec<Rule>,
}

impl Default for Hooks {
    fn default() -> Self {
        Self {
            brief: true,
            subagents: true,
            remind: true,
            capture: true,
            files: true,
            errors: true,
            plan: true,
            checkpoint: true,
            summary: true,
            conversation: false,
            conversation_days: 0,
            distil: false,
            distil_calls: 20,
            nudge: true,
            extract: false,
            upkeep: true,
            prune_shared: false,
            off: Vec::new(),
        }
    }
}

impl Hooks {
    /// Whether `hooks.off` has any rule.
    pub fn has_rules(&self) -> bool {
        !self.off.is_empty()
    }

    /// Its switch, which holds wherever no rule does.
    pub fn switch(&self, task: HookTask) -> bool {
        match task {
            HookTask::Brief => self.brief,
            HookTask::Subagents => self.subagents,
            HookTask::Remind => self.remind,
            HookTask::Capture => self.capture,
            HookTask::Files => self.files,
            HookTask::Errors => self.errors,
            HookTask::Plan => self.plan,
            HookTask::Checkpoint => self.checkpoint,
            HookTask::Summary => self.summary,
            HookTask::Conversation => self.conversation,
            HookTask::Distil => self.distil,
            HookTask::Nudge => self.nudge,
            HookTask::Extract => self.extract,
            HookTask::Upkeep => self.upkeep,
        }
    }
}

impl Context {
    /// Whether hooks do this in the working directory.
    pub fn is_on(&self, task: HookTask) -> bool {
        self.is_on_for(task, &self.env.cwd)
    }

    /// Whether hooks do this in this project, for the file or folder at `path`.
    pub fn is_on_for(&self, task: HookTask, path: &Path) -> bool {
        if !self.settings.hooks.switch(task) {
            log::debug!("hook: the setting {} is off", task.key());
            return false;
        }
        !self.is_ruled_out(task, path)
    }

    /// Whether a rule of `hooks.off` forbids this, whatever its switch says.
    pub fn is_ruled_out(&self, task: HookTask, path: &Path) -> bool {
        let rule = self.settings.hooks.off.iter().find(|rule| rule.covers(self, task, path));
        if let Some(rule) = rule {
            log::debug!("hook: {} is off here, by the rule {}", task.key(), rule.text);
        }
        rule.is_some()
    }
}

/// `HOOK`, `HOOK@PROJECT` or `HOOK@PATH-PATTERN`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Rule {
    text: String,
    /// `None` is every one.
    task: Option<HookTask>,
}

impl Rule {
    fn covers(&self, context: &Context, task: HookTask, path: &Path) -> bool {
        if self.task.is_some_and(|own| own != task) {
            return false;
        }
        let Some((_, place)) = self.text.split_once('@') else { return true };
        if !place.contains(['/', '*', '~']) {
            return same_name(place, &context.scope.project.name);
        }
        let home = crate::platform::canonical(&context.env.home)
            .unwrap_or_else(|_| context.env.home.clone());
        let pattern = match place.strip_prefix('~') {
            Some(rest) => format!("{}{rest}", globset::escape(&home.to_string_lossy())),
            None if Path::new(place).has_root() => place.to_owned(),
            None => format!("**/{place}"),
        };
        // A pattern covers what lies below it, so `work/**` means `work` itself as well.
        let pattern = pattern.trim_end_matches("/**").trim_end_matches('/');
        GlobBuilder::new(pattern).literal_separator(true).build().is_ok_and(|glob| {
            let glob = glob.compile_matcher();
            path.ancestors().any(|folder| glob.is_match(folder))
        })
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (name, place) = text.split_once('@').unwrap_or((&text, "*"));
        let task = (name != "all").then(|| clap::ValueEnum::from_str(name, true)).transpose();
        let task = task.map_err(|_| {
            format!("{name:?} is not a hook; write a rule such as capture@shop or all@~/clients")
        })?;
        if place.is_empty() {
            return Err(format!("{text:?} needs a project or a path pattern after the @"));
        }
        globset::Glob::new(place).map_err(|error| error.to_string())?;
        Ok(Self { text, task })
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.text
    }
}
