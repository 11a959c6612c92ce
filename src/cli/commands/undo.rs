//! `memory undo`.

use crate::cli::App;
use crate::cli::output::{Style, remark, table};
use crate::error::Result;
use crate::ops::undo;
use crate::text::{count, one_line};

/// Reverse the last operation, unless that would discard a later edit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory undo
  agent-notes memory undo --list")]
pub struct Undo {
    /// Which operation, from --list. By default the last that no hook made
    id: Option<u64>,
    /// Show the operations that can be undone
    #[arg(long, conflicts_with = "id")]
    list: bool,
}

impl Undo {
    pub fn run(self, app: &App) -> Result<()> {
        let context = app.context()?;
        if !self.list {
            return app.out.done(&undo::run(&context, self.id)?, |report| {
                format!("Undid `{}` from {}\n", report.undone.operation, report.undone.time)
            });
        }
        app.out.report(&undo::list(&context), |history| {
            if history.operations.is_empty() {
                remark("There is nothing to undo.");
            }
            let row = |entry: &undo::Undoable| {
                let by = if entry.automatic { " (by a hook)" } else { "" };
                [
                    Style::Bold.paint(entry.id),
                    entry.time.clone(),
                    count(entry.files, "file"),
                    one_line(&entry.operation) + by,
                ]
            };
            table(&history.operations.iter().map(row).collect::<Vec<_>>())
        })
    }
}
