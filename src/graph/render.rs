//! A note's body as HTML. Every tag in it is ours: the note's own HTML and any address that could
//! run or fetch something come out as text. Its links are those that the note model found.

use std::ops::Range;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::note::{Form, Link, Note};

/// Where a link leads.
pub enum Target {
    /// To the note at this position in the page.
    Drawn(usize),
    /// To a file that the page does not hold.
    Elsewhere,
    Missing,
}

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// What follows the title of the note whose whole text is `text`.
pub fn html(text: &str, target: impl Fn(&Link) -> Target) -> String {
    let note = Note::parse(text);
    let start = note.text_start();
    let links = &note.markup.links;
    let links = &links[links.partition_point(|link| link.span.start < start)..];
    let masked = mask_wikilinks(text, links);
    let mut body = Body { text, links, target, events: Vec::new(), closers: Vec::new() };
    let mut events = Parser::new_ext(&masked[start..], OPTIONS).into_offset_iter();
    while let Some((event, span)) = events.next() {
        let span = span.start + start..span.end + start;
        let (address, is_image) = match event {
            Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                (format!("mailto:{dest_url}"), false)
            }
            Event::Start(Tag::Link { dest_url, .. }) => (dest_url.into_string(), false),
            Event::Start(Tag::Image { dest_url, .. }) => (dest_url.into_string(), true),
            other => {
                body.push(other, span);
                continue;
            }
        };
        if !body.open_link(&span, &address, is_image) {
            body.events.push(Event::Text(text[span].into()));
            skip_to_end(events.by_ref().map(|(event, _)| event));
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, body.events.into_iter());
    html
}

/// `text` with each wikilink as a run of punctuation that means nothing in markdown. Offsets stay.
fn mask_wikilinks(text: &str, links: &[Link]) -> String {
    let mut masked = text.to_owned();
    for link in links.iter().filter(|link| link.form == Form::Wiki) {
        masked.replace_range(link.span.clone(), &"%".repeat(link.span.len()));
    }
    masked
}

/// Drops the rest of an element that has just started.
fn skip_to_end<'a>(events: impl Iterator<Item = Event<'a>>) {
    let mut depth = 0_usize;
    for event in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => return,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
}

struct Body<'a, F> {
    text: &'a str,
    links: &'a [Link],
    target: F,
    events: Vec<Event<'a>>,
    /// What ends each link or image that is open.
    closers: Vec<Event<'a>>,
}

impl<'a, F: Fn(&Link) -> Target> Body<'a, F> {
    fn push(&mut self, event: Event<'a>, span: Range<usize>) {
        let footnote = |name: &str| format!("footnote-{}", encoded(name)).into();
        let event = match event {
            Event::Text(shown) if shown.len() == span.len() && shown.contains('%') => {
                return self.unmask(span);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                return self.events.extend(self.closers.pop());
            }
            Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            // These names become ids, which must not be those of the page.
            Event::FootnoteReference(name) => Event::FootnoteReference(footnote(&name)),
            Event::Start(Tag::FootnoteDefinition(name)) => {
                Event::Start(Tag::FootnoteDefinition(footnote(&name)))
            }
            // As in Obsidian.
            Event::SoftBreak => Event::HardBreak,
            other => other,
        };
        self.events.push(event);
    }

    fn links_in(&self, span: &Range<usize>) -> &'a [Link] {
        let before = |at| self.links.partition_point(|link| link.span.start < at);
        &self.links[before(span.start)..before(span.end)]
    }

    /// Adds the running text at `span`, with its wikilinks.
    fn unmask(&mut self, span: Range<usize>) {
        let mut done = span.start;
        for link in self.links_in(&span) {
            if link.form == Form::Wiki && done <= link.span.start && link.span.end <= span.end {
                let (open, close) = self.tags(link);
                let before = Event::Text(self.text[done..link.span.start].into());
                self.events.extend([before, open, Event::Text(self.label(link).into()), close]);
                done = link.span.end;
            }
        }
        self.events.push(Event::Text(self.text[done..span.end].into()));
    }

    fn label(&self, link: &Link) -> String {
        let inner = &self.text[link.span.start..link.span.end - "]]".len()];
        // After the pipe of an embed comes its size.
        match inner.split_once('|').filter(|_| link.labelled && !link.embed) {
            Some((_, label)) if !label.trim().is_empty() => label.to_owned(),
            _ => link.written().trim_start_matches('#').replace('#', " › "),
        }
    }

    /// Starts a markdown link or image, unless its address is one that stays text.
    fn open_link(&mut self, span: &Range<usize>, address: &str, is_image: bool) -> bool {
        let own = self.links_in(span).first().filter(|link| link.span == *span);
        let is_web = address.split_once(':').is_some_and(|(scheme, _)| {
            ["http", "https", "mailto"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
        });
        let (open, close) = match own {
            Some(link) => self.tags(link),
            None if !is_web => return false,
            None if !self.closers.is_empty() => no_tags(),
            None => {
                let (dest_url, title, id) = (address.to_owned().into(), "".into(), "".into());
                let link = Tag::Link { link_type: LinkType::Inline, dest_url, title, id };
                (Event::Start(link), Event::End(TagEnd::Link))
            }
        };
        self.events.push(open);
        self.events.extend(is_image.then(|| Event::InlineHtml("<i>Image</i> ".into())));
        self.closers.push(close);
        true
    }

    /// What goes around the label of a link into the vault.
    fn tags(&self, link: &Link) -> (Event<'a>, Event<'a>) {
        if !self.closers.is_empty() {
            return no_tags();
        }
        let (open, close) = match (self.target)(link) {
            Target::Drawn(at) if link.anchor.is_empty() => (format!("<a data-note={at}>"), "</a>"),
            Target::Drawn(at) => {
                (format!("<a data-note={at} data-anchor={}>", encoded(&link.anchor)), "</a>")
            }
            Target::Elsewhere => {
                ("<span class=elsewhere title='Not in this graph'>".into(), "</span>")
            }
            Target::Missing => ("<span class=missing title='No such note'>".into(), "</span>"),
        };
        (Event::InlineHtml(open.into()), Event::InlineHtml(close.into()))
    }
}

/// For a link inside a link, which HTML does not allow.
fn no_tags<'a>() -> (Event<'a>, Event<'a>) {
    (Event::Text("".into()), Event::Text("".into()))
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
            ](https://a\"><x>) [^<x>] ` ```\"><x>\n \\ * $ \n\n \n|-|\n &lt;"
            .split(' ')
            .collect();
        let pairs = parts.iter().flat_map(|a| parts.iter().map(move |b| format!("{a}{b}")));
        for text in pairs.flat_map(|pair| parts.iter().map(move |c| format!("{pair}{c}"))) {
            let html = html(&text, |_| Target::Drawn(0));
            for unwanted in ["<x", "<img", "=\"javascript", "%%%"] {
                assert!(!html.contains(unwanted), "{text:?} gave {html}");
            }
            assert_eq!(html.matches("<a ").count(), html.matches("</a>").count(), "{text:?}");
        }
    }
}
