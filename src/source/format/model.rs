//! Writes `anydoc`'s document model as markdown. Office documents and web pages both come this way,
//! so lists, tables and code look the same from each. Hidden text is counted, and not written.

use anydoc::model::{Block, CellSlot, Inline, LinkTarget, List, Note, Style, Table, checkbox_text};

use super::look::{self, Font, Look};
use super::notation::{self, TextRun};
use super::{Document, grid};
use crate::text::{fence, is_heading, one_line};

/// A longer line in a monospaced font is prose all the same.
const LONGEST_CODE_LINE: usize = 240;

pub fn document(blocks: &[Block], notes: &[Note]) -> Document {
    let mut writer = Writer { notes, hidden: String::new() };
    let mut parts = writer.blocks(blocks);
    for (at, note) in notes.iter().enumerate() {
        let body = writer.blocks(&note.blocks).join("\n\n");
        parts.push(hanging(&format!("[^{}]: ", at + 1), body.trim_start(), 4));
    }
    let mut document = Document::prose(parts.join("\n\n"), None);
    document.say_hidden(
        writer.hidden.split_whitespace().filter(|it| it.contains(char::is_alphanumeric)).count(),
    );
    document
}

struct Writer<'a> {
    notes: &'a [Note],
    hidden: String,
}

impl Writer<'_> {
    /// The markdown of each block that has any.
    fn blocks(&mut self, blocks: &[Block]) -> Vec<String> {
        let mut parts = Vec::new();
        // Word processors have no code blocks, only paragraphs in a monospaced font.
        let mut code_lines: Vec<Vec<TextRun>> = Vec::new();
        for block in blocks {
            let Block::Paragraph(inlines) = block else {
                parts.extend(listing(std::mem::take(&mut code_lines)));
                parts.push(self.block(block));
                continue;
            };
            let runs = self.runs(inlines);
            let is_blank = runs.iter().all(|run| run.text.trim().is_empty());
            if (is_blank && !code_lines.is_empty()) || is_code(inlines, &runs) {
                code_lines.push(runs);
            } else {
                parts.extend(listing(std::mem::take(&mut code_lines)));
                parts.push(paragraph(&runs));
            }
        }
        parts.extend(listing(code_lines));
        parts.retain(|part| !part.trim().is_empty());
        parts
    }

    fn block(&mut self, block: &Block) -> String {
        match block {
            Block::Heading { level, content, .. } => {
                let text = one_line(&notation::prose(&self.runs(content)));
                let marker = "#".repeat(usize::from(*level).clamp(1, 6));
                if text.is_empty() { text } else { format!("{marker} {text}") }
            }
            Block::Paragraph(inlines) => paragraph(&self.runs(inlines)),
            Block::List(list) => self.list(list),
            Block::Table(table) if table.is_single_cell() => self.cells(table).concat().concat(),
            Block::Table(table) => grid::table(self.table(table)),
            Block::BlockQuote(blocks) => {
                let inner = self.blocks(blocks).join("\n\n");
                let quoted = inner.lines().map(|line| format!("> {line}").trim_end().to_owned());
                quoted.collect::<Vec<_>>().join("\n")
            }
            Block::CodeBlock { lang, text } => {
                let code = notation::code(&self.runs(&[Inline::plain(text)]));
                fenced(&code, lang.as_deref().unwrap_or_default())
            }
            Block::Rule => "---".to_owned(),
            Block::Math(tex) => format!("$${tex}$$"),
        }
    }

    fn list(&mut self, list: &List) -> String {
        let mut items = Vec::new();
        for (at, item) in list.items.iter().enumerate() {
            let number = list.start.saturating_add(at as u64);
            let label = item.marker_label.clone().unwrap_or_else(|| list.marker.label(number));
            let body = self.blocks(&item.blocks).join("\n");
            if !body.is_empty() {
                items.push(hanging(&format!("{label} "), &body, label.chars().count() + 1));
            }
        }
        items.join("\n")
    }

    /// The text of each cell, with nothing in those that a merged cell covers.
    fn cells(&mut self, table: &Table) -> Vec<Vec<String>> {
        let mut text = |slot: &CellSlot| match slot {
            CellSlot::Origin(cell) => {
                self.blocks(&cell.blocks).join(if table.is_single_cell() { "\n\n" } else { "\n" })
            }
            CellSlot::Covered { .. } => String::new(),
        };
        table.grid.iter().map(|row| row.iter().map(&mut text).collect()).collect()
    }

    /// A merged cell's value holds for each row and column that it covers, so it is repeated there.
    fn table(&mut self, table: &Table) -> Vec<Vec<String>> {
        const LONGEST_REPEATED: usize = 200;
        let mut rows = self.cells(table);
        for (y, slots) in table.grid.iter().enumerate() {
            let own = slots.iter().filter(|slot| matches!(slot, CellSlot::Origin(_))).count();
            for (x, slot) in slots.iter().enumerate() {
                let CellSlot::Covered { origin_row, origin_col } = *slot else { continue };
                let origin = rows.get(origin_row).and_then(|row| row.get(origin_col));
                rows[y][x] = match origin {
                    // A row that is one cell is a heading within the table.
                    _ if origin_row == y && origin_col == 0 && own == 1 => continue,
                    Some(text) if text.len() <= LONGEST_REPEATED => text.clone(),
                    _ if origin_row == y => "(as on the left)".to_owned(),
                    _ => "(as above)".to_owned(),
                };
            }
        }
        rows
    }

    fn runs(&mut self, inlines: &[Inline]) -> Vec<TextRun> {
        let mut runs = Vec::new();
        self.gather(inlines, None, &mut Look::default(), &mut runs);
        let mut was_hidden = false;
        runs.retain(|run| {
            if run.look.hidden {
                self.hidden.extend([if was_hidden { "" } else { " " }, &run.text]);
            }
            was_hidden = run.look.hidden;
            !was_hidden
        });
        runs
    }

    fn gather(
        &self,
        inlines: &[Inline],
        link: Option<&str>,
        look: &mut Look,
        runs: &mut Vec<TextRun>,
    ) {
        for inline in inlines {
            let text = match inline {
                Inline::Text { text, style } => {
                    split_at_marks(text, *style, link, look, runs);
                    continue;
                }
                Inline::Link { content, target } => {
                    let address = match target {
                        LinkTarget::External(address) | LinkTarget::Relative(address) => {
                            Some(address.as_str()).filter(|address| !address.is_empty())
                        }
                        // A place in the document leads nowhere once it is text.
                        LinkTarget::Anchor(_) => None,
                    };
                    self.gather(content, address, look, runs);
                    continue;
                }
                Inline::Image { alt, .. } if !alt.trim().is_empty() => {
                    format!("[image: {}]", one_line(alt))
                }
                Inline::NoteRef(id) => match self.notes.iter().position(|note| note.id == *id) {
                    Some(at) => format!("[^{}]", at + 1),
                    None => continue,
                },
                Inline::LineBreak => "\n".to_owned(),
                Inline::Math(tex) => format!("${tex}$"),
                Inline::Checkbox(checked) => checkbox_text(*checked).to_owned(),
                Inline::Image { .. } | Inline::Anchor(_) => continue,
            };
            runs.push(TextRun::plain(text));
        }
    }
}

