//! Which notes belong in one merge. The same notes on the same day give the same groups, in the same order.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::archive;
use crate::english::{Vocabulary, similar_groups};
use crate::note::{Kind, Note, keys, visible};
use crate::search::strength::Strengths;
use crate::secrets;
use crate::text::date::DAY;
use crate::text::{fold_case, same_name};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

/// The most time between the first and the last member of a fading group.
const SPAN: i64 = 30 * DAY;
/// A longer merged note would be hard to read.
const MOST_MEMBERS: usize = 20;
/// A note is tried against this many of the latest groups of each tag, which keeps the time linear.
const MOST_TRIED: usize = 100;

/// What all members of a group have in common, whatever they say. Across these lines a merge would
/// publish a note that `sync` keeps local, or hide whom a fact is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Audience {
    is_capture: bool,
    is_summary: bool,
    project: Option<String>,
    entities: Vec<String>,
}

impl Audience {
    fn of(vault: &Vault, note: &Entry) -> Self {
        let folded = |name: &str| fold_case(name).into_owned();
        let is_local = !vault.scope.layout.has_project_folders();
        Self {
            is_capture: note.card.standing.automatic,
            is_summary: note.kind() == Some(Kind::Summary),
            project: note.property(keys::PROJECT).filter(|_| is_local).map(folded),
            entities: note
                .summary()
                .properties
                .list(keys::ENTITY)
                .iter()
                .map(|it| folded(it))
                .collect(),
        }
    }
}

/// A group of fading notes in the making.
struct Gathering<'a, 'w> {
    /// Those that every member has.
    tags: Vec<String>,
    members: Vec<(&'a Entry, &'w Vocabulary)>,
}

impl Gathering<'_, '_> {
    fn shared_tags(&self, tags: &[String]) -> usize {
        self.tags.iter().filter(|tag| tags.contains(tag)).count()
    }

    fn takes(&self, note: &Entry, words: &Vocabulary) -> bool {
        let is_alike = |(member, said): &(&Entry, &Vocabulary)| {
            said.is_like(words) || same_name(member.title(), note.title())
        };
        self.members.len() < MOST_MEMBERS
            && note.time() - self.members[0].0.time() <= SPAN
            && self.members.iter().any(is_alike)
    }
}

/// Groups of the `notes` below `threshold`. All members of one lie in one folder and have one tag
/// in common, and each has the title of an earlier member or much of its words.
pub fn fading<'a>(
    vault: &Vault,
    strengths: &Strengths,
    mut notes: Vec<&'a Entry>,
    threshold: f64,
) -> Vec<Vec<&'a Entry>> {
    notes.retain(|note| strengths.is_candidate(note, threshold) && !note.summary().tags.is_empty());
    notes.sort_by_key(|note| (note.time(), &note.path));
    let vocabularies: Vec<Vocabulary> =
        notes.par_iter().map(|note| Vocabulary::of(&visible(&said(vault, note)))).collect();
    let mut groups: Vec<Gathering> = Vec::new();
    let mut by_tag: HashMap<((&VaultPath, Audience), String), Vec<usize>> = HashMap::default();
    for (note, words) in notes.into_iter().zip(&vocabularies) {
        let place = (note.path.parent(), Audience::of(vault, note));
        let tags: Vec<String> =
            note.summary().tags.iter().map(|tag| fold_case(tag).into_owned()).collect();
        let home = tags
            .iter()
            .filter_map(|tag| by_tag.get(&(place.clone(), tag.clone())))
            .flat_map(|known| known.iter().rev().take(MOST_TRIED).copied())
            .filter(|&at| groups[at].shared_tags(&tags) > 0 && groups[at].takes(note, words))
            .max_by_key(|&at| (groups[at].shared_tags(&tags), at));
        match home {
            Some(at) => {
                groups[at].tags.retain(|tag| tags.contains(tag));
                groups[at].members.push((note, words));
            }
            None => {
                for tag in &tags {
                    by_tag.entry((place.clone(), tag.clone())).or_default().push(groups.len());
                }
                groups.push(Gathering { tags, members: vec![(note, words)] });
            }
        }
    }
    let members =
        |group: Gathering<'a, '_>| group.members.into_iter().map(|(note, _)| note).collect();
    settled(vault, strengths, groups.into_iter().map(members), 2)
}

/// A note's own text, or its title if that is all.
fn said(vault: &Vault, note: &Entry) -> String {
    let text = vault.or_warn(vault.text(&note.path)).unwrap_or_default();
    let said = Note::parse(&text).entries().join("\n");
    if said.is_empty() { note.title().to_owned() } else { said }
}

/// Groups of `notes` with much the same words, whatever their strength.
pub fn similar<'a>(
    vault: &Vault,
    strengths: &Strengths,
    mut notes: Vec<&'a Entry>,
    similarity: f64,
    min_group: usize,
) -> Vec<Vec<&'a Entry>> {
    notes.retain(|note| strengths.is_mergeable(note));
    notes.sort_by_key(|note| &note.path);
    let mut audiences: BTreeMap<Audience, Vec<&Entry>> = BTreeMap::new();
    for note in notes {
        audiences.entry(Audience::of(vault, note)).or_default().push(note);
    }
    let groups = audiences.into_values().flat_map(|notes| {
        let texts: Vec<String> = notes.par_iter().map(|note| said(vault, note)).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let groups = similar_groups(&texts, similarity, min_group).into_iter();
        groups.map(move |group| group.into_iter().map(|at| notes[at]).collect())
    });
    settled(vault, strengths, groups, min_group.max(2))
}

/// A merged note is a new note, so it would lose what was stored with `--keep-secrets`.
fn holds_secret(vault: &Vault, note: &Entry) -> bool {
    vault.text(&note.path).is_ok_and(|text| secrets::redact(&text).count > 0)
}

/// Puts each group's anchor first, and the others in the order in which they were written.
fn settled<'a>(
    vault: &Vault,
    strengths: &Strengths,
    groups: impl Iterator<Item = Vec<&'a Entry>>,
    least: usize,
) -> Vec<Vec<&'a Entry>> {
    let worth = |note: &Entry| {
        (note.card.standing.fading.map_or(0.0, |fading| fading.salience), strengths.today(note))
    };
    let settle = |mut members: Vec<&'a Entry>| {
        members.retain(|note| archive::can_move(vault, note) && !holds_secret(vault, note));
        members.sort_by_key(|note| (note.time(), &note.path));
        let anchor = (0..members.len())
            .reduce(|best, at| if worth(members[at]) > worth(members[best]) { at } else { best })?;
        members[..=anchor].rotate_right(1);
        (members.len() >= least).then_some(members)
    };
    groups.filter(|members| members.len() >= least).filter_map(settle).collect()
}
