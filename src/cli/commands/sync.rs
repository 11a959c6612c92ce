//! `memory sync`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::cli::{App, Status, input, output};
use crate::error::Result;
use crate::sync::{self, Concern, Question, Report, Request};
use crate::text::count;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Share this project's notes with a team through git: commit, merge and push
    #[command(
        after_help = "Sessions and other personal notes stay here; see the setting sync.share. Examples:
  agent-notes memory sync --remote git@example.com:team/shop-notes.git
  agent-notes memory sync
  agent-notes memory sync --dry-run"
    )]
    Sync {
        /// Share the project in this empty repository, or join the one that it holds. Needed once
        #[arg(long, value_name = "URL")]
        remote: Option<String>,
        /// Bring back the shared files that are missing here, instead of deleting them for everyone
        #[arg(long)]
        restore: bool,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<Status> {
        let Self::Sync { remote, restore } = self;
        let request = Request { remote, restore };
        let done = sync::run(&app.context()?, &request, &|question| confirm(app, question))?;
        app.out.report(&done, |done| {
            let report = &done.report;
            let each = |verb: &str, files: &BTreeSet<PathBuf>| {
                files.iter().map(|file| format!("{verb} {}\n", app.path(file))).collect::<String>()
            };
            let pushes =
                each("Would push", &report.pushed) + &each("Would commit", &report.waiting);
            let end = match &done.changes {
                None => return summary(report) + &remarks(app, report),
                Some(changes) if changes.is_empty() && !pushes.is_empty() => {
                    "Dry run: nothing was written.\n".to_owned()
                }
                Some(changes) => output::dry_run(changes),
            };
            pushes + &remarks(app, report) + &end
        })?;
        Ok(Status::Done)
    }
}

fn confirm(app: &App, question: &Question) -> Result<()> {
    let (files, remote) = (count(question.files.len(), "file"), &question.remote);
    let list: String = question.files.iter().map(|file| format!("\n  {file}")).collect();
    match question.concern {
        Concern::FirstPush => {
            output::remark(format!("The first push shares:{list}"));
            input::confirm(&format!("Push {files} to {remote}?"), app.yes)
        }
        Concern::MassDeletion => {
            output::remark(format!("Shared, but missing here:{list}"));
            input::confirm(&format!("Delete {files} from {remote}, for everyone?"), app.yes)
                .map_err(|error| {
                    error.with_hint("`sync --restore` brings them back; `sync --yes` deletes them")
                })
        }
    }
}

fn summary(report: &Report) -> String {
    let Report { remote, project, .. } = report;
    let files = |files: &BTreeSet<PathBuf>| count(files.len(), "file");
    let mut text = match (report.offline, report.pulled.len() + report.pushed.len()) {
        (true, _) if report.waiting.is_empty() => "Nothing to commit\n".to_owned(),
        (true, _) => {
            format!("Committed {}, to be pushed by the next sync\n", files(&report.waiting))
        }
        (false, 0) => format!("Up to date with {remote}\n"),
        (false, _) => format!(
            "Synced with {remote}: pulled {}, pushed {}\n",
            files(&report.pulled),
            files(&report.pushed)
        ),
    };
    if let Some(directory) = &report.pinned {
        let mode = report.mode.name();
        text += &format!("Pinned project {project} in {mode} mode to {}\n", directory.display());
    }
    text
}

fn remarks(app: &App, report: &Report) -> String {
    let offline = report
        .offline_cause
        .iter()
        .map(|cause| format!("Offline: cannot reach {} ({cause})\n", report.remote));
    let conflicts = report.conflicts.iter().map(|conflict| {
        let (path, copy) = (app.path(&conflict.path), app.path(&conflict.copy));
        format!("  conflict: {path} has the team's version; yours is in {copy}\n")
    });
    let skipped = report.skipped.iter().map(|it| format!("  skipped {}: {}\n", it.name, it.reason));
    offline.chain(conflicts).chain(skipped).collect()
}
