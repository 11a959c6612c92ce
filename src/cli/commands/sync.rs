//! `memory sync`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::cli::{App, Status, input, output};
use crate::error::Result;
use crate::sync::{self, Concern, ConflictKind, Exchanged, Question, Report, Request, Suspicion};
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
        /// Bring back the shared files that are missing, cut short or put back from an earlier copy here, instead of pushing that
        #[arg(long)]
        restore: bool,
        /// Push these files, or without any all files, although they seem to hold a secret
        #[arg(long, value_name = "FILE", num_args = 0..)]
        keep_secrets: Option<Vec<String>>,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<Status> {
        let Self::Sync { remote, restore, keep_secrets } = self;
        let request = Request { remote, restore, keep_secrets, sends_markers: app.yes };
        let done = sync::run(&app.context()?, &request, &|question| confirm(app, question))?;
        app.out.report(&done, |done| {
            let report = &done.report;
            let each = |verb: &str, files: &BTreeSet<PathBuf>| {
                files.iter().map(|file| format!("{verb} {}\n", app.path(file))).collect::<String>()
            };
            let pushes = each("Would push", &report.outcome.pushed)
                + &each("Would commit", &report.outcome.waiting);
            let end = match &done.changes {
                None => return summary(report) + &remarks(app, report) + &trash(&report.outcome),
                Some(changes) if changes.is_empty() && !pushes.is_empty() => {
                    "Dry run: nothing was written.\n".to_owned()
                }
                Some(changes) => output::dry_run(changes),
            };
            pushes + &remarks(app, report) + &end
        })?;
        let held = &done.report.outcome.held;
        for file in held {
            let (path, line) = (app.path(&file.path), file.line);
            output::remark(match file.reason {
                Suspicion::Secret => format!(
                    "Not pushed: {path}:{line} seems to hold a secret. Take it out, or if it is none, run `agent-notes memory sync --keep-secrets {}`",
                    shell_words::quote(&path)
                ),
                Suspicion::ConflictMarkers => format!(
                    "Not pushed: {path}:{line} has conflict markers. Keep the right lines, or share it as it is with `sync --yes`"
                ),
            });
        }
        let has_secret = held.iter().any(|file| file.reason == Suspicion::Secret);
        Ok(if has_secret { Status::Problems } else { Status::Done })
    }
}

fn confirm(app: &App, question: &Question) -> Result<()> {
    let (files, remote) = (count(question.files.len(), "file"), &question.remote);
    let list: String = question.files.iter().map(|file| format!("\n  {file}")).collect();
    let (found, asked) = match question.concern {
        Concern::FirstPush => {
            output::remark(format!("The first push shares:{list}"));
            return input::confirm(&format!("Push {files} to {remote}?"), app.yes);
        }
        Concern::MassDeletion => {
            ("Shared, but missing here", format!("Delete {files} from {remote}"))
        }
        Concern::CutShort => {
            ("Emptied or cut short here", format!("Push what is left of {files} to {remote}"))
        }
        Concern::PutBack => (
            "Older here than at the last sync, as if put back from a copy",
            format!("Take back the later work on {files} on {remote}"),
        ),
    };
    output::remark(format!("{found}:{list}"));
    input::confirm(&format!("{asked}, for everyone?"), app.yes).map_err(|error| {
        error.with_hint("`sync --restore` brings the team's versions back; `sync --yes` goes ahead")
    })
}

fn trash(outcome: &Exchanged) -> String {
    let line =
        |trash: &PathBuf| format!("What the pull removed or replaced is in {}\n", trash.display());
    outcome.trash.as_ref().map(line).unwrap_or_default()
}

fn summary(report: &Report) -> String {
    let Report { remote, project, outcome, .. } = report;
    let files = |files: &BTreeSet<PathBuf>| count(files.len(), "file");
    let mut text = match (outcome.offline, outcome.pulled.len() + outcome.pushed.len()) {
        (true, _) if outcome.waiting.is_empty() => "Nothing to commit\n".to_owned(),
        (true, _) => {
            format!("Committed {}, to be pushed by the next sync\n", files(&outcome.waiting))
        }
        (false, 0) if outcome.held.is_empty() => format!("Up to date with {remote}\n"),
        (false, _) => format!(
            "Synced with {remote}: pulled {}, pushed {}\n",
            files(&outcome.pulled),
            files(&outcome.pushed)
        ),
    };
    if let Some(directory) = &report.pinned {
        let mode = report.mode.name();
        text += &format!("Pinned project {project} in {mode} mode to {}\n", directory.display());
    }
    text
}

fn remarks(app: &App, report: &Report) -> String {
    let outcome = &report.outcome;
    let mut lines = Vec::new();
    if let Some(cause) = &outcome.offline_cause {
        lines.push(format!("Offline: cannot reach {} ({cause})", report.remote));
    }
    if outcome.caught_up {
        lines.push("The vault was older than the last sync, as if put back from a copy, and has caught up.".into());
    }
    for edit in &outcome.followed {
        lines.push(format!(
            "  an edit of {} followed it to {}",
            app.path(&edit.from),
            app.path(&edit.path)
        ));
    }
    for conflict in &outcome.conflicts {
        let (path, copy) = (app.path(&conflict.path), app.path(&conflict.copy));
        lines.push(match conflict.kind {
            ConflictKind::BothChanged => format!("  conflict: {path} has the team's version; yours is in {copy}"),
            ConflictKind::SameName => format!("  conflict: {path} is another note for the team; yours is in {copy}"),
            ConflictKind::Consolidated => format!("  conflict: an edited note was merged into {path}; the edit is in {copy}"),
            ConflictKind::PerhapsMoved => format!(
                "  conflict: {copy} was edited on one side and keeps the edit; the other deleted it, or moved it to {path}"
            ),
        });
    }
    for file in &outcome.revived {
        lines.push(format!(
            "  conflict: {} was deleted on one side and changed on the other; it is kept",
            app.path(file)
        ));
    }
    lines.extend(outcome.skipped.iter().map(|it| format!("  skipped {}: {}", it.name, it.reason)));
    lines.into_iter().map(|line| line + "\n").collect()
}
