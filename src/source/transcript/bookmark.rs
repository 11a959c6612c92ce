//! How far a transcript has been read, so that the next reading starts there.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Act, Moment};
use crate::note::Speaker;

/// How many bytes before the offset tell that the file is still the same.
const CHECKED_BYTES: u64 = 512;

/// The default is the start. If a host has rewritten its file, or a hook's payloads stood in for
/// one, the place is found again by the time and the words that were read last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    pub(super) offset: u64,
    /// A hash of the bytes before the offset.
    pub(super) check: u64,
    /// The latest time that was read, in milliseconds since 1970.
    pub(super) time: i64,
    /// A hash of the last words that were read.
    pub(super) last: u64,
    /// Whose turn it is, and how many `<private>` tags are open in it.
    pub(super) speaker: Speaker,
    pub(super) open_tags: usize,
}

impl Bookmark {
    /// After all that happened up to the end of this second.
    pub fn after_second(second: i64) -> Self {
        Self { time: second.saturating_add(1).saturating_mul(1000), ..Self::default() }
    }

    /// Whether anything that somebody said has been read.
    pub fn has_words(&self) -> bool {
        self.last != 0
    }

    /// Moves past a moment that is in no file.
    pub fn skip(&mut self, moment: &Moment) {
        self.offset = 0;
        self.pass(moment);
    }

    pub(super) fn pass(&mut self, moment: &Moment) {
        self.time = self.time.max(moment.time.unwrap_or(0));
        self.last = fingerprint(moment).unwrap_or(self.last);
    }

    /// Whether `moment` is known to lie before this place.
    pub(super) fn covers(&self, moment: &Moment) -> bool {
        match moment.time.filter(|time| self.time != 0 && *time != self.time) {
            Some(time) => time < self.time,
            None => fingerprint(moment) == Some(self.last),
        }
    }

    /// Whether its offset still means in `file` what it did.
    pub(super) fn fits(&self, file: &mut File) -> bool {
        match self.offset {
            0 => self.time == 0 && self.last == 0,
            offset => check(file, offset).is_ok_and(|check| check == self.check),
        }
    }

    pub(super) fn place_at(&mut self, file: &mut File, offset: u64) -> io::Result<()> {
        (self.offset, self.check) = (offset, check(file, offset)?);
        Ok(())
    }

    /// As the value of a property.
    pub fn text(&self) -> String {
        let Self { offset, check, time, last, speaker, open_tags } = self;
        format!("{offset} {check:x} {time} {last:x} {} {open_tags}", speaker.name())
    }

    pub fn parse(text: &str) -> Option<Self> {
        let fields: Vec<&str> = text.split(' ').collect();
        let [offset, check, time, last, speaker, open_tags] = fields[..] else { return None };
        Some(Self {
            offset: offset.parse().ok()?,
            check: u64::from_str_radix(check, 16).ok()?,
            time: time.parse().ok()?,
            last: u64::from_str_radix(last, 16).ok()?,
            speaker: Speaker::named(speaker)?,
            open_tags: open_tags.parse::<u16>().ok()?.into(),
        })
    }
}

fn fingerprint(moment: &Moment) -> Option<u64> {
    match &moment.act {
        Act::Said(_, text) | Act::Planned(text) | Act::Failed { command: text, .. } => {
            Some(xxh3_64(text.as_bytes()))
        }
        _ => None,
    }
}

fn check(file: &mut File, offset: u64) -> io::Result<u64> {
    let start = offset.saturating_sub(CHECKED_BYTES);
    let mut bytes = vec![0; (offset - start) as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(xxh3_64(&bytes))
}
