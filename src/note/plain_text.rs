//! Markdown as plain sentences, for quoting in one line.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::blocks;
use crate::text::{one_line, sentences};

/// The sentences of `markdown`, without its code blocks, tables and marks. An item of a list ends
/// in `;` and a heading in `:`, so that they still read well in a row.
pub fn plain_statements(markdown: &str) -> Vec<String> {
    let (mut found, mut text) = (Vec::new(), String::new());
    let (mut is_skipped, mut open_items) = (false, 0);
    for (event, _) in blocks::events(markdown) {
        let closing = match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_)) => {
                is_skipped = true;
                continue;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::Table) => {
                is_skipped = false;
                continue;
            }
            Event::Text(piece) | Event::Code(piece) if !is_skipped => {
                text.push_str(&piece);
                continue;
            }
            Event::InlineHtml(tag) if !is_skipped && !tag.starts_with("<!--") => {
                text.push_str(&tag);
                continue;
            }
            Event::SoftBreak | Event::HardBreak => {
                text.push(' ');
                continue;
            }
            Event::Start(Tag::Item) => {
                open_items += 1;
                ';'
            }
            Event::End(TagEnd::Item) => {
                open_items -= 1;
                ';'
            }
            Event::End(TagEnd::Heading(_)) => ':',
            Event::End(TagEnd::Paragraph) if open_items > 0 => ';',
            Event::End(TagEnd::Paragraph) => '.',
            _ => continue,
        };
        let mut block = one_line(&std::mem::take(&mut text));
        if closing == ';' && block.ends_with('.') {
            block.pop();
        }
        if !block.is_empty() && !block.ends_with(['.', ':', '!', '?', '。']) {
            block.push(closing);
        }
        found.extend(sentences(&block).into_iter().map(|span| block[span].to_owned()));
    }
    found
}
