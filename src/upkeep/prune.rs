//! `prune`: archives what has expired or was never of use. Links follow the notes.

use std::cmp::Reverse;
use std::path::PathBuf;

use foldhash::HashSet;
use serde::Serialize;

use super::archive;
use crate::config::Context;
use crate::error::Result;
use crate::note::Kind;
use crate::search::strength::{Strengths, is_deliberate};
use crate::text::count;
use crate::text::date::DAY;
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};
use crate::write::relink::relocate;
use crate::write::{Done, transact};

pub const DEFAULT_DAYS: u32 = 30;
pub const DEFAULT_SUMMARIES: usize = 50;
const WEAK: f64 = 0.1;
const SALIENT: f64 = 0.7;

#[derive(Clone, Debug)]
pub struct Request {
    /// An unused note must be older than this.
    pub days: u32,
    pub max_summaries: usize,
    /// Leave surplus summaries and weak notes alone.
    pub only_expired_and_captures: bool,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            days: DEFAULT_DAYS,
            max_summaries: DEFAULT_SUMMARIES,
            only_expired_and_captures: false,
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    pub archived: Vec<Archived>,
}

#[derive(Serialize)]
pub struct Archived {
    /// In the archive.
    pub path: PathBuf,
    pub from: PathBuf,
    pub title: String,
    pub reason: WhyArchived,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WhyArchived {
    Expired,
    OldSummary,
    UnusedCapture,
    Faded,
}

impl WhyArchived {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Expired => "expired",
            Self::OldSummary => "old summary",
            Self::UnusedCapture => "unused capture",
            Self::Faded => "faded and unused",
        }
    }
}

pub fn run(context: &Context, request: &Request) -> Result<Done<Report>> {
    let strengths = Strengths::load(context);
    transact(context, Some("prune"), |draft| {
        let due = select(&draft.vault, &strengths, request);
        let moves = archive::moves(draft, due.iter().map(|(note, _)| note.path.as_path()));
        let describe = |((note, reason), (from, to)): (
            &(&Entry, WhyArchived),
            &(VaultPathBuf, VaultPathBuf),
        )| Archived {
            path: draft.vault.absolute(to),
            from: draft.vault.absolute(from),
            title: note.title().to_owned(),
            reason: *reason,
        };
        let archived = due.iter().zip(&moves).map(describe).collect();
        if !moves.is_empty() {
            relocate(draft, &moves)?;
            draft.log("prune", &count(moves.len(), "note"), &[])?;
        }
        Ok(Report { archived })
    })
}

pub(super) fn select<'a>(
    vault: &'a Vault,
    strengths: &Strengths,
    request: &Request,
) -> Vec<(&'a Entry, WhyArchived)> {
    let now = vault.context.env.now().as_second();
    let movable = || vault.notes.iter().filter(|note| strengths.is_movable(note));
    let mut summaries: Vec<&Entry> =
        movable().filter(|note| note.kind() == Some(Kind::Summary)).collect();
    summaries.sort_by_key(|note| {
        Reverse((note.card.standing.fading.map(|fading| fading.since), note.recency(), &note.path))
    });
    let surplus: HashSet<&VaultPath> =
        summaries.iter().skip(request.max_summaries).map(|note| note.path.as_path()).collect();
    let everything = !request.only_expired_and_captures;
    let reason = |note: &Entry| {
        let standing = &note.card.standing;
        let is_idle =
            now - note.recency().0 > i64::from(request.days) * DAY && !strengths.was_used(note);
        match standing.fading? {
            fading if fading.salience >= SALIENT || is_deliberate(note) => None,
            _ if standing.is_expired(now) => Some(WhyArchived::Expired),
            _ if everything && surplus.contains(note.path.as_path()) => {
                Some(WhyArchived::OldSummary)
            }
            _ if is_idle && standing.automatic => Some(WhyArchived::UnusedCapture),
            _ => (everything && is_idle && strengths.today(note) < WEAK)
                .then_some(WhyArchived::Faded),
        }
    };
    let due = movable().filter_map(|note| Some((note, reason(note)?)));
    due.filter(|(note, _)| archive::can_move(vault, note)).collect()
}
