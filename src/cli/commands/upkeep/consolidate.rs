//! `memory consolidate`.

use crate::cli::commands::fraction;
use crate::cli::output::{Style, remark};
use crate::cli::{App, input};
use crate::error::Result;
use crate::text::count;
use crate::upkeep::consolidate::{self, Group, Grouping, Report};

/// Merge groups of fading or similar notes, keeping every statement
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory consolidate --dry-run
  agent-notes memory consolidate Patterns --similar --yes
  agent-notes memory consolidate --group 2 --title \"Retries\" --body - --yes < merged.md")]
pub struct Consolidate {
    /// Only this category, agent, type or folder
    scope: Option<String>,
    /// Merge notes whose strength is below this, instead of the setting consolidate_threshold
    #[arg(long, value_name = "0..1", value_parser = fraction, conflicts_with = "similar")]
    threshold: Option<f64>,
    /// Group by wording, whatever the strength
    #[arg(long)]
    similar: bool,
    /// The share of their words that similar notes have in common
    #[arg(long, value_name = "0..1", value_parser = fraction, requires = "similar", default_value_t = consolidate::DEFAULT_SIMILARITY)]
    similarity: f64,
    /// The fewest similar notes that make a group
    #[arg(long, value_name = "N", requires = "similar", default_value_t = consolidate::DEFAULT_MIN_GROUP)]
    min_group: usize,
    /// Merge only this group, by its number in a dry run
    #[arg(long, value_name = "N")]
    group: Option<usize>,
    /// The title of that group's note, instead of its anchor's
    #[arg(long, value_name = "TEXT", requires = "group", allow_hyphen_values = true)]
    title: Option<String>,
    /// The text of that group's note, or - to read it from stdin. Statements that it lacks are added
    #[arg(long, value_name = "TEXT", requires = "group", allow_hyphen_values = true)]
    body: Option<String>,
}

impl Consolidate {
    pub fn run(self, app: &App) -> Result<()> {
        let request = consolidate::Request {
            scope: self.scope,
            grouping: match self.similar {
                true => {
                    Grouping::Similar { similarity: self.similarity, min_group: self.min_group }
                }
                false => Grouping::Fading { threshold: self.threshold },
            },
            group: self.group,
            title: self.title,
            body: self.body.as_deref().map(input::text).transpose()?,
        };
        let context = app.context()?;
        if !app.yes && !context.flags.dry_run {
            let found = consolidate::preview(&context, &request)?;
            if !found.groups.is_empty() {
                remark(render(app, &found));
                input::confirm(&format!("Merge {}?", count(found.groups.len(), "group")), false)?;
            }
        }
        app.out.report(&consolidate::run(&context, &request)?.report, |report| {
            let groups = count(report.groups.len(), "group");
            let outcome = match context.flags.dry_run {
                _ if report.groups.is_empty() => "Nothing to consolidate.".to_owned(),
                true => format!("Dry run: would merge {groups}."),
                false => format!("Merged {groups}. The originals are in _archived/."),
            };
            format!("{}{outcome}\n", render(app, report))
        })
    }
}

fn render(app: &App, report: &Report) -> String {
    let group = |group: &Group| {
        let members = group.members.iter().map(|member| {
            let role = if *member == group.anchor { "anchor" } else { "member" };
            format!("  {role}  {}\n", app.path(member))
        });
        format!(
            "{} (strength {:.2})\n{}  into    {}\n\n",
            Style::Bold.paint(format_args!("Group {}: {}", group.number, group.title)),
            group.strength,
            members.collect::<String>(),
            app.path(&group.path)
        )
    };
    report.groups.iter().map(group).collect()
}
