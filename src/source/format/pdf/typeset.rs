//! Writes a PDF's lines as headings, paragraphs, code and tables. No line is dropped: a running
//! header cannot be told for sure from a heading that repeats.

use foldhash::HashMap;

use super::super::notation::{self, TextRun};
use super::super::{grid, model};
use super::columns;
use super::glyph_lines::{PlacedWord, TextLine, text};
use super::hyphens::append_line;

const WIDEST_LINE: f64 = 200.0;

pub fn markdown(pages: &[&[TextLine]]) -> String {
    let lines = || pages.iter().copied().flatten();
    let pitches = Pitches::of(lines());
    let code: usize = lines().filter(|line| pitches.of_code(line).is_some()).map(letters).sum();
    // A typescript is not a listing.
    let is_typescript = code > 2000 && code * 10 > lines().map(letters).sum::<usize>() * 9;
    let mut sizes: HashMap<u32, usize> = HashMap::default();
    for line in lines().filter(|line| pitches.of_code(line).is_none() || is_typescript) {
        *sizes.entry(line.size.round() as u32).or_default() += letters(line);
    }
    let commonest = sizes.into_iter().max_by_key(|&(size, letters)| (letters, size));
    let body_size = commonest.map_or(1.0, |(size, _)| f64::from(size.max(1)));
    let mut setter = Setter { pitches, body_size, is_typescript, parts: Vec::new() };
    pages.iter().for_each(|page| setter.page(page));
    setter.parts.join("\n\n")
}

fn letters(line: &TextLine) -> usize {
    line.words.iter().map(|word| word.run.text.chars().count()).sum()
}

/// The glyph widths of the document's monospaced fonts, in hundredths of a point, with their sizes.
struct Pitches(foldhash::HashSet<(i64, i64)>);

impl Pitches {
    /// Only in a monospaced font is a narrow letter as wide as a broad one.
    fn of<'a>(lines: impl Iterator<Item = &'a TextLine>) -> Self {
        let has =
            |word: &PlacedWord, letters: &str| word.run.text.contains(|c| letters.contains(c));
        let words = lines.flat_map(|line| &line.words);
        let telling = words.filter(|word| has(word, "ijlftr.,:;()") && has(word, "abdehmnopquw"));
        Self(telling.filter_map(Self::key).collect())
    }

    fn key(word: &PlacedWord) -> Option<(i64, i64)> {
        let pitch = word.pitch.filter(|pitch| (0.4..0.75).contains(&(pitch / word.size)))?;
        Some(((pitch * 100.0).round() as i64, (word.size * 10.0).round() as i64))
    }

    /// The width of a character, if the line is set in a monospaced font.
    fn of_code(&self, line: &TextLine) -> Option<f64> {
        let is_fixed =
            |word: &&PlacedWord| Self::key(word).is_some_and(|key| self.0.contains(&key));
        let fixed: usize =
            line.words.iter().filter(is_fixed).map(|word| word.run.text.chars().count()).sum();
        let is_code = fixed * 10 >= letters(line) * 9
            && line.words.iter().all(|word| word.run.link.is_none());
        line.words.iter().find(is_fixed)?.pitch.filter(|_| is_code)
    }
}

struct Setter {
    pitches: Pitches,
    body_size: f64,
    is_typescript: bool,
    parts: Vec<String>,
}

impl Setter {
    fn page(&mut self, mut lines: &[TextLine]) {
        // The first and the latest line of the paragraph that is open.
        let mut open: Option<(&TextLine, &TextLine)> = None;
        while let Some(line) = lines.first() {
            let continued = open.filter(|(_, last)| {
                (0.0..line.size * 1.45).contains(&(last.y - line.y))
                    && (last.size / line.size - 1.0).abs() < 0.14
            });
            let listed = self.listed(lines);
            // One line of code within a paragraph is a long name that has a line to itself.
            let is_listing = listed > 1 || (listed == 1 && continued.is_none());
            let taken = if is_listing {
                self.listing(&lines[..listed]);
                open = None;
                listed
            } else if let Some((rows, taken)) = columns::table(lines) {
                self.parts.push(grid::table(rows));
                open = None;
                taken
            } else {
                self.prose(line, continued.map(|(first, _)| first));
                open = Some((continued.map_or(line, |(first, _)| first), line));
                1
            };
            lines = &lines[taken..];
        }
    }

