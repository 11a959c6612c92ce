//! Where the work stands: a checkpoint, a plan, the threads and the last session. What is over
//! shrinks to its title and then goes, and the records of one piece of work share one item.

use std::cmp::Reverse;

use super::chapter::{Candidate, Chapter, Section};
use crate::continuity::thread::{self, Activity};
use crate::continuity::{checkpoint, plan};
use crate::git::{Branches, Fate};
use crate::note::{Kind, keys};
use crate::text::date::DAY;
use crate::text::{Stems, same_name};
use crate::vault::{Entry, Vault};
use crate::write::session;

/// For how long after it was last written work that is over is still named.
const LINGERS: i64 = 30 * DAY;
/// Work on the current branch may go on after a merge, until it has rested for this long.
const RESTS: i64 = 7 * DAY;
/// Git is asked about the branches of only this many of the newest plans, and as many checkpoints.
const MOST_JUDGED: usize = 8;
const MOST_FINISHED_PLANS: usize = 3;

/// What it takes to tell whether a piece of work is over.
struct Records<'r> {
    branches: Option<&'r Branches<'r>>,
    branch: Option<String>,
    now: i64,
    /// Whether what is over counts as open.
    takes_all: bool,
}

pub fn chapters<'a>(
    vault: &'a Vault,
    branches: Option<&Branches>,
    takes_all: bool,
    passes: &dyn Fn(&Entry) -> bool,
) -> Vec<Chapter<'a>> {
    let context = vault.context;
    let now = context.env.now().as_second();
    let records = Records { branches, branch: plan::branch(context), now, takes_all };
    let shows = |note: &Entry| passes(note) && (takes_all || !note.card.standing.is_hidden(now));

    let (checkpoint, mut old) = records.sort_out(checkpoint::open(vault).filter(|it| passes(it)));
    old.truncate(usize::from(checkpoint.is_none()));
    let (plan, mut finished) = records.sort_out(plan::open(vault).filter(|it| shows(it)));
    finished.truncate(MOST_FINISHED_PLANS);
    let mut threads: Vec<&Entry> = thread::threads(vault).filter(|it| shows(it)).collect();
    threads.retain(|note| takes_all || Activity::of(context, note) != Activity::Dormant);
    threads.sort_by_key(|note| {
        (Activity::of(context, note), Reverse((note.card.standing.priority, note.recency())))
    });

    // The first record of a piece of work speaks for it, so what is over comes last.
    let mut chapters = vec![
        Chapter::of(Section::Checkpoint, checkpoint.map(Into::into)),
        Chapter::of(Section::Plan, plan.map(Into::into)),
        Chapter::of(Section::Threads, threads.into_iter().map(Into::into)),
        Chapter::of(Section::Session, last_session(vault, passes).into_iter().map(Into::into)),
        Chapter::of(Section::FinishedPlans, finished),
        Chapter::of(Section::OldCheckpoint, old),
    ];
    records.join(&mut chapters);
    chapters
}

