//! Which moments of a session may be kept. A session can move between directories, so the rules of
//! `hooks.off` are asked for each moment, not once for the session.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::config::{Context, HookTask};
use crate::source::transcript::Moment;
use crate::text::path;

pub struct Consent<'a> {
    context: &'a Context,
    task: HookTask,
    /// For each directory that was asked about, whether the task may be done there.
    directories: HashMap<PathBuf, bool>,
    /// What the names of files start from.
    tops: Vec<PathBuf>,
}

impl<'a> Consent<'a> {
    pub fn new(context: &'a Context, task: HookTask) -> Self {
        let repository = context.scope.repository.as_ref();
        let tops = repository.map_or_else(|| vec![context.env.cwd.clone()], |it| it.work_trees());
        Self { context, task, directories: HashMap::default(), tops }
    }

    pub fn allows(&mut self, moment: &Moment) -> bool {
        moment.directory.as_deref().is_none_or(|directory| self.allows_in(directory))
    }

    pub fn allows_in(&mut self, directory: &Path) -> bool {
        if !self.context.settings.hooks.has_rules() {
            return true;
        }
        if let Some(known) = self.directories.get(directory) {
            return *known;
        }
        // A rule may name the project of that directory, which need not be this one.
        let there = self.context.in_directory(directory);
        let is_allowed = there.is_ok_and(|there| !there.is_ruled_out(self.task, directory));
        self.directories.insert(directory.to_owned(), is_allowed);
        is_allowed
    }

    /// A file that was edited at `moment`, from the top of its work tree. `None` if it lies outside
    /// the project, or a rule covers it.
    pub(super) fn file_name(&self, moment: &Moment, file: &Path) -> Option<String> {
        let directory = moment.directory.as_deref().unwrap_or(&self.context.env.cwd);
        let file = self.context.env.absolute(directory.join(file));
        if self.context.is_ruled_out(self.task, &file) {
            return None;
        }
        let names = self.tops.iter().filter_map(|top| path::within(top, &file));
        let name = names.min_by_key(String::len).or_else(|| path::within(directory, &file));
        name.filter(|name| !name.is_empty())
    }
}
