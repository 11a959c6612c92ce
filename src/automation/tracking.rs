//! Follows a session as it goes on. What happened comes from the host's transcript, read from where
//! the last stop left off. Where there is none that we can read, the hooks' own payloads stand in.

use std::path::Path;

use super::Session;
use super::state::Progress;
use crate::config::HookTask;
use crate::conversation::{self, Consent, Scribe, forgetting};
use crate::error::{Error, ErrorKind, Result};
use crate::hosts::history;
use crate::note::{Kind, Speaker};
use crate::source::transcript::expansions::Expansions;
use crate::source::transcript::{self, Act, Moment};
use crate::store;
use crate::write::transact;

/// A turn with more moments than this keeps only its words from there on.
const MOST_WITNESSED: usize = 300;

/// Whether any task has a use for what happens in this session.
pub fn is_followed(session: &Session) -> bool {
    use HookTask::{Checkpoint, Conversation, Nudge, Summary};
    [Summary, Checkpoint, Conversation, Nudge].into_iter().any(|task| session.may_write(task))
        && !session
            .context
            .session()
            .is_some_and(|id| forgetting::is_forgotten(session.context, id))
}

/// What a hook was told, as it may be stored.
pub fn told(session: &Session, act: Act, expansions: &Expansions) -> Option<Moment> {
    // The clock has whole seconds. At their end, the time is later than the host's own for this.
    let time = session.context.env.now().as_millisecond() + 999;
    let moment = transcript::told(act, time, expansions)?;
    Some(Moment { directory: Some(session.context.env.cwd.clone()), ..moment })
}

/// Holds `moments` until the next stop.
pub fn witness(session: &Session, mut moments: Vec<Moment>) -> Result<()> {
    if moments.is_empty() || !is_followed(session) {
        return Ok(());
    }
    if !session.context.is_on(HookTask::Conversation) {
        // Nothing else needs more of a prompt than the request.
        for moment in &mut moments {
            if let Act::Said(Speaker::User, words) = &mut moment.act {
                *words = conversation::request(words).unwrap_or_default();
            }
        }
    }
    session.state.update(|state| {
        let has_room = |moment: &Moment, held: usize| {
            held < if moment.words().is_some() { 2 * MOST_WITNESSED } else { MOST_WITNESSED }
        };
        for moment in moments {
            if has_room(&moment, state.witnessed.len()) {
                state.witnessed.push(moment);
            }
        }
    })
}

/// The same for the agent's messages in the turn that has ended, once.
pub fn witness_reply(session: &Session, messages: &[String]) -> Result<()> {
    let hash = store::hash(messages.concat().as_bytes());
    if messages.is_empty() || !is_followed(session) {
        return Ok(());
    }
    if session.state.update(|state| std::mem::replace(&mut state.replied, hash))? == hash {
        return Ok(());
    }
    // An agent starts a new message only after it has used a tool.
    let acts =
        messages.iter().flat_map(|text| [Act::Worked, Act::Said(Speaker::Agent, text.clone())]);
    witness(
        session,
        acts.skip(1).filter_map(|act| told(session, act, &Expansions::default())).collect(),
    )
}

/// Takes in what has happened since the last time. Returns the last prompt that the transcript
/// has gained.
pub fn advance(session: &Session, transcript: Option<&Path>) -> Result<Option<String>> {
    let context = session.context;
    if !is_followed(session) && !context.is_on(HookTask::Extract) {
        return Ok(None);
    }
    let is_summed_up = context.settings.hooks.switch(HookTask::Summary);
    let task = if is_summed_up { HookTask::Summary } else { HookTask::Checkpoint };
    let mut consent = Consent::new(context, task);
    let absorb = |progress: &mut Progress, moment: &Moment, consent: &mut Consent| {
        progress.account.absorb(moment, consent);
        progress.effort.absorb(&moment.act);
    };
    let before = session.state.read().progress;
    let (mut progress, mut last_prompt) = (before.clone(), None);
    if let Some(file) = transcript.filter(|file| file.is_file()) {
        let expansions = history::expansions(context, session.host);
        progress.bookmark = transcript::read(file, &before.bookmark, &expansions, &mut |moment| {
            absorb(&mut progress, &moment, &mut consent);
            if let Act::Said(Speaker::User, words) = moment.act {
                last_prompt = Some(words);
            }
        })?;
    }
    let keeps_conversation = context.is_on(HookTask::Conversation);
    let branch = context.scope.repository.as_ref().and_then(|repository| repository.branch());
    session.state.update(|state| {
        // Otherwise a hook beside this one has read the same.
        if state.progress == before {
            state.progress = progress;
        }
        for moment in std::mem::take(&mut state.witnessed) {
            if state.progress.bookmark.has_words() {
                // The transcript has all of it, but for what subagents did.
                state.progress.account.note_change(&moment, &consent);
            } else {
                absorb(&mut state.progress, &moment, &mut consent);
                state.unstored.extend(keeps_conversation.then_some(moment));
            }
        }
        let Progress { account, bookmark, .. } = &mut state.progress;
        if branch.is_some() && (account.branch.is_none() || !bookmark.has_words()) {
            account.branch = branch;
        }
    })?;
    Ok(last_prompt)
}

/// Adds the new turns to the conversation. That is no step for `undo`, or there would be hundreds.
pub fn keep_conversation(session: &Session, transcript: Option<&Path>) -> Result<()> {
    let context = session.context;
    let id = context.session().filter(|_| session.may_write(HookTask::Conversation));
    let Some(id) = id else { return Ok(()) };
    let (unstored, has_transcript) = session.state.update(|state| {
        (std::mem::take(&mut state.unstored), state.progress.bookmark.has_words())
    })?;
    let transcript = transcript.filter(|file| has_transcript && file.is_file());
    if transcript.is_none() && unstored.is_empty() {
        return Ok(());
    }
    let written = write(session, id, transcript, &unstored);
    if written.as_ref().is_err_and(|error| error.kind == ErrorKind::Locked) {
        session.state.update(|state| drop(state.unstored.splice(0..0, unstored)))?;
    }
    written
}

fn write(
    session: &Session,
    id: &str,
    transcript: Option<&Path>,
    unstored: &[Moment],
) -> Result<()> {
    let context = session.context;
    let expansions = history::expansions(context, session.host);
    let scratch = store::file::scratch_folder()?;
    let done = transact(context, None, |draft| {
        draft.vault.reveal(&context.scope.layout.folder(Kind::Conversation, None));
        let Some(mut scribe) = Scribe::after(&draft.vault, id, scratch.path())? else {
            return Ok(());
        };
        let mut bookmark = scribe.bookmark.clone();
        if let Some(file) = transcript {
            let mut consent = Consent::new(context, HookTask::Conversation);
            bookmark = transcript::read(file, &bookmark, &expansions, &mut |moment| {
                if consent.allows(&moment) {
                    scribe.take(&moment);
                }
            })?;
        } else {
            for moment in unstored {
                scribe.take(moment);
                bookmark.skip(moment);
            }
        }
        let growth = scribe.finish(&bookmark)?;
        if !growth.fits(draft)? {
            let message = format!("a file is in the way of the conversation of session {id}");
            return Err(Error::new(ErrorKind::Changed, message)
                .with_hint("if its frontmatter is broken, mend that"));
        }
        growth.apply(draft)
    });
    done.map(drop)
}
