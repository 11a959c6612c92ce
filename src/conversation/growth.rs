//! Adds turns to a conversation. The new text waits in scratch files, so that memory holds one part
//! at a time, and what is stored already is neither parsed nor redacted again.

use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::parts::{lacks_a_part, parts_of};
use super::{forgetting, wording};
use crate::error::{At, Error, ErrorKind, Result};
use crate::note::emit::Field;
use crate::note::{Frontmatter, Kind, Note, Speaker, Turn, fenced, inert, keys};
use crate::secrets::redact;
use crate::source::transcript::{Act, Bookmark, Moment};
use crate::store::{self, Role, file};
use crate::text::{date, decode, path};
use crate::vault::Vault;
use crate::vault_path::VaultPathBuf;
use crate::write::session::{self, CONVERSATION};
use crate::write::{Draft, NewNote};

/// A part that has reached this size takes no more.
const PART_BYTES: usize = 256 << 10;

/// What a conversation is about to gain.
pub struct Growth {
    id: String,
    started: Timestamp,
    pub parts: Vec<StagedPart>,
}

pub struct StagedPart {
    pub path: VaultPathBuf,
    /// The scratch file with all that it will hold.
    pub file: PathBuf,
    /// The hash of what it holds now. `None` if it is new.
    old: Option<u64>,
    number: u32,
}

/// Writes moments down as turns, after those that are stored.
pub struct Scribe<'a> {
    vault: &'a Vault<'a>,
    scratch: &'a Path,
    growth: Growth,
    /// Where the stored turns end in the transcript.
    pub bookmark: Bookmark,
    /// No moment before this is kept, in seconds since 1970.
    oldest: i64,
    part: OpenPart,
    turn: Option<Turn>,
    /// The first request, as a title.
    topic: Option<String>,
    failure: Option<Error>,
}

/// The part that is being added to.
struct OpenPart {
    number: u32,
    /// Its path and its bytes, if it is in the vault.
    stored: Option<(VaultPathBuf, Vec<u8>)>,
    added: String,
    /// The times of the first and the last moment in `added`.
    span: Option<(Timestamp, Timestamp)>,
}

impl OpenPart {
    fn new(number: u32) -> Self {
        Self { number, stored: None, added: String::new(), span: None }
    }

    fn size(&self) -> usize {
        self.stored.as_ref().map_or(0, |(_, bytes)| bytes.len()) + self.added.len()
    }
}

impl<'a> Scribe<'a> {
    /// `None` if the session's conversation was removed, and must stay so.
    pub fn after(vault: &'a Vault<'a>, id: &str, scratch: &'a Path) -> Result<Option<Self>> {
        let (context, parts) = (vault.context, parts_of(vault, id));
        if forgetting::is_forgotten(context, id) || lacks_a_part(vault, id, &parts) {
            log::debug!("conversation: that of session {id} was removed, and is not kept again");
            return Ok(None);
        }
        let started = parts.first().map(|first| date::from_seconds(first.time()));
        let mut scribe = Self {
            vault,
            scratch,
            growth: Growth {
                id: id.to_owned(),
                started: started.unwrap_or_else(|| context.env.now()),
                parts: Vec::new(),
            },
            bookmark: Bookmark::default(),
            oldest: forgetting::oldest_kept(context),
            part: OpenPart::new(1),
            turn: None,
            topic: None,
            failure: None,
        };
        if let Some(last) = parts.last() {
            let bookmark = last.property(keys::READ_TO).and_then(Bookmark::parse);
            scribe.bookmark = bookmark.unwrap_or_else(|| Bookmark::after_second(last.recency().0));
            scribe.turn = last.outline().headings.iter().rev().find_map(Turn::of);
            scribe.part.number = last.card.standing.sequence.max(1);
            scribe.part.stored = Some((last.path.clone(), vault.bytes(&last.path)?));
        }
        Ok(Some(scribe))
    }

    pub fn take(&mut self, moment: &Moment) {
        let time = moment.time.map(|millisecond| date::from_seconds(millisecond.div_euclid(1000)));
        let time = time.unwrap_or_else(|| self.vault.context.env.now());
        if time.as_second() < self.oldest {
            return;
        }
        let (speaker, block) = match (moment.words(), &moment.act) {
            (Some((speaker, words)), _) if !words.is_empty() => (speaker, inert(words)),
            (_, Act::Failed { command, error }) => {
                let shown = fenced(format!("$ {command}\n{error}").trim_end());
                (Speaker::Agent, format!("Failed:\n{shown}"))
            }
            _ => return,
        };
        if self.topic.is_none() {
            self.topic = wording::topic(&moment.act);
        }
        if self.part.size() >= PART_BYTES {
            let next = OpenPart::new(self.part.number.saturating_add(1));
            let full = std::mem::replace(&mut self.part, next);
            self.failure = self.failure.take().or(self.stage(full, None).err());
        }
        let day = date::day(time);
        let goes_on = self.turn.as_ref().is_some_and(|it| it.speaker == speaker && it.date == day);
        if !goes_on || self.part.size() == 0 {
            let number = self.turn.as_ref().map_or(1, |last| last.number.saturating_add(1));
            let turn = self.turn.insert(Turn { number, speaker, date: day });
            self.part.added += &format!("\n## {turn}\n");
        }
        self.part.added.extend(["\n", &block, "\n"]);
        self.part.span = Some((self.part.span.map_or(time, |(first, _)| first), time));
    }

