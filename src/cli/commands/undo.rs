//! `memory undo`.

use crate::cli::output::{Style, remark, table};
use crate::cli::{App, input};
use crate::error::Result;
use crate::ops::undo::{self, Doubt, History, Report, Undoable};
use crate::text::{count, one_line};

/// The list names this many files of an operation.
const NAMED_FILES: usize = 3;

/// Reverse the last operation, unless that would discard a later edit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agent-notes memory undo
  agent-notes memory undo --list")]
pub struct Undo {
    /// Which operation, from --list. By default the last that no hook made
    id: Option<u64>,
    /// Show the history: each operation with its files
    #[arg(long, conflicts_with = "id")]
    list: bool,
}

impl Undo {
    pub fn run(self, app: &App) -> Result<()> {
        let context = app.context()?;
        if self.list {
            return app.out.report(&undo::list(&context), |history| listing(app, history));
        }
        let done = undo::run(&context, self.id, &|doubt| confirm(app, doubt))?;
        app.out.done(&done, |report| outcome(app, report))
    }
}

fn confirm(app: &App, Doubt { pull, own }: &Doubt) -> Result<()> {
    let files: String = pull.paths.iter().map(|file| format!("\n  {}", app.path(file))).collect();
    if !app.yes {
        remark(format!(
            "The last step was `sync`, which brought changes by {}:{files}",
            authors(pull)
        ));
    }
    input::confirm(&format!("Take back the changes by {}?", authors(pull)), app.yes).map_err(
        |error| {
            error.with_hint(format!(
                "`undo {}` reverses your own `{}`; `undo {}` takes back theirs",
                own.id,
                one_line(&own.operation),
                pull.id
            ))
        },
    )
}

fn authors(pull: &Undoable) -> String {
    if pull.authors.is_empty() { "your team".into() } else { one_line(&pull.authors.join(", ")) }
}

fn outcome(app: &App, Report { undone, reverted, trash }: &Report) -> String {
    let mut text = format!("Undid `{}` from {}\n", undone.operation, undone.time);
    for file in reverted {
        text += &format!("  {} {}\n", file.action, app.path(&file.path));
    }
    if reverted.is_empty() {
        text += "It left nothing to reverse. `undo` again takes the step before it.\n";
    }
    if undone.pulled {
        text += &format!(
            "These were changes by {}. The next `sync` takes them back for everyone.\n",
            authors(undone)
        );
    }
    if let Some(trash) = trash {
        text += &format!("What was taken out is in {}\n", trash.display());
    }
    text
}

fn listing(app: &App, history: &History) -> String {
    if history.operations.is_empty() {
        remark("There is nothing to undo.");
    }
    let open = history.operations.iter().map(|entry| (entry, false));
    let mut entries: Vec<_> =
        open.chain(history.undone.iter().map(|entry| (entry, true))).collect();
    entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.id));
    let row = |&(entry, is_undone): &(&Undoable, bool)| {
        let label = one_line(&entry.operation);
        let what = match () {
            () if is_undone => format!("undid `{label}`"),
            () if entry.pulled => format!("{label} (changes by {})", authors(entry)),
            () if entry.automatic => format!("{label} (by a hook)"),
            () => label,
        };
        let mut names: Vec<String> =
            entry.paths.iter().take(NAMED_FILES).map(|file| app.path(file)).collect();
        names.extend((entry.paths.len() > NAMED_FILES).then(|| "…".to_owned()));
        [
            if is_undone { String::new() } else { Style::Bold.paint(entry.id) },
            entry.time.clone(),
            count(entry.files, "file"),
            what,
            Style::Dim.paint(names.join(", ")),
        ]
    };
    table(&entries.iter().map(row).collect::<Vec<_>>())
}
