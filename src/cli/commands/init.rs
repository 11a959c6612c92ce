//! `memory init` and `memory index`.

use crate::cli::App;
use crate::error::Result;
use crate::ops::{embed, init};
use crate::search::meaning::worker;
use crate::text::count;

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
#[command(after_help = "Examples:
  agent-notes memory index
  agent-notes memory index --embed")]
pub struct Index {
    /// Also give every note its vectors for search by meaning, now. A missing model is fetched (90 MB)
    #[arg(long)]
    embed: bool,
    /// Be the background process that makes vectors
    #[arg(long, hide = true)]
    worker: bool,
}

impl Index {
    pub fn run(self, app: &App) -> Result<()> {
        if self.worker {
            worker::serve(&app.env);
            return Ok(());
        }
        let context = app.context()?;
        app.out.done(&embed::run(&context, self.embed)?, |embed::Report { catalog, vectors }| {
            let mut text = match &catalog.path {
                Some(path) => format!(
                    "Index {}: {} ({})\n",
                    if catalog.changed { "updated" } else { "is up to date" },
                    path.display(),
                    count(catalog.notes, "note")
                ),
                None => "No catalog is kept here.\n".into(),
            };
            if let Some(vectors) = vectors {
                text += &format!("Vectors: {} of {}\n", vectors.whole, count(vectors.notes, "note"));
                if !context.settings.search.semantic {
                    text += "To have every search use them: agent-notes config set search.semantic true\n";
                }
            }
            text
        })
    }
}
