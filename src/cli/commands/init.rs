//! `memory init` and `memory index`.

use crate::cli::App;
use crate::error::Result;
use crate::ops::init;
use crate::text::count;
use crate::write;

/// Make this project's folders, and pin --project, --mode and --vault to this directory
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory init
  agent-notes memory init --mode wiki --vault ~/team-wiki --project shop")]
pub struct Init {
    /// In a vault that exists, add graph colours, a graph filter and a Bases view of recent notes
    #[arg(long)]
    obsidian_settings: bool,
}

impl Init {
    pub fn run(self, app: &App) -> Result<()> {
        app.out.done(&init::run(&app.context()?, self.obsidian_settings)?, |report| {
            let mut text = format!("Initialized {} memory in {}\n", report.place.mode.name(), report.place.folder.display());
            text.extend(report.pinned.as_ref().map(|directory| format!("Pinned to {}\n", directory.display())));
            if report.offers_obsidian_settings {
                text += "Obsidian's settings were left alone. For graph colours, a graph without the catalog and a view of recent notes, run:\n  agent-notes memory init --obsidian-settings\n";
            }
            text
        })
    }
}

/// Regenerate the catalog after notes were changed by hand
#[derive(clap::Args)]
#[command(after_help = "Example:
  agent-notes memory index")]
pub struct Index {}

impl Index {
    pub fn run(self, app: &App) -> Result<()> {
        app.out.done(&write::index(&app.context()?)?, |report| match &report.path {
            Some(path) => format!(
                "Index {}: {} ({})\n",
                if report.changed { "updated" } else { "is up to date" },
                path.display(),
                count(report.notes, "note")
            ),
            None => "No catalog is kept here.\n".into(),
        })
    }
}
