//! What Obsidian reads in prose beyond markdown: tasks with any sign, block ids, bare addresses
//! and highlights.

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::link_tags::{is_web_address, web_link};
use super::{escaped, ours, prose};
use crate::note::block_id;

pub fn with_tasks_and_block_ids(events: Vec<Event>) -> Vec<Event> {
    let mut shown = Vec::with_capacity(events.len());
    let mut events = events.into_iter().peekable();
    while let Some(event) = events.next() {
        let Event::Text(text) = event else {
            shown.push(event);
            continue;
        };
        let mut text: &str = &text;
        let starts_item = matches!(
            shown[..],
            [.., Event::Start(Tag::Item)]
                | [.., Event::Start(Tag::Item), Event::Start(Tag::Paragraph)]
        );
        if let Some(rest) = after_task_sign(text).filter(|_| starts_item) {
            shown.push(Event::TaskListMarker(true));
            text = rest;
        }
        let ends_line = matches!(
            events.peek(),
            Some(
                Event::HardBreak
                    | Event::Start(Tag::List(_))
                    | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell)
            )
        );
        let (before, after) = text.rsplit_once('^').unwrap_or((text, ""));
        match block_id(before, after).filter(|_| ends_line) {
            Some(id) => {
                shown.extend([prose(before), ours(format!("<span data-block={id}></span>"))]);
            }
            None => shown.push(prose(text)),
        }
    }
    shown
}

/// Markdown knows `[ ]` and `[x]`. Obsidian shows any other sign, such as `[/]`, as ticked.
fn after_task_sign(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('[')?.chars();
    rest.next()?;
    rest.as_str().strip_prefix("] ")
}

pub fn with_addresses(events: Vec<Event>) -> Vec<Event> {
    let mut finder = LinkFinder::new();
    finder.kinds(&[LinkKind::Url]);
    let mut shown = Vec::with_capacity(events.len());
    for event in events {
        let Event::Text(text) = event else {
            shown.push(event);
            continue;
        };
        let mut done = 0;
        for found in finder.links(&text).filter(|found| is_web_address(found.as_str())) {
            // An address at the end of a highlight does not take its signs.
            let ends_highlight = text[..found.start()].contains("==");
            let address = found.as_str().strip_suffix("==").filter(|_| ends_highlight);
            let address = address.unwrap_or(found.as_str());
            shown.push(prose(&text[done..found.start()]));
            shown.push(ours(format!("{}{}</a>", web_link(address), escaped(address))));
            done = found.start() + address.len();
        }
        shown.push(prose(&text[done..]));
    }
    shown
}

/// `==text==`, with no space inside either pair of signs, and both in the same element.
pub fn with_highlights(events: Vec<Event>) -> Vec<Event> {
    let mut shown = Vec::with_capacity(events.len());
    // For each element that is open, where in `shown` a highlight may have started in it.
    let mut openings: Vec<Option<usize>> = Vec::new();
    for event in events {
        match (&event, openings.last_mut()) {
            (Event::Start(_), _) => openings.push(None),
            (Event::End(_), _) => drop(openings.pop()),
            (Event::Text(text), Some(opening)) => {
                push_highlighted(text, opening, &mut shown);
                continue;
            }
            _ => {}
        }
        shown.push(event);
    }
    shown
}

fn push_highlighted(text: &str, opening: &mut Option<usize>, shown: &mut Vec<Event>) {
    let is_apart = |c: char| c.is_whitespace() || c == '=';
    let mut done = 0;
    for (at, signs) in text.match_indices("==") {
        let (before, after) = (&text[..at], &text[at + signs.len()..]);
        shown.push(prose(&text[done..at]));
        done = at + signs.len();
        if let Some(start) = opening.take_if(|_| !before.ends_with(is_apart)) {
            shown[start] = ours("<mark>");
            shown.push(ours("</mark>"));
        } else {
            *opening = (!after.starts_with(is_apart)).then_some(shown.len());
            shown.push(prose(signs));
        }
    }
    shown.push(prose(&text[done..]));
}
