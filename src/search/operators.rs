//! Obsidian's search operators in a query: `tag:`, `path:`, `file:`, `task-todo:`, `[property]`
//! and `[property:value]`, each with or without `-` before it.
//!
//! Agents paste errors and commands into queries, so whatever is not plainly an operator is text:
//! `[ERROR]` unless a note has that property, `file: not found`, `file:///tmp` and `-rf`.

use regex::RegexBuilder;

use crate::vault::comparison::{Comparator, Comparison};
use crate::vault::condition::{Condition, Needle};

/// A query, taken apart.
pub struct ReadQuery {
    /// What is left to search for.
    pub words: String,
    /// A note must meet all of them.
    pub conditions: Vec<Condition>,
}

impl ReadQuery {
    /// `is_property` says whether any note has a property of some name.
    pub fn of(query: &str, is_property: &dyn Fn(&str) -> bool) -> Self {
        let mut words: Vec<&str> = Vec::new();
        let mut conditions: Vec<Condition> = Vec::new();
        // How many words there were when the last operator was read.
        let mut words_then = None;
        let terms = terms(query);
        for (at, term) in terms.iter().enumerate() {
            let is_last = at + 1 == terms.len();
            let Some(condition) = operator(term, is_last, is_property) else {
                words.push(term);
                continue;
            };
            let is_alternative = words_then.is_some_and(|then| words[then..] == ["OR"]);
            match conditions.pop_if(|_| is_alternative) {
                Some(before) => {
                    words.pop();
                    conditions.push(Condition::Any(vec![before, condition]));
                }
                None => conditions.push(condition),
            }
            words_then = Some(words.len());
        }
        if conditions.is_empty() {
            Self::plain(query)
        } else {
            Self { words: words.join(" "), conditions }
        }
    }

    pub fn plain(query: &str) -> Self {
        Self { words: query.to_owned(), conditions: Vec::new() }
    }

    pub fn has_operators_alone(&self) -> bool {
        self.words.is_empty() && !self.conditions.is_empty()
    }

    /// In words, if the query had an operator.
    pub fn told(&self) -> Option<String> {
        let words = Some(&self.words).filter(|words| !words.is_empty());
        let conditions = self.conditions.iter().map(ToString::to_string);
        let parts: Vec<String> =
            conditions.chain(words.map(|words| format!("the words: {words}"))).collect();
        (!self.conditions.is_empty()).then(|| parts.join("; "))
    }

    /// What an open task must have, if the query asks for one.
    pub fn task(&self) -> Option<&Needle> {
        self.conditions.iter().find_map(|condition| match condition {
            Condition::OpenTask(needle) => Some(needle),
            _ => None,
        })
    }
}

/// `text` cut at each space that lies outside quotes, and outside an operator's brackets.
fn terms(text: &str) -> Vec<&str> {
    let mut terms = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let mut end = 0;
        while let Some(next) = rest[end..].chars().next().filter(|c| !c.is_whitespace()) {
            let (before, after) = (&rest[..end], &rest[end + next.len_utf8()..]);
            let enclosed = match next {
                '"' => after.find('"').map(|length| length + 1),
                '(' if before.ends_with(':') => after.find(')').map(|length| length + 1),
                '[' if before.is_empty() || before == "-" => through_closing_bracket(after),
                _ => None,
            };
            end += next.len_utf8() + enclosed.unwrap_or(0);
        }
        terms.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    terms
}

/// The length of `text` up to and with the `]` that closes a `[` before it. A link may lie between.
fn through_closing_bracket(text: &str) -> Option<usize> {
    let mut open = 1;
    let mut brackets = text.match_indices(['[', ']']);
    let closing = brackets.find(|(_, bracket)| {
        open += if *bracket == "[" { 1 } else { -1 };
        open == 0
    });
    closing.map(|(at, _)| at + 1)
}

