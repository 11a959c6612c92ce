//! `memory feedback`.

use crate::cli::App;
use crate::error::Result;
use crate::upkeep::feedback::{self, Rating};

/// Rate a note, which moves its rank
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory feedback \"Retry with jitter\" helpful
  agent-notes memory feedback \"Staging port\" outdated --reason \"Moved to 8082\"")]
pub struct Feedback {
    /// A note's path, file stem, title or alias
    note: String,
    /// At a score of -3 the note is hidden
    rating: Rating,
    /// Why, kept in the note's frontmatter
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Feedback {
    pub fn run(self, app: &App) -> Result<()> {
        let request =
            feedback::Request { note: self.note, rating: self.rating, reason: self.reason };
        app.out.done(&feedback::run(&app.context()?, &request)?, |report| {
            let hidden = if report.hidden { ", so only --all finds it" } else { "" };
            format!("Score {}{hidden}: {}\n", report.score, report.path.display())
        })
    }
}
