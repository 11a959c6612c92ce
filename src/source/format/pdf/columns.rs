//! Finds tables among a page's lines, from the gaps that line up in them.

use super::glyph_lines::{PlacedWord, TextLine, text};
use super::hyphens::append_line;

/// A wider gap, in ems, parts two cells.
const WIDEST_SPACE: f64 = 1.1;
/// How many lines a cell may have.
const TALLEST_CELL: usize = 12;

#[derive(Clone)]
struct Cell {
    text: String,
    left: f64,
    right: f64,
}

struct Row {
    cells: Vec<Cell>,
    top: f64,
    bottom: f64,
    /// How many lines it was made of.
    lines: usize,
}

/// The rows of the table that `lines` start with, and how many lines they take.
pub fn table(lines: &[TextLine]) -> Option<(Vec<Vec<String>>, usize)> {
    let mut rows: Vec<Row> = Vec::new();
    let mut taken = 0;
    while let Some(row) = row(&lines[taken..]) {
        let size = lines[taken].size;
        let is_near =
            rows.last().is_none_or(|last| (0.0..3.2 * size).contains(&(last.bottom - row.top)));
        if !is_near || (row.cells.len() == 1 && !is_in_column(&row.cells[0], &rows, size)) {
            break;
        }
        taken += row.lines;
        rows.push(row);
    }
    // Short lines under the first column are the text after the table.
    let second = rows.first()?.cells[1].left;
    while let Some(last) = rows.pop_if(|row| row.cells.len() == 1 && row.cells[0].right < second) {
        taken -= last.lines;
    }
    let full = rows.iter().filter(|row| row.cells.len() > 1).count();
    (full >= 2).then(|| (aligned(&rows), taken))
}

/// Whether a cell that has a row to itself keeps within a column of the rows just above.
fn is_in_column(cell: &Cell, above: &[Row], size: f64) -> bool {
    let Some(full) = above.iter().rev().take(2).find(|row| row.cells.len() > 1) else {
        return false;
    };
    cell.left > full.cells[0].left - size
        && full.cells.iter().filter(|it| overlap(it, cell)).count() <= 1
}

fn overlap(a: &Cell, b: &Cell) -> bool {
    a.left < b.right && b.left < a.right
}

fn cells(line: &TextLine) -> Vec<Cell> {
    let mut gaps: Vec<f64> =
        line.words.windows(2).map(|pair| pair[1].left - pair[0].right).collect();
    gaps.sort_by(f64::total_cmp);
    // Justified text may have wide spaces, but then all of them are.
    let is_text = line.words.len() > 4
        && line.words.iter().filter(|word| word.run.text.contains(char::is_alphabetic)).count() > 4;
    let usual = if is_text { gaps[gaps.len() / 3].min(1.5 * line.size) } else { 0.0 };
    let widest = (WIDEST_SPACE * line.size).max(2.0 * usual);
    let is_joined = |a: &PlacedWord, b: &PlacedWord| {
        let is_label = std::ptr::eq(a, &line.words[0]) && is_list_label(&a.run.text);
        !b.after_rule && (b.left - a.right <= widest || is_label)
    };
    let cell = |words: &[PlacedWord]| Cell {
        text: text(words),
        left: words[0].left,
        right: words[words.len() - 1].right,
    };
    line.words.chunk_by(is_joined).map(cell).collect()
}

fn is_list_label(word: &str) -> bool {
    let is_bullet = word.chars().count() == 1 && !word.contains(char::is_alphanumeric);
    let number = word.strip_suffix(['.', ')']).filter(|number| number.len() <= 4);
    is_bullet
        || number.is_some_and(|number| number.len() == 1 || !number.contains(char::is_uppercase))
}

/// The first row of `lines`. A producer draws a cell's lines one after the other, and then goes
/// back up for the next cell.
fn row(lines: &[TextLine]) -> Option<Row> {
    let first = lines.first()?;
    let mut row = Row { cells: cells(first), top: first.y, bottom: first.y, lines: 1 };
    let mut before = first;
    for (at, line) in lines.iter().enumerate().skip(1) {
        let last = row.cells.len() - 1;
        let goes_up = |line: &TextLine, before: &TextLine| {
            line.y > before.y - 0.3 * line.size
                && line.y < first.y + TALLEST_CELL as f64 * line.size / 2.0
                && line.left() > before.right().max(row.cells[last].right)
        };
        let mut pieces = cells(line).into_iter();
        if goes_up(line, before) {
            row.cells.extend(pieces);
        } else {
            let piece = pieces.next()?;
            let is_below = (0.0..1.5 * line.size).contains(&(before.y - line.y))
                && line.rule_above.is_none_or(|rule| rule > before.y)
                && overlap(&piece, &row.cells[last])
                && row.cells[..last].iter().all(|cell| cell.right < piece.left);
            let ahead = lines[at..].windows(2).take(TALLEST_CELL);
            let mut in_cell =
                ahead.take_while(|pair| pair[1].left() > piece.left - 2.0 * line.size);
            // Under the last cell, a number is a row of its own, and words are the cell's next line.
            let wraps = last > 0 && pieces.len() == 0 && piece.text.contains(char::is_alphabetic);
            let beside_next = in_cell.any(|pair| {
                goes_up(&pair[1], &pair[0])
                    && pair[1].y > line.y + 0.3 * line.size
                    && pair[1].y < first.y + line.size
            });
            if !is_below || !(wraps || (beside_next && pieces.len() == 0)) {
                break;
            }
            let cell = &mut row.cells[last];
            append_line(&mut cell.text, &piece.text, " ");
            (cell.left, cell.right) = (cell.left.min(piece.left), cell.right.max(piece.right));
        }
        (row.top, row.bottom) = (row.top.max(line.y), row.bottom.min(line.y));
        row.lines += 1;
        before = line;
    }
    Some(row)
}

/// Puts each cell in the column that it stands in. The fullest rows say where the columns are.
fn aligned(rows: &[Row]) -> Vec<Vec<String>> {
    let mut fullest_first: Vec<&Row> = rows.iter().collect();
    fullest_first.sort_by_key(|row| std::cmp::Reverse(row.cells.len()));
    let mut columns: Vec<Cell> = Vec::new();
    for cell in fullest_first.iter().flat_map(|row| &row.cells) {
        let mut under = columns.iter_mut().filter(|column| overlap(column, cell));
        match (under.next(), under.next()) {
            (None, _) => columns.push(Cell { text: String::new(), ..*cell }),
            (Some(only), None) => {
                (only.left, only.right) = (only.left.min(cell.left), only.right.max(cell.right))
            }
            _ => {}
        }
    }
    columns.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut table = vec![vec![String::new(); columns.len()]; rows.len()];
    for (row, texts) in rows.iter().zip(&mut table) {
        for cell in &row.cells {
            let text =
                &mut texts[columns.iter().position(|column| overlap(column, cell)).unwrap_or(0)];
            text.extend([if text.is_empty() { "" } else { " " }, &cell.text]);
        }
    }
    // A heading on the left of its column and numbers on its right do not overlap.
    for right in (1..columns.len()).rev() {
        if table[0][right].is_empty()
            && table.iter().all(|row| row[right - 1].is_empty() || row[right].is_empty())
        {
            for row in &mut table {
                let moved = row.remove(right);
                row[right - 1].push_str(&moved);
            }
        }
    }
    table
}
