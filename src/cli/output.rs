//! All printing. Text passes through one filter on its way out, so a note's control characters
//! never reach a terminal, and colour is only ever ours.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};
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

/// `text` as it may be shown: styles as escape codes or dropped, and control characters as pictures.
pub(super) fn printable(text: &str, colour: bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\u{fdd0}'..='\u{fdd6}' => {
                shown.push_str(if colour { STYLES[c as usize - 0xfdd0].1 } else { "" })
            }
            '\n' | '\t' => shown.push(c),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + c as u32)),
            _ if c.is_control() => shown.push(char::REPLACEMENT_CHARACTER),
            _ => shown.push(c),
        }
    }
    shown
}

/// Writes to stdout. A closed pipe is no failure: the reader has what it wanted.
pub fn print(text: &str) -> Result<()> {
    let colour = anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    let text = printable(text, colour);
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
    let _ = writeln!(anstream::stderr(), "{}", printable(text.as_ref(), true));
}

pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(crate::text::json(value)? + "\n")
}

/// Prints reports as JSON or as text.
#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn report<R: Serialize>(self, report: &R, text: impl FnOnce(&R) -> String) -> Result<()> {
        print(&if self.json { json(report)? } else { text(report) })
    }

    /// Like [`Self::report`], but after a dry run the text is what would change.
    pub fn done<R: Serialize>(self, done: &Done<R>, text: impl FnOnce(&R) -> String) -> Result<()> {
        self.report(done, |done| {
            done.changes.as_deref().map_or_else(|| text(&done.report), dry_run)
        })
    }

    pub fn error(self, error: &Error) {
        if self.json {
            let _ = json(&serde_json::json!({ "error": error })).and_then(|text| print(&text));
            return;
        }
        remark(format!("{} {error}", Style::Red.paint("error:")));
        error
            .hint()
            .into_iter()
            .for_each(|hint| remark(format!("{} {hint}", Style::Cyan.paint("hint:"))));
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
    let width =
        |cell: &String| unicode_width::UnicodeWidthStr::width(printable(cell, false).as_str());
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
