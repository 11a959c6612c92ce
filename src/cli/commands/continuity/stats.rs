//! `memory stats`.

use crate::cli::App;
use crate::cli::commands::filter::FilterFlags;
use crate::cli::output::{Style, table};
use crate::error::Result;
use crate::ops::stats;
use crate::text::{byte_size, count};

/// Count the notes by type, agent and session, and check their health
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory stats
  agent-notes memory stats --since 30d --entity Acme")]
pub struct Stats {
    #[command(flatten)]
    filter: FilterFlags,
}

impl Stats {
    pub fn run(self, app: &App) -> Result<()> {
        let context = app.context()?;
        app.out.report(&stats::run(&context, &self.filter.into())?, |report| {
            let (notes, place) = (count(report.notes, "note"), context.scope.describe());
            let mut text = format!(
                "{notes} in {place}: {} expired, {} superseded\n",
                report.expired, report.superseded
            );
            for (heading, counts) in [
                ("By type", &report.by_type),
                ("By agent", &report.by_agent),
                ("By session", &report.by_session),
            ] {
                let rows: Vec<_> = counts
                    .iter()
                    .map(|(name, notes)| [format!("  {name}"), notes.to_string()])
                    .collect();
                if !rows.is_empty() {
                    text += &format!("\n{}\n{}", Style::Bold.paint(heading), table(&rows));
                }
            }
            let health = &report.health;
            text += &format!(
                "\n{}\n  {} archived, {} never used, cache {}\n",
                Style::Bold.paint("Health"),
                health.archived,
                health.never_used,
                byte_size(health.cache_bytes)
            );
            for flag in &health.flags {
                text += &format!("  {} {}\n", Style::Yellow.paint("!"), flag.message);
                if health.flags.len() > 1 {
                    text += &format!("    run `{}`\n", flag.command);
                }
            }
            text
        })
    }
}
