//! Turns the positioned characters of a PDF into lines, paragraphs and headings.

use std::time::Instant;

use foldhash::HashMap;
use pdf_extract::{ColorSpace, MediaBox, OutputDev, OutputError, Path, Transform};
use unicode_normalization::UnicodeNormalization;

use crate::source::SIZE_LIMIT;
use crate::text::one_line;

/// Room for far more nested forms than any real file has.
const STACK_LIMIT: usize = 1 << 20;

type Drawn = Result<(), OutputError>;

struct Line {
    text: String,
    y: f64,
    /// Of its smallest letter, so that a large initial does not make a heading.
    size: f64,
}

pub struct PageLayout {
    pages: Vec<Vec<Line>>,
    /// Where the last character ended.
    x: f64,
    /// Of visible text so far.
    pub bytes: usize,
    deadline: Instant,
    stack_base: usize,
}

fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl PageLayout {
    pub fn new(deadline: Instant) -> Self {
        Self { pages: Vec::new(), x: 0.0, bytes: 0, deadline, stack_base: stack_position() }
    }

    pub fn mark_unreadable(&mut self, page: u32) {
        let text = format!("(Page {page} could not be read in full.)");
        self.pages.push(vec![Line { text, y: 0.0, size: 0.0 }]);
    }

    fn go_on(&self) -> Drawn {
        let within = self.stack_base.abs_diff(stack_position()) < STACK_LIMIT
            && self.bytes as u64 <= SIZE_LIMIT
            && Instant::now() < self.deadline;
        if within { Ok(()) } else { Err(std::fmt::Error.into()) }
    }

    pub fn into_markdown(mut self) -> String {
        self.drop_running_lines();
        let mut letters: HashMap<u32, usize> = HashMap::default();
        for line in self.pages.iter().flatten() {
            *letters.entry(line.size.round() as u32).or_default() += line.text.len();
        }
        let commonest = letters.into_iter().max_by_key(|&(size, letters)| (letters, size));
        let body = commonest.map_or(1.0, |(size, _)| f64::from(size.max(1)));
        let mut text = String::new();
        for page in &self.pages {
            let mut last: Option<&Line> = None;
            for line in page {
                let words = one_line(&line.text);
                let marker = match line.size / body {
                    _ if words.len() > 120 || !words.contains(char::is_alphabetic) => "",
                    1.9.. => "# ",
                    1.35.. => "## ",
                    1.15.. => "### ",
                    _ => "",
                };
                let continues = last.is_some_and(|last| {
                    (0.0..line.size * 1.45).contains(&(last.y - line.y))
                        && (last.size / line.size - 1.0).abs() < 0.14
                });
                let broken =
                    text.strip_suffix('-').is_some_and(|t| t.ends_with(char::is_lowercase));
                if !continues {
                    text.extend([if text.is_empty() { "" } else { "\n\n" }, marker]);
                } else if broken && words.starts_with(char::is_lowercase) {
                    text.pop();
                } else {
                    text.push(if marker.is_empty() { '\n' } else { ' ' });
                }
                // A shell prompt or a comment is not a heading.
                if marker.is_empty() && words.starts_with('#') {
                    text.push_str("    ");
                }
                text.push_str(&words);
                last = Some(line);
            }
        }
        text
    }

    /// Headers and footers: the same words, apart from numbers, at the edge of most pages.
    fn drop_running_lines(&mut self) {
        let key = |line: &Line| {
            let words = line.text.trim_end().trim_end_matches(['i', 'v', 'x']);
            (line.y.round() as i64, words.replace(|c: char| c.is_numeric() || c == ' ', ""))
        };
        let edges = |page: &[Line]| [page.first().map(key), page.last().map(key)];
        let mut seen: HashMap<_, usize> = HashMap::default();
        for edge in self.pages.iter().flat_map(|page| edges(page)).flatten() {
            *seen.entry(edge).or_default() += 1;
        }
        let often = (self.pages.len() / 3).max(4);
        for page in self.pages.iter_mut().filter(|page| page.len() > 2) {
            let [first, last] = edges(page).map(|edge| edge.is_some_and(|e| seen[&e] >= often));
            page.truncate(page.len() - usize::from(last));
            page.drain(..usize::from(first));
        }
    }
}

impl OutputDev for PageLayout {
    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Drawn {
        self.pages.push(Vec::new());
        Ok(())
    }

    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        _: f64,
        size: f64,
        c: &str,
    ) -> Drawn {
        let Some(page) = self.pages.last_mut() else { return Ok(()) };
        let size = size.abs() * (at.m11 * at.m22 - at.m12 * at.m21).abs().sqrt();
        // Measured along and across the writing direction, so that turned pages read the same.
        let scale = at.m11.hypot(at.m12).max(f64::MIN_POSITIVE);
        let (cos, sin) = (at.m11 / scale, at.m12 / scale);
        let (x, y) = (at.m31 * cos + at.m32 * sin, at.m32 * cos - at.m31 * sin);
        let visible = c.contains(|c: char| !c.is_whitespace() && !c.is_control());
        match page.last_mut().filter(|line| (line.y - y).abs() <= size.max(line.size) * 0.6) {
            Some(line) if x > self.x + size * 0.12 || x < self.x - size * 2.0 => {
                line.text.push(' ')
            }
            Some(_) => {}
            None if visible => page.push(Line { text: String::new(), y, size }),
            None => return Ok(()),
        }
        if let Some(line) = page.last_mut() {
            if c.starts_with(|c| matches!(c, '\u{fb00}'..='\u{fb06}')) {
                line.text.extend(c.nfkc());
            } else {
                line.text.push_str(c);
            }
            if c.starts_with(char::is_alphabetic) {
                line.size = line.size.min(size);
            }
        }
        self.x = x + width * size;
        self.bytes += if visible { c.len() } else { 0 };
        Ok(())
    }

    fn stroke(&mut self, _: &Transform, _: &ColorSpace, _: &[f64], _: &Path) -> Drawn {
        self.go_on()
    }

    fn begin_word(&mut self) -> Drawn {
        self.go_on()
    }

    fn end_word(&mut self) -> Drawn {
        Ok(())
    }

    fn end_line(&mut self) -> Drawn {
        Ok(())
    }

    fn end_page(&mut self) -> Drawn {
        Ok(())
    }
}
