//! The daily cap on calls of the model command, which holds for all projects together.

use serde::{Deserialize, Serialize};

use crate::config::Context;
use crate::error::Result;
use crate::store::StateFile;
use crate::text::date;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Spent {
    day: String,
    calls: u32,
}

impl Spent {
    fn file(context: &Context) -> StateFile<'_, Self> {
        StateFile::named(context, "distil-calls.json")
    }

    fn today(&self, context: &Context) -> u32 {
        if self.day == date::day(context.env.now()) { self.calls } else { 0 }
    }
}

pub fn calls_left(context: &Context) -> usize {
    let spent = Spent::file(context).read().today(context);
    context.settings.hooks.distil_calls.saturating_sub(spent) as usize
}

/// Whether one more call may be made today. If so, it is counted, however it turns out.
pub fn take_call(context: &Context) -> Result<bool> {
    Spent::file(context).update(|spent| {
        let calls = spent.today(context);
        let is_allowed = calls < context.settings.hooks.distil_calls;
        if is_allowed {
            *spent = Spent { day: date::day(context.env.now()), calls: calls + 1 };
        } else {
            log::debug!("distil: today's {calls} calls are spent");
        }
        is_allowed
    })
}
