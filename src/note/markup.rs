//! The links, tags and headings of a note, as Obsidian indexes them. `pulldown-cmark` finds the
//! blocks; Obsidian's own inline syntax is read by `inline` in what is left.

use std::ops::Range;

use foldhash::HashMap;
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::spans::{covers, merge, touches};
use super::{Frontmatter, Lines, Link, blocks, inline};
use crate::text::{one_line, path};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading {
    pub level: u8,
    /// As it is shown.
    pub text: String,
    /// As it is written, which is what an anchor names. Empty if that is the same.
    written: String,
    /// With its line break.
    pub span: Range<usize>,
}

impl Heading {
    pub fn written(&self) -> &str {
        if self.written.is_empty() { &self.text } else { &self.written }
    }
}

#[derive(Debug, Default)]
pub struct Markup {
    /// In the order of the text.
    pub links: Vec<Link>,
    /// The tags of the body, without `#`.
    pub tags: Vec<String>,
    pub headings: Vec<Heading>,
    pub block_ids: Vec<String>,
    /// Each formula with its dollar signs.
    pub math: Vec<Range<usize>>,
    /// Code, HTML and math, in which nothing counts. Sorted and disjoint.
    pub(super) opaque: Vec<Range<usize>>,
    /// Links of any kind, to the web too, and tags.
    pub(super) taken: Vec<Range<usize>>,
    tables: Vec<Range<usize>>,
}

impl Markup {
    pub(super) fn parse(text: &str, front: &Frontmatter) -> Self {
        let mut markup = Self::default();
        markup.read_blocks(text, front.end);
        markup.read_inline(text, front.end);
        for (span, value) in front.places.iter().flat_map(|place| &place.scalars) {
            if let Some(link) =
                whole_link(value).filter(|_| text[span.start..].starts_with(['"', '\'']))
            {
                markup.links.push(Link {
                    span: span.clone(),
                    property: Some(value.clone()),
                    ..link
                });
            }
        }
        markup.links.sort_by_key(|link| link.span.start);
        let mut lines = Lines::new(text);
        for link in &mut markup.links {
            link.line = lines.of(link.span.start);
        }
        markup
    }

