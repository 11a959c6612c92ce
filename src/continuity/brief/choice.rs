//! Which notes a brief may have, in which section and in which order.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::chapter::{Candidate, Chapter, Section};
use super::{Request, bearing, open_work};
use crate::continuity::{of_kind, people, profile};
use crate::error::Result;
use crate::git::Branches;
use crate::note::standing::USUAL;
use crate::note::{Kind, name_key};
use crate::search::usage::Usage;
use crate::upkeep::clashes::{self, Overruled};
use crate::vault::{Entry, Filter, Vault};
use crate::vault_path::VaultPath;

/// A note is often looked up if that happened on this many days, the last of them not too long ago.
const OFTEN: u32 = 3;
const LATELY_DAYS: u32 = 90;
/// A clash is looked for with the notes that are shown, and with this many of the newest others.
const NEWEST_RIVALS: usize = 1_000;

/// In the order of their sections.
pub fn chapters<'a>(vault: &'a Vault, request: &Request) -> Result<Vec<Chapter<'a>>> {
    let context = vault.context;
    let now = context.env.now().as_second();
    // The last session and checkpoint count even from the archive.
    let filter = Filter { archived: true, ..request.filter.clone() };
    let passes = filter.matcher(vault)?;
    let shows = |note: &Entry| request.all || !note.card.standing.is_hidden(now);
    let is_wanted = |note: &Entry| shows(note) && is_knowledge(note) && passes(note);
    let repository = context.scope.repository.as_ref().filter(|_| !vault.notes.is_empty());
    let branches = repository.and_then(Branches::of);

    let bearing = branches.as_ref().map(|branches| bearing::notes(vault, branches, &is_wanted));
    let bearing = bearing.and_then(|found| vault.or_warn(found)).unwrap_or_default();
    let usage = Usage::load(context);
    let mut by_section: HashMap<Section, Vec<&Entry>> = HashMap::default();
    for note in vault.notes.iter().filter(|note| is_wanted(note)) {
        if bearing.iter().all(|other| !std::ptr::eq(*other, note)) {
            by_section.entry(section_of(vault, &usage, note)).or_default().push(note);
        }
    }
    by_section.insert(Section::Preferences, of_kind(vault, Kind::Preference).collect());

    let mut chapters = vec![Chapter::of(Section::Branch, bearing.into_iter().map(Into::into))];
    for (section, mut notes) in by_section {
        notes.retain(|note| shows(note));
        order(vault, &usage, section, &mut notes);
        chapters.push(Chapter::of(section, notes.into_iter().map(Into::into)));
    }
    if request.is_for_subagent {
        for chapter in &mut chapters {
            chapter.is_titles_only = chapter.section > Section::Rules;
        }
    } else {
        let facts = people::memories(vault, &people::persona(context, request.persona.as_deref())?);
        let facts = facts.into_iter().filter(|note| shows(note) && !note.card.blank);
        let profile = profile::find(vault).filter(|note| !profile::fields(note).is_empty());
        chapters
            .push(Chapter::of(Section::Person, profile.into_iter().chain(facts).map(Into::into)));
        chapters.extend(open_work::chapters(vault, branches.as_ref(), request.all, &passes));
    }
    chapters.sort_by_key(|chapter| chapter.section);
    Ok(chapters)
}

/// Whether it says what holds, as opposed to who the user is or where some work stood.
fn is_knowledge(note: &Entry) -> bool {
    !note.is_record()
        && !matches!(note.kind(), Some(Kind::Session | Kind::Memory | Kind::Profile))
        && !note.card.standing.void
        && !note.is_stub()
}

fn section_of(vault: &Vault, usage: &Usage, note: &Entry) -> Section {
    match note.kind() {
        Some(Kind::Source) => Section::Sources,
        Some(kind) if kind.is_page() && note.card.standing.priority <= USUAL => Section::Pages,
        _ if vault.is_of_project(note) && is_standing_rule(usage, note) => Section::Rules,
        Some(Kind::Decision | Kind::Mistake | Kind::Lesson | Kind::Error) => Section::Notes,
        _ => Section::Others,
    }
}

