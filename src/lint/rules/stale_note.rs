//! A note about a file that has changed or gone since, so that it may no longer be true.

use crate::lint::{Finding, Survey};
use crate::vault::staleness::Watch;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let mut watch = Watch::new(survey.vault);
    let mut findings = Vec::new();
    for note in survey.notes().filter(|note| !note.card.standing.superseded) {
        findings.extend(watch.changed(note).into_iter().map(|stale| {
            Finding::at(
                &note.path,
                1,
                format!("{stale} since \"{}\" was written", note.title()),
                "check the note, then run `agent-notes memory feedback NOTE helpful` if it still holds, or `add --supersedes NOTE`",
            )
        }));
    }
    findings
}