    fn read_blocks(&mut self, text: &str, start: usize) {
        // Each open link, with the end of what its label has shown so far.
        let mut open: Vec<(Option<String>, usize)> = Vec::new();
        let mut heading: Option<(String, Option<Range<usize>>)> = None;
        let mut nested = 0_usize;
        // The addresses that reference links use, and whether an image does.
        let mut referenced: HashMap<String, bool> = HashMap::default();
        let mut events = blocks::events(&text[start..]);
        for (event, span) in events.by_ref() {
            let span = span.start + start..span.end + start;
            if let Some((shown, written)) =
                heading.as_mut().filter(|_| !matches!(event, Event::End(TagEnd::Heading(_))))
            {
                match &event {
                    Event::Text(part) => shown.push_str(part),
                    Event::Code(_) | Event::InlineHtml(_) => shown.push_str(&text[span.clone()]),
                    Event::SoftBreak => shown.push(' '),
                    _ => {}
                }
                *written = Some(written.as_ref().map_or(span.start, |seen| seen.start)..span.end);
            }
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock)
                | Event::Code(_)
                | Event::InlineHtml(_) => {
                    self.opaque.push(span.clone());
                }
                Event::Start(Tag::Table(_)) => self.tables.push(span.clone()),
                Event::Start(Tag::BlockQuote(_) | Tag::Item) => nested += 1,
                Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => {
                    nested = nested.saturating_sub(1)
                }
                Event::Start(Tag::Heading { .. }) if nested == 0 => {
                    heading = Some((String::new(), None))
                }
                Event::End(TagEnd::Heading(level)) => {
                    if let Some((shown, written)) = heading.take() {
                        let written = written.and_then(|range| text.get(range)).unwrap_or("");
                        let linked = written.contains("[[");
                        let shown = one_line(&if linked { inline::shown(&shown) } else { shown });
                        let written = if written == shown { "" } else { written }.to_owned();
                        self.headings.push(Heading {
                            level: level as u8,
                            text: shown,
                            written,
                            span: span.clone(),
                        });
                    }
                }
                Event::Start(
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
                ) => {
                    if matches!(
                        link_type,
                        LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut
                    ) {
                        *referenced.entry(dest_url.to_string()).or_default() |=
                            text[span.start..].starts_with('!');
                    }
                    open.push((
                        (link_type == LinkType::Inline).then(|| dest_url.to_string()),
                        span.start,
                    ));
                    continue;
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    if let Some((Some(url), label_end)) = open.pop() {
                        self.links.extend(Link::markdown(text, span.clone(), label_end, &url));
                    }
                    self.taken.push(span.clone());
                }
                _ => {}
            }
            if let Some((_, label_end)) = open.last_mut() {
                *label_end = span.end.max(*label_end);
            }
        }
        for (_, definition) in events.reference_definitions().iter() {
            let span = definition.span.start + start..definition.span.end + start;
            self.add_definition(text, span, &definition.dest, referenced.get(&*definition.dest));
        }
        self.opaque.sort_by_key(|range| range.start);
    }

    /// `is_image` is `None` if nothing uses the definition. It then counts only if it names a file,
    /// since a line such as `[TODO]: ask` has the same form.
    fn add_definition(
        &mut self,
        text: &str,
        span: Range<usize>,
        url: &str,
        is_image: Option<&bool>,
    ) {
        let link = Link::definition(text, span.clone(), url);
        let names_file = |link: &Link| path::extension(&link.target).is_some();
        if let Some(link) = link.filter(|link| is_image.is_some() || names_file(link)) {
            self.links.push(Link { embed: is_image == Some(&true), ..link });
            self.taken.push(span);
        }
    }

    /// Adds what `text[start..]` holds outside the opaque ranges that the blocks have given.
    fn read_inline(&mut self, text: &str, start: usize) {
        let mut wikilinks = inline::wikilinks(text, start, &self.opaque);
        let spans: Vec<_> = wikilinks.iter().map(|link| link.span.clone()).collect();
        let mut linked = [spans.as_slice(), &self.taken].concat();
        merge(&mut linked);
        let mut math = inline::math(text, start, |at| self.is_opaque(at) || covers(&spans, at));
        // A dollar sign in a link's address is not math.
        math.retain(|range| !covers(&linked, range.start) && !covers(&linked, range.end - 1));
        // `[[a]](b)` is a wikilink and some text.
        self.links.retain(|link| !covers(&spans, link.span.start));
        self.links.append(&mut wikilinks);
        self.links.retain(|link| !covers(&math, link.span.start));
        self.opaque.extend(math.iter().cloned());
        self.math = math;
        merge(&mut self.opaque);

        let mut tag_spans = Vec::new();
        for at in memchr::memchr2_iter(b'#', b'^', &text.as_bytes()[start..]).map(|at| at + start) {
            if self.is_opaque(at) || covers(&linked, at) {
                continue;
            }
            let (before, after) = (&text[start..at], &text[at + 1..]);
            if text.as_bytes()[at] == b'^' {
                self.block_ids.extend(inline::block_id(before, after));
            } else if let Some(tag) = inline::tag(before, after) {
                self.tags.push(tag.to_owned());
                tag_spans.push(at..at + 1 + tag.len());
            }
        }
        self.taken = [linked, tag_spans].concat();
        merge(&mut self.taken);
    }

    /// Whether `at` lies in code, HTML or math.
    pub fn is_opaque(&self, at: usize) -> bool {
        covers(&self.opaque, at)
    }

    /// The code, HTML or math that `at` lies in.
    pub fn opaque_around(&self, at: usize) -> Option<Range<usize>> {
        let next = self.opaque.partition_point(|range| range.end <= at);
        self.opaque.get(next).filter(|range| range.contains(&at)).cloned()
    }

    pub fn in_table(&self, at: usize) -> bool {
        covers(&self.tables, at)
    }

    /// Whether `range` is running text: outside code, math, HTML, links, tags and headings.
    pub fn is_prose(&self, range: Range<usize>) -> bool {
        let next = self.headings.partition_point(|heading| heading.span.end <= range.start);
        let in_heading =
            self.headings.get(next).is_some_and(|heading| heading.span.start < range.end);
        !in_heading && !touches(&self.opaque, &range) && !touches(&self.taken, &range)
    }
}

/// The link that `value` consists of.
pub fn whole_link(value: &str) -> Option<Link> {
    if !value.starts_with('[') || !value.ends_with([']', ')']) {
        return None;
    }
    let mut markup = Markup::default();
    markup.read_blocks(value, 0);
    markup.read_inline(value, 0);
    markup.links.pop().filter(|link| link.span == (0..value.len()))
}
