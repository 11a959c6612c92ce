//! `ingest --scan`: one page of a source's clean text. The pages, joined, are the whole text.

use serde::Serialize;

use super::{Access, Input};
use crate::config::Context;
use crate::error::{Error, Result};
use crate::secrets::redact;
use crate::source::{self, Reading, Source};
use crate::text::count;

pub struct Request {
    pub source: Input,
    /// From 1.
    pub page: usize,
    /// The most characters on a page.
    pub budget: usize,
    pub access: Access,
}

#[derive(Serialize)]
pub struct Report {
    pub source: String,
    #[serde(flatten)]
    pub reading: Reading,
    pub page: usize,
    pub pages: usize,
    pub text: String,
}

pub fn run(context: &Context, request: Request) -> Result<Report> {
    let Request { source, page, budget, access } = request;
    if page == 0 || budget == 0 {
        return Err(Error::usage("the page and the budget must be 1 or more")
            .with_hint("leave them out to get the first page"));
    }
    let source = access.open(&context.env, source)?;
    let mut pager = Pager { wanted: page, budget, page: 1, used: 0, text: String::new() };
    let reading = source::read(&context.env, &source, &access.options(context), |part| {
        if matches!(source, Source::Folder(_)) {
            pager.push(&format!("--- FILE: {} ---\n", redact(&part.name).text));
        }
        part.text.split_inclusive('\n').for_each(|line| pager.push(line));
        Ok(())
    })?;
    if page > pager.page {
        let message =
            format!("there is no page {page}: the text has {}", count(pager.page, "page"));
        return Err(Error::usage(message).with_hint("keep --budget the same for every page"));
    }
    Ok(Report { source: source.label(), reading, page, pages: pager.page, text: pager.text })
}

/// Counts pages, and keeps one. A page ends with a line, unless that line is longer than a page.
struct Pager {
    wanted: usize,
    budget: usize,
    page: usize,
    used: usize,
    text: String,
}

impl Pager {
    fn push(&mut self, mut line: &str) {
        let mut left = line.chars().count();
        while left > 0 {
            if self.used == self.budget || (left <= self.budget && left > self.budget - self.used) {
                (self.page, self.used) = (self.page + 1, 0);
            }
            let taken = left.min(self.budget - self.used);
            let cut = (taken < left).then(|| line.char_indices().nth(taken)).flatten();
            let (piece, rest) = line.split_at(cut.map_or(line.len(), |(at, _)| at));
            if self.page == self.wanted {
                self.text.push_str(piece);
            }
            (line, left, self.used) = (rest, left - taken, self.used + taken);
        }
    }
}
