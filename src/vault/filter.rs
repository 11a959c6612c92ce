//! The one filter, shared by every command that selects notes.

use super::{Entry, Vault};
use crate::error::Result;
use crate::note::{Kind, keys};
use crate::text::date::{self, DAY};
use crate::text::{fold_case, same_name};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// A note must have one of these.
    pub types: Vec<String>,
    /// A note must have all of these, or tags below them.
    pub tags: Vec<String>,
    pub agent: Option<String>,
    pub entity: Option<String>,
    /// Only what a hook captured.
    pub auto: bool,
    /// A date, a time, or an age such as `7d`.
    pub since: Option<String>,
    /// The same. A date includes its whole day.
    pub until: Option<String>,
    /// Let archived notes pass too.
    pub archived: bool,
}

impl Filter {
    /// Checks the filter, and returns the test that it stands for.
    pub fn matcher<'a>(&'a self, vault: &'a Vault) -> Result<impl Fn(&Entry) -> bool + Sync + 'a> {
        let is_type = |note: &Entry, name: &str| match Kind::from_name(name) {
            Some(kind) => note.kind() == Some(kind),
            None => note.property(keys::TYPE).is_some_and(|own| same_name(own, name)),
        };
        // A vault may have types of its own.
        let is_here = |name: &str| {
            name == Kind::Conversation.name() || vault.notes.iter().any(|note| is_type(note, name))
        };
        for name in self.types.iter().filter(|name| !is_here(name)) {
            Kind::parse(name)
                .map_err(|error| error.with_hint("no note here has that type either"))?;
        }
        let now = vault.context.env.now();
        let since = self.since.as_deref().map(|text| date::moment(text, now, 0)).transpose()?;
        let until =
            self.until.as_deref().map(|text| date::moment(text, now, DAY - 1)).transpose()?;
        Ok(move |note: &Entry| {
            let agent =
                || note.property(keys::AGENT).or(vault.context.scope.layout.agent_of(&note.path));
            let is_about = |wanted: &String| {
                let entities = note.summary().properties.list(keys::ENTITY);
                entities.iter().any(|entity| same_name(entity, wanted.trim()))
            };
            vault.applies_here(note)
                && (self.archived || !note.card.standing.archived)
                && (!self.auto || note.card.standing.automatic)
                && (self.types.is_empty() || self.types.iter().any(|name| is_type(note, name)))
                && since.is_none_or(|since| note.time() >= since)
                && until.is_none_or(|until| note.time() <= until)
                && self
                    .agent
                    .as_ref()
                    .is_none_or(|wanted| agent().is_some_and(|agent| same_name(agent, wanted)))
                && self.tags.iter().all(|tag| note.has_tag(tag))
                && self.entity.as_ref().is_none_or(is_about)
        })
    }
}

impl Vault<'_> {
    /// Local mode has one folder for all projects, in which checkpoints, plans, threads,
    /// conversations and people belong to the project that they name. Preferences and conversations
    /// are those of the person at the keyboard. All other notes apply wherever they are in scope.
    pub fn applies_here(&self, note: &Entry) -> bool {
        let is_scoped = note.card.standing.plan
            || note.is_conversation()
            || matches!(note.kind(), Some(Kind::Checkpoint | Kind::Thread | Kind::Memory));
        let is_anothers = matches!(note.kind(), Some(Kind::Preference | Kind::Conversation))
            && self.context.flags.user.is_some();
        !is_anothers && (!is_scoped || self.is_of_project(note))
    }

    /// `false` for a note of local mode that was written in another project.
    pub fn is_of_project(&self, note: &Entry) -> bool {
        self.scope.layout.has_project_folders()
            || self.scope.is_plain()
            || note.card.standing.may_be_of(&self.scope.project.name)
            || self.is_global(&note.path)
    }
}

impl Entry {
    /// Whether it has `tag`, or one below it: `a` finds `a/b`.
    pub fn has_tag(&self, tag: &str) -> bool {
        let wanted = fold_case(tag.trim().trim_start_matches('#'));
        self.summary().tags.iter().any(|own| {
            fold_case(own)
                .strip_prefix(&*wanted)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }
}
