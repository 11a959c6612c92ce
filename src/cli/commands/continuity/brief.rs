//! `memory brief`.

use crate::cli::App;
use crate::cli::commands::filter::FilterFlags;
use crate::cli::output::{NOTHING_YET, remark};
use crate::continuity::brief;
use crate::error::Result;

/// Print what a new session needs to know
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory brief
  agent-notes memory brief --budget 2000 --entity Acme")]
pub struct Brief {
    /// Shorten items to their titles, or leave them out, until the text has at most this many characters
    #[arg(long, value_name = "CHARS", default_value_t = brief::DEFAULT_BUDGET)]
    budget: usize,
    /// Expired and superseded notes, finished work and dormant threads too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    who: super::people::Who,
    #[command(flatten)]
    filter: FilterFlags,
}

impl Brief {
    pub fn run(self, app: &App) -> Result<()> {
        let request = brief::Request {
            budget: self.budget,
            persona: self.who.persona,
            all: self.all,
            filter: self.filter.into(),
            is_for_subagent: false,
        };
        app.out.report(&brief::run(&app.context_of(self.who.user)?, &request)?, |report| {
            match (report.is_empty(), report.omitted) {
                (true, 0) => remark(format!("There is nothing to tell yet. {NOTHING_YET}")),
                (true, _) => remark("No note fits in that --budget."),
                _ => {}
            }
            report.text.clone()
        })
    }
}
