//! The record of a session's work: its plan, a checkpoint before compaction, and a summary at its
//! end. They quote what was asked, edited and answered, and no model writes them.

use std::path::{Path, PathBuf};

use super::state::SessionState;
use super::{Session, conversation};
use crate::config::HookTask;
use crate::continuity::{checkpoint, plan};
use crate::error::Result;
use crate::note::{Kind, Note, emit};
use crate::ops::add;
use crate::secrets::redact;
use crate::source::transcript::Voice;
use crate::text::{one_line, shorten};
use crate::write::Action;

const MOST_REQUESTS: usize = 4;
const MOST_FILES: usize = 30;

fn is_recorded(session: &Session) -> bool {
    session.may_write(HookTask::Checkpoint) || session.may_write(HookTask::Summary)
}

/// Keeps the first request, which is the goal, and the latest.
fn push_request(requests: &mut Vec<String>, request: String) {
    if !requests.contains(&request) {
        requests.push(request);
    }
    if requests.len() > MOST_REQUESTS {
        requests.remove(1);
    }
}

/// Takes in a prompt. Returns whether the session was compacted and has had no brief since.
pub fn heard(session: &Session, words: &str) -> Result<bool> {
    let request = is_recorded(session).then(|| conversation::request(words)).flatten();
    let extracts = session.context.is_on(HookTask::Extract);
    session.state.update(|state| {
        state.started = None;
        state.unanswered = if extracts { words.to_owned() } else { String::new() };
        if let Some(request) = request {
            push_request(&mut state.requests, request);
            state.reply.clear();
        }
        std::mem::take(&mut state.compacted)
    })
}

/// Takes in a reply, if it is the first to a request.
pub fn replied(session: &Session, reply: &str) -> Result<()> {
    if !is_recorded(session) {
        return Ok(());
    }
    let gist = conversation::gist(reply);
    session.state.update(|state| {
        if state.reply.is_empty() && !state.requests.is_empty() {
            state.reply = gist;
        }
    })
}

pub fn edited(session: &Session, files: &[PathBuf]) -> Result<()> {
    if !is_recorded(session) {
        return Ok(());
    }
    let is_wanted = |file: &&PathBuf| {
        [HookTask::Checkpoint, HookTask::Summary]
            .iter()
            .any(|task| session.context.is_on_for(*task, file))
    };
    let names = files.iter().filter(is_wanted).filter_map(|file| session.file_name(file));
    session.state.update(|state| {
        for name in names {
            if state.files.len() < MOST_FILES && !state.files.contains(&name) {
                state.files.push(name);
            }
        }
    })
}

/// Mirrors an approved plan, and returns the line that says so.
pub fn plan(session: &Session, text: &str) -> Result<Vec<String>> {
    if !session.may_write(HookTask::Plan) {
        return Ok(Vec::new());
    }
    let text = redact(text).text;
    // A heading such as "Context" would be the title of every plan.
    let is_prose = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let first_line = || one_line(text.lines().find(is_prose).unwrap_or("Plan"));
    let title = shorten(&Note::parse(&text).title().unwrap_or_else(first_line), 120).into_owned();
    let request = plan::Request {
        title: Some(title.clone()),
        body: Some(text.into_owned()),
        ..plan::Request::default()
    };
    let is_news = plan::save(session.context, &request)?.report.action != Action::Unchanged;
    Ok(is_news.then(|| format!("agent-notes kept the plan: {title}")).into_iter().collect())
}

/// What a session came to.
struct Work {
    requests: Vec<String>,
    reply: String,
    files: Vec<String>,
}

impl Work {
    /// From what the hooks saw, or else from the transcript. `None` if nothing happened.
    fn of(session: &Session, transcript: Option<&Path>) -> Option<Self> {
        let SessionState { mut requests, mut reply, files, .. } = session.state.read();
        if requests.is_empty() || reply.is_empty() {
            let turns = conversation::turns(transcript);
            for (at, turn) in
                turns.iter().enumerate().filter(|(_, turn)| turn.speaker == Voice::User)
            {
                if let Some(request) = conversation::request(&conversation::own_words(&turn.text)) {
                    push_request(&mut requests, request);
                    // A turn joins all that was said between tool calls, and ends with the result.
                    let answer = turns.get(at + 1).and_then(|next| next.text.rsplit("\n\n").next());
                    reply = conversation::gist(answer.unwrap_or_default());
                }
            }
        }
        (!files.is_empty() || !reply.is_empty()).then_some(Self { requests, reply, files })
    }

    fn title(&self) -> String {
        match self.requests.first() {
            Some(goal) => shorten(goal.trim_end_matches('.'), 70).into_owned(),
            None => format!("Edits to {}", shorten(&self.files.join(", "), 60)),
        }
    }

    fn text(&self) -> String {
        let parts = [
            ("Asked", self.requests.join(" / ")),
            ("Edited", self.files.join(", ")),
            ("Last reply", self.reply.clone()),
        ];
        let said = parts.iter().filter(|(_, text)| !text.is_empty());
        said.map(|(label, text)| format!("- {label}: {}\n", emit::inline(text))).collect()
    }

    /// Runs `save`, unless this same work has been or is being saved as `what`.
    fn once(&self, session: &Session, what: &str, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let text = self.text();
        if !session.state.update(|state| state.claim(what, &text))? {
            return Ok(());
        }
        save().inspect_err(|_| drop(session.state.update(|state| state.release(what, &text))))
    }
}

pub fn checkpoint(session: &Session, transcript: Option<&Path>) -> Result<()> {
    let work = session.may_write(HookTask::Checkpoint).then(|| Work::of(session, transcript));
    let Some(work) = work.flatten() else { return Ok(()) };
    let requests: Vec<String> = work.requests.iter().map(|text| emit::inline(text)).collect();
    let latest = requests.iter().skip(1).last();
    let request = checkpoint::Request {
        title: format!("Before compaction: {}", work.title()),
        plan: requests.first().cloned().unwrap_or_default(),
        progress: emit::inline(&work.reply),
        files: work.files.iter().map(|file| (file.clone(), "edited".to_owned())).collect(),
        next: latest.map(|request| format!("The latest request: {request}")).into_iter().collect(),
        ..checkpoint::Request::default()
    };
    work.once(session, "checkpoint", || checkpoint::save(session.context, &request).map(drop))
}

pub fn summary(session: &Session, transcript: Option<&Path>) -> Result<()> {
    let work = session.may_write(HookTask::Summary).then(|| Work::of(session, transcript));
    let Some(work) = work.flatten() else { return Ok(()) };
    let request = add::Request {
        title: work.title(),
        body: work.text(),
        kind: Some(Kind::Session),
        ..add::Request::default()
    };
    work.once(session, "summary", || add::run(session.context, &request).map(drop))
}
