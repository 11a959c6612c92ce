//! Finds and reads a note's properties. Values are kept as the text that was typed, with their
//! byte ranges, and aliases are never expanded.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, Span};
use serde::{Deserialize, Serialize};

use super::{Lines, line_end};

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Null,
    Text(String),
    List(Vec<String>),
    /// A map or an alias, which Obsidian's property editor cannot edit either.
    Nested,
}

impl Value {
    /// A list's items, or the one text.
    pub fn items(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(items) => items,
            Self::Null | Self::Nested => &[],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Properties(pub Vec<(String, Value)>);

impl Properties {
    /// The key as written, or else in another case.
    pub fn position(&self, key: &str) -> Option<usize> {
        let exact = self.0.iter().position(|(name, _)| name == key);
        exact.or_else(|| self.0.iter().position(|(name, _)| name.eq_ignore_ascii_case(key)))
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|at| &self.0[at].1)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Value::Text(text) if !text.trim().is_empty() => Some(text),
            _ => None,
        }
    }

    pub fn list(&self, key: &str) -> &[String] {
        self.get(key).map_or(&[], Value::items)
    }
}

/// Something that Obsidian reads otherwise than its author meant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub line: usize,
    pub message: String,
    pub help: String,
}

/// Where one property lies.
#[derive(Debug)]
pub struct PropertyPlace {
    pub key: Range<usize>,
    /// The end of the value, before any comment. For no value, just after the colon.
    pub end: usize,
    /// The scalars of the value, at any depth.
    pub scalars: Vec<(Range<usize>, String)>,
}

#[derive(Debug, Default)]
pub struct Frontmatter {
    /// The YAML between the `---` lines.
    pub yaml: Option<Range<usize>>,
    /// Where the body starts.
    pub end: usize,
    pub properties: Properties,
    /// One for each property.
    pub places: Vec<PropertyPlace>,
    /// Why the note has no properties although it looks as if it had.
    pub broken: Option<Problem>,
}

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let Some((yaml, end)) = split(text) else {
            return Self { broken: near_miss(text), ..Self::default() };
        };
        let mut front = Self { yaml: Some(yaml.clone()), end, ..Self::default() };
        if let Err((offset, cause)) = front.read(text, yaml) {
            front.properties.0.clear();
            front.places.clear();
            front.broken = Some(yaml_problem(text, offset, &cause));
        }
        front
    }

    /// Where the body starts, without reading the properties.
    pub fn skip(text: &str) -> usize {
        split(text).map_or(0, |(_, end)| end)
    }

    fn read(&mut self, text: &str, yaml: Range<usize>) -> Result<(), (usize, String)> {
        let source = &text[yaml.clone()];
        if source.len() > MAX_BYTES {
            return Err((yaml.start, "it is larger than 1 MB".into()));
        }
        // The parser counts characters.
        let wide: Vec<usize> = if source.is_ascii() {
            Vec::new()
        } else {
            source.char_indices().map(|(at, _)| at).collect()
        };
        let offset = |index: usize| {
            let byte = if wide.is_empty() { Some(index) } else { wide.get(index).copied() };
            yaml.start + byte.unwrap_or(source.len()).min(source.len())
        };
        let range = |span: Span| {
            offset(span.start.index())..offset(span.end.index().max(span.start.index()))
        };
        let mut keys = foldhash::HashSet::default();
        let mut depth = 0;
        let mut at_key = true;
        for event in Parser::new_from_str(source) {
            let (event, span) =
                event.map_err(|error| (offset(error.marker().index()), error.info().to_owned()))?;
            let span = range(span);
            match event {
                Event::MappingStart(..) if depth == 0 => depth = 1,
                Event::Scalar(value, ..) if depth == 0 && value.is_empty() => {}
                Event::Scalar(..) | Event::SequenceStart(..) if depth == 0 => {
                    return Err((span.start, "it is not a list of `key: value` lines".into()));
                }
                Event::Scalar(key, style, ..) if depth == 1 && at_key => {
                    if !keys.insert(key.clone()) {
                        return Err((span.start, format!("the key `{key}` appears twice")));
                    }
                    let span = scalar_range(text, span, style);
                    let gap = text[span.end..yaml.end].find(|c| c != ' ').unwrap_or(0);
                    let colon = text[span.end + gap..].starts_with(':');
                    let end = if colon { span.end + gap + 1 } else { span.end };
                    self.properties.0.push((key.into_owned(), Value::Null));
                    self.places.push(PropertyPlace { key: span, end, scalars: Vec::new() });
                    at_key = false;
                }
                Event::MappingStart(..) | Event::SequenceStart(..) | Event::Alias(_)
                    if depth == 1 && at_key =>
                {
                    return Err((span.start, "a key is not plain text".into()));
                }
                Event::MappingEnd if depth == 1 => depth = 0,
                event => {
                    self.read_value(text, &event, span.clone(), depth);
                    match event {
                        Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
                        Event::MappingEnd | Event::SequenceEnd => depth -= 1,
                        _ => {}
                    }
                    if depth > MAX_DEPTH {
                        return Err((
                            span.start,
                            format!("it nests deeper than {MAX_DEPTH} levels"),
                        ));
                    }
                    at_key = depth <= 1;
                }
            }
        }
        Ok(())
    }

    fn read_value(&mut self, text: &str, event: &Event, span: Range<usize>, depth: usize) {
        let (Some((_, value)), Some(place)) =
            (self.properties.0.last_mut(), self.places.last_mut())
        else {
            return;
        };
        match event {
            Event::Scalar(scalar, style, ..) => {
                let span = scalar_range(text, span, *style);
                let plain = *style == ScalarStyle::Plain;
                if plain && (span.is_empty() || scalar.is_empty()) {
                    return;
                }
                let null = plain && matches!(&**scalar, "~" | "null" | "Null" | "NULL");
                if null && !text[span.clone()].starts_with(&**scalar) {
                    return;
                }
                place.end = place.end.max(span.end);
                match value {
                    _ if null => return,
                    Value::Null if depth == 1 => *value = Value::Text(scalar.to_string()),
                    Value::List(items) if depth == 2 => items.push(scalar.to_string()),
                    _ => {}
                }
                place.scalars.push((span, scalar.to_string()));
            }
            Event::SequenceStart(..) if depth == 1 => *value = Value::List(Vec::new()),
            Event::SequenceStart(..) | Event::MappingStart(..) => *value = Value::Nested,
            Event::Alias(_) => (*value, place.end) = (Value::Nested, span.end),
            Event::SequenceEnd | Event::MappingEnd
                if !span.is_empty() && text[span.start..].starts_with([']', '}']) =>
            {
                place.end = span.start + 1;
            }
            _ => {}
        }
    }
}

