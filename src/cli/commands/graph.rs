//! `memory graph`.

use std::path::PathBuf;

use crate::cli::App;
use crate::cli::commands::filter::FilterFlags;
use crate::cli::output::{Guarding, NOTHING_YET, print, remark};
use crate::error::Result;
use crate::graph::{self, GraphFormat, Request};
use crate::text::count;

/// Draw the notes and their links, as a page for the browser or for other tools
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory graph --format html --output graph.html
  agent-notes memory graph --format dot | dot -Tsvg > graph.svg
  agent-notes memory graph refund --hops 2 --format mermaid")]
pub struct Graph {
    /// Draw only the neighbourhood of this note
    note: Option<String>,
    /// How many links away from NOTE to go
    #[arg(long, value_name = "1..5", default_value_t = 1, requires = "note", value_parser = clap::value_parser!(u8).range(1..=5))]
    hops: u8,
    /// The form of the output [default: by the name of FILE, else json]
    #[arg(long)]
    format: Option<GraphFormat>,
    /// Write to this file, which cannot be a note, instead of printing
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Let the page hold absolute paths, so that it opens notes in an Obsidian vault of any name
    #[arg(long)]
    absolute_paths: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

impl Graph {
    pub fn run(self, app: &App) -> Result<()> {
        let format = match (self.format, &self.output) {
            (Some(format), Some(_)) => format,
            (Some(format), None) if !app.out.json => format,
            (None, Some(file)) => GraphFormat::of(file)?,
            (_, None) => GraphFormat::Json,
        };
        let request = Request {
            filter: &self.filter.into(),
            around: self.note.as_deref().map(|note| (note, self.hops.into())),
            format,
            absolute_paths: self.absolute_paths,
        };
        let context = app.context()?;
        // The notes' text in it is guarded already, and the rest is a script or a diagram's syntax.
        let Some(file) = &self.output else {
            return print(&graph::draw(&context, &request)?, Guarding::Exact);
        };
        let verb = if app.flags.dry_run { "Would write" } else { "Wrote" };
        app.out.report(&graph::save(&context, &request, file)?, |saved| {
            let (notes, links) = (count(saved.notes, "note"), count(saved.links, "link"));
            if saved.notes == 0 {
                remark(NOTHING_YET);
            }
            format!("{verb} {notes} and {links} to {}\n", saved.path.display())
        })
    }
}
