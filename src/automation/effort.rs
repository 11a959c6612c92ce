//! Notices the two times at which an agent knows something worth saving: it has got past a failure
//! that took several tries, or it has made a commit. The nudge then rides on the next prompt.

use serde::{Deserialize, Serialize};

use crate::source::transcript::Act;

const MOST_NUDGES: u8 = 2;
/// One failure and a fix is a typo.
const HARD_FAILURES: u32 = 2;

const AFTER_FIX: &str = "You got past a failure that took several tries. If its cause could cost \
    a later session time, save the cause and the fix: agent-notes memory add TITLE TEXT lesson.";
const AFTER_COMMIT: &str = "You made a commit. If a choice in it has a reason that the code does \
    not show, save that: agent-notes memory add TITLE TEXT decision.";

/// Of the work since the last nudge.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effort {
    failures: u32,
    /// The command that failed last, until it passes or a file is changed.
    failing: Option<u64>,
    has_committed: bool,
    nudges: u8,
}

impl Effort {
    pub fn absorb(&mut self, act: &Act) {
        match act {
            Act::Failed { command, .. } => {
                self.failures = self.failures.saturating_add(1);
                self.failing = Some(Act::key_of(command));
            }
            Act::Passed(command) if self.failing == Some(*command) => self.failing = None,
            Act::Edited(_) => self.failing = None,
            Act::Committed { .. } => self.has_committed = true,
            _ => {}
        }
    }

    /// The nudge that is due, if any. Asking counts as giving it.
    pub fn nudge(&mut self) -> Option<String> {
        let advice = match self {
            Self { nudges: MOST_NUDGES.., .. } => return None,
            Self { failures: HARD_FAILURES.., failing: None, .. } => AFTER_FIX,
            Self { has_committed: true, .. } => AFTER_COMMIT,
            _ => return None,
        };
        *self = Self { nudges: self.nudges + 1, ..Self::default() };
        Some(format!(
            "\n# From agent-notes\n{advice} Otherwise, or if you have saved it, pass over this. \
             The user's request comes first.\n"
        ))
    }
}
