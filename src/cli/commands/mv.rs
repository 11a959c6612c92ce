//! `memory mv`.

use crate::cli::App;
use crate::error::Result;
use crate::ops::mv;

/// Rename or move a note, attachment or folder, and rewrite every link to and from it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory mv Queue Jobs
  agent-notes memory mv \"Prices are integer cents\" Patterns/
  agent-notes memory mv \"Pasted image 1.png\" images/flow.png
  agent-notes memory mv Drafts/ Writing/Drafts")]
pub struct Mv {
    /// A note's path, file stem, title or alias, an attachment's path or name, or a folder's path
    note: String,
    /// A new name, or a path from the project's folder
    new: String,
}

impl Mv {
    pub fn run(self, app: &App) -> Result<()> {
        app.out.done(&mv::run(&app.context()?, &self.note, &self.new)?, |report| {
            let relinked: String = report
                .relinked
                .iter()
                .map(|path| format!("  links rewritten in {}\n", app.path(path)))
                .collect();
            let unmended: String = report
                .unmended
                .iter()
                .map(|it| {
                    format!(
                        "  check by hand: {}:{} may name the old place\n",
                        app.path(&it.path),
                        it.line
                    )
                })
                .collect();
            let (from, to) = (app.path(&report.from), app.path(&report.path));
            format!("Moved {from} to {to}\n{relinked}{unmended}")
        })
    }
}
