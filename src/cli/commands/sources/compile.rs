//! `memory compile`.

use crate::cli::output::{remark, table};
use crate::cli::{App, Status, input};
use crate::config::Context;
use crate::error::Result;
use crate::ingest::compile::{self, Confidence};
use crate::ingest::evidence::{self, Passage};
use crate::text::count;

/// List a wiki's stubs, print the evidence for one, or write it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory compile
  agent-notes memory compile \"Order item\" --budget 8000
  agent-notes memory compile \"Order item\" --body - --confidence medium < page.md
  agent-notes memory compile \"Order item\" --query \"how a line's price is rounded\"
  agent-notes memory compile --llm")]
pub struct Compile {
    /// The page whose evidence to print, or to write. Without one, the stubs are listed
    page: Option<String>,
    /// Find the evidence by these words, instead of by the page's name. The page is then optional
    #[arg(long, value_name = "WORDS")]
    query: Option<String>,
    /// The page's text, or - to read it from stdin. Copy each citation as it was printed
    #[arg(long, value_name = "TEXT|-", allow_hyphen_values = true, requires_all = ["page", "confidence"])]
    body: Option<String>,
    /// How well the evidence bears the text out
    #[arg(long, ignore_case = true, requires = "body")]
    confidence: Option<Confidence>,
    /// Have the model command write the page, or every stub [env: AGENT_NOTES_LLM names the command]
    #[arg(long, conflicts_with_all = ["body", "confidence"])]
    llm: bool,
    /// The most characters of evidence for a page
    #[arg(long, value_name = "CHARS", default_value_t = evidence::BUDGET)]
    budget: usize,
    /// Store tokens and passwords in the body as they are
    #[arg(long)]
    keep_secrets: bool,
}

impl Compile {
    pub fn run(self, app: &App) -> Result<Status> {
        let context = app.context()?;
        let wanted = evidence::Request {
            page: self.page.as_deref(),
            query: self.query.as_deref(),
            budget: self.budget,
        };
        if self.llm {
            return with_model(app, &context, wanted);
        }
        let done = match (self.page.clone(), self.body.zip(self.confidence)) {
            (None, _) if self.query.is_none() => list(app, &context),
            (None, _) | (_, None) => app.out.report(&evidence::run(&context, wanted)?, passages),
            (Some(page), Some((body, confidence))) => {
                let body = input::text(app.not_a_flag(&body)?)?;
                let (query, keep_secrets) = (self.query, self.keep_secrets);
                let request = compile::Request { page, body, confidence, query, keep_secrets };
                app.out
                    .done(&compile::write(&context, &request)?, |page| compiled("Compiled", page))
            }
        };
        done.map(Status::from)
    }
}

fn list(app: &App, context: &Context) -> Result<()> {
    app.out.report(&compile::stubs(context)?, |report| {
        let row = |stub: &compile::Stub| {
            [stub.title.clone(), count(stub.links, "link"), app.path(&stub.path)]
        };
        match report.stubs.iter().map(row).collect::<Vec<_>>() {
            rows if rows.is_empty() => {
                remark("`agent-notes memory ingest SOURCE` makes stubs for what a source names.");
                "No stubs.\n".to_owned()
            }
            rows => table(&rows),
        }
    })
}

fn passages(report: &evidence::Report) -> String {
    if report.passages.is_empty() && !report.truncated {
        remark("--query WORDS searches by other words.");
        return format!("No evidence in raw/ for: {}\n", report.title);
    }
    remark(format!(
        "\"{}\" is named in {}. `agent-notes memory show 'CITATION'` reads on.{}",
        report.title,
        count(report.files, "file"),
        if report.truncated { " A larger --budget prints more." } else { "" }
    ));
    report.passages.iter().map(Passage::render).collect()
}

fn compiled(verb: &str, page: &compile::Report) -> String {
    format!("{verb}: {} ({}): {}\n", page.title, page.confidence.name(), page.path.display())
}

fn with_model(app: &App, context: &Context, wanted: evidence::Request) -> Result<Status> {
    let run = compile::with_model(context, wanted)?;
    app.out.report(&run, |run| {
        let (verb, total) = if app.flags.dry_run {
            ("Would compile", "to compile")
        } else {
            ("Compiled", "compiled")
        };
        let mut text: String = run.compiled.iter().map(|page| compiled(verb, page)).collect();
        text.extend(
            run.skipped.iter().map(|page| format!("Skipped: {}: {}\n", page.title, page.reason)),
        );
        text + &format!(
            "{} {total}, {} skipped.\n",
            count(run.compiled.len(), "page"),
            run.skipped.len()
        )
    })?;
    Ok(if run.skipped.iter().any(|page| page.failed) { Status::Problems } else { Status::Done })
}
