//! Footnotes: those with a name and those written in place as `^[text]`, gathered at the end.

use foldhash::HashMap;
use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

use super::prose;

/// A `^[` whose `]` has not come yet.
struct Opening {
    /// Its position among the events.
    at: usize,
    /// How many elements were open around it.
    depth: usize,
    /// How many other `[` have followed and are still open.
    brackets: usize,
}

#[derive(Default)]
struct Gathering<'a> {
    body: Vec<Event<'a>>,
    /// The events of each definition, from its start to its end.
    footnotes: Vec<Vec<Event<'a>>>,
    opening: Option<Opening>,
    depth: usize,
}

pub fn with_footnotes_last(events: Vec<Event>) -> Vec<Event> {
    let mut gathering = Gathering::default();
    let mut definitions = Vec::new();
    for event in events {
        match &event {
            Event::Text(text) => {
                gathering.push_text(text);
                continue;
            }
            Event::Start(tag) => {
                if matches!(tag, Tag::FootnoteDefinition(_)) {
                    definitions.push(gathering.body.len());
                }
                gathering.depth += 1;
            }
            Event::End(_) => {
                gathering.opening.take_if(|opening| opening.depth == gathering.depth);
                gathering.depth -= 1;
            }
            _ => {}
        }
        let ends_definition = event == Event::End(TagEnd::FootnoteDefinition);
        gathering.body.push(event);
        if let Some(start) = definitions.pop_if(|_| ends_definition) {
            gathering.opening.take_if(|opening| opening.at > start);
            gathering.footnotes.push(gathering.body.split_off(start));
        }
    }
    gathering.in_order_of_mention()
}

impl<'a> Gathering<'a> {
    fn push_text(&mut self, text: &str) {
        let mut done = 0;
        for (at, bracket) in text.match_indices(['[', ']']) {
            match (bracket, &mut self.opening) {
                ("[", None) if text[done..at].ends_with('^') => {
                    self.body.push(prose(&text[done..at - 1]));
                    self.opening =
                        Some(Opening { at: self.body.len(), depth: self.depth, brackets: 0 });
                    self.body.push(prose("^["));
                    done = at + 1;
                }
                ("[", Some(opening)) => opening.brackets += 1,
                ("]", Some(opening)) if opening.brackets > 0 => opening.brackets -= 1,
                ("]", Some(opening)) if opening.depth == self.depth => {
                    let start = opening.at;
                    self.body.push(prose(&text[done..at]));
                    self.make_footnote(start);
                    done = at + 1;
                }
                _ => {}
            }
        }
        self.body.push(prose(&text[done..]));
    }

    /// Turns everything from the `^[` at `start` on into a footnote.
    fn make_footnote(&mut self, start: usize) {
        let name = CowStr::from(format!("inline-footnote-{}", self.footnotes.len()));
        let mut footnote =
            vec![Event::Start(Tag::FootnoteDefinition(name.clone())), Event::Start(Tag::Paragraph)];
        footnote.extend(self.body.drain(start..).skip(1));
        footnote.extend([Event::End(TagEnd::Paragraph), Event::End(TagEnd::FootnoteDefinition)]);
        self.footnotes.push(footnote);
        self.body.push(Event::FootnoteReference(name));
        self.opening = None;
    }

    fn in_order_of_mention(mut self) -> Vec<Event<'a>> {
        let mut mentions: HashMap<String, usize> = HashMap::default();
        for (at, event) in self.body.iter().enumerate() {
            if let Event::FootnoteReference(name) = event {
                mentions.entry(name.to_string()).or_insert(at);
            }
        }
        self.footnotes.sort_by_key(|footnote| match footnote.first() {
            Some(Event::Start(Tag::FootnoteDefinition(name))) => {
                mentions.get(&**name).copied().unwrap_or(usize::MAX)
            }
            _ => usize::MAX,
        });
        self.body.extend(self.footnotes.into_iter().flatten());
        self.body
    }
}