/// Whether somebody has shown that it matters, whatever its age.
fn is_standing_rule(usage: &Usage, note: &Entry) -> bool {
    let standing = &note.card.standing;
    let usual = note.kind().map_or(USUAL, Kind::priority);
    // A hook captures only the user's own words, and feedback is the user's corrections.
    let is_the_users =
        (standing.automatic && !standing.distilled) || note.kind() == Some(Kind::Feedback);
    let is_played_down = standing.priority < usual || standing.score < 0;
    standing.priority > usual
        || standing.score > 0
        || (!is_played_down && (is_the_users || days_of_use(usage, note) >= OFTEN))
}

fn days_of_use(usage: &Usage, note: &Entry) -> u32 {
    let uses = usage.of(&note.path);
    if uses.days_ago <= LATELY_DAYS { uses.days } else { 0 }
}

/// This project's notes first, and then by priority and ratings, by use or links, and by age.
fn order(vault: &Vault, usage: &Usage, section: Section, notes: &mut [&Entry]) {
    let mut links: HashMap<u32, u32> = HashMap::default();
    if section == Section::Pages {
        for key in vault.notes.iter().flat_map(|note| &note.card.linked) {
            *links.entry(*key).or_default() += 1;
        }
    }
    notes.sort_by_cached_key(|note| {
        let demand = match section {
            Section::Pages => links.get(&name_key(&note.path)).copied().unwrap_or_default(),
            Section::Rules => days_of_use(usage, note),
            _ => 0,
        };
        let is_ours = section == Section::Preferences || vault.is_of_project(note);
        // The bits of positive numbers sort as the numbers do.
        Reverse((is_ours, note.card.standing.factor().to_bits(), demand, note.recency()))
    });
}

/// Leaves out each note that clashes with a newer one, if either is `shown`. The newer takes the
/// better of their places. Returns whether anything changed.
pub fn drop_overruled<'a>(
    vault: &Vault,
    chapters: &mut [Chapter<'a>],
    shown: &[&'a Entry],
    checked: &mut HashSet<&'a VaultPath>,
) -> bool {
    let unchecked: Vec<&Entry> =
        shown.iter().copied().filter(|it| checked.insert(&it.path)).collect();
    let all = chapters.iter().flat_map(Chapter::notes);
    let (mut rivals, mut others): (Vec<&Entry>, Vec<&Entry>) =
        all.partition(|note| checked.contains(&*note.path));
    if others.len() > NEWEST_RIVALS {
        others.select_nth_unstable_by_key(NEWEST_RIVALS, |it| Reverse((it.recency(), &it.path)));
        others.truncate(NEWEST_RIVALS);
    }
    rivals.extend(others);
    let mut found = clashes::find(vault, &unchecked, &rivals);
    // In a chain, the middle note first takes in the oldest, and then goes itself.
    found.sort_by_key(|clash| clash.newer.recency());
    let mut has_changed = false;
    for Overruled { older, newer } in found {
        let Some((old_place, new_place)) = place(chapters, older).zip(place(chapters, newer))
        else {
            continue;
        };
        let (kept, freed) = (old_place.min(new_place), old_place.max(new_place));
        let gone = chapters[freed.chapter].candidates.remove(freed.rank);
        let staying = &mut chapters[kept.chapter].candidates[kept.rank];
        staying.note = newer;
        staying.overrules.extend(gone.overrules.into_iter().chain([older]));
        has_changed = true;
    }
    has_changed
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Seat {
    chapter: usize,
    rank: usize,
}

fn place(chapters: &[Chapter], note: &Entry) -> Option<Seat> {
    let is_it = |candidate: &Candidate| std::ptr::eq(candidate.note, note);
    chapters.iter().enumerate().find_map(|(at, chapter)| {
        Some(Seat { chapter: at, rank: chapter.candidates.iter().position(is_it)? })
    })
}
