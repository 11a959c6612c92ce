//! Edits of single properties. Each result is parsed again, and refused unless exactly the
//! intended property changed.

use std::ops::Range;

use super::emit::{Field, scalar};
use super::{Frontmatter, Note, Properties, Splice, Value, keys, line_end};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{line_start, same_name};

impl Note<'_> {
    pub fn set_property(&self, key: &str, field: &Field) -> Result<String> {
        let mut expected = self.editable()?;
        let splice = match expected.position(key) {
            Some(at) if expected.0[at].1 == field.value() => return Ok(self.text.to_owned()),
            Some(at) => {
                expected.0[at].1 = field.value();
                match (field, self.block_item_prefix(at)) {
                    (Field::List(items), Some(prefix)) if !items.is_empty() => {
                        let lines: String = items
                            .iter()
                            .map(|item| format!("\n{prefix}{}", scalar(item)))
                            .collect();
                        let value = self.value_range(at);
                        Splice::new(line_end(self.text, value.start)..value.end, lines)
                    }
                    _ => Splice::new(self.value_range(at), format!(" {}", field.yaml())),
                }
            }
            None => {
                expected.0.push((key.to_owned(), field.value()));
                self.new_property(key, field)
            }
        };
        self.checked(key, splice, &expected)
    }

    /// The note with the property `key` as `from` writes it. `None` if it would not read the same here.
    pub fn copy_property(&self, from: &Note, key: &str) -> Option<String> {
        let written = from.written_property(key)?;
        let splice = match self.front.properties.position(key).map(|at| &self.front.places[at]) {
            Some(place) => Splice::new(place.key.start..place.end, written),
            None => match &self.front.yaml {
                Some(yaml) => Splice::insert(yaml.end, format!("{written}\n")),
                None => Splice::insert(0, format!("---\n{written}\n---\n")),
            },
        };
        let text = self.spliced(vec![splice]);
        (Frontmatter::parse(&text).properties.get(key) == from.front.properties.get(key))
            .then_some(text)
    }

    /// Each property's key, with the key and its value as they are written.
    pub fn written_properties(&self) -> impl Iterator<Item = (&str, &str)> {
        let keys = self.front.properties.0.iter().enumerate();
        keys.map(|(at, (key, _))| (key.as_str(), self.property_source(at)))
    }

    /// The key and its value, as they are written.
    pub fn written_property(&self, key: &str) -> Option<&str> {
        self.front.properties.position(key).map(|at| self.property_source(at))
    }

    pub fn unset_property(&self, key: &str) -> Result<String> {
        let mut expected = self.editable()?;
        let Some(at) = expected.position(key) else { return Ok(self.text.to_owned()) };
        expected.0.remove(at);
        let place = &self.front.places[at];
        let end = self.text[place.end..]
            .find('\n')
            .map_or(self.text.len(), |length| place.end + length + 1);
        self.checked(key, Splice::new(line_start(self.text, place.key.start)..end, ""), &expected)
    }

    /// Adds to a list, in the style that it has, the items that it lacks.
    pub fn add_items(&self, key: &str, items: &[String]) -> Result<String> {
        let mut expected = self.editable()?;
        let old = match expected.get(key) {
            // Obsidian finds no tag in `tags: a, b`, and would find one wrong tag in `["a, b"]`.
            Some(Value::Text(text)) if key == keys::TAGS => text
                .split([',', ' '])
                .filter(|tag| !tag.is_empty())
                .map(|tag| tag.trim_start_matches('#').to_owned())
                .collect(),
            _ => expected.list(key).to_vec(),
        };
        let has =
            |item: &String| old.iter().any(|seen| same_name(seen.trim_start_matches('#'), item));
        let new: Vec<String> = items.iter().filter(|item| !has(item)).cloned().collect();
        if new.is_empty() {
            return Ok(self.text.to_owned());
        }
        let all = [old.as_slice(), &new].concat();
        let Some(at) = expected.position(key) else {
            return self.set_property(key, &Field::List(all));
        };
        let last = self.front.places[at].scalars.last().map(|(span, _)| span.end);
        let each = |before: &str| {
            new.iter().map(|item| format!("{before}{}", scalar(item))).collect::<String>()
        };
        let splice = match (&expected.0[at].1, last, self.block_item_prefix(at)) {
            (Value::List(_), Some(end), Some(prefix)) => {
                Splice::insert(line_end(self.text, end), each(&format!("\n{prefix}")))
            }
            (Value::List(_), Some(end), None) => Splice::insert(end, each(", ")),
            (Value::Nested, ..) => return Err(refusal(key)),
            _ => return self.set_property(key, &Field::List(all)),
        };
        expected.0[at].1 = Value::List(all);
        self.checked(key, splice, &expected)
    }

    /// The lines of one property, as written.
    pub fn property_source(&self, at: usize) -> &str {
        let place = &self.front.places[at];
        &self.text[place.key.start..place.end]
    }

    fn editable(&self) -> Result<Properties> {
        match &self.front.broken {
            None => Ok(self.front.properties.clone()),
            Some(problem) => Err(Error::new(
                ErrorKind::Invalid,
                format!("line {}: {}", problem.line, problem.message),
            )
            .with_hint(format!("mend that line first: {}", problem.help))),
        }
    }

    /// From just after the colon to the end of the value.
    fn value_range(&self, at: usize) -> Range<usize> {
        let place = &self.front.places[at];
        let colon = self.text[place.key.end..place.end].find(':');
        colon.map_or(place.end, |colon| place.key.end + colon + 1)..place.end
    }

    /// The `  - ` before the last item of a list that has one item to a line.
    fn block_item_prefix(&self, at: usize) -> Option<&str> {
        let (last, _) = self.front.places[at].scalars.last()?;
        let prefix = &self.text[line_start(self.text, last.start)..last.start];
        (prefix.trim() == "-").then_some(prefix)
    }

    fn new_property(&self, key: &str, field: &Field) -> Splice {
        let line = format!("{}: {}", scalar(key), field.yaml());
        let Some(yaml) = self.front.yaml.clone() else {
            return Splice::insert(0, format!("---\n{line}\n---\n"));
        };
        match self.front.places.last() {
            Some(last) if self.text[yaml.clone()].trim_start().starts_with('{') => {
                Splice::insert(last.end, format!(", {line}"))
            }
            Some(last) => {
                let indent = &self.text[line_start(self.text, last.key.start)..last.key.start];
                Splice::insert(yaml.end, format!("{indent}{line}\n"))
            }
            None => Splice::insert(yaml.end, format!("{line}\n")),
        }
    }

    fn checked(&self, key: &str, splice: Splice, expected: &Properties) -> Result<String> {
        let text = self.spliced(vec![splice]);
        let front = Frontmatter::parse(&text);
        let intact = front.broken.is_none()
            && front.properties == *expected
            && text[front.end..] == *self.body();
        if intact { Ok(text) } else { Err(refusal(key)) }
    }
}

fn refusal(key: &str) -> Error {
    Error::new(
        ErrorKind::Invalid,
        format!(
            "the property `{key}` cannot be changed without disturbing the rest of the frontmatter"
        ),
    )
    .with_hint("edit it by hand")
}
