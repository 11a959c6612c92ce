//! `doctor`.

use crate::cli::output::{Style, table};
use crate::cli::{App, Status};
use crate::error::Result;
use crate::ops::doctor::{self, Check, Verdict};
use crate::text::count;

/// Check the settings, the vault and the hosts, and say how to fix what is wrong
#[derive(clap::Args)]
#[command(after_help = "It changes nothing, and exits with 1 if there is a problem. Example:
  agent-notes doctor")]
pub struct Doctor {}

impl Doctor {
    pub fn run(self, app: &App) -> Result<Status> {
        let report = doctor::run(&app.env, &app.flags);
        app.out.report(&report, |report| {
            let rows = |check: &Check| {
                let mark = match check.status {
                    Verdict::Ok => Style::Green.paint("ok"),
                    Verdict::Note => Style::Yellow.paint("note"),
                    Verdict::Problem => Style::Red.paint("problem"),
                };
                let fix = check.fix.as_ref().map(|fix| {
                    [String::new(), String::new(), format!("{} {fix}", Style::Bold.paint("fix:"))]
                });
                [[mark, check.name.clone(), check.message.clone()]].into_iter().chain(fix)
            };
            let end = if report.problems == 0 {
                "No problems".into()
            } else {
                count(report.problems, "problem")
            };
            format!("{}\n{end}.\n", table(&report.checks.iter().flat_map(rows).collect::<Vec<_>>()))
        })?;
        Ok(if report.problems == 0 { Status::Done } else { Status::Problems })
    }
}
