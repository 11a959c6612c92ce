//! From a note's text to events. Wikilinks and math are masked for the parser, which would find
//! markdown inside them, and put back where their masks turn up.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::link_tags::{is_web_address, web_link};
use super::{Rendering, encoded, literal, mathml, ours, prose};
use crate::note::{Form, Link, Note};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// The only tags of a note's own that count as tags. They change how text looks, and nothing else.
const HARMLESS_TAGS: [&str; 6] = ["<sub>", "</sub>", "<sup>", "</sup>", "<kbd>", "</kbd>"];

struct Masked<'a> {
    span: Range<usize>,
    /// Without one, it is math.
    link: Option<&'a Link>,
}

pub fn events<'a>(rendering: &Rendering) -> Vec<Event<'a>> {
    let (text, start) = (rendering.note.text, rendering.note.text_start());
    let masks = masks(rendering.note);
    let mut masked = text.to_owned();
    for mask in &masks {
        // A run of punctuation that means nothing in markdown. Offsets stay.
        masked.replace_range(mask.span.clone(), &"%".repeat(mask.span.len()));
    }
    let mut scanner =
        Scanner { rendering, masks, events: Vec::new(), closers: Vec::new(), in_code: false };
    let mut parsed = Parser::new_ext(&masked[start..], OPTIONS).into_offset_iter();
    while let Some((event, span)) = parsed.next() {
        let span = span.start + start..span.end + start;
        let is_whole = match event {
            Event::Start(Tag::Link { link_type: LinkType::Email, dest_url, .. }) => {
                scanner.open_link(span, &format!("mailto:{dest_url}"), None)
            }
            Event::Start(Tag::Link { dest_url, id, .. } | Tag::Image { dest_url, id, .. }) => {
                // The note model knows a reference link by its definition.
                let definition = parsed.reference_definitions().get(&id);
                let place = definition
                    .map_or(span.clone(), |it| it.span.start + start..it.span.end + start);
                let links = &rendering.note.markup.links;
                let next = links.partition_point(|link| link.span.start < place.start);
                scanner.open_link(
                    span,
                    &dest_url,
                    links.get(next).filter(|link| link.span == place),
                )
            }
            Event::Start(Tag::HtmlBlock) => scanner.open_html(span),
            other => {
                scanner.push(other.into_static(), span);
                false
            }
        };
        if is_whole {
            skip_to_end(parsed.by_ref().map(|(event, _)| event));
        }
    }
    scanner.events
}

/// Sorted and disjoint.
fn masks<'a>(note: &'a Note) -> Vec<Masked<'a>> {
    let markup = &note.markup;
    let links = markup.links.iter().filter(|link| link.form == Form::Wiki);
    let mut masks: Vec<Masked> =
        links.map(|link| Masked { span: link.span.clone(), link: Some(link) }).collect();
    for span in &markup.math {
        let crosses_cells = markup.in_table(span.start)
            && note.text[span.clone()].replace("\\|", "").contains(['|', '\n']);
        if !crosses_cells {
            masks.push(Masked { span: span.clone(), link: None });
        }
    }
    masks.retain(|mask| mask.span.start >= note.text_start());
    masks.sort_by_key(|mask| mask.span.start);
    masks.dedup_by(|next, kept| next.span.start < kept.span.end);
    masks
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

fn is_line_break(html: &str) -> bool {
    ["<br>", "<br/>", "<br />"].iter().any(|known| known.eq_ignore_ascii_case(html.trim()))
}

struct Scanner<'a> {
    rendering: &'a Rendering<'a>,
    masks: Vec<Masked<'a>>,
    events: Vec<Event<'static>>,
    /// What ends each link or image that is open.
    closers: Vec<Event<'static>>,
    in_code: bool,
}

