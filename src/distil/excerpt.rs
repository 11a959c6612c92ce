//! The turns of a conversation that the model has not read yet, cut to what one call may hold.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::error::Result;
use crate::guard;
use crate::note::{Note, Speaker, Turn, keys};
use crate::store::file;
use crate::text::{date, decode, private};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPathBuf;

/// The most text of a conversation in one call.
const MOST_BYTES: usize = 48_000;
/// With less than this, there is nothing that a note would shorten.
const FEWEST_BYTES: usize = 1_000;
/// No turn is cut below this. The oldest turns are left out instead.
const SHORTEST_CUT: usize = 600;
const GAP: &str = "\n[…]\n";

/// One note of a conversation, which may not have reached the vault yet.
pub struct PartFile {
    pub path: VaultPathBuf,
    /// Where its text is.
    pub file: PathBuf,
}

impl PartFile {
    pub fn stored(vault: &Vault, note: &Entry) -> Self {
        Self { path: note.path.clone(), file: vault.absolute(&note.path) }
    }
}

/// Never empty. The oldest turn comes first.
pub struct Excerpt {
    passages: Vec<Passage>,
    /// When the last turn was said, if the conversation tells.
    pub(super) ended: Option<Timestamp>,
}

#[derive(Clone)]
pub(super) struct Passage {
    pub part: VaultPathBuf,
    pub turn: Turn,
    text: String,
}

impl Excerpt {
    /// `None` if there is too little that is new.
    pub fn of(parts: &[PartFile]) -> Result<Option<Self>> {
        let (mut passages, mut ended) = (Vec::new(), None);
        for part in parts.iter().rev() {
            let bytes = file::read(&part.file)?.unwrap_or_default();
            let text = guard::outgoing(&decode(&bytes).0).into_owned();
            let note = Note::parse(&text);
            let properties = &note.front.properties;
            ended = ended.or(properties.text(keys::UPDATED_AT).and_then(date::parse));
            let read_to = properties.text(keys::DISTILLED_TO).and_then(|it| it.parse::<u32>().ok());
            let mut unread = turns(&note, part);
            unread.retain(|passage| read_to.is_none_or(|last| passage.turn.number > last));
            passages.extend(unread.into_iter().rev());
            if read_to.is_some() || size(&passages, SHORTEST_CUT) > MOST_BYTES {
                break;
            }
        }
        if size(&passages, usize::MAX) < FEWEST_BYTES {
            return Ok(None);
        }
        fit(&mut passages);
        passages.reverse();
        Ok(Some(Self { passages, ended }))
    }

    pub(super) fn text(&self) -> String {
        self.passages.iter().map(|it| format!("## {}\n\n{}\n\n", it.turn, it.text)).collect()
    }

    pub(super) fn last(&self) -> Option<&Passage> {
        self.passages.last()
    }

    /// The first turn that holds `quote`, of the user alone if `only_user`.
    pub(super) fn source_of(&self, quote: &str, only_user: bool) -> Option<&Passage> {
        let quote = comparable(quote);
        let may_be = |passage: &&Passage| !only_user || passage.turn.speaker == Speaker::User;
        self.passages.iter().filter(may_be).find(|it| comparable(&it.text).contains(&quote))
    }
}

fn turns(note: &Note, part: &PartFile) -> Vec<Passage> {
    let headings = &note.markup.headings;
    let turns: Vec<_> = headings.iter().filter_map(|it| Some((Turn::of(it)?, &it.span))).collect();
    let mut passages = Vec::new();
    for (at, (turn, span)) in turns.iter().enumerate() {
        let end = turns.get(at + 1).map_or(note.text.len(), |(_, next)| next.start);
        // A person may have marked something in the note since.
        let text = private::public(note.text[span.end..end].trim()).into_owned();
        passages.push(Passage { part: part.path.clone(), turn: turn.clone(), text });
    }
    passages
}

/// Of the passages with their headings, if none had more than `longest` bytes.
fn size(passages: &[Passage], longest: usize) -> usize {
    const HEADING_BYTES: usize = 40;
    passages.iter().map(|passage| HEADING_BYTES + passage.text.len().min(longest)).sum()
}

/// Cuts the middle out of the longest of `passages`, which are the newest first, until all fit.
fn fit(passages: &mut Vec<Passage>) {
    while size(passages, SHORTEST_CUT) > MOST_BYTES {
        passages.pop();
    }
    let mut longest = MOST_BYTES;
    while size(passages, longest) > MOST_BYTES {
        longest = (longest * 9 / 10).max(SHORTEST_CUT);
    }
    for Passage { turn, text, .. } in passages.iter_mut().filter(|it| it.text.len() > longest) {
        // A user says what they want first, and an agent says what it found last.
        let kept = longest - GAP.len();
        let head = if turn.speaker == Speaker::User { kept * 3 / 4 } else { kept / 4 };
        let (head, tail) = (text.floor_char_boundary(head), text.len() - (kept - head));
        text.replace_range(head..text.ceil_char_boundary(tail), GAP);
    }
}

/// Without what a faithful quote may still differ in: white space, case, marks of emphasis and escapes.
fn comparable(text: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !"\\*`'\"‘’“”".contains(*c);
    text.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
}
