//! `memory show`.

use crate::cli::App;
use crate::cli::output::{Guarding, Style, remark};
use crate::error::Result;
use crate::ops::show;

/// Print a note, or all notes of an agent, category or page type
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory show \"Prices are integer cents\"
  agent-notes memory show Decisions")]
pub struct Show {
    /// A note's path, file stem, title or alias; or an agent, a category or a page type
    name: String,
    /// Into a pipe too, hide secrets and invisible text, as on a terminal: for a model to read
    #[arg(long)]
    guarded: bool,
}

impl Show {
    pub fn run(self, app: &App) -> Result<()> {
        let wants_exact = !self.guarded && Guarding::exact_in_a_pipe() == Guarding::Exact;
        let context = if self.guarded { app.context()?.confined() } else { app.context()? };
        let report = show::run(&context, &self.name, wants_exact)?;
        let guarding = if report.is_exact { Guarding::Exact } else { Guarding::Full };
        app.out.report_with(guarding, &report, |report| {
            if report.notes.is_empty() {
                remark(format!("There are no notes in {} yet.", self.name));
            }
            let each = report.notes.iter().map(|shown| {
                let end = if shown.content.ends_with('\n') { "" } else { "\n" };
                let name = shown.note.path.file_name().unwrap_or_default().display();
                match report.is_group {
                    true => format!(
                        "{}\n{}{end}\n",
                        Style::Bold.paint(format_args!("--- {name} ---")),
                        shown.content
                    ),
                    false => format!("{}{end}", shown.content),
                }
            });
            each.collect()
        })
    }
}
