//! What a session came to, gathered moment by moment in a bounded space.

use serde::{Deserialize, Serialize};

use super::{Consent, wording};
use crate::note::{Speaker, emit};
use crate::source::transcript::{Act, Moment};
use crate::text::shorten;

const MOST_FILES: usize = 30;
const MOST_COMMITS: usize = 10;
const MOST_OPEN_POINTS: usize = 3;
const OUTCOME_CHARS: usize = 400;
/// A reply this long reports something, even if all that the user said was "go on".
const REPORT_BYTES: usize = 200;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// The times of its first and last moments, in seconds since 1970.
    pub started: Option<i64>,
    pub ended: Option<i64>,
    pub branch: Option<String>,
    pub files: Vec<String>,
    /// The first request.
    goal: Option<String>,
    /// The title of the first plan.
    plan: Option<String>,
    commits: Vec<Commit>,
    /// The exchange that is going on, the last one that told anything, and the one with the most edits.
    current: Exchange,
    told: Option<Exchange>,
    changed: Option<Exchange>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Commit {
    hash: String,
    subject: String,
}

/// A message of the user's, and what the agent did about it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Exchange {
    /// `None` if the message asks for nothing in words of its own, as "yes" and "thanks" do.
    request: Option<String>,
    has_worked: bool,
    edits: u32,
    has_committed: bool,
    /// What the agent said after it last used a tool.
    reply: String,
}

impl Exchange {
    /// "Now let me run the tests:" announces something that never came.
    fn is_answered(&self) -> bool {
        !self.reply.is_empty() && !self.reply.ends_with(':')
    }

    fn tells_something(&self) -> bool {
        let is_report = self.has_worked && self.reply.len() >= REPORT_BYTES;
        self.is_answered() && (self.edits > 0 || self.request.is_some() || is_report)
    }
}

impl Account {
    pub fn absorb(&mut self, moment: &Moment, consent: &mut Consent) {
        if !consent.allows(moment) {
            return;
        }
        if let Some(second) = moment.time.map(|millisecond| millisecond.div_euclid(1000)) {
            self.started = self.started.or(Some(second));
            self.ended = self.ended.max(Some(second));
        }
        match &moment.act {
            Act::Said(Speaker::User, words) => self.hear(words),
            Act::Said(Speaker::Agent, words) => {
                let reply = [&self.current.reply, "\n\n", words].concat();
                self.current.reply = wording::start_of(reply.trim()).to_owned();
            }
            Act::Planned(_) => {
                self.plan = self.plan.take().or_else(|| wording::topic(&moment.act));
                // A session may open with the plan that it is to carry out.
                if self.goal.is_none() {
                    self.goal.clone_from(&self.plan);
                    self.current.request.clone_from(&self.plan);
                }
            }
            Act::OnBranch(name) => self.branch = Some(name.clone()),
            act => {
                self.current.reply.clear();
                self.current.has_worked = true;
                self.current.has_committed |= matches!(act, Act::Committed { .. });
                self.current.edits += u32::from(self.note_change(moment, consent));
            }
        }
    }

    /// Lists the file or the commit of a moment, if it has one. Returns whether it was a file.
    pub fn note_change(&mut self, moment: &Moment, consent: &Consent) -> bool {
        if let Act::Committed { hash, subject } = &moment.act {
            // An amended commit takes the place of the first.
            self.commits.retain(|commit| commit.subject != *subject);
            if !subject.is_empty() && self.commits.len() < MOST_COMMITS {
                self.commits.push(Commit { hash: hash.clone(), subject: subject.clone() });
            }
        }
        let Act::Edited(file) = &moment.act else { return false };
        let Some(name) = consent.file_name(moment, file) else { return false };
        if self.files.len() < MOST_FILES && !self.files.contains(&name) {
            self.files.push(name);
        }
        true
    }

    fn hear(&mut self, words: &str) {
        let request = wording::request(words).filter(|request| !wording::is_farewell(request));
        self.goal = self.goal.take().or_else(|| request.clone());
        let unanswered = self.close_exchange();
        // "Go on" asks again for what was interrupted.
        self.current.request = request.or(unanswered);
    }

