//! What a tool answers. It reaches the model only through [`Reply::into_text`], which guards it.

use serde::Serialize;
use serde_json::{Value, json};

use crate::guard;
use crate::text::{budget, shorten};

/// The most characters in one result.
pub const BUDGET: usize = 16_000;
/// Leaves room in a result for what is said about its text.
pub const PAGE: usize = BUDGET - 2_000;

pub enum Reply {
    Text(String),
    Report(Value),
}

impl Reply {
    pub fn of(report: impl Serialize) -> Self {
        Self::Report(json!(report))
    }

    pub fn into_text(self) -> String {
        let text = match self {
            Self::Text(text) => guard::outgoing(&text).into_owned(),
            Self::Report(mut report) => {
                guard::report(&mut report);
                fitted(report)
            }
        };
        shorten(&text, BUDGET).into_owned()
    }
}

/// A report within the budget: its lists lose their ends, the longest first, and `omitted` says so.
fn fitted(report: Value) -> String {
    let lists = || {
        report
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(key, value)| Some((key, value.as_array()?)))
    };
    let with_at_most = |items: usize| {
        let mut cut = report.clone();
        let mut omitted = 0;
        for (key, list) in lists().filter(|(_, list)| list.len() > items) {
            cut[key] = list[..items].into();
            omitted += list.len() - items;
            cut["omitted"] = omitted.into();
        }
        crate::text::json(&cut).unwrap_or_default()
    };
    let longest = lists().map(|(_, list)| list.len()).max().unwrap_or(0);
    with_at_most(budget::most_that_fit(longest, BUDGET, with_at_most))
}
