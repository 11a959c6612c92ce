//! `backfill`: gives this project's past sessions what the hooks give a running one. All reading
//! and all model calls come first, into scratch files, and then one change set writes everything.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use tempfile::TempDir;

use crate::config::{Context, HookTask};
use crate::conversation::{Account, Consent, Growth, Scribe, forgetting, parts_of, write_account};
use crate::distil::{self, Distillate, Distilled, Excerpt, PartFile};
use crate::error::{ErrorKind, Result};
use crate::hosts::{Host, history};
use crate::note::Kind;
use crate::source::transcript::expansions::Expansions;
use crate::source::transcript::{self, Bookmark, Moment, PastSession};
use crate::store::file;
use crate::text::date;
use crate::vault::Vault;
use crate::write::{Done, session, transact};

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Only sessions that went on until then or later: a date, a time, or an age such as `7d`.
    pub since: Option<String>,
    /// Have the model command distil the conversations.
    pub llm: bool,
}

/// What was found, ready to be written.
pub struct Harvest {
    pub counts: Counts,
    sessions: Vec<Recovered>,
    /// The sessions to distil, the oldest first, as places in `sessions`.
    excerpts: Vec<(usize, Excerpt)>,
    _scratch: TempDir,
}

#[derive(Clone, Default, Serialize)]
pub struct Counts {
    /// The sessions of this project, by host.
    pub found: BTreeMap<&'static str, usize>,
    /// How many of them have something that the memory lacks.
    pub new: usize,
    /// The days on which the first of those began and the last ended.
    pub first_day: Option<String>,
    pub last_day: Option<String>,
    /// How many calls of the model command it takes, and how many more the daily cap puts off.
    pub calls: usize,
    pub calls_put_off: usize,
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub counts: Counts,
    /// The notes with conversations that were written or grew.
    pub conversations: Vec<PathBuf>,
    /// How many session notes got an account.
    pub session_notes: usize,
    pub distilled: Vec<Distilled>,
    /// How many of the calls gave no answer that could be used, or were not made after such a one.
    pub calls_failed: usize,
}

/// One past session.
struct Recovered {
    host: Host,
    id: String,
    /// `None` if a rule forbids its conversation.
    growth: Option<Growth>,
    account: Account,
    /// Whether its session note is to be written.
    needs_account: bool,
    may_distil: bool,
}

impl Recovered {
    fn is_new(&self) -> bool {
        self.needs_account || self.growth.as_ref().is_some_and(|it| !it.parts.is_empty())
    }

    /// Its conversation as it will be.
    fn parts(&self, vault: &Vault) -> Vec<PartFile> {
        let staged = self.growth.iter().flat_map(|growth| &growth.parts);
        let staged: Vec<PartFile> = staged
            .map(|part| PartFile { path: part.path.clone(), file: part.file.clone() })
            .collect();
        let mut parts: Vec<PartFile> = parts_of(vault, &self.id)
            .into_iter()
            .map(|note| PartFile::stored(vault, note))
            .collect();
        parts.retain(|stored| staged.iter().all(|part| part.path != stored.path));
        parts.extend(staged);
        parts
    }
}

/// Reads the hosts' histories. Nothing is written yet.
pub fn gather(context: &Context, request: &Request) -> Result<Harvest> {
    let now = context.env.now();
    let since = request.since.as_deref().map(|text| date::moment(text, now, 0)).transpose()?;
    let confined = context.confined();
    let mut vault = Vault::open(&confined)?;
    vault.reveal(&context.scope.layout.folder(Kind::Session, None));
    // The second is for transcripts, which are not redacted, and goes before any question is asked.
    let (scratch, exports) = (file::scratch_folder()?, file::scratch_folder()?);
    let past = find(context, exports.path());
    let expansions = Host::ALL.map(|host| history::expansions(context, host));
    let tick = context.env.ticker("reading sessions", past.len());
    let read = |(host, session): &(Host, PastSession)| {
        let read = recover(&vault, *host, session, &expansions[*host as usize], scratch.path());
        tick();
        match read {
            // A note that cannot take more text stops only its own session. A full disk stops all.
            Err(error) if error.kind == ErrorKind::Invalid => vault.or_warn(Err(error)),
            read => read.transpose(),
        }
    };
    let mut sessions: Vec<Recovered> = past.par_iter().filter_map(read).collect::<Result<_>>()?;
    let oldest = since.unwrap_or(i64::MIN).max(forgetting::oldest_kept(context));
    sessions.retain(|session| session.account.ended.is_none_or(|ended| ended >= oldest));
    sessions.sort_by_key(|session| session.account.ended);

    let mut counts = count(&sessions);
    let mut excerpts = Vec::new();
    let allowed = distil::calls_left(context);
    // The newest get today's calls.
    for (at, session) in sessions.iter().enumerate().rev().filter(|_| request.llm) {
        let excerpt = session.may_distil.then(|| Excerpt::of(&session.parts(&vault)));
        match excerpt.and_then(|excerpt| vault.or_warn(excerpt)?) {
            Some(excerpt) if excerpts.len() < allowed => excerpts.insert(0, (at, excerpt)),
            Some(_) => counts.calls_put_off += 1,
            None => {}
        }
    }
    counts.calls = excerpts.len();
    Ok(Harvest { counts, sessions, excerpts, _scratch: scratch })
}

