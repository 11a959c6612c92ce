//! Makes the vectors that are missing, those that help most first, and saves them as it goes.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use super::subject::Subject;
use super::vectors::{Bytes, Vectors};
use super::windows::Window;
use crate::embedding::Encoder;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Lock;
use crate::vault::Vault;

/// The work between two saves. So an interrupted run loses no more, and a note that was just
/// added waits no longer for its turn.
const STRETCH: Duration = Duration::from_secs(2);
/// Subjects that are read at once, and windows that are embedded at once.
const BATCH: usize = 32;
/// One process at a time makes a folder's vectors, and holds this file of its cache.
const LOCK: &str = "embedding.lock";

/// One round over the subjects.
struct Pass {
    task: &'static str,
    /// Whether it is for conversations and raw sources, or for notes.
    is_bulk: bool,
    /// Whether it gives subjects their first window, or all the others.
    is_opening: bool,
}

const PASSES: [Pass; 4] = [
    Pass { task: "embedding notes", is_bulk: false, is_opening: true },
    Pass { task: "embedding the rest of longer notes", is_bulk: false, is_opening: false },
    Pass { task: "embedding conversations and sources", is_bulk: true, is_opening: true },
    Pass { task: "embedding the rest of them", is_bulk: true, is_opening: false },
];

/// How a stretch left the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Finished,
    Unfinished,
}

/// Every subject's vectors, whether or not the cache can keep them.
pub fn to_the_end(vault: &Vault, encoder: &Encoder) -> Result<Vectors> {
    let (vectors, subjects) = (Vectors::open(vault, encoder)?, Subject::all(vault));
    if vectors.embedded(&subjects).whole == subjects.len() {
        return Ok(vectors);
    }
    // The worker lets go after each stretch. Without the lock, some work may only be done twice.
    let _lock = vault.cache.file(LOCK).and_then(|file| Lock::acquire(&file, Lock::PATIENCE).ok());
    let mut filler = Filler::new(vault, encoder, &subjects)?;
    loop {
        let outcome = filler.work_a_stretch();
        filler.vectors.save(vault);
        if outcome? == Work::Finished {
            return Ok(filler.vectors);
        }
    }
}

/// One stretch of work, which is saved if `is_still_wanted` says so at its end.
pub fn one_stretch(
    vault: &Vault,
    encoder: &Encoder,
    is_still_wanted: impl Fn() -> bool,
) -> Result<Work> {
    let unwritable = || Error::new(ErrorKind::Io, "the cache cannot be written");
    if !is_still_wanted() {
        return Ok(Work::Finished);
    }
    let _lock = match Lock::acquire(&vault.cache.file(LOCK).ok_or_else(unwritable)?, STRETCH) {
        Err(error) if error.kind == ErrorKind::Locked => return Ok(Work::Unfinished),
        lock => lock?,
    };
    let subjects = Subject::all(vault);
    let mut filler = Filler::new(vault, encoder, &subjects)?;
    let outcome = filler.work_a_stretch();
    if filler.has_news && is_still_wanted() && !filler.vectors.save(vault) {
        return Err(unwritable());
    }
    outcome
}

struct Filler<'a> {
    vault: &'a Vault<'a>,
    encoder: &'a Encoder,
    subjects: &'a [Subject],
    vectors: Vectors,
    /// By the hash of a window's text.
    known: HashMap<u64, Bytes>,
    /// The subjects that changed or went while they waited. A later run sees them as they are then.
    passed_over: HashSet<u64>,
    has_news: bool,
}

impl<'a> Filler<'a> {
    fn new(vault: &'a Vault, encoder: &'a Encoder, subjects: &'a [Subject]) -> Result<Self> {
        let vectors = Vectors::open(vault, encoder)?;
        let known = vectors.reusable(subjects);
        let passed_over = HashSet::default();
        Ok(Self { vault, encoder, subjects, vectors, known, passed_over, has_news: false })
    }

    fn work_a_stretch(&mut self) -> Result<Work> {
        let end = Instant::now() + STRETCH;
        for pass in &PASSES {
            let (waiting, total) = self.waiting_for(pass);
            let mut done = total - waiting.len();
            for batch in waiting.chunks(BATCH) {
                self.vault.context.env.progress(pass.task, done as u64, total as u64);
                if self.embed(batch, pass, end)? == Work::Unfinished {
                    return Ok(Work::Unfinished);
                }
                done += batch.len();
            }
            if !waiting.is_empty() {
                self.vault.context.env.progress(pass.task, total as u64, total as u64);
            }
        }
        // Only now, since until the last subject is done, an earlier text may have windows for it.
        self.vectors.drop_outdated(self.vault, self.subjects);
        Ok(Work::Finished)
    }

    /// The subjects that `pass` has work for, the shortest and then the newest first, and how many
    /// subjects it covers in all.
    fn waiting_for(&self, pass: &Pass) -> (Vec<&'a Subject>, usize) {
        let (mut waiting, mut total) = (Vec::new(), 0);
        for subject in self.subjects.iter().filter(|it| it.is_bulk(self.vault) == pass.is_bulk) {
            total += 1;
            let missing = match self.vectors.get(subject.key) {
                _ if self.passed_over.contains(&subject.key) => continue,
                None if pass.is_opening => 0,
                Some(held) if !pass.is_opening && held.missing > 0 => held.missing,
                _ => continue,
            };
            waiting.push((missing, Reverse(self.vault.notes[subject.note].modified), subject));
        }
        waiting.sort_by_key(|(missing, age, _)| (*missing, *age));
        (waiting.into_iter().map(|(.., subject)| subject).collect(), total)
    }

    /// Embeds what `pass` wants of these subjects, until the time `end`.
    fn embed(&mut self, subjects: &[&Subject], pass: &Pass, end: Instant) -> Result<Work> {
        let mut cut: Vec<(&Subject, Vec<Window>)> = Vec::new();
        for &subject in subjects {
            match self.vault.or_warn(subject.windows(self.vault)).flatten() {
                Some(windows) => cut.push((subject, windows)),
                None => drop(self.passed_over.insert(subject.key)),
            }
        }
        let most = if pass.is_opening { 1 } else { usize::MAX };
        let mut seen = HashSet::default();
        let wanted = cut.iter().flat_map(|(_, windows)| windows.iter().take(most));
        let new: Vec<&Window> = wanted
            .filter(|it| !self.known.contains_key(&it.hash) && seen.insert(it.hash))
            .collect();
        let outcome = self.learn(&new, end);
        for (subject, windows) in &cut {
            self.vectors.put(subject.key, subject.file(self.vault), windows, &self.known);
            self.has_news = true;
        }
        outcome
    }

    /// Always does some work, so that a slow machine gets to the end too.
    fn learn(&mut self, windows: &[&Window], end: Instant) -> Result<Work> {
        for batch in windows.chunks(BATCH) {
            let texts: Vec<&str> = batch.iter().map(|window| window.text.as_str()).collect();
            for (window, vector) in batch.iter().zip(self.encoder.embed_all(&texts)?) {
                self.known.insert(window.hash, Bytes::of(&vector));
            }
            if Instant::now() > end {
                return Ok(Work::Unfinished);
            }
        }
        Ok(Work::Finished)
    }
}