impl Records<'_> {
    /// The one to go on with, which is this branch's or else the newest, and those that are over
    /// but still named.
    fn sort_out<'a>(
        &self,
        notes: impl Iterator<Item = &'a Entry>,
    ) -> (Option<&'a Entry>, Vec<Candidate<'a>>) {
        let mut notes: Vec<&Entry> = notes.collect();
        notes.sort_by_cached_key(|note| {
            let is_alive = !note.card.standing.is_expired(self.now);
            Reverse((is_alive, self.is_on_this_branch(note), note.recency()))
        });
        let (mut open, mut over) = (None, Vec::new());
        for note in notes.into_iter().take(MOST_JUDGED) {
            match self.ending(note) {
                None => open = open.or(Some(note)),
                Some(Ending { why, since }) if self.now - since <= LINGERS => {
                    over.push(Candidate { ending: Some(why), ..note.into() });
                }
                Some(Ending { why, .. }) => log::debug!("brief: {} has left: {why}", note.path),
            }
        }
        over.sort_by_key(|candidate| Reverse(candidate.note.recency()));
        (open, over)
    }

    fn is_on_this_branch(&self, note: &Entry) -> bool {
        self.branch.is_some() && note.property(keys::BRANCH) == self.branch.as_deref()
    }

    fn ending(&self, note: &Entry) -> Option<Ending> {
        let (written, _) = note.recency();
        if self.takes_all {
            return None;
        }
        if note.card.standing.is_expired(self.now) {
            return Some(Ending { why: "expired".to_owned(), since: written });
        }
        if self.is_on_this_branch(note) && self.now - written < RESTS {
            return None;
        }
        let name = note.property(keys::BRANCH)?;
        Some(match self.branches?.fate(name)? {
            Fate::Merged(last_commit) => {
                Ending { why: format!("branch {name} is merged"), since: written.max(last_commit) }
            }
            Fate::Gone => Ending { why: format!("branch {name} is gone"), since: written },
        })
    }

    /// Moves each record to the first one of the same piece of work.
    fn join(&self, chapters: &mut [Chapter]) {
        for at in 0..chapters.len() {
            for candidate in std::mem::take(&mut chapters[at].candidates) {
                let is_same = |lead: &&mut Candidate| {
                    let mut records = lead.companions.iter().chain([&lead.note]);
                    records.any(|record| self.is_same_work(record, candidate.note))
                };
                let earlier = chapters[..=at].iter_mut().flat_map(|it| &mut it.candidates);
                match earlier.into_iter().find(is_same) {
                    Some(_) if candidate.ending.is_some() => {}
                    Some(lead) => lead.companions.push(candidate.note),
                    None => chapters[at].candidates.push(candidate),
                }
            }
        }
    }

    fn is_same_work(&self, one: &Entry, other: &Entry) -> bool {
        // Somebody has kept two threads apart on purpose.
        if one.kind() == Some(Kind::Thread) && other.kind() == Some(Kind::Thread) {
            return false;
        }
        let is_for_one_thing = |name: &str| self.branches.is_some_and(|all| !all.is_trunk(name));
        let branch = one.property(keys::BRANCH).filter(|name| is_for_one_thing(name));
        have_one_subject(one, other)
            || (branch.is_some() && branch == other.property(keys::BRANCH))
            || are_of_one_session(one, other)
    }
}

struct Ending {
    why: String,
    /// When anything last happened, in seconds since 1970.
    since: i64,
}

/// What a record calls its work.
fn subject(record: &Entry) -> &str {
    match record.kind() {
        Some(Kind::Thread) => thread::topic(record),
        _ => record.title().trim_start_matches(checkpoint::BEFORE_COMPACTION),
    }
}

pub fn have_one_subject(one: &Entry, other: &Entry) -> bool {
    let (own, others) = (Stems::of(subject(one)), Stems::of(subject(other)));
    same_name(subject(one), subject(other))
        || (own.count() > 0 && own == others)
        || own.is_mostly_in(&others, 2)
        || others.is_mostly_in(&own, 2)
}

/// Whether both tell of a whole session, and of the same. A record that somebody wrote on purpose
/// may be about any part of its session.
pub fn are_of_one_session(one: &Entry, other: &Entry) -> bool {
    fn session_of(record: &Entry) -> Option<&str> {
        match record.kind() {
            Some(Kind::Session) => record.property(keys::SESSION).or(Some(record.stem())),
            Some(Kind::Summary) => record.property(keys::SESSION),
            _ => record.property(keys::SESSION).filter(|_| record.card.standing.automatic),
        }
    }
    session_of(one).is_some() && session_of(one) == session_of(other)
}

/// The newest session note, and the newest summary unless it is of an earlier session.
fn last_session<'a>(vault: &'a Vault, passes: &dyn Fn(&Entry) -> bool) -> Vec<&'a Entry> {
    let running = vault.context.session().map(session::id_stem);
    // The running session's note has nothing to tell until it is given a text.
    let tells = |note: &Entry| {
        !note.card.blank || running.as_ref().is_none_or(|id| !session::names(note.stem(), id))
    };
    // Nor has one that was made only to link to a conversation.
    let is_a_mere_link = |note: &Entry| {
        let links = || &note.outline().links;
        note.card.blank && !links().is_empty() && links().iter().all(session::is_conversation_link)
    };
    let newest = |kind| {
        let all = vault
            .notes
            .iter()
            .filter(|note| note.kind() == Some(kind) && vault.is_of_project(note));
        all.filter(|note| !vault.is_global(&note.path) && passes(note) && !is_a_mere_link(note))
            .max_by_key(|note| (tells(note), note.recency(), note.modified))
    };
    let session = newest(Kind::Session);
    let is_current = |summary: &&Entry| {
        !summary.card.standing.is_hidden(vault.context.env.now().as_second())
            || session.is_none_or(|session| !tells(session) || session.time() <= summary.time())
    };
    newest(Kind::Summary).filter(is_current).into_iter().chain(session).collect()
}
