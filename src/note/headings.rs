//! Finds a note's sections by their headings, and adds or replaces blocks in them.

use std::ops::Range;

use super::{Heading, Note, Splice};
use crate::text::{line_ends, line_start, same_name};

impl<'a> Note<'a> {
    /// Adds a block at the very end, outside any fence that was left open.
    pub fn append(&self, block: &str) -> String {
        let closer = closer(self.text)
            .map(|mark| format!("{}{mark}\n", if self.text.ends_with('\n') { "" } else { "\n" }));
        let gap = closer.map_or_else(|| gap(self.text).to_owned(), |closer| closer + "\n");
        self.spliced(vec![Splice::insert(self.text.len(), format!("{gap}{}\n", closed(block)))])
    }

    /// The heading of a section that we keep. A lower one of that name belongs to someone's text.
    pub fn own_heading(&self, name: &str) -> Option<&Heading> {
        let headings = &self.markup.headings;
        headings.iter().find(|heading| heading.level == 2 && same_name(&heading.text, name))
    }

    /// The headings, of any level, that a user may mean. `A#B` is a `B` within the section `A`.
    pub fn headings_named(&self, name: &str) -> Vec<&Heading> {
        let name = name.trim_start_matches('#').trim();
        let named = |heading: &&Heading| {
            same_name(&heading.text, name) || same_name(heading.written(), name)
        };
        let mut found: Vec<&Heading> = self.markup.headings.iter().filter(named).collect();
        // A note may be titled like one of its sections.
        if found.len() > 1 && self.title_heading().is_some_and(|title| title.span == found[0].span)
        {
            found.remove(0);
        }
        if let Some((outer, inner)) = name.split_once('#').filter(|_| found.is_empty())
            && let [outer] = self.headings_named(outer)[..]
        {
            let section = self.section(outer);
            found = self.headings_named(inner);
            found.retain(|heading| section.contains(&heading.span.start));
        }
        found
    }

    /// What lies under `heading`, its subsections included.
    pub fn section(&self, heading: &Heading) -> Range<usize> {
        let mut later =
            self.markup.headings.iter().filter(|other| other.span.start > heading.span.start);
        let next = later.find(|other| other.level <= heading.level);
        heading.span.end..next.map_or(self.text.len(), |next| next.span.start)
    }

    pub fn section_text(&self, name: &str) -> Option<&'a str> {
        Some(self.text[self.section(self.own_heading(name)?)].trim())
    }

    pub fn replace_section(&self, heading: &Heading, new: &str) -> String {
        let section = self.section(heading);
        let before = gap(&self.text[..section.start]);
        let after = if section.end == self.text.len() { "" } else { "\n" };
        self.spliced(vec![Splice::new(section, format!("{before}{}\n{after}", closed(new)))])
    }

    /// Adds a block at the end of our section `name`, which is started if there is none.
    pub fn append_to_section(&self, name: &str, block: &str) -> String {
        match self.own_heading(name) {
            Some(heading) => self.append_under(heading, block),
            None => self.append(&format!("## {name}\n\n{block}")),
        }
    }

    pub fn append_under(&self, heading: &Heading, block: &str) -> String {
        self.insert_at(self.section(heading).end, block)
    }

    /// Adds a block after the last text before `limit`. An item joins a list there, and a row a table.
    pub(super) fn insert_at(&self, limit: usize, block: &str) -> String {
        let end = super::line_end(self.text, self.text[..limit].trim_end().len());
        if limit == self.text.len() && (end == 0 || closer(self.text).is_some()) {
            return self.append(block);
        } else if self.text[..limit].trim().is_empty() {
            return self.spliced(vec![Splice::insert(limit, closed(block) + "\n\n")]);
        }
        let last = &self.text[line_start(self.text, end)..end];
        let gap =
            if marker(last).is_some() && marker(last) == marker(block) { "\n" } else { "\n\n" };
        let touches_next =
            limit < self.text.len() && self.text[end..limit].matches('\n').count() < 2;
        let after = if end == self.text.len() || (touches_next && gap != "\n") { "\n" } else { "" };
        self.spliced(vec![Splice::insert(end, format!("{gap}{}{after}", closed(block)))])
    }
}

/// What makes `line` an item of a list or a row of a table, without its number.
fn marker(line: &str) -> Option<&str> {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", ". ", ") ", "|"].into_iter().find(|mark| rest.starts_with(mark))
}

/// What makes one blank line after `text`.
pub(super) fn gap(text: &str) -> &'static str {
    match text.strip_suffix('\n') {
        _ if text.is_empty() => "",
        Some(rest) if rest.trim_end_matches('\r').ends_with('\n') => "",
        Some(_) => "\n",
        None => "\n\n",
    }
}

/// A block without blank lines around it, that cannot swallow what is written after it.
pub fn closed(block: &str) -> String {
    let block = line_ends::unix(block);
    let block = block.trim_start_matches('\n').trim_end();
    closer(block).map_or_else(|| block.to_owned(), |mark| format!("{block}\n{mark}"))
}

/// The line that ends the code fence or HTML block in which `text` ends.
fn closer(text: &str) -> Option<String> {
    let probe = format!("{text}\n\n# x");
    let note = Note::parse(&probe);
    let open = probe[note.markup.opaque.last().filter(|block| block.end == probe.len())?.start..]
        .trim_start();
    let fence = open.chars().next().filter(|c| matches!(c, '`' | '~'));
    let html = [("<!--", "-->"), ("<?", "?>"), ("<![", "]]>"), ("<!", ">")];
    Some(match (fence, html.iter().find(|(start, _)| open.starts_with(start))) {
        (Some(mark), _) => open.chars().take_while(|c| *c == mark).collect(),
        (None, Some((_, end))) => (*end).to_owned(),
        (None, None) => format!(
            "</{}>",
            open.chars().skip(1).take_while(char::is_ascii_alphabetic).collect::<String>()
        ),
    })
}