/// The scalar's own bytes, without the blanks and comments that the parser's span runs over.
fn scalar_range(text: &str, span: Range<usize>, style: ScalarStyle) -> Range<usize> {
    let source = &text[span.clone()];
    let quote = match style {
        ScalarStyle::SingleQuoted => b'\'',
        ScalarStyle::DoubleQuoted => b'"',
        _ => return span.start..span.start + source.trim_end().len(),
    };
    let bytes = source.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let escape = if quote == b'"' {
            byte == b'\\'
        } else {
            byte == quote && bytes.get(at + 1) == Some(&quote)
        };
        if byte == quote && !escape {
            return span.start..span.start + at + 1;
        }
        at += if escape { 2 } else { 1 };
    }
    span
}

/// The range of the YAML, and the start of the body.
fn split(text: &str) -> Option<(Range<usize>, usize)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut at = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((start..at, at + line.len()));
        }
        at += line.len();
    }
    None
}

/// Properties that Obsidian takes for text.
fn near_miss(text: &str) -> Option<Problem> {
    let rest = text.trim_start();
    let mut lines = rest.lines();
    lines.next().filter(|line| line.trim_end() == "---")?;
    let (key, _) = lines.next()?.split_once(':')?;
    if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
        return None;
    }
    let (message, help) = match split(rest) {
        Some(_) => (
            "blank space above the frontmatter makes Obsidian read it as text",
            "make `---` the very first line",
        ),
        None => ("the frontmatter is never closed", "add a `---` line after the last property"),
    };
    let line = Lines::new(text).of(text.len() - rest.len());
    Some(Problem { line, message: message.into(), help: help.into() })
}

fn yaml_problem(text: &str, offset: usize, cause: &str) -> Problem {
    let read = &text[..line_end(text, offset)];
    let tab = read.find("\n\t").map(|at| at + 1);
    // A parser notices an open quote only where the text ends, far from the line to mend.
    let open_quote = read.split('\n').position(|line| {
        let value = line.split_once(": ").map_or("", |(_, value)| value.trim());
        ['"', '\'']
            .iter()
            .any(|&quote| value.strip_prefix(quote).is_some_and(|rest| !rest.contains(quote)))
    });
    let (line, cause, help) = match (tab, open_quote) {
        (Some(at), _) => {
            (Lines::new(text).of(at), "it is indented with a tab", "indent with spaces")
        }
        (None, Some(index)) => (index + 1, "a quote is never closed", "close the quote"),
        (None, None) => (
            Lines::new(text).of(offset),
            cause,
            "Obsidian shows no properties until this is mended; quote values that hold `: ` or start with a symbol",
        ),
    };
    Problem {
        line,
        message: format!("the frontmatter is not valid YAML: {cause}"),
        help: help.into(),
    }
}
