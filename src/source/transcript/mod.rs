//! The hosts' records of their sessions, read as one kind of thing: a row of [`Moment`]s. Each host
//! has a file here that knows where its history lies and what its rows mean. A row that is damaged
//! or unknown is passed over, and only one row is in memory at a time.

mod bookmark;
pub mod claude;
pub mod codex;
pub mod expansions;
pub mod gemini;
mod moment;
mod notices;
pub mod opencode;
mod rows;
mod sieve;

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::bookmark::Bookmark;
use self::expansions::Expansions;
pub use self::moment::{Act, Moment};
pub use self::notices::REMINDER_HEADING;
use self::rows::{Jsonl, Rows};
use self::sieve::Sieve;
use crate::error::{At, Result};
use crate::note::Speaker;

/// A session that a host has a record of.
pub struct PastSession {
    pub id: String,
    /// Where it ran.
    pub directory: PathBuf,
    pub transcript: PathBuf,
}

/// Gives `take` what happened after `from`, ready to be stored. Returns how far that is.
pub fn read(
    transcript: &Path,
    from: &Bookmark,
    expansions: &Expansions,
    take: &mut dyn FnMut(Moment),
) -> Result<Bookmark> {
    let mut file = File::open(transcript).at("read", transcript)?;
    let mut to = from.clone();
    let mut known = 0;
    if !from.fits(&mut file) {
        log::debug!("transcript: {} is not as it was, and is read anew", transcript.display());
        to = Bookmark { offset: 0, open_tags: 0, ..to };
        let mut seen = 0;
        let mut count = |moment: Moment| {
            seen += 1;
            if from.covers(&moment) {
                known = seen;
            }
        };
        read_on(&mut file, &mut to.clone(), expansions, &mut count).at("read", transcript)?;
    }
    let mut take_new = |moment: Moment| match known {
        0 => take(moment),
        _ => known -= 1,
    };
    read_on(&mut file, &mut to, expansions, &mut take_new).at("read", transcript)?;
    Ok(to)
}

/// Reads from `bookmark` to the end, and moves it there.
fn read_on(
    file: &mut File,
    bookmark: &mut Bookmark,
    expansions: &Expansions,
    take: &mut dyn FnMut(Moment),
) -> std::io::Result<()> {
    file.seek(SeekFrom::Start(bookmark.offset))?;
    let mut sieve = Sieve::new(expansions, bookmark.speaker, bookmark.open_tags);
    let mut jsonl = Jsonl::new(BufReader::with_capacity(64 << 10, &mut *file));
    sift(&mut jsonl, Rows::default(), &mut sieve, &mut |moment| {
        let moment = moment.for_storing();
        bookmark.pass(&moment);
        take(moment);
    })?;
    (bookmark.speaker, bookmark.open_tags) = (sieve.speaker, sieve.open_tags);
    let offset = bookmark.offset + jsonl.consumed;
    bookmark.place_at(file, offset)
}

fn sift(
    jsonl: &mut Jsonl<impl BufRead>,
    mut rows: Rows,
    sieve: &mut Sieve,
    take: &mut dyn FnMut(Moment),
) -> std::io::Result<()> {
    while let Some(row) = jsonl.next_row()? {
        read_row(&row, &mut rows);
        rows.moments.drain(..).for_each(|moment| sieve.pass(moment, take));
    }
    sieve.release(take);
    Ok(())
}

/// A row's shape tells its host, so a file whose first row is damaged is still read.
fn read_row(row: &Value, rows: &mut Rows) {
    if row["payload"].is_object() {
        codex::read_row(row, rows);
    } else if row["message"].is_object() {
        claude::read_row(row, rows);
    } else if row["parts"].is_array() {
        opencode::read_row(row, rows);
    } else if let Some(messages) = row["messages"].as_array() {
        // An export, which holds the whole session.
        messages.iter().for_each(|message| read_row(message, rows));
    } else {
        gemini::read_row(row, rows);
    }
}

/// What a hook was told, as a transcript would give it. `None` if nothing of it may be stored.
pub fn told(act: Act, millisecond: i64, expansions: &Expansions) -> Option<Moment> {
    let (mut sieve, mut kept) = (Sieve::new(expansions, Speaker::User, 0), None);
    let mut keep = |moment: Moment| kept = Some(moment.for_storing());
    sieve.pass(Moment { time: Some(millisecond), directory: None, act }, &mut keep);
    sieve.release(&mut keep);
    kept
}

/// Whether the start of a file looks like a transcript. Its first row may be longer than `head`.
pub(super) fn is_transcript(head: &str) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| head.contains(key));
    let is_marked = has(&["\"parentUuid\"", "\"sessionId\"", "\"leafUuid\"", "\"session_meta\""]);
    head.starts_with("{\"") && ((is_marked && has(&["\"type\""])) || !said(head).is_empty())
}

/// Whether the start of a file looks like a whole session in one JSON value, as Gemini CLI kept
/// them at first and as `opencode export` prints them.
pub(super) fn is_export(head: &str) -> bool {
    let has_all = |keys: &[&str]| keys.iter().all(|key| head.contains(key));
    head.starts_with('{')
        && (has_all(&["\"sessionId\"", "\"projectHash\"", "\"startTime\""])
            || has_all(&["\"info\"", "\"ses_", "\"projectID\""]))
}

/// The turns of a whole transcript or export, not redacted. It may be a subagent's.
pub(super) fn said(text: &str) -> Vec<(Speaker, String)> {
    let export = serde_json::from_str::<Value>(text).ok().map(|whole| whole.to_string());
    let mut jsonl = Jsonl::new(export.as_deref().unwrap_or(text).as_bytes());
    jsonl.longest_row = usize::MAX;
    let rows = Rows { with_subagents: true, ..Rows::default() };
    let (expansions, mut turns) = (Expansions::default(), Vec::<(Speaker, String)>::new());
    let mut join = |moment: Moment| {
        let Some((speaker, words)) = moment.words() else { return };
        match turns.last_mut().filter(|(last, _)| *last == speaker) {
            Some((_, turn)) => turn.extend(["\n\n", words]),
            None => turns.push((speaker, words.to_owned())),
        }
    };
    // Reading from memory cannot fail.
    let _ = sift(&mut jsonl, rows, &mut Sieve::new(&expansions, Speaker::User, 0), &mut join);
    turns
}

pub(super) fn to_markdown(turns: &[(Speaker, String)]) -> String {
    let section = |(speaker, text): &(Speaker, String)| match speaker {
        Speaker::User => format!("## User\n\n{text}\n\n"),
        Speaker::Agent => format!("## Assistant\n\n{text}\n\n"),
    };
    turns.iter().map(section).collect()
}
