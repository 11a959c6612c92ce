//! The links of a `.canvas` file: its file cards, and the links in its text cards. They are found
//! by their place in the JSON, so that an edit keeps every other byte.

use std::ops::Range;

use super::{FileKind, Vault};
use crate::note::{Lines, Note};
use crate::text::path;
use crate::vault_path::VaultPath;

pub struct CanvasCard {
    /// The JSON string, with its quotes.
    pub span: Range<usize>,
    /// A path from Obsidian's root, or markdown.
    pub value: String,
    pub is_file: bool,
}

pub fn cards(json: &str) -> Vec<CanvasCard> {
    let mut cards = Vec::new();
    let mut key: Option<(String, usize)> = None;
    let mut at = 0;
    while let Some(start) = json[at..].find('"').map(|found| at + found) {
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let Some(Ok(value)) = strings.next() else { break };
        at = start + strings.byte_offset();
        match key.take().filter(|(_, end)| json[*end..start].trim() == ":") {
            Some((key, _)) if key == "file" || key == "text" => {
                cards.push(CanvasCard { span: start..at, value, is_file: key == "file" })
            }
            Some(_) => {}
            None => key = Some((value, at)),
        }
    }
    cards
}

impl Vault<'_> {
    pub fn canvases(&self) -> impl Iterator<Item = &VaultPath> {
        self.files_of(FileKind::Attachment).filter(|file| path::has_extension(file, "canvas"))
    }

    /// The canvas, line and resolved file of every link in the scope's canvases.
    pub fn canvas_links(&self) -> Vec<(&VaultPath, usize, &VaultPath)> {
        let mut links = Vec::new();
        for canvas in self.canvases() {
            let json = self.or_warn(self.text(canvas)).unwrap_or_default();
            let mut lines = Lines::new(&json);
            for card in cards(&json) {
                let targets = match card.is_file {
                    true => vec![format!("/{}", card.value)],
                    false => Note::parse(&card.value)
                        .markup
                        .links
                        .into_iter()
                        .map(|link| link.target)
                        .collect(),
                };
                let line = lines.of(card.span.start);
                links.extend(targets.iter().filter_map(|target| {
                    Some((canvas, line, self.resolver().resolve(canvas, target)?))
                }));
            }
        }
        links
    }
}
