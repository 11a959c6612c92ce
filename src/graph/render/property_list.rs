//! A note's properties, with their links.

use std::path::Path;

use serde::Serialize;

use super::link_tags::{is_web_address, label_of, web_link};
use super::{Rendering, escaped};
use crate::note::{Form, Value, keys};

/// `Property` in `data.js`.
#[derive(Serialize)]
pub struct ShownProperty {
    key: String,
    /// Each as HTML.
    values: Vec<String>,
}

impl Rendering<'_> {
    /// Unless `absolute_paths` are wanted, a source on this machine is known by its name alone.
    pub fn properties(&self, absolute_paths: bool) -> Vec<ShownProperty> {
        let front = &self.note.front;
        if let (Some(_), Some(yaml)) = (&front.broken, front.yaml.clone()) {
            let values = vec![code(&self.note.text[yaml])];
            return vec![ShownProperty { key: "not valid YAML".into(), values }];
        }
        let mut shown = Vec::new();
        for (at, (key, value)) in front.properties.0.iter().enumerate() {
            let values = match value {
                // They are shown beside the tags of the text.
                _ if key == keys::TAGS && !value.items().is_empty() => continue,
                Value::Nested => {
                    let place = &front.places[at];
                    let source = &self.note.text[place.key.end..place.end.max(place.key.end)];
                    vec![code(source.trim_start_matches([' ', ':']))]
                }
                Value::Text(origin) if key == keys::ORIGIN && !absolute_paths => {
                    let path = Path::new(origin);
                    let name = path.file_name().filter(|_| path.has_root());
                    vec![self.value(&name.map_or(origin.into(), |name| name.to_string_lossy()))]
                }
                _ => value.items().iter().map(|item| self.value(item)).collect(),
            };
            shown.push(ShownProperty { key: key.clone(), values });
        }
        shown
    }

    fn value(&self, text: &str) -> String {
        let mut links = self.note.markup.links.iter().take_while(|link| link.property.is_some());
        match links.find(|link| link.property.as_deref() == Some(text)) {
            Some(link) if link.form == Form::Wiki => self.wikilink(link, text, false),
            Some(link) => {
                let (open, close) = self.around_label(link);
                format!("{open}{}{close}", escaped(label_of(link, text)))
            }
            None if is_web_address(text) && !text.contains(char::is_whitespace) => {
                format!("{}{}</a>", web_link(text), escaped(text))
            }
            None => escaped(text),
        }
    }
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text.trim_matches(['\r', '\n'])))
}
