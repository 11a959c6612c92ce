//! Words and sentences as slices of their text, each found in one pass.

use std::borrow::Cow;
use std::ops::Range;

use crate::text;

/// Where the words are. `don't`, `user_id`, `3.11`, `5,000`, `Node.js` and `C++` are one each.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (skipped, first) = text[at..].char_indices().find(|&(_, c)| text::is_word_char(c))?;
        let start = at + skipped;
        at = start + first.len_utf8();
        if !text::is_unspaced(first) {
            at = word_end(text, at);
        }
        Some(start..at)
    })
}

fn word_end(text: &str, mut at: usize) -> usize {
    let spaced = |c: char| text::is_word_char(c) && !text::is_unspaced(c);
    loop {
        at += text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let mut rest = text[at..].chars();
        let Some(c) = rest.next() else { return at };
        let belongs = match c {
            ' ' => false,
            '_' => true,
            '.' | '\'' | '’' => rest.next().is_some_and(spaced),
            ',' => {
                text[..at].ends_with(char::is_numeric) && rest.next().is_some_and(char::is_numeric)
            }
            '+' | '#' => {
                !text[..at].ends_with(char::is_numeric) && !rest.next().is_some_and(spaced)
            }
            _ => spaced(c),
        };
        if !belongs {
            return at;
        }
        at += c.len_utf8();
    }
}

/// A word, or one half of a contraction.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub written: &'a str,
    pub folded: Cow<'a, str>,
    /// The spaces and punctuation since the word before.
    pub gap: &'a str,
    pub start: usize,
}

impl Word<'_> {
    /// Whether the word is in a list of folded words with a space between them.
    pub fn is(&self, list: &str) -> bool {
        list.split(' ').any(|word| word == self.folded)
    }

    pub fn after_pause(&self) -> bool {
        self.gap.contains([',', ';', ':', '(', ')', '—', '–']) || self.gap.contains("- ")
    }
}

/// The words of a text, with `don't` read as `do not` and `we're` as `we are`.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut end = 0;
    for span in spans(text) {
        let (start, gap, written) = (span.start, &text[end..span.start], &text[span.clone()]);
        end = span.end;
        let folded = text::fold(written);
        match contraction(&folded) {
            Some((first, second)) => {
                words.push(Word { written, folded: first.to_owned().into(), gap, start });
                words.extend(second.map(|s| Word {
                    written: "",
                    folded: s.into(),
                    gap: "",
                    start,
                }));
            }
            None => words.push(Word { written, folded, gap, start }),
        }
    }
    words
}

/// The full words behind a contraction. A possessive has no second one.
fn contraction(word: &str) -> Option<(&str, Option<&'static str>)> {
    let (first, second) = match word {
        "can't" | "cant" | "cannot" => ("can", "not"),
        "won't" | "wont" => ("will", "not"),
        "dont" => ("do", "not"),
        "doesnt" => ("does", "not"),
        "isnt" => ("is", "not"),
        "let's" => ("let", "us"),
        "im" => ("i", "am"),
        "ive" => ("i", "have"),
        "weve" => ("we", "have"),
        _ => match word.rsplit_once('\'')? {
            (first, "t") => (first.strip_suffix('n')?, "not"),
            (first, "m") => (first, "am"),
            (first, "re") => (first, "are"),
            (first, "ve") => (first, "have"),
            (first, "ll") => (first, "will"),
            (first, "d") => (first, "would"),
            (first @ ("it" | "that" | "there" | "here" | "what" | "name"), "s") => (first, "is"),
            (first, "s") => return Some((first, None)),
            _ => return None,
        },
    };
    Some((first, Some(second)))
}

/// Where the sentences of a paragraph are. None ends inside code, brackets or a quotation.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut start, mut depth, mut code, mut quoted) = (0, 0_usize, false, false);
    let mut cut = |end: usize, start: &mut usize| {
        let piece = text[*start..end].trim_start();
        if !piece.is_empty() {
            found.push(end - piece.len()..end - piece.len() + piece.trim_end().len());
        }
        *start = end;
    };
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match c {
            '`' if !text[..at].ends_with('`') => code = !code,
            _ if code => {}
            '"' | '“' | '”' => quoted = !quoted,
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ if quoted || depth > 0 => {}
            '。' => cut(end, &mut start),
            '.' | '!' | '?'
                if text[end..].starts_with(char::is_whitespace)
                    && (c != '.' || ends_sentence(&text[start..at])) =>
            {
                cut(end, &mut start);
            }
            _ => {}
        }
    }
    cut(text.len(), &mut start);
    found
}

/// Whether a full stop after this text is no abbreviation, initial, ellipsis or `.` argument.
fn ends_sentence(before: &str) -> bool {
    const SHORT: &str = "e.g i.e etc vs cf approx incl dr mr mrs prof st fig no inc u.s a.m p.m";
    let last = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let initial = last.len() == 1 && !last.starts_with(char::is_numeric);
    let short = SHORT.split(' ').any(|short| short.eq_ignore_ascii_case(last));
    !(last.is_empty() || last.ends_with('.') || initial || short)
}

/// A line without its bullet or list number.
pub fn without_marker(line: &str) -> &str {
    let line = line.trim_start();
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if numbered.len() < line.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+', '•'])
    };
    rest.filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start)
}

/// How many words at the start of `words` fit `pattern`.
///
/// A pattern is slots with spaces between them: `a|b` is either word, `a|b?` is optional, `_` is
/// any word, and `*` is up to eight words.
pub fn phrase(words: &[Word], pattern: &str) -> Option<usize> {
    if pattern.is_empty() {
        return Some(0);
    }
    let (slot, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
    let after = |taken: usize| Some(taken + phrase(words.get(taken..)?, rest)?);
    let fits = |slot: &str| {
        words
            .first()
            .is_some_and(|word| slot.split('|').any(|one| one == "_" || one == word.folded))
    };
    match slot.strip_suffix('?') {
        _ if slot == "*" => (0..=8).find_map(after),
        Some(slot) => fits(slot).then(|| after(1)).flatten().or_else(|| after(0)),
        None => fits(slot).then(|| after(1)).flatten(),
    }
}

/// The length of the first of `patterns` that fits the start of `words`.
pub fn opens(words: &[Word], patterns: &[&str]) -> Option<usize> {
    patterns.iter().find_map(|pattern| phrase(words, pattern))
}

/// Whether one of `patterns` fits anywhere.
pub fn holds(words: &[Word], patterns: &[&str]) -> bool {
    (0..words.len()).any(|at| opens(&words[at..], patterns).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_and_versions_are_one_word_and_contractions_two() {
        let found = words("Don’t pin user_id, C++ or 3.11 (5,000).");
        let found: Vec<&str> = found.iter().map(|word| &*word.folded).collect();
        assert_eq!(found, ["do", "not", "pin", "user_id", "c++", "or", "3.11", "5,000"]);
    }

    #[test]
    fn no_sentence_ends_in_code_a_quotation_or_an_abbreviation() {
        let text = "Run `a. b` first, e.g. on CI. It says \"No. Stop\" twice.  Done?";
        let found: Vec<&str> = sentences(text).into_iter().map(|span| &text[span]).collect();
        assert_eq!(
            found,
            ["Run `a. b` first, e.g. on CI.", "It says \"No. Stop\" twice.", "Done?"]
        );
    }
}
