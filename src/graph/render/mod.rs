//! A note as HTML, much as Obsidian's reading view shows it. Every tag in it is ours: the note's
//! own HTML and any address that could run or fetch something come out as text.
//!
//! `parsing` turns the text into `pulldown-cmark`'s events, with the links and the math that the note
//! model found. From then on a `Text` event is running prose, in which the later steps look for
//! the rest of Obsidian's syntax. What must stay as it is written is HTML already.

mod asides;
mod callouts;
mod link_tags;
mod mathml;
mod parsing;
mod property_list;
mod running_text;

pub use link_tags::Target;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
pub use property_list::ShownProperty;
use pulldown_cmark::Event;

use crate::note::{Link, Note};

pub struct Rendering<'a> {
    pub note: &'a Note<'a>,
    pub target: &'a dyn Fn(&Link) -> Target,
}

impl Rendering<'_> {
    /// What follows the note's title.
    pub fn body(&self) -> String {
        let events = parsing::events(self);
        let events = running_text::with_tasks_and_block_ids(events);
        let events = running_text::with_addresses(events);
        let events = asides::with_footnotes_last(events);
        let events = running_text::with_highlights(events);
        html(callouts::with_callouts(events))
    }
}

fn html<'a>(events: impl IntoIterator<Item = Event<'a>>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// HTML that we wrote.
fn ours<'a>(html: impl Into<String>) -> Event<'a> {
    Event::InlineHtml(html.into().into())
}

fn escaped(text: &str) -> String {
    html([Event::Text(text.into())])
}

/// Text in which no later step looks for syntax.
fn literal<'a>(text: &str) -> Event<'a> {
    ours(escaped(text))
}

fn prose<'a>(text: &str) -> Event<'a> {
    Event::Text(text.to_owned().into())
}

/// `text` in characters that mean nothing in an attribute.
fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_mix_of_syntax_lets_a_tag_through_or_shows_the_mask() {
        let parts: Vec<&str> = "[[é]] ![[a|<x>]] [[a#\"><x>]] <x> [ ![ ]] ](b.md) ](javascript:x) \
            ](https://a\"><x>) [^<x>] ` ```\"><x>\n \\ * $ \n\n \n|-|\n &lt; == ^[ \n>[!\"><x>] \
            https://a.b/\"<x> $\\text{<x>}$"
            .split(' ')
            .collect();
        let pairs = parts.iter().flat_map(|a| parts.iter().map(move |b| format!("{a}{b}")));
        for text in pairs.flat_map(|pair| parts.iter().map(move |c| format!("{pair}{c}"))) {
            let note = Note::parse(&text);
            let html = Rendering { note: &note, target: &|_| Target::Drawn(0) }.body();
            for unwanted in ["<x", "<img", "=\"javascript", "%%%"] {
                assert!(!html.contains(unwanted), "{text:?} gave {html}");
            }
            assert_eq!(html.matches("<a ").count(), html.matches("</a>").count(), "{text:?}");
        }
    }
}
