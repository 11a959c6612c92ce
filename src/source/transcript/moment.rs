//! One thing that happened in a session, whichever host recorded it.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::note::Speaker;
use crate::secrets::redact;
use crate::text::private::public;
use crate::text::{one_line, shorten};

/// More than this in one message was pasted.
const MESSAGE_CHARS: usize = 32_000;
const COMMAND_CHARS: usize = 200;
const ERROR_LINES: usize = 5;
const ERROR_CHARS: usize = 400;
/// Of a command or its output, no more than this is looked at.
const OUTPUT_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// In milliseconds since 1970.
    pub time: Option<i64>,
    /// The working directory.
    pub directory: Option<PathBuf>,
    pub act: Act,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Said(Speaker, String),
    /// The agent laid out a plan.
    Planned(String),
    Failed {
        command: String,
        error: String,
    },
    /// A command succeeded. It is known only by a hash.
    Passed(u64),
    /// The hash or the subject is empty if git did not print it.
    Committed {
        hash: String,
        subject: String,
    },
    Edited(PathBuf),
    /// Any other use of a tool.
    Worked,
    OnBranch(String),
}

impl Act {
    /// What a command that has ended amounts to.
    pub fn of_command(command: &str, output: &str, has_failed: bool) -> Vec<Self> {
        let (command, output) = (public(command), public(output));
        let (command, output) = (start_of(&command), start_of(&output));
        let mut acts: Vec<Self> = commit(&command, &output, has_failed).into_iter().collect();
        // Later lines of a command are the files that it writes.
        let first_line = || {
            let command = redact(command.trim()).text;
            shorten(&one_line(command.lines().next().unwrap_or_default()), COMMAND_CHARS)
                .into_owned()
        };
        acts.push(if has_failed {
            let output = redact(&output).text;
            let is_told = |line: &&str| !line.trim().is_empty() && !line.starts_with("Exit code ");
            let lines: Vec<&str> = output.lines().filter(is_told).take(ERROR_LINES).collect();
            let error = shorten(&lines.join("\n"), ERROR_CHARS).into_owned();
            Self::Failed { command: first_line(), error }
        } else {
            Self::Passed(Self::key_of(&first_line()))
        });
        acts
    }

    /// The hash by which [`Self::Passed`] names the command of a [`Self::Failed`].
    pub fn key_of(command: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(command.as_bytes())
    }
}

impl Moment {
    /// Its prose, and whose that is.
    pub fn words(&self) -> Option<(Speaker, &str)> {
        match &self.act {
            Act::Said(speaker, words) => Some((*speaker, words)),
            Act::Planned(plan) => Some((Speaker::Agent, plan)),
            _ => None,
        }
    }

    /// With its prose redacted, and cut to a size.
    pub(super) fn for_storing(mut self) -> Self {
        if let Act::Said(_, words) | Act::Planned(words) = &mut self.act {
            *words = shorten(&redact(&printable(words)).text, MESSAGE_CHARS).into_owned();
        }
        self
    }
}

fn start_of(text: &str) -> String {
    printable(&text[..text.floor_char_boundary(OUTPUT_BYTES)])
}

/// With `\n` line ends, and without a terminal's colours or other control characters.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '\u{1b}' if letters.next_if_eq(&'[').is_some() => {
                while letters.next_if(|c| c.is_ascii_digit() || ";?".contains(*c)).is_some() {}
                letters.next_if(char::is_ascii_alphabetic);
            }
            '\r' if letters.peek() != Some(&'\n') => shown.push('\n'),
            '\n' | '\t' => shown.push(letter),
            _ if letter.is_control() => {}
            _ => shown.push(letter),
        }
    }
    shown
}

/// The commit that a command made. It may have failed later on, as in `git commit && git push`.
fn commit(command: &str, output: &str, has_failed: bool) -> Option<Act> {
    static RUN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let run = r"(?m)(?:^|[;&|(]) *git (?:-[cC] [^ ]+ )*commit(?: |$)";
        let subject = r#"(?:[^\n]*?-[aq]*m ["'](?:\$\(cat <<[^\n]*\n)?([^\n"']+))?"#;
        Regex::new(&[run, subject].concat()).ok()
    });
    static PRINTED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)$").ok());
    if !command.contains("commit") {
        return None;
    }
    let run = RUN.as_ref()?.captures(command)?;
    let (hash, subject) = match PRINTED.as_ref()?.captures(output) {
        Some(printed) => (printed.get(1)?.as_str(), printed.get(2)?.as_str()),
        None if has_failed || command.contains("--dry-run") => return None,
        None => ("", run.get(1).map_or("", |subject| subject.as_str())),
    };
    let subject = shorten(&one_line(&redact(subject).text), 120).into_owned();
    Some(Act::Committed { hash: hash.to_owned(), subject })
}
