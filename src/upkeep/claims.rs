//! The pieces of a note that a merge keeps or drops whole. A *claim* carries all that gives it
//! its meaning: `- cache/` below "Never delete:" is no repeat of `- cache/` below "Safe to delete:".
//!
//! It is a heading, or a paragraph with the lists, code and replies that follow it. A label or a
//! question may govern any of what comes after it, so its claim runs to the next heading.

use foldhash::HashMap;
use pulldown_cmark::{Event, Tag};

use crate::english::{leans_on_context, statement_key, statements};
use crate::note::blocks;

pub struct Claim<'a> {
    /// With the blank lines after it.
    pub text: &'a str,
    /// Its level, if it is a heading.
    pub heading: Option<u8>,
    /// Equal for claims that say the same below the same headings.
    pub key: String,
    /// A hash of the claims between its heading and it. Any of them may say what it is about, as
    /// "Now for staging." does.
    pub preceded_by: u64,
    /// If it is one plain paragraph, such a key for each of its sentences.
    pub sentences: Vec<String>,
    /// Never if it holds a question and its answer, or if its note has it twice.
    pub may_go: bool,
}

impl Claim<'_> {
    /// How the key of everything below this heading starts.
    pub fn heading_key(heading: &str) -> String {
        let name = heading.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        format!("{:x}#", crate::store::hash(statement_key(name).as_bytes()))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Heading(u8),
    Paragraph,
    Code,
    Other,
}

/// A claim before it has its keys.
struct Run {
    start: usize,
    first: Block,
    blocks: usize,
    has_label: bool,
    has_question: bool,
}

pub fn claims(markdown: &str) -> Vec<Claim<'_>> {
    let runs = runs(markdown);
    let ends = runs.iter().skip(1).map(|run| run.start).chain([markdown.len()]);
    // The headings above, the outermost first, each with whether it asks something.
    let mut above: Vec<(u8, String, bool)> = Vec::new();
    let mut claims: Vec<Claim> = Vec::new();
    for (run, end) in runs.iter().zip(ends) {
        let text = &markdown[run.start..end];
        let heading = if let Block::Heading(level) = run.first { Some(level) } else { None };
        if let Some(level) = heading {
            above.retain(|(outer, ..)| *outer < level);
            above.push((level, Claim::heading_key(text), run.has_question));
        }
        let place: String = above.iter().map(|(_, key, _)| key.as_str()).collect();
        let keys: Vec<String> = statements(text).into_iter().map(statement_key).collect();
        // Definitions of links may follow a heading, and have no block of their own.
        let said = &keys[usize::from(heading.is_some()).min(keys.len())..];
        let is_plain = run.first == Block::Paragraph && run.blocks == 1 && !run.has_label;
        let before = claims.last().filter(|_| heading.is_none());
        let preceded_by = before.map_or(0, |before| {
            crate::store::hash(format!("{:x}{}", before.preceded_by, before.key).as_bytes())
        });
        claims.push(Claim {
            text,
            heading,
            key: format!("{place}{}", said.join("\n")),
            preceded_by,
            sentences: said
                .iter()
                .filter(|_| is_plain)
                .map(|key| format!("{place}{key}"))
                .collect(),
            may_go: !run.has_question && !above.iter().any(|(.., asks)| *asks),
        });
    }
    let mut times: HashMap<String, usize> = HashMap::default();
    for claim in &claims {
        *times.entry(claim.key.clone()).or_default() += 1;
    }
    for claim in &mut claims {
        claim.may_go &= times[&claim.key] == 1;
    }
    claims
}

fn runs(markdown: &str) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for (block, start, text) in top_blocks(markdown) {
        let is_heading = |block| matches!(block, Block::Heading(_));
        let has_question = block != Block::Code && asks(text);
        let has_label = has_question || (block != Block::Code && is_label(text));
        let continues = |run: &&mut Run| {
            !is_heading(block)
                && !is_heading(run.first)
                && (run.has_label || block != Block::Paragraph || leans_on_context(text))
        };
        match runs.last_mut().filter(continues) {
            Some(run) => {
                run.blocks += 1;
                run.has_label |= has_label;
                run.has_question |= has_question;
            }
            None => runs.push(Run { start, first: block, blocks: 1, has_label, has_question }),
        }
    }
    // The parser reports nothing for the definition of a link.
    let lead = runs.first().map_or(markdown.len(), |first| first.start);
    if !markdown[..lead].trim().is_empty() {
        let (has_label, has_question) = (false, false);
        runs.insert(0, Run { start: 0, first: Block::Other, blocks: 1, has_label, has_question });
    }
    runs
}

/// The outermost blocks, each with the start of its first line.
fn top_blocks(markdown: &str) -> Vec<(Block, usize, &str)> {
    let (mut found, mut depth) = (Vec::new(), 0_usize);
    for (event, span) in blocks::events(markdown) {
        match event {
            Event::Start(tag) => {
                let block = match tag {
                    Tag::Heading { level, .. } => Block::Heading(level as u8),
                    Tag::Paragraph => Block::Paragraph,
                    Tag::CodeBlock(_) => Block::Code,
                    _ => Block::Other,
                };
                let start = markdown[..span.start].trim_end_matches([' ', '\t']).len();
                found.extend((depth == 0).then(|| (block, start, markdown[span].trim())));
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    found
}

fn asks(text: &str) -> bool {
    let ends_word = |rest: &str| !rest.starts_with(char::is_alphanumeric);
    text.split('?').skip(1).any(ends_word) || text.contains(['？', '؟'])
}

/// `Staging`, `**Staging**`, `Staging:` and `Staging: port 80.` all name a subject for what follows.
fn is_label(text: &str) -> bool {
    let bare = text.trim_end_matches(['*', '_', ')', '"', '”', '`']);
    !bare.ends_with(['.', '!', '。', '！'])
        || text.starts_with(['*', '_'])
        || [": ", ":\n", ":*", "："].iter().any(|colon| text.contains(colon))
        || text.split_whitespace().nth(1).is_none() && !text.contains(crate::text::is_unspaced)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::text::line_ends::unix;
    use crate::text::tests::{odd_text, seeded};
    use crate::write::merged_note::lowered;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_claims_of_any_text_are_all_of_it(text in odd_text()) {
            let text = lowered(&unix(&text));
            let whole: String = super::claims(&text).iter().map(|claim| claim.text).collect();
            prop_assert_eq!(whole.trim(), text.trim());
        }
    }
}
