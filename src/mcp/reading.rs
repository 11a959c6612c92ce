//! The tools that only read.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::link_list;
use super::tool_result::{BUDGET, PAGE, Reply};
use crate::config::Context;
use crate::continuity::brief;
use crate::error::Result;
use crate::ops::query::Fitting;
use crate::ops::{links, list, query, show};
use crate::vault::Filter;

/// Find notes and ingested files, the best first. Without a query, list the newest.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Words, "a phrase", and Obsidian's tag: path: file: [key:value]
    query: Option<String>,
    /// Match a substring, for error messages
    exact: bool,
    #[serde(rename = "type")]
    kind: Option<String>,
    tags: Vec<String>,
    agent: Option<String>,
    entity: Option<String>,
    /// A date, or an age such as 7d
    since: Option<String>,
    until: Option<String>,
    limit: Option<usize>,
}

impl Search {
    pub fn run(self, context: &Context) -> Result<Reply> {
        let Self { query, exact, kind, tags, agent, entity, since, until, limit } = self;
        let filter = Filter {
            types: kind.into_iter().collect(),
            tags,
            agent,
            entity,
            since,
            until,
            ..Filter::default()
        };
        let limit = limit.unwrap_or(8).min(100);
        let Some(text) = query else {
            let request = list::Request { filter, limit: Some(limit), ..Default::default() };
            return list::run(context, &request).map(Reply::of);
        };
        let method = if exact { query::Method::Exact } else { query::Method::Words };
        let request = query::Request { text, method, limit, filter, ..Default::default() };
        let fitting = Fitting {
            characters: BUDGET,
            render: &|report| without_highlights(report).to_string(),
        };
        Ok(Reply::Report(without_highlights(&query::run(context, &request, Some(fitting))?)))
    }
}

/// A model has no use for byte ranges.
fn without_highlights(report: &query::Report) -> Value {
    let mut report = json!(report);
    for found in
        report["results"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut)
    {
        found.shift_remove("highlights");
    }
    report
}

/// Read a note, with its links.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// A path, title, citation, NOTE:LINE or NOTE#Heading
    note: String,
    /// The character to go on from
    #[serde(default)]
    offset: usize,
}

impl Read {
    pub fn run(self, context: &Context) -> Result<Reply> {
        let shown = show::run(context, &self.note, false)?;
        let mut all: String = shown
            .notes
            .iter()
            .map(|shown| format!("--- {} ---\n{}\n", shown.name(), shown.content))
            .collect();
        // A catalog or a raw file is no note, and has no links to give.
        if let ([one], false) = (&shown.notes[..], shown.is_group)
            && let Ok(links) = links::run(context, &one.note.path.to_string_lossy(), None, 1.0)
        {
            all += &link_list::of(&links);
        }
        let mut rest = all.chars().skip(self.offset);
        let page: String = rest.by_ref().take(PAGE).collect();
        Ok(Reply::Text(if rest.next().is_some() {
            format!("{page}\n[cut: read on with offset {}]", self.offset + PAGE)
        } else if page.is_empty() {
            format!("[the text ends at offset {}]", all.chars().count())
        } else {
            page
        }))
    }
}

/// What a new session needs: the user, open work, key decisions.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    budget: Option<usize>,
}

impl Brief {
    pub fn run(self, context: &Context) -> Result<Reply> {
        let budget = self.budget.unwrap_or(brief::DEFAULT_BUDGET).min(BUDGET);
        let request = brief::Request { budget, ..brief::Request::default() };
        let report = brief::run(context, &request)?;
        Ok(Reply::Text(match (report.text.is_empty(), report.omitted) {
            (true, 0) => "There is nothing to tell yet.".into(),
            (true, _) => "No note fits in that budget.".into(),
            (false, _) => report.text,
        }))
    }
}
