//! Keeps what the user states in a prompt: by its wording at once, and by the model command in the
//! background. Only the user's own words are read, so nothing that was recalled comes back as new.

use std::borrow::Cow;

use super::{Job, Outcome, Session, reminder};
use crate::config::{Context, Flags, HookTask};
use crate::continuity::people::{self, Fact, MOST_EXTRACTED};
use crate::conversation::says_something;
use crate::english::{Capture, CaptureKind, Relation, captures};
use crate::error::{ErrorKind, Result};
use crate::note::{Kind, emit};
use crate::ops::add;
use crate::secrets::MARK;
use crate::text::shorten;
use crate::write::Action;

const MOST_IN_A_SESSION: usize = 20;

/// Stores the captures of `words`, which are redacted, and those that had to wait for the lock.
pub fn from_prompt(session: &Session, words: &str, outcome: &mut Outcome) {
    if !session.context.is_on(HookTask::Capture) {
        return;
    }
    let folder = &session.context.scope.folder;
    let mut found = captures(words);
    log::debug!("hook: the prompt states {} things worth keeping", found.len());
    found.retain(|capture| capture.kind == CaptureKind::Person || session.is_in_project());
    if found.is_empty() && session.state.read().waiting.is_empty() {
        return;
    }
    let due = outcome.step(session.state.update(|state| {
        let waited = state.waiting.extract_if(.., |(of, _)| of == folder);
        let mut due: Vec<Capture> = waited.map(|(_, capture)| capture).collect();
        for capture in found {
            if state.captures < MOST_IN_A_SESSION && state.claim("capture", &capture.text) {
                state.captures += 1;
                due.push(capture);
            }
        }
        due
    }));
    let (mut due, mut unused, mut shown) = (due.into_iter(), 0, Vec::new());
    let mut waiting = Vec::new();
    while let Some(capture) = due.next() {
        match store(session, &capture) {
            Ok(Kept { action: Action::Unchanged, .. }) => unused += 1,
            Ok(Kept { path, clash, .. }) => {
                shown.push(reminder::key(session, &path));
                let clash = clash.map(|old| format!(" It may contradict: {}", shorten(&old, 80)));
                outcome.told.push(line(&capture) + &clash.unwrap_or_default());
            }
            Err(error) if error.kind == ErrorKind::Locked => {
                let left = [capture].into_iter().chain(due.by_ref());
                waiting.extend(left.map(|capture| (folder.clone(), capture)));
                outcome.failures.push(error);
            }
            Err(error) => {
                unused += 1;
                outcome.failures.push(error);
            }
        }
    }
    outcome.step(session.state.update(|state| {
        state.captures = state.captures.saturating_sub(unused);
        // The agent has just read these in the prompt.
        state.shown.extend(shown);
        state.waiting.extend(waiting);
    }));
}

fn line(capture: &Capture) -> String {
    let what = match capture.kind {
        CaptureKind::Decision => "a decision",
        CaptureKind::Lesson => "a lesson",
        CaptureKind::Preference => "a preference",
        CaptureKind::Remember => "a fact",
        CaptureKind::Person => "a fact about you",
    };
    let redacted = if capture.text.contains(MARK) { ", with a secret redacted" } else { "" };
    format!("agent-notes kept {what}{redacted}: {}", shorten(&capture.text, 120))
}

struct Kept {
    path: std::path::PathBuf,
    action: Action,
    /// An earlier note that says otherwise, and stays.
    clash: Option<String>,
}

fn store(session: &Session, capture: &Capture) -> Result<Kept> {
    let kind = match capture.kind {
        CaptureKind::Decision => Kind::Decision,
        CaptureKind::Lesson => Kind::Lesson,
        CaptureKind::Preference => Kind::Preference,
        CaptureKind::Remember => Kind::Context,
        CaptureKind::Person => {
            let fact = Fact { content: capture.text.clone(), kind: None, importance: Some(4) };
            let stored = people::remember(&*personal(session)?, None, &fact)?.report;
            let clash = stored.conflicts.into_iter().find(|old| old.kind != Relation::Overlap);
            let clash = clash.map(|old| old.content);
            return Ok(Kept { path: stored.memory.path, action: stored.action, clash });
        }
    };
    let request = add::Request {
        title: shorten(capture.text.trim_end_matches('.'), 80).into_owned(),
        body: emit::inline(&capture.text),
        kind: Some(kind),
        ..add::Request::default()
    };
    let added = add::run(session.context, &request)?.report;
    let clash = added.conflicts.into_iter().find(|old| old.kind != Relation::Overlap);
    Ok(Kept { path: added.path, action: added.action, clash: clash.map(|old| old.title) })
}

/// Where facts about the person go: the project, or `_global/` where there is none.
fn personal<'a>(session: &Session<'a>) -> Result<Cow<'a, Context>> {
    let context = session.context;
    if session.is_in_project() {
        return Ok(Cow::Borrowed(context));
    }
    Context::new(context.env.clone(), Flags { global: true, ..context.flags.clone() })
        .map(Cow::Owned)
}

/// Sets the prompt that was just answered aside for the model command, once.
/// If no hook saw it, it is the `last` that the transcript has.
pub fn claim_extraction(session: &Session, last: Option<String>) -> Result<Option<Job>> {
    if !session.context.is_on(HookTask::Extract) {
        return Ok(None);
    }
    session.state.update(|state| {
        let heard = Some(std::mem::take(&mut state.unanswered)).filter(|words| !words.is_empty());
        let words = heard.or(last).filter(|words| says_something(words))?;
        let has_room = state.captures + MOST_EXTRACTED <= MOST_IN_A_SESSION;
        (has_room && state.claim("extract", words.trim())).then(|| {
            state.captures += MOST_EXTRACTED;
            state.to_extract += &format!("User: {}\n", words.trim());
            Job::Extract
        })
    })
}

pub fn extract(session: &Session) -> Result<()> {
    let exchange = session.state.update(|state| std::mem::take(&mut state.to_extract))?;
    let done = match exchange.is_empty() {
        true => Ok(Vec::new()),
        false => personal(session)
            .and_then(|context| people::remember_from(&context, None, &exchange))
            .map(|done| done.report.memories),
    };
    let new = done.iter().flatten().filter(|stored| stored.action == Action::Created).count();
    let unused = MOST_EXTRACTED.saturating_sub(new);
    session.state.update(|state| state.captures = state.captures.saturating_sub(unused))?;
    done.map(drop)
}
