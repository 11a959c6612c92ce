//! `ingest --scan`: one page of a source's clean text. The pages, joined, are the whole text. A
//! reader may stop after any page, so a folder starts with its tree and the files that say most.

use serde::Serialize;

use super::{Access, Input, tree};
use crate::config::Context;
use crate::error::{Error, Result};
use crate::secrets::redact;
use crate::source::{self, ListedFolder, Part, Reading, Source, role};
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
    let options = access.options(context);
    let reading = if let Source::Folder(root) = &source {
        let mut folder = ListedFolder::list(root, &options)?;
        folder.sort_by_key(role::reading_order);
        pager.push(&format!("--- TREE ---\n{}", redact(&tree::outline(folder.names())).text));
        folder.read(&context.env, |Part { name, text, .. }| {
            pager.push(&format!("--- FILE: {} ---\n", redact(&name).text));
            pager.push(&text);
            Ok(())
        })?
    } else {
        source::read(&context.env, &source, &options, |part| {
            pager.push(&part.text);
            Ok(())
        })?
    };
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
    fn push(&mut self, text: &str) {
        text.split_inclusive('\n').for_each(|line| self.push_line(line));
    }

    fn push_line(&mut self, mut line: &str) {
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
