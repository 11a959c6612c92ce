//! `memory plan`.

use crate::cli::output::{Style, remark};
use crate::cli::{App, input};
use crate::continuity::plan;
use crate::error::Result;
use crate::write::Action;

/// Mirror a plan as a decision note, add progress to it, or show the active one
#[derive(clap::Args)]
#[command(after_help = "The active plan is this branch's, else the most recent. Examples:
  agent-notes memory plan \"Move to Postgres\" - < plan.md
  agent-notes memory plan --note \"The schema is migrated\"
  agent-notes memory plan --done")]
pub struct Plan {
    /// The plan's title. Without it, the active plan is meant
    title: Option<String>,
    /// Markdown, or - to read it from stdin. It revises this branch's open plan of that title
    #[arg(allow_hyphen_values = true)]
    body: Option<String>,
    /// Append a line of progress
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Close the plan
    #[arg(long)]
    done: bool,
}

impl Plan {
    pub fn run(self, app: &App) -> Result<()> {
        let context = app.context()?;
        if self.body.is_none() && self.note.is_none() && !self.done {
            return app.out.report(&plan::show(&context, self.title.as_deref())?, |shown| {
                let Some(plan) = &shown.plan else {
                    remark("No plan is open. Start one: agent-notes memory plan TITLE BODY");
                    return String::new();
                };
                let branch = plan
                    .branch
                    .as_ref()
                    .map(|name| format!(", on branch {name}"))
                    .unwrap_or_default();
                let (title, state) = (
                    Style::Bold.paint(format_args!("# {}", plan.title)),
                    if plan.done { "Done" } else { "Open" },
                );
                format!("{title}\n{state}{branch}: {}\n\n{}\n", app.path(&plan.path), plan.text)
            });
        }
        let request = plan::Request {
            title: self.title,
            body: self.body.map(|body| input::text(app.not_a_flag(&body)?)).transpose()?,
            note: self.note.map(|note| input::text(&note)).transpose()?,
            done: self.done,
        };
        app.out.done(&plan::save(&context, &request)?, |saved| {
            let verb = match saved.action {
                _ if self.done => "closed",
                Action::Created => "saved",
                action => action.name(),
            };
            format!("Plan {verb}: {}\n", saved.plan.path.display())
        })
    }
}
