//! Shares a budget among the sections. Titles are set aside before most texts, since a note that
//! the agent has never heard of cannot help it. Within a section, the first notes are told in
//! full and the next by title.

use super::chapter::{Chapter, Section, TITLE_GAP, TITLES_START};
use super::telling::Teller;
use crate::text::budget::size;

/// What a brief says of one note.
pub struct Told {
    pub is_full: bool,
    pub said: String,
}

const STANDING: [Section; 3] = [Section::Preferences, Section::Branch, Section::Rules];
const SITUATION: [Section; 8] = [
    Section::Person,
    Section::Preferences,
    Section::Checkpoint,
    Section::OldCheckpoint,
    Section::Plan,
    Section::FinishedPlans,
    Section::Threads,
    Section::Session,
];
const KNOWLEDGE: [Section; 3] = [Section::Notes, Section::Pages, Section::Sources];
/// A fact about a person and a record of work say nothing by their titles.
const WITH_TITLES: [Section; 8] = [
    Section::Preferences,
    Section::Branch,
    Section::Rules,
    Section::Threads,
    Section::Notes,
    Section::Pages,
    Section::Sources,
    Section::Others,
];

/// For each chapter, what is told of its first candidates, within `room` characters.
pub fn allot<'a>(chapters: &[Chapter<'a>], room: usize, teller: &mut Teller<'a>) -> Vec<Vec<Told>> {
    let told = chapters.iter().map(|_| Vec::new()).collect();
    let mut sheet = Sheet { chapters, teller, told, left: room };
    sheet.add_titles(&STANDING, room / 4);
    sheet.add_texts(&SITUATION, room / 8);
    sheet.add_texts(&[Section::Branch, Section::Rules], room / 5);
    if sheet.all_titles_fit() {
        sheet.add_titles(&WITH_TITLES, usize::MAX);
    } else {
        // Half of what is left, of which no section takes all before the others had some.
        let for_texts = sheet.left / 2;
        sheet.left -= for_texts;
        sheet.add_titles(&WITH_TITLES, sheet.left / 5);
        sheet.add_titles(&WITH_TITLES, usize::MAX);
        sheet.left += for_texts;
    }
    sheet.add_texts(&KNOWLEDGE, sheet.left / 5);
    for sections in [&STANDING[..], &SITUATION, &KNOWLEDGE] {
        sheet.add_texts(sections, sheet.left / 2);
    }
    for sections in [&STANDING[..], &SITUATION, &KNOWLEDGE] {
        sheet.add_texts(sections, usize::MAX);
    }
    sheet.add_titles(&WITH_TITLES, usize::MAX);
    sheet.told
}

struct Sheet<'s, 'a> {
    chapters: &'s [Chapter<'a>],
    teller: &'s mut Teller<'a>,
    told: Vec<Vec<Told>>,
    left: usize,
}

impl Sheet<'_, '_> {
    /// Names more notes of each of `sections`, until that has taken `share`.
    fn add_titles(&mut self, sections: &[Section], share: usize) {
        self.add(sections, share, |sheet, at| {
            let next = sheet.chapters[at].candidates.get(sheet.told[at].len())?;
            Some((sheet.told[at].len(), Told { is_full: false, said: sheet.teller.title(next) }))
        });
    }

    /// The same for telling them in full.
    fn add_texts(&mut self, sections: &[Section], share: usize) {
        self.add(sections, share, |sheet, at| {
            let chapter = Some(&sheet.chapters[at]).filter(|it| !it.is_titles_only)?;
            let place = sheet.told[at].partition_point(|told| told.is_full);
            let said = sheet.teller.line(chapter.section, chapter.candidates.get(place)?);
            Some((place, Told { is_full: true, said }))
        });
    }

    /// `next` gives what a chapter would say next, and the place of the candidate that it is about.
    fn add(
        &mut self,
        sections: &[Section],
        share: usize,
        next: impl Fn(&mut Self, usize) -> Option<(usize, Told)>,
    ) {
        let chapters = self.chapters.iter().enumerate();
        for (at, chapter) in chapters.filter(|(_, it)| sections.contains(&it.section)) {
            let at_start = self.left;
            while at_start.saturating_sub(self.left) < share
                && let Some((place, new)) = next(self, at)
            {
                let told = &mut self.told[at];
                let has_titles = told.last().is_some_and(|last| !last.is_full);
                let heading = if told.is_empty() { size(&chapter.section.heading()) } else { 0 };
                let titles_start = if new.is_full || has_titles { 0 } else { size(TITLES_START) };
                let available = self.left + told.get(place).map_or(0, cost);
                let Some(left) = available.checked_sub(heading + titles_start + cost(&new)) else {
                    break;
                };
                self.left = left;
                match told.get_mut(place) {
                    Some(title) => *title = new,
                    None => told.push(new),
                }
            }
        }
    }

    fn all_titles_fit(&mut self) -> bool {
        let mut needed = 0;
        for (chapter, told) in self.chapters.iter().zip(&self.told) {
            let untold = &chapter.candidates[told.len()..];
            if untold.is_empty() || !WITH_TITLES.contains(&chapter.section) {
                continue;
            }
            needed += size(&chapter.section.heading()) + size(TITLES_START);
            for candidate in untold {
                needed += size(&self.teller.title(candidate)) + size(TITLE_GAP);
                if needed > self.left {
                    return false;
                }
            }
        }
        true
    }
}

fn cost(told: &Told) -> usize {
    size(&told.said) + if told.is_full { 0 } else { size(TITLE_GAP) }
}
