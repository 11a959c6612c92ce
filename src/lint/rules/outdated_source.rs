//! A page that was written from a file of which there is a newer version, so that what it says may
//! no longer hold.

use crate::lint::{Finding, Survey};
use crate::text::some_of;
use crate::vault::Outdating;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let outdating = Outdating::of(survey.vault);
    let help = "read the new evidence with `agent-notes memory compile PAGE`, and save it again";
    let outdated = survey.notes().filter_map(|page| {
        let files = Some(outdating.changed_files(page)).filter(|files| !files.is_empty())?;
        let message = format!("written from an earlier version of {}", some_of(&files));
        Some(Finding::at(&page.path, 1, message, help))
    });
    outdated.collect()
}
