//! `memory open`.

use crate::cli::App;
use crate::error::Result;
use crate::ops::open;

/// Open a note, or the catalog, in Obsidian
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory open
  agent-notes memory open \"Prices are integer cents\" --print")]
pub struct Open {
    /// A path, file stem, title or alias
    note: Option<String>,
    /// Only print the obsidian:// address
    #[arg(long)]
    print: bool,
}

impl Open {
    pub fn run(self, app: &App) -> Result<()> {
        let launch = !self.print && !app.flags.dry_run;
        app.out.report(&open::run(&app.context()?, self.note.as_deref(), launch)?, |report| {
            format!("{}\n", report.uri)
        })
    }
}
