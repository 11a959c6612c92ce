//! What the user gives besides flags: text on stdin, and answers to questions.

use std::io::{BufRead, IsTerminal, Read};
use std::path::Path;

use crate::error::{At, Error, ErrorKind, Result};
use crate::text::{byte_size, decode};

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// All of stdin, which must not be longer than `limit`.
pub fn stdin(limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin().take(limit + 1).read_to_end(&mut bytes).at("read", Path::new("stdin"))?;
    if bytes.len() as u64 > limit {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("stdin holds more than {}", byte_size(limit)),
        )
        .with_hint("split it, or ingest it as a folder of files"));
    }
    Ok(bytes)
}

/// An argument that is text, or `-` for the text on stdin.
pub fn text(argument: &str) -> Result<String> {
    if argument == "-" {
        Ok(decode(&stdin(crate::note::MAX_BYTES)?).0.into_owned())
    } else {
        Ok(argument.to_owned())
    }
}

/// Asks on a terminal. Without one it fails, unless `yes` was given.
pub fn confirm(question: &str, yes: bool) -> Result<()> {
    match (yes, has_terminal()) {
        (true, _) => Ok(()),
        (_, true) => answered(prompt(|| {
            dialoguer::Confirm::new()
                .with_prompt(question)
                .default(false)
                .wait_for_newline(true)
                .interact_opt()
        })?),
        _ => Err(Error::new(ErrorKind::Cancelled, format!("not confirmed: {question}"))
            .with_hint("nothing was changed; add --yes to go ahead")),
    }
}

/// Like [`confirm`], and also takes `yes` from a pipe.
pub fn confirm_or_read(question: &str, yes: bool) -> Result<()> {
    let mut answer = String::new();
    if !yes && !has_terminal() {
        let _ = std::io::stdin().lock().take(64).read_line(&mut answer);
    }
    confirm(question, yes || ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

pub fn answered(yes: bool) -> Result<()> {
    if yes { Ok(()) } else { Err(cancelled()) }
}

/// Runs one question. Escape and Ctrl-C cancel, and leave the cursor visible.
pub fn prompt<T>(ask: impl FnOnce() -> dialoguer::Result<Option<T>>) -> Result<T> {
    let show_cursor = || drop(dialoguer::console::Term::stderr().show_cursor());
    // Only the first handler is taken, and it is the same every time.
    let _ = ctrlc::set_handler(move || {
        show_cursor();
        std::process::exit(130);
    });
    let answer = ask();
    show_cursor();
    answer.ok().flatten().ok_or_else(cancelled)
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "cancelled; nothing was changed")
}