    /// How many of the first lines are one listing.
    fn listed(&self, lines: &[TextLine]) -> usize {
        let is_code = |line: &TextLine| self.pitches.of_code(line).is_some();
        if !is_code(&lines[0]) {
            return 0;
        }
        let follows = |pair: &&[TextLine]| {
            is_code(&pair[1]) && (0.0..4.0 * pair[0].size).contains(&(pair[0].y - pair[1].y))
        };
        let listed = 1 + lines.windows(2).take_while(follows).count();
        // What is drawn next stands beside it, so this is a table's cell.
        let is_cell = lines.get(listed).is_some_and(|next| {
            (lines[listed - 1].y..lines[0].y + next.size).contains(&next.y)
                && next.left() > lines[0].right()
        });
        if is_cell && listed < 4 { 0 } else { listed }
    }

    /// Keeps each word in its column, and blank lines.
    fn listing(&mut self, lines: &[TextLine]) {
        let margin = lines.iter().map(TextLine::left).fold(f64::INFINITY, f64::min);
        let steps = lines.windows(2).map(|pair| pair[0].y - pair[1].y);
        let leading = steps.fold(1.5 * lines[0].size, f64::min).max(lines[0].size / 2.0);
        let mut code = String::new();
        for (at, line) in lines.iter().enumerate() {
            if at > 0 {
                let step = ((lines[at - 1].y - line.y) / leading).round();
                code += &"\n".repeat((step as usize).max(1));
            }
            let pitch = self.pitches.of_code(line).unwrap_or(line.size / 2.0);
            let (mut runs, mut end) = (Vec::new(), margin);
            for word in &line.words {
                let spaces = ((word.left - end) / pitch).round().clamp(0.0, WIDEST_LINE) as usize;
                let least = usize::from(
                    word.after_space && !runs.is_empty() && word.left - end > 0.3 * pitch,
                );
                runs.extend([TextRun::plain(" ".repeat(spaces.max(least))), word.run.clone()]);
                end = word.right;
            }
            runs.retain(|run| !run.text.is_empty());
            code += &notation::code(&runs);
        }
        self.parts.push(match self.is_typescript || lines.len() == 1 {
            true => code.lines().map(model::as_text).collect::<Vec<_>>().join("\n"),
            false => model::fenced(&code, ""),
        });
    }

    /// `first` is the first line of the paragraph that this one continues.
    fn prose(&mut self, line: &TextLine, first: Option<&TextLine>) {
        let words = text(&line.words);
        let marker = match line.size / self.body_size {
            _ if words.len() > 120 || !words.contains(char::is_alphabetic) => "",
            1.9.. => "# ",
            1.35.. => "## ",
            1.15.. => "### ",
            _ => "",
        };
        match (first, self.parts.last_mut()) {
            (Some(_), Some(part)) if !marker.is_empty() && part.starts_with('#') => {
                append_line(part, &words, " ")
            }
            (Some(first), Some(part)) if !part.starts_with('#') => {
                // Indentation nests lists, and code that is not in a monospaced font.
                let indent =
                    ((line.left() - first.left()) / (line.size / 2.0)).clamp(0.0, WIDEST_LINE);
                let joint = format!("\n{}", " ".repeat(indent.round() as usize));
                append_line(part, &model::as_text(&words), &joint);
            }
            _ if marker.is_empty() => self.parts.push(model::as_text(&words)),
            _ => self.parts.push(format!("{marker}{words}")),
        }
    }
}
