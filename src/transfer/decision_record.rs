//! Architecture decision records, as Michael Nygard's and the MADR templates lay them out. The copy
//! of one gains the properties by which the brief knows a decision, its status and its outcome.

use crate::note::emit::Field;
use crate::note::{Heading, Kind, Note, keys, plain_statements};
use crate::text::{date, is_bullet, one_line, path, shorten};

const OUTCOME_HEADINGS: [&str; 5] =
    ["decision outcome", "decision", "outcome", "the decision", "resolution"];
const OUTCOME_CHARS: usize = 400;

/// `text` with those properties, if it is a decision record. A property that it has stays as it is.
pub fn with_properties(file: &str, text: &str) -> Option<String> {
    let note = Note::parse(text);
    let has = |key: &str| note.front.properties.get(key).is_some();
    let own_type = note.front.properties.text(keys::TYPE);
    if own_type.is_some_and(|name| Kind::from_name(name) != Some(Kind::Decision))
        || has(keys::CREATED_AT)
        || path::stem(file).to_lowercase().contains("template")
    {
        return None;
    }
    let outcome = OUTCOME_HEADINGS.iter().find_map(|name| opening_of(&note, name))?;
    let status = labelled(&note, "status").or_else(|| last_status(&note));
    let has_context = note.markup.headings.iter().any(|it| name_of(it).starts_with("context"));
    if status.is_none() && !has(keys::STATUS) && !has_context {
        return None;
    }
    let day = labelled(&note, "date").and_then(|day| date::parse(&day)).map(date::utc_day);
    let properties = [
        (keys::TYPE, Some(Field::text(Kind::Decision.name()))),
        (
            keys::STATUS,
            status.map(|status| Field::Text(shorten(&lower_first(&status), 120).into_owned())),
        ),
        (keys::DATE, day.map(Field::Bare)),
        (keys::DESCRIPTION, Some(Field::text(shorten(&outcome, OUTCOME_CHARS)))),
    ];
    let mut text = text.to_owned();
    for (key, field) in properties {
        if let Some(field) = field.filter(|_| !has(key)) {
            text = Note::parse(&text).set_property(key, &field).ok()?;
        }
    }
    Some(text)
}

/// In lower case, and without a number before it.
fn name_of(heading: &Heading) -> String {
    heading.text.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase()
}

fn section<'a>(note: &Note<'a>, name: &str) -> Option<&'a str> {
    let heading = note.markup.headings.iter().find(|heading| name_of(heading) == name)?;
    Some(note.text[note.section(heading)].trim())
}

/// The first paragraph of a section, with the next if that only leads up to it.
fn opening_of(note: &Note, name: &str) -> Option<String> {
    let mut opening = String::new();
    for paragraph in section(note, name)?.replace("\r\n", "\n").split("\n\n") {
        opening = format!("{opening} {}", plain_statements(paragraph).join(" "));
        let is_whole = opening.ends_with(['.', ';', '!']) && !opening.ends_with("because.");
        if is_whole && opening.split_whitespace().count() > 3 {
            break;
        }
    }
    Some(one_line(opening.trim_end_matches(';'))).filter(|opening| !opening.is_empty())
}

/// The value of a line such as `* Status: accepted` or `| Status | accepted |` above the first section.
fn labelled(note: &Note, label: &str) -> Option<String> {
    let start = note.text_start();
    let first = note.markup.headings.iter().find(|heading| heading.span.start >= start);
    note.text[start..first.map_or(note.text.len(), |it| it.span.start)].lines().find_map(|line| {
        let line = if is_bullet(line) { &line[2..] } else { line.trim_start_matches(['|', '>']) };
        let (name, value) = line.split_once([':', '|'])?;
        let marks = |c: char| c.is_whitespace() || "*_|".contains(c);
        name.trim_matches(marks)
            .eq_ignore_ascii_case(label)
            .then(|| plain(value.trim_matches(marks)))?
    })
}

/// The first line of the section, unless a later one says that the record was superseded since.
fn last_status(note: &Note) -> Option<String> {
    let lines: Vec<String> = section(note, "status")?.lines().filter_map(plain).collect();
    let is_replaced = |line: &&String| {
        ["superseded", "superceded", "deprecated"]
            .iter()
            .any(|it| line.to_lowercase().starts_with(it))
    };
    lines.iter().find(is_replaced).or(lines.first()).cloned()
}

fn plain(markdown: &str) -> Option<String> {
    let line = plain_statements(markdown).join(" ");
    Some(line.trim_matches(|c: char| !c.is_alphanumeric() && !"()".contains(c)).to_owned())
        .filter(|it| !it.is_empty())
}

fn lower_first(status: &str) -> String {
    let (first, rest) = status.split_at(status.find(' ').unwrap_or(status.len()));
    first.to_lowercase() + rest
}