/// `look` is the one in force, which an earlier text of the paragraph may have set.
fn split_at_marks(
    text: &str,
    style: Style,
    link: Option<&str>,
    look: &mut Look,
    runs: &mut Vec<TextRun>,
) {
    for piece in text.split_inclusive(|c| Look::of_mark(c).is_some()) {
        let next = piece.chars().next_back().and_then(Look::of_mark);
        let shown = |c: char| match c {
            look::TAB => Some('\t'),
            look::LINE_BREAK => Some('\n'),
            '\u{fdd0}'..='\u{fdef}' => None,
            _ if look.font == Font::Symbol => Some(look::symbol(c)),
            _ => Some(c),
        };
        let text: String = piece.chars().filter_map(shown).collect();
        if !text.is_empty() {
            let font = if style.code { Font::Monospace } else { look.font };
            let look = Look { struck: look.struck || style.strike, font, ..*look };
            runs.push(TextRun { text, look, link: link.map(str::to_owned) });
        }
        *look = next.unwrap_or(*look);
    }
}

/// Whether a paragraph is set in a monospaced font. A web page's inline code does not count.
fn is_code(inlines: &[Inline], runs: &[TextRun]) -> bool {
    let is_span = |inline: &Inline| matches!(inline, Inline::Text { style, .. } if style.code);
    let is_line = |run: &TextRun| {
        run.look.font == Font::Monospace
            && run.link.is_none()
            && run.text.len() <= LONGEST_CODE_LINE
    };
    let mut visible = runs.iter().filter(|run| !run.text.trim().is_empty()).peekable();
    visible.peek().is_some() && visible.all(is_line) && !inlines.iter().any(is_span)
}

/// Paragraphs of code as one block, or as a code span if they are a single line.
fn listing(paragraphs: Vec<Vec<TextRun>>) -> Option<String> {
    let lines: Vec<String> = paragraphs.iter().map(|runs| notation::code(runs)).collect();
    let code = lines.join("\n");
    let first = paragraphs.first()?;
    Some(if code.trim().contains('\n') { fenced(&code, "") } else { paragraph(first) })
}

pub fn fenced(code: &str, language: &str) -> String {
    let (code, fence) = (code.trim_end().trim_start_matches('\n'), fence(code));
    if code.is_empty() { String::new() } else { format!("{fence}{language}\n{code}\n{fence}") }
}

fn paragraph(runs: &[TextRun]) -> String {
    let text = notation::prose(runs);
    let lines = text.trim_end().trim_start_matches('\n').lines();
    lines.map(|line| as_text(line.trim_end())).collect::<Vec<_>>().join("\n")
}

/// A line that would otherwise start a heading or a code block.
pub fn as_text(line: &str) -> String {
    let start = line.trim_start();
    let opens_code = start.starts_with("~~~")
        || (start.starts_with("```") && !start.trim_start_matches('`').contains('`'));
    if is_heading(line) || opens_code { format!("\\{line}") } else { line.to_owned() }
}

/// `body` after `label`, with its further lines indented.
fn hanging(label: &str, body: &str, indent: usize) -> String {
    let mut text = label.to_owned();
    for (at, line) in body.lines().enumerate() {
        if at > 0 {
            text.push('\n');
            text.extend(std::iter::repeat_n(' ', if line.is_empty() { 0 } else { indent }));
        }
        text.push_str(line);
    }
    text
}
