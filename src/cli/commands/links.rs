//! `memory links`.

use crate::cli::App;
use crate::cli::output::{Style, table};
use crate::error::Result;
use crate::ops::links::{self, Nearby, Outgoing};
use crate::text::count;

/// Show the links from and to a note, or walk the graph around it
#[derive(clap::Args)]
#[command(
    after_help = "A written link weighs 1, a shared source 0.7, a shared session 0.5, and shared tags up to 0.6.

Examples:
  agent-notes memory links \"Prices are integer cents\"
  agent-notes memory links refund --hops 2 --min-weight 0.5"
)]
pub struct Links {
    /// A path, file stem, title or alias
    note: String,
    /// Also list the notes within this many steps
    #[arg(long, value_name = "1..5", value_parser = clap::value_parser!(u8).range(1..=5))]
    hops: Option<u8>,
    /// Below 1, also follow inferred edges of at least this weight
    #[arg(long, value_name = "0..1", default_value_t = 1.0, value_parser = super::fraction)]
    min_weight: f64,
}

impl Links {
    pub fn run(self, app: &App) -> Result<()> {
        app.out.report(
            &links::run(&app.context()?, &self.note, self.hops.map(usize::from), self.min_weight)?,
            |report| {
                let heading = |name: &str, number: usize| {
                    format!("\n{}\n", Style::Bold.paint(format_args!("{name} ({number})")))
                };
                let outgoing = |link: &Outgoing| {
                    let named = if link.anchor.is_empty() {
                        link.target.clone()
                    } else {
                        format!("{}#{}", link.target, link.anchor)
                    };
                    [
                        format!("  line {}", link.line),
                        named,
                        link.path.as_ref().map_or(Style::Red.paint("unresolved"), |path| {
                            Style::Dim.paint(app.path(path))
                        }),
                    ]
                };
                let mut text = format!(
                    "{}  {}\n",
                    Style::Bold.paint(&report.title),
                    Style::Dim.paint(app.path(&report.path))
                );
                text += &(heading("Outgoing", report.outgoing.len())
                    + &table(&report.outgoing.iter().map(outgoing).collect::<Vec<_>>()));
                text += &heading("Incoming", report.incoming.len());
                text.extend(
                    report
                        .incoming
                        .iter()
                        .map(|link| format!("  {}:{}\n", app.path(&link.path), link.line)),
                );
                if let Some(neighbours) = &report.neighbours {
                    let row = |near: &Nearby| {
                        let edge = format!("{:?} {:.2}", near.edge, near.weight).to_lowercase();
                        [
                            format!("  {}", count(near.hops, "hop")),
                            edge,
                            near.title.clone(),
                            Style::Dim.paint(app.path(&near.path)),
                        ]
                    };
                    text += &(heading("Nearby", neighbours.len())
                        + &table(&neighbours.iter().map(row).collect::<Vec<_>>()));
                }
                text
            },
        )
    }
}