    /// Ends the current exchange. Returns its request, if that got no answer.
    fn close_exchange(&mut self) -> Option<String> {
        let exchange = std::mem::take(&mut self.current);
        if !exchange.tells_something() {
            return exchange.request.filter(|_| !exchange.has_committed);
        }
        if exchange.edits >= self.changed.as_ref().map_or(1, |most| most.edits) {
            self.changed = Some(exchange.clone());
        }
        // What is said of a commit, the list of commits says as well.
        if exchange.edits > 0 || !exchange.has_committed || self.told.is_none() {
            self.told = Some(exchange);
        }
        None
    }

    /// A hash of the answer to the latest request, once it has one.
    pub fn answer(&self) -> Option<u64> {
        self.current.is_answered().then(|| crate::store::hash(self.current.reply.as_bytes()))
    }

    /// The account as it stands. `None` if nothing has come of the session.
    pub fn summary(&self) -> Option<Retold> {
        let mut whole = self.clone();
        let unanswered = whole.close_exchange();
        if whole.told.is_none() && whole.files.is_empty() && whole.commits.is_empty() {
            return None;
        }
        let main = whole.changed.as_ref().or(whole.told.as_ref());
        let later = whole.told.as_ref().filter(|told| Some(*told) != main);
        let left =
            [later, main].into_iter().flatten().flat_map(|it| wording::open_points(&it.reply));
        let unanswered = unanswered.map(|request| format!("Not answered: {request}"));
        Some(Retold {
            title: whole.title(),
            outcome: main.map(|exchange| wording::gist(&exchange.reply, OUTCOME_CHARS)),
            last_answer: later.map(|exchange| wording::gist(&exchange.reply, OUTCOME_CHARS / 2)),
            open: unanswered.into_iter().chain(left).take(MOST_OPEN_POINTS).collect(),
            goal: whole.goal,
        })
    }

    /// A commit's subject says best what was done, and the request only what was meant to be.
    fn title(&self) -> String {
        let mut subjects = self.commits.iter().map(|commit| &commit.subject);
        let subject = subjects.find(|it| !it.starts_with("Merge ") && it.contains(' '));
        let asked = || self.goal.as_deref().map(wording::title_of_request);
        let title = self.plan.clone().or_else(|| subject.map(|it| wording::as_title(it)));
        let deed = || wording::deed(&self.changed.as_ref()?.reply);
        title.or_else(deed).or_else(asked).unwrap_or_else(|| {
            match (&self.told, self.files.is_empty()) {
                (Some(told), true) => wording::as_title(&wording::gist(&told.reply, OUTCOME_CHARS)),
                (None, true) => "Commits".to_owned(),
                _ => format!("Edits to {}", shorten(&self.files.join(", "), 60)),
            }
        })
    }

    /// The list in the session's note.
    pub(super) fn text(&self, retold: &Retold) -> String {
        let commit = |it: &Commit| format!("{} {}", it.hash, it.subject).trim_start().to_owned();
        let commits: Vec<String> = self.commits.iter().map(commit).collect();
        let mut lines = vec![("Goal", retold.goal.clone()), ("Outcome", retold.outcome.clone())];
        lines.extend(retold.open.iter().map(|point| ("Open", Some(point.clone()))));
        lines.extend([
            ("Last answer", retold.last_answer.clone()),
            ("Branch", self.branch.clone()),
            ("Files", Some(self.files.join(", "))),
            ("Commits", Some(commits.join("; "))),
        ]);
        let line = |(label, text): (&str, Option<String>)| {
            Some(format!("- {label}: {}", emit::inline(&text.filter(|text| !text.is_empty())?)))
        };
        lines.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")
    }
}

/// An account in plain lines.
pub struct Retold {
    pub title: String,
    pub goal: Option<String>,
    pub outcome: Option<String>,
    /// What the agent said last, if the main work came before that.
    last_answer: Option<String>,
    pub open: Vec<String>,
}