fn operator(term: &str, is_last: bool, is_property: &dyn Fn(&str) -> bool) -> Option<Condition> {
    if let Some(negated) = term.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
        return Some(Condition::Not(Box::new(operator(negated, is_last, is_property)?)));
    }
    if let Some(inner) = enclosed(term, '[', ']') {
        return property(inner, is_property);
    }
    let (name, value) = term.split_once(':')?;
    match name {
        "task-todo" if value.is_empty() && is_last => {
            Some(Condition::OpenTask(Needle::Text(String::new())))
        }
        _ if value.is_empty() || value.starts_with("//") || value.starts_with(':') => None,
        "tag" => combined(enclosed(value, '(', ')').unwrap_or(value), &tag),
        "path" => needle(value).map(Condition::Path),
        "file" => needle(value).map(Condition::FileName),
        "task-todo" => needle(value).map(Condition::OpenTask),
        _ => None,
    }
}

fn enclosed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// The alternatives of `a b OR c`, each with the parts that it needs: `[[a, b], [c]]`.
fn alternatives<T>(text: &str, part: &dyn Fn(&str) -> Option<T>) -> Option<Vec<Vec<T>>> {
    let all_of = |terms: &[&str]| {
        terms
            .iter()
            .map(|term| part(term))
            .collect::<Option<Vec<T>>>()
            .filter(|all| !all.is_empty())
    };
    terms(text).split(|term| *term == "OR").map(all_of).collect()
}

fn combined(text: &str, part: &dyn Fn(&str) -> Option<Condition>) -> Option<Condition> {
    Some(Condition::Any(alternatives(text, part)?.into_iter().map(Condition::All).collect()))
}

fn tag(value: &str) -> Option<Condition> {
    let name = enclosed(value, '"', '"').unwrap_or(value).trim_start_matches('#');
    let is_tag = name.contains(|c: char| !c.is_ascii_digit())
        && !name.contains(|c: char| c.is_ascii_punctuation() && !"_-/".contains(c));
    is_tag.then(|| Condition::Tag(name.to_owned()))
}

fn needle(value: &str) -> Option<Needle> {
    if let Some(inner) = enclosed(value, '(', ')') {
        let alternatives = alternatives(inner, &needle)?;
        return Some(Needle::Any(alternatives.into_iter().map(Needle::All).collect()));
    }
    if let Some(pattern) = enclosed(value, '/', '/') {
        let pattern = RegexBuilder::new(pattern).case_insensitive(true).build();
        return pattern.ok().map(Needle::Pattern);
    }
    // No path in a vault starts with a slash, but many in an error do.
    let text = enclosed(value, '"', '"').or(Some(value).filter(|bare| !bare.starts_with('/')))?;
    Some(Needle::Text(text.to_owned()))
}

/// What stands between the brackets of `[property]` or `[property:value]`.
fn property(inner: &str, is_property: &dyn Fn(&str) -> bool) -> Option<Condition> {
    let (key, value) =
        inner.split_once(':').map_or((inner, None), |(key, value)| (key, Some(value)));
    let key = enclosed(key, '"', '"').unwrap_or(key);
    if value.is_some_and(|value| value.starts_with(char::is_whitespace)) || !is_property(key) {
        return None;
    }
    let compares = |relation, value: &str| {
        Condition::Compares(Comparison { key: key.to_owned(), relation, value: value.to_owned() })
    };
    let part = |value: &str| {
        let mut signs = Comparator::SIGNS.iter().filter(|(sign, _)| sign.starts_with(['<', '>']));
        let ordered =
            signs.find_map(|(sign, relation)| Some((*relation, value.strip_prefix(sign)?)));
        Some(match (ordered, enclosed(value, '"', '"')) {
            (Some((_, "")), _) => return None,
            (Some((relation, value)), _) => compares(relation, value),
            (_, Some(quoted)) => compares(Comparator::Contains, quoted),
            _ if value == "null" => Condition::All(vec![
                Condition::HasProperty(key.to_owned()),
                Condition::Not(Box::new(Condition::HasValue(key.to_owned()))),
            ]),
            // `[rating:7]` does not find 17.
            _ if value.parse::<f64>().is_ok_and(f64::is_finite) => {
                compares(Comparator::Equal, value)
            }
            _ => compares(Comparator::Contains, value),
        })
    };
    match value {
        None => Some(Condition::HasProperty(key.to_owned())),
        Some(value) => combined(enclosed(value, '(', ')').unwrap_or(value), &part),
    }
}
