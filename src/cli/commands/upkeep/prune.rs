//! `memory prune` and `memory restore`.

use crate::cli::App;
use crate::cli::output::{Style, table};
use crate::error::Result;
use crate::guard;
use crate::text::count;
use crate::upkeep::{prune, restore};

/// Archive the notes that have expired or were never of use
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory prune --dry-run
  agent-notes memory prune --days 90 --max-summaries 20")]
pub struct Prune {
    /// Archive an unused capture or faded note only if it is older than this
    #[arg(long, value_name = "N", default_value_t = prune::DEFAULT_DAYS)]
    days: u32,
    /// Keep this many of the newest summaries
    #[arg(long, value_name = "N", default_value_t = prune::DEFAULT_SUMMARIES)]
    max_summaries: usize,
}

impl Prune {
    pub fn run(self, app: &App) -> Result<()> {
        let request = prune::Request {
            days: self.days,
            max_summaries: self.max_summaries,
            ..Default::default()
        };
        app.out.report(&prune::run(&app.context()?, &request)?, |done| {
            let row = |note: &prune::Archived| {
                let title = guard::shortened(&note.title, 100).into_owned();
                [
                    Style::Cyan.paint(note.reason.describe()),
                    title,
                    Style::Dim.paint(app.path(&note.from)),
                ]
            };
            let rows: Vec<_> = done.report.archived.iter().map(row).collect();
            let notes = count(rows.len(), "note");
            let outcome = match done.changes {
                _ if rows.is_empty() => "Nothing to prune.".to_owned(),
                Some(_) => format!("Dry run: would archive {notes}."),
                None => {
                    format!("Archived {notes}. `agent-notes memory restore NOTE` brings one back.")
                }
            };
            format!("{}{outcome}\n", table(&rows))
        })
    }
}

/// Bring a note back from the archive, with its links
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory query --all webhook timeout
  agent-notes memory restore \"Webhook timeout\"")]
pub struct Restore {
    /// An archived note's title or file stem, or the path that it has or had
    note: String,
}

impl Restore {
    pub fn run(self, app: &App) -> Result<()> {
        let done = restore::run(&app.context()?, &restore::Request { note: self.note })?;
        app.out.done(&done, |report| format!("Restored: {}\n", report.path.display()))
    }
}
