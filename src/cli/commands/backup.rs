//! `memory export` and `memory import`.

use std::path::{Path, PathBuf};

use crate::cli::App;
use crate::error::Result;
use crate::text::count;
use crate::transfer::{backup, transplant};

/// Copy this project's notes and attachments to a backup folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory export
  agent-notes memory export /mnt/backups/shop")]
pub struct Export {
    /// Where to [default: ~/.agent-notes/memory-backup/PROJECT]
    #[arg(value_name = "DIR")]
    to: Option<PathBuf>,
}

impl Export {
    pub fn run(self, app: &App) -> Result<()> {
        let verb = if app.flags.dry_run { "Would export" } else { "Exported" };
        app.out.report(&backup::export(&app.context()?, self.to.as_deref())?, |report| {
            format!("{verb} {} to {}\n", count(report.files, "file"), report.path.display())
        })
    }
}

/// Copy a backup, or any markdown file or folder, into this project
#[derive(clap::Args)]
#[command(
    after_help = "A note that differs from the one being imported is kept, and named. A decision
record (ADR) becomes a decision, with its status and its outcome.

Examples:
  agent-notes memory import
  agent-notes memory import ~/.claude/projects/-home-me-shop/memory
  agent-notes memory import docs/adr
  agent-notes memory import /mnt/backups/shop --replace"
)]
pub struct Import {
    /// Where from [default: ~/.agent-notes/memory-backup/PROJECT]
    #[arg(value_name = "PATH")]
    from: Option<PathBuf>,
    /// Take the imported version of a note that differs. `undo` reverses it
    #[arg(long)]
    replace: bool,
}

impl Import {
    pub fn run(self, app: &App) -> Result<()> {
        let context = app.context()?;
        let done = match self.from.as_deref().map(|from| app.env.absolute(from)) {
            Some(from) if from.is_file() => transplant::import_file(&context, &from, self.replace)?,
            Some(from) if transplant::is_foreign(&from) => {
                transplant::import_folder(&context, &from, self.replace)?
            }
            _ => backup::import(&context, self.from.as_deref(), self.replace)?,
        };
        app.out.done(&done, |report| {
            let mut text = format!(
                "Imported {} from {}; {} there already\n",
                count(report.imported.len(), "file"),
                report.from.display(),
                report.unchanged
            );
            if let Some(first) = report.imported.first() {
                let holds_all =
                    |folder: &&Path| report.imported.iter().all(|it| it.starts_with(folder));
                text.extend(
                    first
                        .ancestors()
                        .skip(1)
                        .find(holds_all)
                        .map(|folder| format!("  into {}\n", app.path(folder))),
                );
            }
            let verb = if report.replaced { "replaced" } else { "kept, though the other differs" };
            text.extend(
                report.differing.iter().map(|path| format!("  {verb}: {}\n", app.path(path))),
            );
            if !report.replaced && !report.differing.is_empty() {
                text += "`import --replace` takes the other versions.\n";
            }
            text
        })
    }
}