impl<'a> Scanner<'a> {
    fn source(&self, span: Range<usize>) -> &'a str {
        &self.rendering.note.text[span]
    }

    fn push(&mut self, event: Event<'static>, span: Range<usize>) {
        // These names become ids, which must not be those of the page.
        let footnote = |name: &str| format!("footnote-{}", encoded(name)).into();
        let event = match event {
            Event::Text(shown) if shown.len() == span.len() && shown.contains('%') => {
                return self.unmask(span);
            }
            Event::Text(shown) => return self.push_text(&shown, span.start),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                return self.events.extend(self.closers.pop());
            }
            Event::InlineHtml(html) if is_line_break(&html) => ours("<br>"),
            Event::InlineHtml(html) if HARMLESS_TAGS.contains(&&*html) => ours(&*html),
            Event::Html(_) | Event::InlineHtml(_) => literal(self.source(span)),
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                self.in_code = matches!(event, Event::Start(_));
                event
            }
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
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

    /// Adds text that starts at the offset `at`. Prose joins the prose before it.
    fn push_text(&mut self, text: &str, at: usize) {
        if self.in_code || !self.closers.is_empty() {
            return self.events.push(literal(text));
        }
        // The parser drops the backslash before a sign, and starts a new event with the sign.
        if self.source(0..at).ends_with('\\') && text.starts_with(['=', '^', '[', ']']) {
            self.events.push(literal(&text[..1]));
            return self.events.push(prose(&text[1..]));
        }
        match self.events.last_mut() {
            Some(Event::Text(before)) => {
                let mut joined = std::mem::replace(before, "".into()).into_string();
                joined.push_str(text);
                *before = joined.into();
            }
            _ => self.events.push(prose(text)),
        }
    }

    /// Adds the running text at `span`, with its wikilinks and math.
    fn unmask(&mut self, span: Range<usize>) {
        let mut done = span.start;
        let first = self.masks.partition_point(|mask| mask.span.start < span.start);
        for at in first..self.masks.len() {
            let (masked, link) = (self.masks[at].span.clone(), self.masks[at].link);
            if masked.end > span.end {
                break;
            }
            self.push_text(self.source(done..masked.start), done);
            done = masked.end;
            self.events.push(ours(match link {
                Some(link) => {
                    self.rendering.wikilink(link, self.source(masked), !self.closers.is_empty())
                }
                None => mathml::formula(self.source(masked)),
            }));
        }
        self.push_text(self.source(done..span.end), done);
    }

    /// Starts a markdown link or image, which is `own` if it leads into the vault. True if that
    /// added the whole of it.
    fn open_link(&mut self, span: Range<usize>, address: &str, own: Option<&Link>) -> bool {
        let source = self.source(span);
        let is_image = source.starts_with('!');
        if let Some(image) = own.and_then(|link| self.rendering.image(link, source)) {
            self.events.push(ours(image));
            return true;
        }
        let (open, close) = match own {
            None if !is_web_address(address) => {
                self.events.push(literal(source));
                return true;
            }
            // HTML allows no link inside a link.
            _ if !self.closers.is_empty() => (String::new(), ""),
            Some(link) => self.rendering.around_label(link),
            None => (web_link(address), "</a>"),
        };
        self.events.push(ours(open));
        if is_image && !own.is_some_and(|link| self.rendering.embeds_note(link)) {
            self.events.push(ours("<i>Image</i> "));
        }
        self.closers.push(ours(close));
        false
    }

    /// Starts a block of the note's own HTML, which is shown as code. True if that added the whole of it.
    fn open_html(&mut self, span: Range<usize>) -> bool {
        let source = self.source(span);
        // A `<br>` on a line of its own starts such a block, and the text below it is part of it.
        if !source
            .split_inclusive('>')
            .all(|part| part.find('<').is_none_or(|at| is_line_break(&part[at..])))
        {
            self.events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)));
            return false;
        }
        self.events.push(Event::Start(Tag::Paragraph));
        for line in source.lines() {
            for part in line.split_inclusive('>') {
                let (text, line_break) = part.split_at(part.find('<').unwrap_or(part.len()));
                self.events.push(prose(text));
                self.events.extend((!line_break.is_empty()).then(|| ours("<br>")));
            }
            self.events.push(prose("\n"));
        }
        self.events.push(Event::End(TagEnd::Paragraph));
        true
    }
}
