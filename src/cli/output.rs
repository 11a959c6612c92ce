//! All printing. Text is guarded on its way out, unless a command asks for [`Guarding::Exact`].
//! Control characters never reach a terminal either way, so colour is only ever ours.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::guard;
use crate::write::{Done, Planned};

/// The next step where there are no notes.
pub const NOTHING_YET: &str = "To write a note: agent-notes memory add TITLE BODY";

/// Styles travel as characters that Unicode keeps for a program's internal use.
const STYLES: [(char, &str); 7] = [
    ('\u{fdd0}', "\x1b[0m"),
    ('\u{fdd1}', "\x1b[1m"),
    ('\u{fdd2}', "\x1b[2m"),
    ('\u{fdd3}', "\x1b[1;31m"),
    ('\u{fdd4}', "\x1b[1;33m"),
    ('\u{fdd5}', "\x1b[32m"),
    ('\u{fdd6}', "\x1b[36m"),
];

#[derive(Clone, Copy)]
pub enum Style {
    Bold = 1,
    Dim,
    Red,
    Yellow,
    Green,
    Cyan,
}

impl Style {
    pub fn paint(self, text: impl Display) -> String {
        format!("{}{text}{}", STYLES[self as usize].0, STYLES[0].0)
    }
}

/// What is taken out of text as it is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guarding {
    Full,
    /// For `--keep-secrets`.
    KeepingSecrets,
    /// Only control characters: for text that a program will store or run.
    Exact,
}

impl Guarding {
    /// For what a script may read and write back, and a person only looks at.
    pub fn exact_in_a_pipe() -> Self {
        if std::io::stdout().is_terminal() { Self::Full } else { Self::Exact }
    }
}

/// `text` as it may be shown, with its styles as escape codes or dropped.
pub(super) fn printable(text: &str, guarding: Guarding, colour: bool) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "␍");
    let style = |c: char| STYLES.iter().find(|(mark, _)| *mark == c).map(|(_, code)| *code);
    let guard = match guarding {
        Guarding::Full => guard::outgoing,
        Guarding::KeepingSecrets => guard::neutralised,
        Guarding::Exact => guard::control_pictures,
    };
    let mut shown = String::with_capacity(text.len());
    // Each run of one style is guarded by itself, so that no redaction swallows a style's end.
    for run in text.split_inclusive(|c: char| !c.is_ascii() && style(c).is_some()) {
        let code = run.chars().next_back().and_then(style);
        shown += &guard(run.strip_suffix(|c| style(c).is_some()).unwrap_or(run));
        shown += code.filter(|_| colour).unwrap_or_default();
    }
    shown
}

/// Writes to stdout. A closed pipe is no failure: the reader has what it wanted.
pub fn print(text: &str, guarding: Guarding) -> Result<()> {
    let colour = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    let text = printable(text, guarding, colour);
    let written = if colour {
        anstream::stdout().write_all(text.as_bytes())
    } else {
        std::io::stdout().write_all(text.as_bytes())
    };
    match written.and_then(|()| std::io::stdout().flush()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", Path::new("stdout"), &cause))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr, which is for all that is not the result.
pub fn remark(text: impl AsRef<str>) {
    let _ = writeln!(anstream::stderr(), "{}", printable(text.as_ref(), Guarding::Full, true));
}

/// A report as one line of JSON, with every text in it guarded.
pub fn json(value: &impl Serialize) -> Result<String> {
    let mut value = serde_json::to_value(value)
        .map_err(|cause| Error::io("write", Path::new("JSON"), &cause.into()))?;
    guard::report(&mut value);
    Ok(crate::text::json(&value)? + "\n")
}

/// Prints reports as JSON or as text.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn report<R: Serialize>(self, report: &R, text: impl FnOnce(&R) -> String) -> Result<()> {
        self.report_with(Guarding::Full, report, text)
    }

    pub fn report_with<R: Serialize>(
        self,
        guarding: Guarding,
        report: &R,
        text: impl FnOnce(&R) -> String,
    ) -> Result<()> {
        match (self.json, guarding) {
            (false, _) => print(&text(report), guarding),
            (true, Guarding::Full) => print(&json(report)?, Guarding::Exact),
            (true, _) => print(&(crate::text::json(report)? + "\n"), Guarding::Exact),
        }
    }

    /// Like [`Self::report`], but after a dry run the text is what would change.
    pub fn done<R: Serialize>(self, done: &Done<R>, text: impl FnOnce(&R) -> String) -> Result<()> {
        self.report(done, |done| {
            done.changes.as_deref().map_or_else(|| text(&done.report), dry_run)
        })
    }

    pub fn error(self, error: &Error) {
        if self.json {
            let _ = self.report(&serde_json::json!({ "error": error }), |_| String::new());
            return;
        }
        remark(format!("{} {error}", Style::Red.paint("error:")));
        if let Some(hint) = error.hint() {
            remark(format!("{} {hint}", Style::Cyan.paint("hint:")));
        }
    }
}

pub fn dry_run(changes: &[Planned]) -> String {
    let mut text = String::new();
    for change in changes {
        let to = change.to.as_ref().map(|to| format!(" to {}", to.display())).unwrap_or_default();
        text += &(Style::Bold.paint(format_args!(
            "Would {} {}{to}",
            change.action,
            change.path.display()
        )) + "\n");
        for line in change.diff.iter().flat_map(|diff| diff.lines()) {
            let style = [('+', Style::Green), ('-', Style::Red), ('@', Style::Cyan)]
                .into_iter()
                .find(|(mark, _)| line.starts_with(*mark));
            text += &(style.map_or(line.to_owned(), |(_, style)| style.paint(line)) + "\n");
        }
    }
    text + if changes.is_empty() {
        "Dry run: nothing would change.\n"
    } else {
        "Dry run: nothing was written.\n"
    }
}

/// Rows with their columns lined up. The last column is not padded.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |cell: &String| {
        unicode_width::UnicodeWidthStr::width(printable(cell, Guarding::Exact, false).as_str())
    };
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| width(&row[column])).max().unwrap_or(0).min(60)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter(|(_, wide)| *wide > 0);
        let cells = cells.map(|(cell, wide)| {
            format!("{cell}{}  ", " ".repeat(wide.saturating_sub(width(cell))))
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

/// The output of a parser's child process. It is not guarded, because only its parent reads it.
pub fn to_parent() -> impl Write {
    std::io::stdout()
}
