//! A note's tags: as they were typed, or for a note that was given none,
//! the project's own that its text names, then languages and tools.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::compose::NewNote;
use super::redact::redacted;
use crate::config::{Context, person};
use crate::english::known_tags;
use crate::text::{fold, is_stop_word, one_line, shorten, stem, words};
use crate::vault::Vault;

const MOST: usize = 5;
/// How many of those may be the project's own, so that a language or tool still gets a place.
const MOST_USED: usize = 3;
/// The opening says what a note is about.
const READ_CHARS: usize = 20_000;

pub fn derived(vault: &Vault, note: &NewNote) -> Vec<String> {
    let text = format!("{}\n{}", note.title, shorten(&note.body, READ_CHARS));
    let said = stems(&text);
    let runs: HashSet<&[String]> = (1..=3).flat_map(|length| said.windows(length)).collect();
    let shared = vault
        .notes
        .par_iter()
        .with_min_len(512)
        .filter(|other| person::owner(&other.path).is_none());
    let used: Vec<&String> = shared.flat_map_iter(|other| &other.summary().tags).collect();
    let mut uses: HashMap<&str, usize> = HashMap::default();
    for tag in used {
        *uses.entry(tag).or_default() += 1;
    }
    // A tag such as `go` or `c` is also a word or a letter, which `known_tags` can tell apart.
    let is_named = |tag: &str| {
        tag.chars().count() > 2
            && !is_stop_word(tag)
            && !tag.contains(['+', '#'])
            && runs.contains(stems(tag).as_slice())
    };
    let mut own: Vec<(&str, usize)> = uses.into_iter().filter(|(tag, _)| is_named(tag)).collect();
    own.sort_by_key(|&(tag, uses)| (Reverse(uses), tag));
    let named = own.into_iter().map(|(tag, _)| tag).take(MOST_USED).chain(known_tags(&text));
    crate::text::distinct(named.map(str::to_owned)).into_iter().take(MOST).collect()
}

pub fn stems(text: &str) -> Vec<String> {
    words::bare(&fold(text)).map(|word| stem(word).into_owned()).collect()
}

/// Tags as they were typed, without `#` and repeats.
pub fn typed<'a>(
    context: &Context,
    typed: impl Iterator<Item = &'a str>,
    keep_secrets: bool,
) -> Vec<String> {
    let clean = |tag| redacted(context, one_line(tag).trim_start_matches(['#', ' ']), keep_secrets);
    let tags = crate::text::distinct(typed.map(clean).filter(|tag| !tag.is_empty()));
    for tag in tags.iter().filter(|tag| tag.contains(' ')) {
        context.env.warn(format!(
            "Obsidian takes no tag with a space in it; consider {:?} for {tag:?}",
            tag.replace(' ', "-")
        ));
    }
    tags
}
