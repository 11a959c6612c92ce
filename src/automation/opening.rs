//! The brief at a session's start: once, however many hooks are wired to that event.

use std::time::UNIX_EPOCH;

use super::{Session, Start, remind};
use crate::config::HookTask;
use crate::continuity::brief::{self, DEFAULT_BUDGET, Report};
use crate::error::Result;
use crate::hosts::Host;
use crate::vault::Filter;

/// Claude Code turns a context of over 10,000 UTF-16 units into a file.
const MOST_UNITS: usize = 9_500;
/// Codex takes about 2,500 tokens, and paths cost many.
const CODEX_BUDGET: usize = 6_000;
/// Two starts of one kind within this many seconds, with nothing between them, are one event.
const ECHO: u64 = 10;

/// Whether this hook is the one that answers the start.
pub fn claim(session: &Session, start: Start) -> Result<bool> {
    let since = session.context.env.system_time().duration_since(UNIX_EPOCH);
    let now = since.map_or(0, |since| since.as_secs());
    session.state.update(|state| {
        let is_echo =
            state.started.is_some_and(|(kind, at)| kind == start && now.abs_diff(at) < ECHO);
        if is_echo && session.context.session().is_some() {
            return false;
        }
        if start != Start::Resumed {
            state.shown.clear();
        }
        (state.started, state.compacted) = (Some((start, now)), false);
        true
    })
}

pub fn give(session: &Session) -> Result<String> {
    if !session.context.is_on(HookTask::Brief) {
        return Ok(String::new());
    }
    let within = |budget| {
        let request =
            brief::Request { budget, persona: None, all: false, filter: Filter::default() };
        brief::run(session.context, &request)
    };
    let mut report =
        within(if session.host == Host::Codex { CODEX_BUDGET } else { DEFAULT_BUDGET })?;
    if report.text.encode_utf16().count() > MOST_UNITS {
        report = within(MOST_UNITS / 2)?;
    }
    let is_new: Vec<bool> = session.state.update(|state| {
        let keys = report.items.iter().map(|item| remind::key(session, &item.path));
        keys.map(|key| state.shown.insert(key)).collect()
    })?;
    Ok(only(&report, &is_new))
}

/// The brief with only some of its items. Each item is one line, in the order of the report.
fn only(report: &Report, kept: &[bool]) -> String {
    if !kept.contains(&true) {
        return String::new();
    }
    let mut kept = kept.iter();
    let mut filter = |part: &str| {
        let lines =
            part.lines().filter(|line| !line.starts_with("- ") || kept.next() == Some(&true));
        let lines: Vec<&str> = lines.collect();
        let is_bare_heading = lines.len() == 1 && part.starts_with("## ");
        (!is_bare_heading).then(|| lines.join("\n"))
    };
    report.text.split("\n\n").filter_map(&mut filter).collect::<Vec<_>>().join("\n\n") + "\n"
}