/// Every session that ran in this project, once.
fn find(context: &Context, scratch: &Path) -> Vec<(Host, PastSession)> {
    let repository = context.scope.repository.as_ref();
    let mut tops = repository.map(|it| it.work_trees()).unwrap_or_default();
    tops.push(context.env.cwd.clone());
    let verdicts = RefCell::new(HashMap::<PathBuf, bool>::default());
    let is_wanted = |directory: &Path| {
        let mut verdicts = verdicts.borrow_mut();
        *verdicts
            .entry(directory.to_owned())
            .or_insert_with(|| is_of_project(context, &tops, directory))
    };
    let mut by_id: BTreeMap<String, (Host, PastSession)> = BTreeMap::new();
    let size = |session: &PastSession| session.transcript.metadata().map_or(0, |it| it.len());
    for host in Host::ALL {
        let found = history::past_sessions(context, host, &tops, &is_wanted, scratch);
        let warn = |error| context.env.warn(format!("{} is left out: {error}", host.title()));
        for session in found.map_err(warn).unwrap_or_default() {
            // A session that was resumed may have left a second, shorter file.
            if by_id.get(&session.id).is_none_or(|(_, other)| size(other) < size(&session)) {
                by_id.insert(session.id.clone(), (host, session));
            }
        }
    }
    by_id.into_values().collect()
}

/// Whether a hook in `directory` would have written to this project. `tops` are its work trees.
fn is_of_project(context: &Context, tops: &[PathBuf], directory: &Path) -> bool {
    let directory = file::real_path(directory);
    if !tops.iter().any(|top| directory.starts_with(top)) {
        return false;
    }
    // A work tree that is gone can no longer say whose it was.
    let is_gone = !directory.exists() && context.scope.repository.is_some();
    let main = |context: &Context| context.scope.repository.as_ref().map(|it| it.main.clone());
    is_gone
        || context.in_directory(&directory).is_ok_and(|there| {
            let (theirs, ours) = (&there.scope, &context.scope);
            main(&there) == main(context)
                && (&theirs.folder, &theirs.project.name) == (&ours.folder, &ours.project.name)
        })
}

