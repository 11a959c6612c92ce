//! The end of a session: its last turns, its account, and the model command's notes. A host may be
//! killed, or never say that a session has ended, so the next start does the same for those.

use std::path::Path;
use std::time::{Duration, Instant};

use super::state::{Pointer, Schedule};
use super::{Job, Outcome, Session, tracking, work};
use crate::config::Context;
use crate::conversation::parts_of;
use crate::distil::{self, Excerpt, PartFile};
use crate::error::{ErrorKind, Result};
use crate::note::Kind;
use crate::vault::Vault;
use crate::write::transact;

/// How many sessions each list of the schedule holds.
const MOST_LISTED: usize = 100;
/// After this long, the brief matters more than the sessions that are still to be caught up.
const CATCH_UP_TIME: Duration = Duration::from_secs(2);
/// A hook waits only briefly for the vault, but an answer that was paid for is worth more tries.
const WRITE_TRIES: usize = 40;

fn pointer(session: &Session, transcript: Option<&Path>) -> Option<Pointer> {
    let context = session.context;
    Some(Pointer {
        id: context.session()?.to_owned(),
        host: session.host,
        project: context.scope.project.name.clone(),
        directory: context.env.cwd.clone(),
        transcript: transcript.map(|file| context.env.absolute(file)),
    })
}

fn enlist(list: &mut Vec<Pointer>, mut pointer: Pointer) {
    let earlier = list.iter().position(|it| it.id == pointer.id).map(|at| list.remove(at));
    pointer.transcript = pointer.transcript.or(earlier.and_then(|it| it.transcript));
    list.push(pointer);
    list.drain(..list.len().saturating_sub(MOST_LISTED));
}

/// Takes from `list` the oldest entry of this project, other than the session `but`.
fn next_of(context: &Context, list: &mut Vec<Pointer>, but: Option<&str>) -> Option<Pointer> {
    let is_due = |it: &Pointer| it.project == context.scope.project.name && Some(&*it.id) != but;
    list.iter().position(is_due).map(|at| list.remove(at))
}

/// The context that the hooks of another session had.
fn context_of(context: &Context, pointer: &Pointer) -> Result<Context> {
    // Its work tree may be gone.
    let there = context.in_directory(&pointer.directory)?;
    let is_ours = (&there.scope.folder, &there.scope.project.name)
        == (&context.scope.folder, &pointer.project);
    let mut there = if is_ours && pointer.directory.is_dir() { there } else { context.clone() };
    there.flags.session = Some(pointer.id.clone());
    Ok(there)
}

/// Notes that this session is going on, in case its end never comes.
pub fn expect(session: &Session, transcript: Option<&Path>) -> Result<()> {
    let pointer = pointer(session, transcript).filter(|_| tracking::is_followed(session));
    let Some(pointer) = pointer else { return Ok(()) };
    Schedule::file(session.context).update(|schedule| enlist(&mut schedule.unended, pointer))
}

pub fn finish(session: &Session, transcript: Option<&Path>, outcome: &mut Outcome) {
    let earlier_failures = outcome.failures.len();
    outcome.step(tracking::advance(session, transcript));
    outcome.step(tracking::keep_conversation(session, transcript));
    outcome.step(work::close_checkpoints(session, false));
    outcome.step(work::summary(session));
    let pointer = pointer(session, transcript).filter(|_| tracking::is_followed(session));
    let Some(pointer) = pointer else { return };
    let was_locked =
        outcome.failures[earlier_failures..].iter().any(|it| it.kind == ErrorKind::Locked);
    outcome.step(Schedule::file(session.context).update(|schedule| {
        if was_locked {
            return enlist(&mut schedule.unended, pointer);
        }
        schedule.unended.retain(|other| other.id != pointer.id);
        if session.distils() {
            enlist(&mut schedule.to_distil, pointer);
        }
    }));
}

/// Finishes the other sessions that have not ended. One that is merely idle loses nothing by that.
pub fn catch_up(session: &Session, outcome: &mut Outcome) {
    let (context, started) = (session.context, Instant::now());
    let schedule = Schedule::file(context);
    for _ in 0..schedule.read().unended.len() {
        if started.elapsed() > CATCH_UP_TIME {
            break;
        }
        let next = schedule.update(|it| next_of(context, &mut it.unended, context.session()));
        let Some(pointer) = outcome.step(next) else { break };
        log::debug!("hook: session {} has not ended, and is caught up", pointer.id);
        if let Some(theirs) = outcome.step(context_of(context, &pointer).map(Some)) {
            let other = Session::new(&theirs, pointer.host, None);
            finish(&other, pointer.transcript.as_deref(), outcome);
        }
    }
}

/// The job that distils, if a session waits for it and a call is left today.
pub fn distilling(session: &Session) -> Option<Job> {
    let context = session.context;
    let waits = || next_of(context, &mut Schedule::file(context).read().to_distil, None).is_some();
    (session.distils() && waits() && distil::calls_left(context) > 0).then_some(Job::Distil)
}

/// Distils the sessions that wait, for as long as today's calls last.
pub fn distil_waiting(session: &Session) -> Result<()> {
    let context = session.context;
    while session.distils() && distil::calls_left(context) > 0 {
        let next =
            Schedule::file(context).update(|it| next_of(context, &mut it.to_distil, None))?;
        let Some(pointer) = next else { break };
        distil_one(&context_of(context, &pointer)?, &pointer.id)?;
    }
    Ok(())
}

fn distil_one(context: &Context, id: &str) -> Result<()> {
    let confined = context.confined();
    let mut vault = Vault::open(&confined)?;
    vault.reveal(&context.scope.layout.folder(Kind::Conversation, None));
    let parts: Vec<PartFile> =
        parts_of(&vault, id).iter().map(|it| PartFile::stored(&vault, it)).collect();
    let Some(excerpt) = Excerpt::of(&parts)? else {
        log::debug!("distil: session {id} has too little that is new");
        return Ok(());
    };
    if !distil::take_call(context)? {
        return Ok(());
    }
    let distillates = [distil::read(&vault, id, excerpt, &[])?];
    let keep =
        || transact(context, Some("distil"), |draft| distil::keep(draft, &distillates)).map(drop);
    let is_locked =
        |tried: &Result<()>| tried.as_ref().is_err_and(|it| it.kind == ErrorKind::Locked);
    (1..WRITE_TRIES).map(|_| keep()).find(|tried| !is_locked(tried)).unwrap_or_else(keep)
}
