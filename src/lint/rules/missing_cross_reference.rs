//! A note that mentions another by title or alias and never links to it, so the graph lacks that
//! edge. The fix, which runs only when the rule is named, links the first mention. Records, such as
//! checkpoints, are left as they were said.

use rayon::prelude::*;

use crate::lint::{Finding, Fix, Survey, off_limits};
use crate::note::{Lines, keys};
use crate::text::is_common_word;
use crate::vault::{Entry, Mentions};
use crate::vault_path::VaultPath;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let vault = survey.vault;
    let mentions = Mentions::of(
        survey.notes().filter(|note| is_current(note) && !off_limits::is_instructions(&note.path)),
    );
    let check = |&at: &usize| {
        let note = &vault.notes[at];
        let text = survey.text(&note.path);
        let is_linked = |page: &VaultPath| {
            page == note.path
                || survey.candidates[at].iter().any(|files| files.first() == Some(&page))
        };
        let mut lines = Lines::new(&text);
        let findings = mentions.first_in(&text, is_linked).into_iter().map(|(span, page)| {
            let message = format!("\"{}\" is mentioned and never linked", &text[span.clone()]);
            let finding = Finding::at(
                &note.path,
                lines.of(span.start),
                message,
                format!("link it to {}", vault.describe(page)),
            );
            let fix = (!is_in_a_longer_name(&text, &span)).then(|| Fix::Link(page.path.clone()));
            Finding { span: Some(span), fix, ..finding }
        });
        findings.collect::<Vec<_>>()
    };
    survey
        .checked
        .par_iter()
        .filter(|&&at| !vault.notes[at].is_record() && is_current(&vault.notes[at]))
        // A drawing's text belongs to its plugin.
        .filter(|&&at| vault.notes[at].property(keys::EXCALIDRAW).is_none())
        .flat_map_iter(check)
        .collect()
}

/// "New York Times" is not New York, so only a person can tell whether to link it.
fn is_in_a_longer_name(text: &str, mention: &std::ops::Range<usize>) -> bool {
    let is_name =
        |word: &str| word.starts_with(char::is_uppercase) && !is_common_word(&word.to_lowercase());
    let after = text[mention.end..].strip_prefix(' ');
    // The rest of the name may be a link, by an earlier fix too.
    let is_continued = after.is_some_and(|rest| {
        rest.starts_with('[') || (rest.starts_with(char::is_uppercase) && !rest.starts_with("I "))
    });
    // The first word of a sentence has its capital for that alone.
    let before = text[..mention.start].strip_suffix(' ').and_then(|before| {
        let earlier = before.trim_end_matches(char::is_alphabetic);
        let is_inside = earlier.trim_end_matches([' ', ',']).ends_with(char::is_alphabetic);
        is_inside.then(|| &before[earlier.len()..])
    });
    text[mention.clone()].starts_with(char::is_uppercase)
        && (is_continued || before.is_some_and(is_name))
}

/// A link to or from a note that was replaced or archived helps nobody.
fn is_current(note: &Entry) -> bool {
    !note.card.standing.superseded && !note.card.standing.archived
}
