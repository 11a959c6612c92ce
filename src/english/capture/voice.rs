//! The part of a prompt that its author says in their own voice: no code, logs, tags or pastes.

use crate::english::phrase::{self, holds, opens};
use crate::note::blocks;

/// A longer prompt is mostly pasted, so only its first paragraph is the author's for certain.
const TYPED_BYTES: usize = 2_000;

/// Lines that end in a colon and go on in the author's voice.
const OWN_LIST: &[&str] = &[
    "please? remember|note",
    "* few|couple|some|two|three|ground|house of? things|rules|notes|preferences|decisions",
    "* about me",
    "my|our preferences|rules|conventions|decisions",
];

/// Sentences after which the rest of the prompt is material to work on.
const HANDS_OVER: &[&str] = &[
    "translate|proofread|summarize|summarise|paraphrase|rephrase|reword|rewrite|review|edit|shorten|polish this|these|the? following|paragraph|text|email|message|post|letter|sentence|transcript",
    "translate|proofread|summarize|summarise|paraphrase|rephrase|reword this|these",
    "here|below is|are * email|message|text|transcript|thread|ticket|issue|comment|notes|readme|post|output|log",
    "i|just pasted|copied",
    "pasting|forwarded|pretend|roleplay|imagine|suppose|hypothetically",
];

/// The author's own sentences, in order.
pub fn own_sentences(prompt: &str) -> Vec<&str> {
    let prompt = prompt.trim();
    if prompt.starts_with(['/', '!']) {
        return Vec::new();
    }
    let mut sentences = Vec::new();
    let mut closing: Option<String> = None;
    let mut quoted = false;
    for blocks::Line { text: line, is_fenced, .. } in blocks::lines(prompt) {
        let plain = phrase::without_marker(line).trim_end();
        if closing.is_some() {
            closing.take_if(|end| line.contains(end.as_str()));
            continue;
        }
        if is_fenced {
            continue;
        }
        let (plain, tag) = before_tag(plain);
        closing = tag.map(|tag| format!("</{tag}>")).filter(|end| !line.contains(end.as_str()));
        let continued = quoted;
        quoted ^= plain.matches(['"', '“', '”']).count() % 2 == 1;
        if prompt.len() > TYPED_BYTES
            && (line.trim().is_empty() && !sentences.is_empty() || line.len() > TYPED_BYTES)
        {
            break;
        }
        if continued
            || quoted
            || line.starts_with("    ")
            || line.starts_with('\t')
            || is_foreign(plain)
        {
            continue;
        }
        for span in crate::text::sentences(plain) {
            let sentence = &plain[span];
            let words = phrase::words(sentence);
            if holds(&words, HANDS_OVER)
                || (sentence.ends_with(':') && opens(&words, OWN_LIST).is_none())
            {
                return sentences;
            }
            sentences.push(sentence);
        }
    }
    sentences
}

/// The line up to its first tag, and that tag's name. `Vec<T>` and `` `<b>` `` hold no tag.
fn before_tag(line: &str) -> (&str, Option<&str>) {
    let tag = line.match_indices('<').find_map(|(at, _)| {
        let rest = &line[at + 1..];
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).next()?;
        let attached = line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '`');
        let tag =
            name.starts_with(char::is_alphabetic) && rest[name.len()..].starts_with(['>', ' ']);
        (tag && (!attached || name.contains('-'))).then_some((at, name))
    });
    tag.map_or((line, None), |(at, name)| (&line[..at], Some(name)))
}

/// A quotation, a comment, a line of code or of a log, or someone's turn in a transcript.
fn is_foreign(line: &str) -> bool {
    const LABELS: &str = "error warning warn info debug fatal hint help todo fixme user assistant human system from subject";
    let label = line.split_once(':').map_or("", |(label, _)| label);
    line.starts_with(['>', '#', '$', '/', '|', '[', '{', '}', '@', '+', '-', '*', '\'', '‘'])
        || line.ends_with([';', '{', '}'])
        || line.bytes().take(10).filter(u8::is_ascii_digit).count() >= 6
        || LABELS.split(' ').any(|known| known.eq_ignore_ascii_case(label))
}
