//! Joins the lines that two sides added at one place. Every line of both stays, below the heading
//! or in the list that its writer put it in. Only a link that both added is stated once.

use crate::note::{Link, blocks, is_our_heading, is_update_heading};
use crate::text::{is_bullet, is_heading};

type Lines<'a> = Vec<&'a str>;

/// What continues the section above comes before any new section.
pub fn joined<'a>(first: &[&'a str], second: &[&'a str]) -> Lines<'a> {
    let ((lead, mut sections), (other_lead, other_sections)) = (cut(first), cut(second));
    let mut earliest = 0;
    for section in other_sections {
        let is_same_list =
            |known: &&mut Section| known.heading == section.heading && section.is_link_list();
        if let Some(known) = sections.iter_mut().find(is_same_list) {
            known.text = joined(&known.text, &section.text);
            continue;
        }
        let later = sections[earliest..].iter().position(|known| section.comes_before(known));
        earliest = later.map_or(sections.len(), |at| earliest + at);
        sections.insert(earliest, section);
        earliest += 1;
    }
    let mut lines = joined_leads(lead, other_lead);
    for section in sections {
        lines.extend(section.gap.into_iter().chain([section.heading]).chain(section.text));
    }
    lines
}

fn joined_leads<'a>(first: Lines<'a>, second: Lines<'a>) -> Lines<'a> {
    let is_empty = |lines: &[&str]| lines.iter().all(|line| is_blank(line));
    if is_empty(&first) && is_empty(&second) {
        return if first.is_empty() { second } else { first };
    }
    let rest = without_links_of(&first, &second);
    if is_empty(&rest) && !is_empty(&second) {
        return first;
    }
    let is_links =
        |lines: &[&str]| !is_empty(lines) && lines.iter().all(|it| is_blank(it) || is_link(it));
    if is_links(&first) && is_links(&rest) {
        let end = first.iter().rposition(|line| !is_blank(line)).map_or(0, |last| last + 1);
        let links = rest.into_iter().filter(|line| !is_blank(line));
        return first[..end].iter().copied().chain(links).chain(first[end..].to_vec()).collect();
    }
    // What hangs on the line above stays next to it: a child first, then the list's next item.
    let distance = |lines: &[&str]| match lines.first() {
        Some(line) if is_blank(line) => 2,
        Some(line) if is_indented(line) => 0,
        _ => 1,
    };
    if distance(&rest) < distance(&first) { [rest, first].concat() } else { [first, rest].concat() }
}

/// `lines` without the links that `other` has. One with a lead-in or a child says more, and stays.
fn without_links_of<'a>(other: &[&str], lines: &[&'a str]) -> Lines<'a> {
    let (mut kept, mut is_introduced) = (Vec::new(), false);
    for (at, line) in lines.iter().enumerate() {
        let has_child = lines.get(at + 1).is_some_and(|next| is_indented(next));
        if is_introduced || has_child || !(is_link(line) && other.contains(line)) {
            kept.push(*line);
        }
        let is_text = !is_blank(line) && !is_bullet(line.trim_start()) && !is_link(line);
        is_introduced |= is_text || line.trim_end().ends_with(':');
    }
    kept
}

/// A line that is one link, in a list or not. In a session note the note's type follows it.
pub fn is_link(line: &str) -> bool {
    let line = line.trim_end();
    let link = match line.rsplit_once("]] — ") {
        Some((before, kind)) if !kind.contains(' ') => &line[..before.len() + 2],
        _ => line,
    };
    Link::is_whole_item(link)
        || (link.starts_with('[') && Link::is_whole_item(&format!("- {link}")))
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t']) && !is_blank(line)
}

struct Section<'a> {
    /// The blank lines above the heading.
    gap: Lines<'a>,
    heading: &'a str,
    text: Lines<'a>,
}

impl Section<'_> {
    fn level(&self) -> usize {
        level(self.heading)
    }

    fn name(&self) -> &str {
        self.heading.trim_start_matches('#').trim()
    }

    fn is_link_list(&self) -> bool {
        self.level() == 2 && is_our_heading(self.name()) && !is_update_heading(self.name())
    }

    /// A lower heading must not slip below the other side's higher one. Then come the note's own
    /// sections, our lists, and the updates. Headings that differ only in a date go in its order.
    fn comes_before(&self, other: &Self) -> bool {
        let is_update = |it: &Self| is_update_heading(it.name());
        let place = |it: &Self| (std::cmp::Reverse(it.level()), is_update(it), it.is_link_list());
        let words = |it: &Self| it.heading.replace(|c: char| c.is_ascii_digit(), "");
        if words(self) == words(other) {
            self.heading < other.heading
        } else {
            place(self) < place(other)
        }
    }
}

fn level(heading: &str) -> usize {
    heading.len() - heading.trim_start_matches('#').len()
}

/// What stands above the first heading, and the sections with their subsections. Code is never cut.
fn cut<'a>(lines: &[&'a str]) -> (Lines<'a>, Vec<Section<'a>>) {
    let (mut lead, mut sections) = (Vec::new(), Vec::<Section>::new());
    let text = lines.concat();
    for (at, (line, parsed)) in lines.iter().zip(blocks::lines(&text)).enumerate() {
        // These lines may lie inside a block of code, where `# ` starts a comment.
        let is_comment = level(line) == 1 && lines.get(at + 1).is_some_and(|next| !is_blank(next));
        let opens = is_heading(line)
            && !parsed.is_fenced
            && !is_comment
            && sections.last().is_none_or(|open| level(line) <= open.level());
        let above = sections.last_mut().map_or(&mut lead, |open| &mut open.text);
        if !opens {
            above.push(*line);
            continue;
        }
        let gap =
            above.split_off(above.iter().rposition(|it| !is_blank(it)).map_or(0, |last| last + 1));
        sections.push(Section { gap, heading: line, text: Vec::new() });
    }
    (lead, sections)
}
