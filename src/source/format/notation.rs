//! Writes a line of text so that its look can be read in plain characters: `10⁶`, `2^(n+1)`,
//! `x_(max)`, `~~struck~~`, `[label](address)`. Nothing is escaped, because an escape would hide a
//! name from search and a token from redaction.

use super::look::{Font, Look, Script};
use crate::text::fence;

/// Text with one look.
#[derive(Clone, Debug, Default)]
pub struct TextRun {
    pub text: String,
    pub look: Look,
    pub link: Option<String>,
}

impl TextRun {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

pub fn prose(runs: &[TextRun]) -> String {
    let mut text = String::new();
    for linked in runs.chunk_by(|a, b| a.link == b.link) {
        let label = with_looks(linked, &text, true);
        text += &match &linked[0].link {
            Some(address) => around(&label, |label| link(label, address)),
            None => label,
        };
    }
    text
}

/// For the inside of a code block, where links and code spans would not be the code's own text.
pub fn code(runs: &[TextRun]) -> String {
    with_looks(runs, "", false)
}

fn link(label: &str, address: &str) -> String {
    if address.trim_start_matches("mailto:").trim_end_matches('/') == label.trim_end_matches('/') {
        return label.to_owned();
    }
    format!("[{label}]({})", address.replace(char::is_whitespace, "%20"))
}

fn with_looks(runs: &[TextRun], before: &str, code_spans: bool) -> String {
    let mut text = String::new();
    for struck in runs.chunk_by(|a, b| a.look.struck == b.look.struck) {
        let mut piece = String::new();
        for shifted in struck.chunk_by(|a, b| a.look.script == b.look.script) {
            let script = shifted[0].look.script;
            if script == Script::Baseline {
                piece += &with_fonts(shifted, code_spans);
                continue;
            }
            let last = [&*piece, &*text, before].iter().find_map(|text| text.chars().next_back());
            piece += &around(&with_fonts(shifted, false), |inner| shift(inner, script, last));
        }
        if struck[0].look.struck {
            piece = around(&piece, |inner| format!("~~{inner}~~"));
        }
        text += &piece;
    }
    text
}

fn with_fonts(runs: &[TextRun], code_spans: bool) -> String {
    let mut text = String::new();
    for alike in runs.chunk_by(|a, b| a.look.font == b.look.font) {
        let joined: String = alike.iter().map(|run| run.text.as_str()).collect();
        if code_spans && alike[0].look.font == Font::Monospace {
            text += &around(&joined, code_span);
        } else {
            text += &joined;
        }
    }
    text
}

fn code_span(code: &str) -> String {
    if code.contains('`') { format!("{0} {code} {0}", fence(code)) } else { format!("`{code}`") }
}

/// `text`, with what lies inside its outer white space rewritten.
fn around(text: &str, rewrite: impl FnOnce(&str) -> String) -> String {
    let start = text.len() - text.trim_start().len();
    let inner = text.trim();
    if inner.is_empty() {
        return text.to_owned();
    }
    [&text[..start], &rewrite(inner), &text[start + inner.len()..]].concat()
}

/// Raised or lowered text. `last` is the character before it.
fn shift(text: &str, script: Script, last: Option<char>) -> String {
    const USUAL: &str = "0123456789+-−–";
    let (sign, small) = match script {
        Script::Lowered => ('_', "₀₁₂₃₄₅₆₇₈₉₊₋₋₋"),
        _ => ('^', "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻"),
    };
    let is_ordinal = script == Script::Raised
        && matches!(text, "st" | "nd" | "rd" | "th")
        && last.is_some_and(|last| last.is_ascii_digit());
    if is_ordinal || text.chars().all(|c| "®©™℠°′″'’†‡".contains(c) || small.contains(c))
    {
        return text.to_owned();
    }
    let shrink = |c: char| small.chars().nth(USUAL.chars().position(|usual| usual == c)?);
    text.chars()
        .map(shrink)
        .collect::<Option<String>>()
        .unwrap_or_else(|| format!("{sign}({text})"))
}
