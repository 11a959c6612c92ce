//! A note's text as statements that can be moved, and which of them are repeats.
//! Splitting drops only white space, and two statements that might differ are not the same.

use std::borrow::Cow;

use pulldown_cmark::{Event, Tag};

use super::lexicon::{self, Sense};
use super::phrase;
use crate::note::blocks;
use crate::text;

/// Words that make a sentence lean on the one before it.
const REFERRING: &str = "it its this that these those they them their he she his her there then so \
    but otherwise instead however therefore also such both either neither else same except unless \
    former latter because hence thus";

/// The statements of a markdown body, in order: sentences, headings, list items with their marker
/// and their children, and whole code blocks, tables and quotations.
pub fn statements(markdown: &str) -> Vec<&str> {
    // Cutting at offsets keeps what the parser reports nothing for, such as link definitions.
    let mut cuts = vec![0];
    let mut depth = 0_usize;
    for (event, span) in blocks::events(markdown) {
        match event {
            Event::Start(tag) => {
                if depth == 0 || (depth == 1 && tag == Tag::Item) {
                    cuts.push(markdown[..span.start].trim_end_matches([' ', '\t']).len());
                }
                if depth == 0 && tag == Tag::Paragraph {
                    cuts.extend(sentence_starts(&markdown[span.clone()]).map(|at| span.start + at));
                }
                if depth == 0 {
                    cuts.push(span.end);
                }
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    cuts.push(markdown.len());
    cuts.sort_unstable();
    let pieces = cuts.windows(2).map(|cut| markdown[cut[0]..cut[1]].trim_end());
    pieces
        .map(|piece| piece.trim_start_matches(['\r', '\n']))
        .filter(|piece| !piece.is_empty())
        .collect()
}

/// Where a paragraph's later sentences start, for those that stand alone.
fn sentence_starts(paragraph: &str) -> impl Iterator<Item = usize> {
    // Emphasis, comments, maths, HTML and block ids can reach across sentences.
    let marked =
        ["*", " _", "~~", "==", "%%", "$", "<", " ^"].iter().any(|mark| paragraph.contains(mark));
    let spans = if marked || paragraph.starts_with('_') {
        Vec::new()
    } else {
        crate::text::sentences(paragraph)
    };
    spans
        .into_iter()
        .skip(1)
        .filter(move |span| stands_alone(&paragraph[span.clone()]))
        .map(|span| span.start)
}

fn stands_alone(sentence: &str) -> bool {
    sentence.starts_with(char::is_uppercase)
        && !phrase::words(sentence).iter().any(|word| word.is(REFERRING))
}

/// Whether a paragraph needs the one before it to say what it is about: "No.", "It is off."
pub fn leans_on_context(paragraph: &str) -> bool {
    const FEWEST_WORDS: usize = 3;
    const REPLIES: &str = "yes no not never always only and or same see";
    let first =
        text::sentences(paragraph).first().map_or(paragraph, |span| &paragraph[span.clone()]);
    let words = phrase::words(first);
    let is_unspaced = first.contains(text::is_unspaced);
    !is_unspaced && (words.len() < FEWEST_WORDS || words[0].is(REPLIES) || !stands_alone(first))
}

/// Whether dropping `b` in favour of `a` loses no fact: they differ at most in case, spacing,
/// articles, a bullet, and the punctuation of prose. Code, flags, paths and units must be exact.
pub fn same_statement(a: &str, b: &str) -> bool {
    statement_key(a) == statement_key(b)
}

/// Equal for statements that are the [same](same_statement).
pub fn statement_key(statement: &str) -> String {
    let is_literal =
        blocks::lines(statement).any(|blocks::Line { text: line, is_fenced, .. }| {
            is_fenced || line.contains("``") || line.starts_with("    ") || line.starts_with('\t')
        });
    if is_literal {
        statement.trim_end().lines().flat_map(|line| ["\n", line]).collect()
    } else {
        essence(statement).join(" ")
    }
}

fn essence(statement: &str) -> Vec<Cow<'_, str>> {
    let statement = statement.trim();
    let statement =
        statement.strip_prefix("- ").or(statement.strip_prefix("* ")).unwrap_or(statement);
    let mut kept: Vec<Cow<str>> = Vec::new();
    for (at, part) in statement.split('`').enumerate() {
        if at % 2 == 1 {
            kept.push(format!("`{part}`").into());
        } else {
            push_prose(part, &mut kept);
        }
    }
    kept
}

fn push_prose<'a>(prose: &'a str, kept: &mut Vec<Cow<'a, str>>) {
    const PAUSES: [char; 5] = ['.', ',', ';', ':', '!'];
    let mut chunks = prose.split_whitespace().peekable();
    while let Some(chunk) = chunks.next() {
        let bare = chunk.trim_end_matches(PAUSES);
        if bare.is_empty() && prose.starts_with(chunk) && !kept.is_empty() {
            continue;
        }
        // "No, retry" is not "no retry", and a lone "." is an argument.
        let negation = lexicon::of_word(&text::fold(bare)) == Some(Sense::Negation);
        let word =
            if bare.is_empty() || (negation && chunks.peek().is_some()) { chunk } else { bare };
        let before_noun = chunks.peek().is_some_and(|next| {
            next.starts_with(char::is_alphabetic)
                && !text::is_stop_word(&text::fold(next))
                && *next != "little"
        });
        let article = matches!(chunk, "the" | "The" | "THE")
            || (before_noun
                && (matches!(chunk, "a" | "an" | "An") || (chunk == "A" && kept.is_empty())));
        let unit =
            word.len() <= 4 && kept.last().is_some_and(|last| last.ends_with(char::is_numeric));
        let plain = word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_alphabetic() || "'’-".contains(c));
        let camel =
            word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        if !article {
            kept.push(if plain && !unit && !camel {
                text::fold_case(word).replace('’', "'").into()
            } else {
                word.into()
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_stay_whole_and_sentences_split_where_they_stand_alone() {
        let expected = [
            "# Cache",
            "Tokens expire hourly. They are signed.",
            "Keys rotate weekly.",
            "- One. Two.\n  - nested",
            "- Three",
            "```sh\nmake. Then\n\nmake test\n```",
            "| a | b |\n|---|---|\n| 1 | 2 |",
            "**Slow. Very slow.**",
            "[docs]: https://example.com",
        ];
        let gaps = ["\n\n", " ", "\n\n", "\n", "\n\n", "\n\n", "\n\n", "\n\n", "\n"];
        let markdown: String =
            expected.iter().zip(gaps).flat_map(|(piece, gap)| [*piece, gap]).collect();
        assert_eq!(statements(&markdown), expected);
    }

    #[test]
    fn case_spacing_punctuation_and_articles_make_no_difference() {
        for (a, b) in [
            ("Cache the token.", "cache  token"),
            ("- Don’t retry, ever!", "don't retry\never"),
            ("A worker runs `make`.", "The worker runs `make`"),
        ] {
            assert!(same_statement(a, b), "{a} / {b}");
        }
    }

    #[test]
    fn anything_that_could_be_a_fact_makes_a_difference() {
        for (a, b) in [
            ("staging listens on 8081", "staging listens on 8082"),
            ("cache the token", "never cache the token"),
            ("Ann reviews Bob", "Bob reviews Ann"),
            ("wait 1.5 s", "wait 15 s"),
            ("offset -1", "offset 1"),
            ("x < 5", "x > 5"),
            ("limit 5 MB", "limit 5 Mb"),
            ("pass -R", "pass -r"),
            ("use C++", "use C"),
            ("plan A works", "plan works"),
            ("No, retry", "No retry"),
            ("It works.", "It works?"),
            ("git add .", "git add"),
            ("run `Make`", "run `make`"),
            ("run ``Make``", "run ``make``"),
            ("- [ ] ship", "- [x] ship"),
            ("```\na\n b\n```", "```\na\nb\n```"),
        ] {
            assert!(!same_statement(a, b), "{a} / {b}");
        }
    }
}
