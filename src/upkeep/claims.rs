//! The pieces of a note that a merge keeps or drops as repeats. A piece carries what gives it its
//! meaning: `- cache/` below "Never delete:" is no repeat of `- cache/` below "Safe to delete:".

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};

use crate::english::{statement_key, statements};
use crate::note::Note;
use crate::text::{fold_case, is_bullet, is_heading};

pub struct Claim {
    pub text: String,
    /// Equal for claims that say the same below the same heading.
    pub key: String,
}

/// Statements, except that numbered steps are one claim, and so is a lead-in with what it introduces.
pub fn claims(markdown: &str) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    let (mut heading, mut before, mut is_introduced) = (String::new(), "", false);
    for statement in statements(markdown) {
        let key = statement_key(statement);
        let continues_list = is_item(before) && is_item(statement);
        is_introduced = (is_introduced && continues_list)
            || (before.trim_end_matches('*').ends_with(':')
                && !(is_heading(before) || is_heading(statement)));
        match claims.last_mut() {
            Some(last) if is_introduced || (is_step(before) && is_step(statement)) => {
                last.text.extend([if continues_list { "\n" } else { "\n\n" }, statement]);
                last.key.extend(["\n", &key]);
            }
            _ if is_heading(statement) => {
                claims.push(Claim { text: statement.to_owned(), key: key.clone() });
                heading = format!("{:x}\n", crate::store::hash(key.as_bytes()));
            }
            _ => claims.push(Claim { text: statement.to_owned(), key: heading.clone() + &key }),
        }
        before = statement;
    }
    claims
}

fn is_step(statement: &str) -> bool {
    let rest = statement.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < statement.len() && (rest.starts_with(". ") || rest.starts_with(") "))
}

fn is_item(statement: &str) -> bool {
    is_step(statement) || is_bullet(statement)
}

/// The footnotes and link references of a merged note, each with what it stands for.
#[derive(Default)]
pub struct Labels(HashMap<String, String>);

impl Labels {
    /// `text`, with another name for each label that an earlier text defines otherwise.
    pub fn keep_apart(&mut self, text: &str) -> String {
        static LABEL: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"\[([^\[\]\n]+)\](?:\[\])?").ok());
        let Some(pattern) = Some(&LABEL).filter(|_| text.contains("]:")).and_then(|it| it.as_ref())
        else {
            return text.to_owned();
        };
        let markup = Note::parse(text).markup;
        let (mut at, mut defined) = (0, BTreeMap::new());
        for line in text.split_inclusive('\n') {
            if let Some((label, meaning)) = definition(line).filter(|_| !markup.is_opaque(at)) {
                defined.entry(fold_case(label).into_owned()).or_insert(meaning);
            }
            at += line.len();
        }
        let mut renamed = HashMap::default();
        for (label, meaning) in &defined {
            let others = (2..).map(|number| format!("{label}-{number}"));
            let mut names = [label.clone()]
                .into_iter()
                .chain(others.filter(|name| !defined.contains_key(name)));
            let free = names.find(|name| self.0.get(name).is_none_or(|known| known == meaning));
            self.0.extend(free.clone().map(|name| (name, (*meaning).to_owned())));
            renamed.extend(free.filter(|name| name != label).map(|name| (label.as_str(), name)));
        }
        let rename = |found: &Captures| {
            let (span, label) = (found.get_match().range(), &found[1]);
            let (before, after) = (&text[..span.start], &text[span.end..]);
            let is_footnote = label.starts_with('^');
            // These are the text of a link, or a wikilink.
            let is_text = !is_footnote && (after.starts_with(['(', '[']) || before.ends_with('['));
            match renamed.get(&*fold_case(label)) {
                Some(_) if is_text || markup.is_opaque(span.start) => found[0].to_owned(),
                Some(name) if is_footnote || before.ends_with(']') || after.starts_with(':') => {
                    format!("[{name}]")
                }
                Some(name) => format!("[{label}][{name}]"),
                None => found[0].to_owned(),
            }
        };
        pattern.replace_all(text, rename).into_owned()
    }
}

/// The label and meaning of a footnote, or of `[label]: address "title"`. `[ERROR]: disk is full` is neither.
fn definition(line: &str) -> Option<(&str, &str)> {
    let (label, meaning) = line.strip_prefix('[')?.split_once("]:")?;
    let mut words = meaning.split_whitespace();
    let is_address = words.next().is_some_and(|first| first.contains(['/', '.', '#']))
        && words.next().is_none_or(|title| title.starts_with(['"', '\'', '(']));
    (label.starts_with('^') || is_address).then(|| (label, meaning.trim()))
}
