//! Callouts: a quote that opens with `[!type]`, then `+` or `-` if it folds, then its title.

use std::iter::Peekable;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{encoded, literal, ours, prose};

struct Callout {
    name: String,
    /// `+` if it folds and starts open, `-` if it starts folded.
    folding: Option<char>,
    /// The start of its title.
    rest: String,
}

impl Callout {
    fn read(text: &str) -> Option<Self> {
        let (name, rest) = text.strip_prefix("[!")?.split_once(']')?;
        // What follows a pipe is for the user's own styles.
        let name = name.split('|').next()?.trim().to_lowercase();
        let folding = rest.chars().next().filter(|sign| matches!(sign, '+' | '-'));
        let rest = rest[usize::from(folding.is_some())..].trim_start().to_owned();
        (!name.is_empty()).then_some(Self { name, folding, rest })
    }

    /// Adds the callout up to the end of its title, which it takes from `events`. Gives its closing tag.
    fn open<'a>(
        &self,
        events: &mut Peekable<impl Iterator<Item = Event<'a>>>,
        shown: &mut Vec<Event<'a>>,
    ) -> &'static str {
        let name = encoded(&self.name);
        let (title_end, end) = match self.folding {
            Some(sign) => {
                let open = if sign == '+' { " open" } else { "" };
                shown.push(ours(format!("<details data-callout={name}{open}><summary>")));
                ("</summary>", "</details>")
            }
            None => {
                shown.push(ours(format!("<div data-callout={name}><header>")));
                ("</header>", "</div>")
            }
        };
        let ends_title =
            |event: &Event| matches!(event, Event::HardBreak | Event::End(TagEnd::Paragraph));
        if self.rest.is_empty() && events.peek().is_some_and(ends_title) {
            let mut letters = self.name.chars();
            let capital = letters.next().into_iter().flat_map(char::to_uppercase);
            shown.push(literal(&capital.chain(letters).collect::<String>()));
        }
        shown.push(prose(&self.rest));
        let mut depth = 0;
        while let Some(event) = events.next_if(|event| depth > 0 || !ends_title(event)) {
            depth += i32::from(matches!(event, Event::Start(_)));
            depth -= i32::from(matches!(event, Event::End(_)));
            shown.push(event);
        }
        shown.push(ours(title_end));
        if events.next() == Some(Event::HardBreak) {
            shown.push(Event::Start(Tag::Paragraph));
        }
        end
    }
}

pub fn with_callouts(events: Vec<Event>) -> Vec<Event> {
    let mut shown = Vec::with_capacity(events.len());
    // What ends each quote that is open.
    let mut closers: Vec<Event> = Vec::new();
    let is_empty = |event: &Event| matches!(event, Event::Text(text) if text.is_empty());
    let mut events = events.into_iter().filter(|event| !is_empty(event)).peekable();
    while let Some(event) = events.next() {
        let opens_quote = matches!(
            shown[..],
            [.., Event::Start(Tag::BlockQuote(_)), Event::Start(Tag::Paragraph)]
        );
        match &event {
            Event::Start(Tag::BlockQuote(kind)) => {
                closers.push(Event::End(TagEnd::BlockQuote(*kind)));
            }
            Event::End(TagEnd::BlockQuote(_)) => {
                shown.extend(closers.pop());
                continue;
            }
            Event::Text(text) if opens_quote => {
                if let (Some(callout), Some(closer)) = (Callout::read(text), closers.last_mut()) {
                    shown.truncate(shown.len() - 2);
                    *closer = ours(callout.open(&mut events, &mut shown));
                    continue;
                }
            }
            _ => {}
        }
        shown.push(event);
    }
    shown
}