/// `None` if the session was removed from the memory, a rule forbids all of it, or it cannot be read.
fn recover(
    vault: &Vault,
    host: Host,
    past: &PastSession,
    expansions: &Expansions,
    scratch: &Path,
) -> Result<Option<Recovered>> {
    let context = vault.context;
    let Some(mut scribe) = Scribe::after(vault, &past.id, scratch)? else { return Ok(None) };
    let [mut to_keep, mut to_sum_up, mut to_distil] =
        [HookTask::Conversation, HookTask::Summary, HookTask::Distil]
            .map(|it| Consent::new(context, it));
    // A directory that is gone is of no project, so a rule for this one is asked as well.
    let is_allowed = |task, consent: &mut Consent| {
        !context.is_ruled_out(task, &past.directory) && consent.allows_in(&past.directory)
    };
    let keeps = is_allowed(HookTask::Conversation, &mut to_keep);
    let sums_up = context.settings.hooks.switch(HookTask::Summary)
        && is_allowed(HookTask::Summary, &mut to_sum_up);
    if !keeps && !sums_up {
        return Ok(None);
    }
    // A conversation that has not been begun is read along with the account.
    let (start, stored_to) = (Bookmark::default(), scribe.bookmark.clone());
    let mut account = Account::default();
    let read = |from: &Bookmark, take: &mut dyn FnMut(Moment)| {
        vault.or_warn(transcript::read(&past.transcript, from, expansions, take))
    };
    let mut end = read(&start, &mut |mut moment| {
        moment.directory.get_or_insert_with(|| past.directory.clone());
        account.absorb(&moment, &mut to_sum_up);
        if keeps && stored_to == start && to_keep.allows(&moment) {
            scribe.take(&moment);
        }
    });
    if keeps && stored_to != start {
        end = read(&stored_to, &mut |moment| {
            if to_keep.allows(&moment) {
                scribe.take(&moment);
            }
        });
    }
    let Some(end) = end else { return Ok(None) };
    let growth = keeps.then(|| scribe.finish(&end)).transpose()?;
    // An account that somebody has rewritten or deleted is theirs, until the session goes on.
    let needs_account = match session::find(vault, &past.id) {
        _ if growth.as_ref().is_some_and(|growth| !growth.parts.is_empty()) => true,
        Some(note) => note.card.blank,
        None => stored_to == start,
    };
    Ok(Some(Recovered {
        host,
        id: past.id.clone(),
        growth,
        needs_account: sums_up && needs_account && account.summary().is_some(),
        account,
        may_distil: keeps && is_allowed(HookTask::Distil, &mut to_distil),
    }))
}

fn count(sessions: &[Recovered]) -> Counts {
    let mut counts = Counts::default();
    for session in sessions {
        *counts.found.entry(session.host.name()).or_default() += 1;
    }
    let new = || sessions.iter().filter(|session| session.is_new());
    let day = |second| date::day(date::from_seconds(second));
    counts.new = new().count();
    counts.first_day = new().filter_map(|session| session.account.started).min().map(day);
    counts.last_day = new().filter_map(|session| session.account.ended).max().map(day);
    counts
}

/// Makes the model calls, and writes everything as one operation.
pub fn write(context: &Context, harvest: Harvest) -> Result<Done<Report>> {
    let Harvest { counts, sessions, excerpts, _scratch } = harvest;
    let distillates = ask_model(context, &sessions, excerpts)?;
    transact(context, Some("backfill"), |draft| {
        let (mut conversations, mut session_notes) = (Vec::new(), 0);
        for session in sessions.iter().filter(|session| session.is_new()) {
            if let Some(growth) = &session.growth {
                if !growth.fits(draft)? {
                    let id = &session.id;
                    context.env.warn(format!(
                        "the notes of session {id} have changed, and are left alone"
                    ));
                    continue;
                }
                growth.apply(draft)?;
                conversations.extend(growth.parts.iter().map(|it| draft.vault.absolute(&it.path)));
            }
            if session.needs_account {
                match write_account(draft, Some(&session.id), &session.account) {
                    Ok(changed) => session_notes += usize::from(changed),
                    Err(error) => context.env.warn(error.to_string()),
                }
            }
        }
        let distilled = distil::keep(draft, &distillates)?;
        let calls_failed = if context.flags.dry_run { 0 } else { counts.calls - distillates.len() };
        Ok(Report { counts: counts.clone(), conversations, session_notes, distilled, calls_failed })
    })
}

/// One bad answer costs its own session. After two in a row, the command itself is at fault.
fn ask_model(
    context: &Context,
    sessions: &[Recovered],
    excerpts: Vec<(usize, Excerpt)>,
) -> Result<Vec<Distillate>> {
    if excerpts.is_empty() || context.flags.dry_run {
        return Ok(Vec::new());
    }
    let confined = context.confined();
    let vault = Vault::open(&confined)?;
    let (total, mut distillates, mut failures) = (excerpts.len() as u64, Vec::new(), 0);
    for (done, (at, excerpt)) in (0..).zip(excerpts) {
        if failures == 2 || !distil::take_call(context)? {
            break;
        }
        context.env.progress("asking the model", done, total);
        let id = &sessions[at].id;
        match distil::read(&vault, id, excerpt, &distillates) {
            Ok(distillate) => {
                distillates.push(distillate);
                failures = 0;
            }
            Err(error) => {
                context.env.warn(format!("session {id} is not distilled: {error}"));
                failures += 1;
            }
        }
    }
    context.env.progress("asking the model", total, total);
    Ok(distillates)
}
