//! Gives each note its digest: from the cache if the file's stamp is unchanged, or else by reading it.

use std::io;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use foldhash::HashMap;
use rayon::prelude::*;

use super::entry::{Digests, Encoded, digest_at};
use super::{Entry, FileKind, OtherFile, Vault};
use crate::note;
use crate::note::{Card, Digest};
use crate::platform::Stamp;
use crate::store::cache::Sections;
use crate::store::tiers::{Coverage, Tier};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// What the cache has of one tier.
#[derive(Default)]
pub(super) struct CachedCards<'a> {
    digests: Option<&'a Arc<Digests>>,
    /// By [`key`], each with its position among the digests. They stay bytes until they are
    /// needed, since touching fresh memory is much of what a warm command costs.
    cards: HashMap<u64, (usize, &'a [u8])>,
}

impl<'a> CachedCards<'a> {
    pub fn of(digests: Option<&'a Arc<Digests>>) -> Self {
        let listed =
            digests.and_then(|digests| postcard::from_bytes(digests.sections.section(0)?).ok());
        let listed: Vec<([u8; 8], &[u8])> = listed.unwrap_or_default();
        let cards = listed
            .into_iter()
            .enumerate()
            .map(|(index, (key, card))| (u64::from_le_bytes(key), (index, card)));
        Self { digests, cards: cards.collect() }
    }

    fn get(&self, key: u64) -> Option<(Card, Encoded)> {
        let &(index, card) = self.cards.get(&key)?;
        Some((postcard::from_bytes(card).ok()?, Encoded { digests: self.digests?.clone(), index }))
    }
}

/// How a note stands to the cache.
struct Caching {
    /// `None` while an edit could still leave its stamp as it is.
    key: Option<u64>,
    is_in_base: bool,
}

impl Vault<'_> {
    pub(super) fn digests(&self, sections: Sections) -> Arc<Digests> {
        Arc::new(Digests {
            sections,
            top: self.scope.top.clone(),
            notify: self.context.env.notifier(),
        })
    }

    /// Makes notes of the files that the walk, which began at `started`, has found.
    pub(super) fn take_in(
        &mut self,
        stamped: Vec<(VaultPathBuf, Stamp)>,
        [base, recent]: &[CachedCards; 2],
        started: SystemTime,
    ) {
        let context = self.context;
        let recall = |(path, stamp): (VaultPathBuf, Stamp)| {
            let key = key(&path, &stamp);
            let in_base = base.get(key);
            let is_in_base = in_base.is_some();
            let (card, stored) = in_base.or_else(|| recent.get(key)).unzip();
            let mut card = card.unwrap_or_default();
            card.standing.archived = super::is_archived(context, &path);
            let key = (stored.is_some() || stamp.is_settled(started)).then_some(key);
            let modified =
                stamp.modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64);
            (Entry::new(path, card, modified, stored), Caching { key, is_in_base })
        };
        let mut cachings = Vec::new();
        self.notes.reserve(stamped.len() + 1);
        let recalled = stamped.into_par_iter().with_min_len(512).map(recall);
        recalled.unzip_into_vecs(&mut self.notes, &mut cachings);

        let unread: Vec<usize> =
            (0..self.notes.len()).filter(|&at| self.notes[at].stored.is_none()).collect();
        log::debug!(
            "vault: {} notes in {}, of which {} are not cached",
            self.notes.len(),
            self.scope.folder.display(),
            unread.len()
        );
        self.read(&unread);

        let can_be_cached =
            |at: &usize| cachings[*at].key.is_some() && self.notes[*at].stored.is_some();
        let cacheable = || (0..self.notes.len()).filter(can_be_cached);
        let live = cachings.iter().filter(|caching| caching.is_in_base).count();
        let tier = Coverage { stored: base.cards.len(), live, fresh: cacheable().count() - live }
            .tier_to_write();
        if tier == Tier::Base || unread.iter().any(can_be_cached) {
            let wanted = cacheable().filter(|&at| tier == Tier::Base || !cachings[at].is_in_base);
            self.save(tier, wanted.filter_map(|at| Some((cachings[at].key?, &self.notes[at]))));
        }
        for unreadable in self.notes.extract_if(.., |note| note.stored.is_none()) {
            self.files.push(OtherFile { path: unreadable.path, kind: FileKind::Skipped });
        }
    }

    /// Reads and parses the notes at these positions. One that cannot be read gets no digest.
    fn read(&mut self, unread: &[usize]) {
        let parse = |&at: &usize| {
            let Digest { card, summary, outline } = self.digest(&self.notes[at].path)?;
            let parts = [postcard::to_stdvec(&summary), postcard::to_stdvec(&outline)];
            Ok((card, parts.map(Result::unwrap_or_default)))
        };
        let parsed: Vec<io::Result<_>> = unread.par_iter().map(parse).collect();
        let mut sections = vec![Vec::new()];
        let mut digested = Vec::new();
        for (&at, parsed) in unread.iter().zip(parsed) {
            match parsed {
                Ok((mut card, parts)) => {
                    card.standing.archived = self.notes[at].card.standing.archived;
                    self.notes[at].card = card;
                    sections.extend(parts);
                    digested.push(at);
                }
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => {
                    let place = self.absolute(&self.notes[at].path);
                    self.context.env.warn(format!("skipped {}: {cause}", place.display()));
                }
            }
        }
        let digests = self.digests(Sections::Built(sections));
        for (index, at) in digested.into_iter().enumerate() {
            self.notes[at].stored = Some(Encoded { digests: digests.clone(), index });
        }
    }

    fn digest(&self, path: &VaultPath) -> io::Result<Digest> {
        let bytes = std::fs::read(self.absolute(path))?;
        if let Some(excess) = note::excess(&bytes) {
            return Err(io::Error::other(format!("it is {excess}")));
        }
        Ok(digest_at(path, &bytes))
    }

    fn save<'n>(&self, tier: Tier, notes: impl Iterator<Item = (u64, &'n Entry)>) {
        let mut cards = Vec::new();
        let mut parts: Vec<&[u8]> = vec![&[]];
        for (key, note) in notes {
            if let Some(stored) = &note.stored
                && let (Some(summary), Some(outline)) = (stored.summary(), stored.outline())
                && let Ok(card) = postcard::to_stdvec(&note.card)
            {
                cards.push((key.to_le_bytes(), card));
                parts.extend([summary, outline]);
            }
        }
        if let Ok(cards) = postcard::to_stdvec(&cards) {
            parts[0] = &cards;
            self.tiers("notes").save(tier, &parts);
        }
    }
}

/// Stands for a file as long as it is not changed.
pub(super) fn key(path: &VaultPath, stamp: &Stamp) -> u64 {
    let numbers = stamp.numbers().map(u64::to_le_bytes);
    xxhash_rust::xxh3::xxh3_64_with_seed(
        path.as_bytes(),
        crate::store::hash(numbers.as_flattened()),
    )
}
