//! What the user and the agent said, without secrets, the host's notices or what we injected.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::english::{CaptureKind, captures};
use crate::secrets::redact;
use crate::source::transcript::{self, Spoken, Voice};
use crate::text::{one_line, shorten};

/// A longer prompt was pasted.
const TYPED_BYTES: usize = 32 << 10;
const TAIL_BYTES: u64 = 2 << 20;
/// Fewer words than this acknowledge something: "thanks", "ok, go on".
const FEWEST_WORDS: usize = 4;
const INJECTED: [&str; 2] = ["# Memory brief", super::remind::HEADING];

/// What the user typed of a prompt. Nothing, if it is a command, a notice or pasted.
pub fn own_words(prompt: &str) -> String {
    let prompt = prompt.trim_start();
    if prompt.starts_with(['/', '!']) || prompt.starts_with("<task-notification>") {
        return String::new();
    }
    let own = before_injected(prompt);
    if own.len() > TYPED_BYTES { String::new() } else { redact(own).text.into_owned() }
}

fn before_injected(text: &str) -> &str {
    &text[..INJECTED.iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len())]
}

pub fn says_something(words: &str) -> bool {
    let unspaced = words.chars().filter(|c| crate::text::is_unspaced(*c)).count();
    words.split_whitespace().count() + unspaced / 2 >= FEWEST_WORDS
}

/// The user's words as one line for a record of the work. What is captured belongs in its own note
/// alone, where it can be forgotten. A prompt that tells of the person gives no line at all.
pub fn request(words: &str) -> Option<String> {
    let mut line = one_line(words);
    for capture in captures(words) {
        let said = capture.text.trim_end_matches('.').to_ascii_lowercase();
        let at = line.to_ascii_lowercase().find(&said);
        let at = at.filter(|_| capture.kind != CaptureKind::Person)?;
        line.replace_range(at..at + said.len(), "(kept as a note)");
    }
    says_something(&line).then(|| shorten(&line, 200).into_owned())
}

/// The start of a reply, as one line.
pub fn gist(reply: &str) -> String {
    let own = before_injected(reply);
    let start = &own[..own.floor_char_boundary(TYPED_BYTES)];
    shorten(&one_line(&redact(start).text), 400).into_owned()
}

/// The last turns of a transcript. None if it is missing, or in another host's format.
pub fn turns(path: Option<&Path>) -> Vec<Spoken> {
    let tail = || {
        let mut file = File::open(path.filter(|path| path.is_file())?).ok()?;
        let start = file.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
        file.seek(SeekFrom::Start(start)).ok()?;
        let mut bytes = Vec::new();
        file.take(TAIL_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    transcript::turns(&String::from_utf8_lossy(&tail().unwrap_or_default()))
}

pub fn said_by(speaker: Voice, turns: &[Spoken]) -> impl DoubleEndedIterator<Item = &str> {
    turns.iter().filter(move |turn| turn.speaker == speaker).map(|turn| turn.text.as_str())
}
