//! Plans, threads, checkpoints, people and the brief.

mod brief;
mod checkpoint;
mod people;
mod plan;
mod stats;
mod thread;

use crate::cli::{App, Status};
use crate::continuity::preference::Stated;
use crate::error::Result;
use crate::write::Action;

#[derive(clap::Subcommand)]
pub enum Command {
    Brief(brief::Brief),
    Plan(plan::Plan),
    Thread(thread::Thread),
    Checkpoint(checkpoint::Checkpoint),
    Resume(checkpoint::Resume),
    Remember(people::Remember),
    Recall(people::Recall),
    Profile(people::Profile),
    Stats(stats::Stats),
}

impl Command {
    pub fn run(self, app: &App) -> Result<Status> {
        let done = match self {
            Self::Brief(command) => command.run(app),
            Self::Plan(command) => command.run(app),
            Self::Thread(command) => command.run(app),
            Self::Checkpoint(command) => command.run(app),
            Self::Resume(command) => command.run(app),
            Self::Remember(command) => command.run(app),
            Self::Recall(command) => command.run(app),
            Self::Profile(command) => command.run(app),
            Self::Stats(command) => command.run(app),
        };
        done.map(Status::from)
    }
}

/// What became of a preference, with the old one beside the new.
pub(super) fn stated(stated: &Stated) -> String {
    let new = &stated.preference.text;
    let old: String = stated
        .superseded
        .iter()
        .map(|old| format!("  old: {} ({})\n", old.text, old.path.display()))
        .collect();
    match stated.action {
        _ if !old.is_empty() => format!("Preference superseded:\n{old}  new: {new}\n"),
        Action::Created => format!("New preference: {new}\n"),
        _ => format!("Preference reinforced: {new}\n"),
    }
}