    /// `bookmark` is where the moments that were taken end.
    pub fn finish(mut self, bookmark: &Bookmark) -> Result<Growth> {
        let last = std::mem::replace(&mut self.part, OpenPart::new(0));
        self.stage(last, Some(bookmark))?;
        self.failure.map_or(Ok(self.growth), Err)
    }

    /// Puts the whole new content of `part` into a scratch file, if it has gained anything.
    fn stage(&mut self, part: OpenPart, bookmark: Option<&Bookmark>) -> Result<()> {
        let Some((first, last)) = part.span else { return Ok(()) };
        let old = part.stored.as_ref().map(|(_, bytes)| store::hash(bytes));
        let (path, before) = match part.stored {
            Some(stored) => stored,
            None => self.begin(part.number, first)?,
        };
        let (text, encoding) = decode(&before);
        let (front, body) = text.split_at(Frontmatter::skip(&text));
        let mut front = Note::parse(front).set_property(keys::UPDATED_AT, &Field::bare(last))?;
        if let Some(bookmark) = bookmark {
            front =
                Note::parse(&front).set_property(keys::READ_TO, &Field::Text(bookmark.text()))?;
        }
        // Two messages side by side may spell a secret that neither did alone.
        let mut added = redact(&part.added).text.into_owned();
        if !body.ends_with('\n') {
            added.insert(0, '\n');
        }
        if front.ends_with("\r\n") {
            added = added.replace('\n', "\r\n");
        }
        let bytes =
            encoding.encode(&[&front, body, &added].concat(), &before).ok_or_else(|| {
                let message =
                    format!("{path} is {}, which cannot hold the new turns", encoding.name());
                Error::new(ErrorKind::Invalid, message).with_hint("save the note as UTF-8")
            })?;
        let write = || -> std::io::Result<PathBuf> {
            let mut staged = tempfile::NamedTempFile::new_in(self.scratch)?;
            staged.write_all(&bytes)?;
            Ok(staged.into_temp_path().keep()?)
        };
        let file = write().at("write", &self.vault.absolute(&path)).map_err(|error| {
            error.with_hint(format!("its text is first put together in {}", self.scratch.display()))
        })?;
        self.growth.parts.push(StagedPart { path, file, old, number: part.number });
        Ok(())
    }

    /// The path of a new part, and its text before the first turn.
    fn begin(&mut self, number: u32, created: Timestamp) -> Result<(VaultPathBuf, Vec<u8>)> {
        let context = self.vault.context;
        let mut note = NewNote::new(Kind::Conversation, &label(number), "");
        note.created = Some(created);
        if let Some(topic) = self.topic.take() {
            note.title += &format!(": {topic}");
        }
        let mut name = CONVERSATION.to_owned();
        if number == 1 {
            self.growth.started = created;
        } else {
            name += &format!("-{number}");
            note = note.with(keys::SEQUENCE, Field::bare(number));
        }
        let stem = session::note_stem(&self.growth.id, self.growth.started);
        let folder = context.scope.layout.folder(Kind::Conversation, None);
        let text = note.render(context, Some(&self.growth.id))?;
        Ok((folder.join(&format!("{stem}{name}.md")), text.into_bytes()))
    }
}

fn label(number: u32) -> String {
    if number == 1 { "Conversation".into() } else { format!("Conversation, part {number}") }
}

impl Growth {
    /// Whether the vault is still as it was when the turns were written down.
    pub fn fits(&self, draft: &Draft) -> Result<bool> {
        for part in &self.parts {
            if file::hash(&draft.vault.absolute(&part.path))? != part.old {
                log::debug!("conversation: {} is not as it was read", path::name(&part.path));
                return Ok(false);
            }
        }
        Ok(!forgetting::is_forgotten(draft.context, &self.id))
    }

    /// Adds it to the draft, with a link from the session's note to each new part.
    pub fn apply(&self, draft: &mut Draft) -> Result<()> {
        for part in &self.parts {
            // A session may go on after `backfill`. `undo` then leaves its conversation be.
            draft.place_unread(&part.path, part.old, &part.file, Role::Ledger(String::new()));
            if part.old.is_none() {
                let note = draft.session_note(&self.id, self.started)?;
                let kind = Kind::Conversation.name();
                draft.list_in_session(&note, &part.path, &label(part.number), kind)?;
            }
        }
        Ok(())
    }
}
