//! The model's answer, checked.

use serde_json::Value;

use super::excerpt::{Excerpt, Passage};
use super::known::{Known, Whereabouts};
use crate::conversation::says_something;
use crate::error::{Error, ErrorKind, Result};
use crate::llm;
use crate::note::Kind;
use crate::secrets::redact;
use crate::text::{one_line, private, shorten};

const MOST: usize = 5;
const TITLE_CHARS: usize = 120;
const BODY_CHARS: usize = 1_500;
const QUOTE_CHARS: usize = 600;

/// A note that the model proposes, and whose quote is in the conversation. Its texts are clean.
pub struct Proposal {
    pub kind: Kind,
    pub title: String,
    pub body: String,
    pub quote: String,
    pub source: Passage,
    /// The note that it makes untrue.
    pub replaces: Option<Whereabouts>,
}

/// An item that is wrong is dropped. Only an answer that is no list at all is an error.
pub fn parse(answer: &str, excerpt: &Excerpt, known: &[Known]) -> Result<Vec<Proposal>> {
    let answer = llm::unfence(answer);
    // Models like to say a word before or after what they were asked for.
    let list = answer.find('[').zip(answer.rfind(']')).and_then(|(from, to)| answer.get(from..=to));
    let items: Vec<Value> =
        list.and_then(|list| serde_json::from_str(list).ok()).ok_or_else(|| {
            Error::new(ErrorKind::Model, "the model's answer is not a JSON list of notes")
                .with_hint(
                    "nothing was taken from it; `agent-notes memory backfill --llm` asks again",
                )
        })?;
    Ok(items.iter().filter_map(|item| proposal(item, excerpt, known)).take(MOST).collect())
}

fn proposal(item: &Value, excerpt: &Excerpt, known: &[Known]) -> Option<Proposal> {
    let text = |key: &str, most: usize| {
        let text = redact(&private::public(item[key].as_str()?)).text.trim().to_owned();
        Some(shorten(&text, most).into_owned()).filter(|text| !text.is_empty())
    };
    let (kind, is_the_users) = match item["type"].as_str()? {
        "decision" => (Kind::Decision, false),
        "lesson" => (Kind::Lesson, false),
        "rule" => (Kind::Preference, true),
        "fact" => (Kind::Memory, true),
        _ => return None,
    };
    // A word or two would be found in any conversation.
    let quote = item["quote"].as_str().filter(|it| says_something(it) || it.trim().len() >= 16)?;
    let has_words = quote.chars().filter(|c| c.is_alphanumeric()).count() >= 8;
    let Some(source) = excerpt.source_of(quote, is_the_users).filter(|_| has_words) else {
        log::debug!("distil: a {} is dropped, since its quote is not found", kind.name());
        return None;
    };
    let number = item["replaces"].as_u64().and_then(|number| usize::try_from(number).ok());
    let replaced = number.and_then(|number| known.get(number.checked_sub(1)?));
    Some(Proposal {
        kind,
        title: one_line(&text("title", TITLE_CHARS)?),
        body: text("body", BODY_CHARS)?,
        quote: one_line(&text("quote", QUOTE_CHARS)?),
        source: source.clone(),
        replaces: replaced.map(|known| known.target.clone()),
    })
}
