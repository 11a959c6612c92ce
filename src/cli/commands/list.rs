//! `memory list`.

use crate::cli::App;
use crate::cli::commands::filter::FilterFlags;
use crate::cli::output::{NOTHING_YET, Style, remark, table};
use crate::error::Result;
use crate::guard;
use crate::ops::{list, timeline};
use crate::text::count;

/// List notes, the newest first
#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  agent-notes memory list --type decision --since 30d
  agent-notes memory list --days 7 --per-day 5
  agent-notes memory list --dir ~/Notes --tag travel")]
pub struct List {
    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Show the last N days as a timeline, today included
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// In the timeline, show at most this many notes of each day
    #[arg(long, value_name = "N", requires = "days")]
    per_day: Option<usize>,
    /// List this user's memories, instead of those of the person at the keyboard
    #[arg(long, value_name = "ID")]
    user: Option<String>,
    /// List archived notes too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

impl List {
    pub fn run(self, app: &App) -> Result<()> {
        let filter = crate::vault::Filter { archived: self.all, ..self.filter.into() };
        let context = app.context_of(self.user)?;
        if let Some(days) = self.days {
            let request =
                timeline::Request { days, per_day: self.per_day, limit: self.limit, filter };
            return app
                .out
                .report(&timeline::run(&context, &request)?, |report| by_day(app, report));
        }
        app.out.report(&list::run(&context, &filter, self.limit)?, |report| {
            if report.notes.is_empty() {
                remark(format!("No notes to list in {}. {NOTHING_YET}", context.scope.describe()));
            }
            let row = |note: &list::Listed| {
                let kind = guard::shortened(note.kind.as_deref().unwrap_or_default(), 16);
                [
                    note.day.clone().unwrap_or_default(),
                    Style::Cyan.paint(kind),
                    Style::Bold.paint(guard::shortened(&note.title, 100)),
                    Style::Dim.paint(app.path(&note.path)),
                ]
            };
            table(&report.notes.iter().map(row).collect::<Vec<_>>())
        })
    }
}

fn by_day(app: &App, report: &timeline::Report) -> String {
    if report.days.is_empty() {
        remark("No notes were written in those days. Without --days, `list` shows older ones.");
    }
    let mut notes = report.notes.iter();
    let day = |day: &timeline::Day| {
        let row = |note: &list::Listed| {
            let kind =
                Style::Cyan.paint(guard::shortened(note.kind.as_deref().unwrap_or("note"), 16));
            [
                format!("  {kind}"),
                guard::shortened(&note.title, 100).into_owned(),
                Style::Dim.paint(app.path(&note.path)),
            ]
        };
        let rows: Vec<_> = notes.by_ref().take(day.shown).map(row).collect();
        let more = match day.count - day.shown {
            0 => String::new(),
            more => format!("  and {more} more\n"),
        };
        format!(
            "{} ({})\n{}{more}",
            Style::Bold.paint(&day.date),
            count(day.count, "note"),
            table(&rows)
        )
    };
    report.days.iter().map(day).collect::<Vec<_>>().join("\n")
}
