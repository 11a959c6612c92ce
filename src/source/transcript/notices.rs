//! Hosts send much in the user's name that the user never typed: notices, the output of local
//! commands, context for the model, and what our own hooks recalled. This takes it out.

use std::borrow::Cow;

const BRIEF_HEADING: &str = "# Memory brief";
pub const REMINDER_HEADING: &str = "# From memory";

/// A message that starts so is the host's from start to end.
const OPENINGS: [&str; 8] = [
    "[Request interrupted",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Operation stopped by hook",
    "Stop hook feedback",
    "Base directory for this skill",
    "# AGENTS.md instructions",
    "Another language model started to solve this problem",
];
/// So is one that opens with a tag whose name has one of these words, or with a label in capitals
/// and brackets that has one of the next.
const NOTICE_TAGS: &str = "notification message command bash shell skill aborted instructions tick";
const NOTICE_LABELS: &str = "SYSTEM NOTIFICATION AUTOMATED AUTOMATIC SCHEDULED";
/// An element whose name has one of these words is context. It stands beside what was typed.
const CONTEXT_TAGS: &str = "system reminder context hook ide attached snapshot notification";
/// Gemini CLI puts the files that a prompt names after this line.
const ATTACHED: &str = "--- Content from referenced files ---";

/// What the user typed of a message that was sent in their name.
pub fn typed(message: &str) -> String {
    if let Some(command) = slash_command(message) {
        return command;
    }
    let text = without_context(message.trim_start());
    let text = text.trim_start();
    if is_notice(message.trim_start()) || is_notice(text) {
        return String::new();
    }
    before_recalled(text.split(ATTACHED).next().unwrap_or_default()).to_owned()
}

/// `text` up to the first line that opens a brief or a reminder of ours.
pub fn before_recalled(text: &str) -> &str {
    let marks = [BRIEF_HEADING, REMINDER_HEADING].into_iter();
    let starts = marks.flat_map(|mark| text.match_indices(mark).map(|(at, _)| at));
    let start = starts.filter(|at| *at == 0 || text[..*at].ends_with('\n')).min();
    &text[..start.unwrap_or(text.len())]
}

/// Claude Code records `/review the cart` in tags. Without arguments, such a command says nothing.
fn slash_command(message: &str) -> Option<String> {
    let inside = |name: &str| {
        let (_, rest) = message.split_once(&format!("<{name}>"))?;
        Some(rest.split_once(&format!("</{name}>"))?.0.trim()).filter(|text| !text.is_empty())
    };
    message.starts_with("<command-").then_some(())?;
    let name = inside("command-name")?.trim_start_matches('/');
    Some(format!("/{name} {}", inside("command-args")?))
}

fn is_notice(text: &str) -> bool {
    let label = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    OPENINGS.iter().any(|opening| text.starts_with(opening))
        || label.is_some_and(|(label, _)| has_word(label, NOTICE_LABELS))
        || tag_name(text).is_some_and(|name| {
            // `<error_message>` is how people frame what they paste.
            has_word(name, NOTICE_TAGS) && !has_word(name, "error commit")
        })
}

/// Without the elements of context, wherever they stand. Only hosts join the words of a tag's name.
fn without_context(text: &str) -> Cow<'_, str> {
    let (mut kept, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices('<') {
        let name = tag_name(&text[at..]).filter(|_| at >= done);
        let Some(name) = name.filter(|it| it.contains(['-', '_']) && has_word(it, CONTEXT_TAGS))
        else {
            continue;
        };
        let closing = format!("</{name}>");
        let end = match text[at..].find(&closing) {
            Some(length) => at + length + closing.len(),
            None if at == crate::text::line_start(text, at) => text.len(),
            // Somebody is talking about the tag.
            None => continue,
        };
        kept.push_str(&text[done..at]);
        done = end;
    }
    if done == 0 { text.into() } else { (kept + &text[done..]).into() }
}

/// The name of the tag that `text` starts with.
fn tag_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))?;
    (end > 0 && rest[end..].starts_with(['>', ' ', '\n'])).then(|| &rest[..end])
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(['-', '_', ' ', ':']).any(|part| words.split(' ').any(|word| word == part))
}
