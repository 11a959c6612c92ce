//! Claude Code transcripts: what was said, without tool calls, their output or the host's notices.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Voice {
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spoken {
    pub speaker: Voice,
    /// Not redacted.
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    #[serde(rename = "type")]
    speaker: Voice,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Value,
}

const NOTICES: [&str; 6] = [
    "<command-",
    "<local-command-",
    "<task-notification>",
    "<system-reminder>",
    "<bash-std",
    "[Request interrupted",
];

/// The turns, with a speaker's consecutive messages joined. Lines that are not messages are passed
/// over, so the tail of a transcript that is still being written can be read.
pub fn turns(jsonl: &str) -> Vec<Spoken> {
    let mut turns: Vec<Spoken> = Vec::new();
    for row in jsonl.lines().filter_map(|line| serde_json::from_str::<Row>(line).ok()) {
        if row.is_meta == Some(true) || row.is_compact_summary == Some(true) {
            continue;
        }
        let content = &row.message.content;
        let blocks = content.as_array().into_iter().flatten().filter(|b| b["type"] == "text");
        let texts = content.as_str().into_iter().chain(blocks.filter_map(|b| b["text"].as_str()));
        for text in texts.map(str::trim) {
            if text.is_empty() || NOTICES.iter().any(|notice| text.starts_with(notice)) {
                continue;
            }
            match turns.last_mut().filter(|last| last.speaker == row.speaker) {
                Some(last) => last.text.extend(["\n\n", text]),
                None => turns.push(Spoken { speaker: row.speaker, text: text.to_owned() }),
            }
        }
    }
    turns
}

/// Whether the start of a file looks like a transcript. Its first row may be longer than `head`.
pub(super) fn is_transcript(head: &str) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| head.contains(key));
    let first = head.lines().next().unwrap_or_default();
    first.starts_with("{\"")
        && (has(&["\"parentUuid\"", "\"sessionId\"", "\"leafUuid\""]) && has(&["\"type\""])
            || !turns(head).is_empty())
}

pub(super) fn to_markdown(turns: &[Spoken]) -> String {
    turns.iter().map(|turn| format!("## {:?}\n\n{}\n\n", turn.speaker, turn.text)).collect()
}
