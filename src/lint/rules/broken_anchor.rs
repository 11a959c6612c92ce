//! A link to a heading or block that its note lacks. Obsidian opens the note at the top, and says nothing.
//! Outside an Obsidian vault, a markdown link to an anchor that GitHub makes is right too.

use foldhash::{HashMap, HashSet};

use crate::lint::{Finding, Survey};
use crate::note::Form;
use crate::text::{Speller, is_word_char};
use crate::vault::{Anchors, Entry};

/// Looking for a slip takes a pass over a note's headings, so only this many links get one.
const MOST_GUESSES: usize = 500;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let (mut anchors, mut spellers) = (HashMap::default(), HashMap::default());
    let mut on_github = (!survey.is_in_obsidian()).then(HashMap::default);
    let mut guesses = 0..MOST_GUESSES;
    let anchored = survey.links().filter(|(_, link, _)| !link.anchor.is_empty());
    let findings = anchored.filter_map(|(note, link, files)| {
        let target = survey.vault.note(files.first()?)?;
        let known = anchors.entry(&target.path).or_insert_with(|| Anchors::of(target.outline()));
        if known.has(&link.anchor) {
            return None;
        }
        if let Some(on_github) = on_github.as_mut().filter(|_| link.form != Form::Wiki) {
            let known =
                on_github.entry(&target.path).or_insert_with(|| github_anchors(survey, target));
            if known.contains(&link.anchor.to_lowercase()) {
                return None;
            }
        }
        let headings =
            target.outline().headings.iter().map(|heading| (&heading.text, &heading.text));
        let (what, guess) = match link.anchor.strip_prefix('^') {
            Some(_) => ("block", None),
            None if guesses.next().is_none() => ("heading", None),
            None => {
                let speller =
                    spellers.entry(&target.path).or_insert_with(|| Speller::new(headings));
                ("heading", speller.closest(&link.anchor.replace('-', " ")))
            }
        };
        let help = guess.map_or_else(
            || format!("add the {what}, or drop the part from `#` on"),
            |heading| format!("did you mean #{heading}?"),
        );
        Some(Finding::at_link(
            note,
            link,
            format!("\"{}\" has no {what} \"{}\"", target.title(), link.anchor),
            help,
        ))
    });
    findings.collect()
}

/// A heading in lower case, with dashes for spaces and no other punctuation, and a number if it
/// repeats. Also `top`, and the `id` or `name` of an HTML tag.
fn github_anchors(survey: &Survey, note: &Entry) -> HashSet<String> {
    let mut anchors = HashSet::default();
    let mut repeats: HashMap<String, usize> = HashMap::default();
    for heading in &note.outline().headings {
        let mut name = heading.text.to_lowercase().replace(' ', "-");
        name.retain(|c| is_word_char(c) || c == '-' || c == '_');
        let repeat = repeats.entry(name.clone()).or_default();
        anchors.insert(if *repeat == 0 { name } else { format!("{name}-{repeat}") });
        *repeat += 1;
    }
    anchors.insert("top".to_owned());
    let text = survey.text(&note.path).to_lowercase();
    for attribute in [" id=", " name="] {
        let values = text.split(attribute).skip(1);
        let values = values.filter_map(|rest| rest.split(['"', '\'']).nth(1));
        anchors.extend(values.map(str::to_owned));
    }
    anchors
}
