//! Picks the notes that are worth comparing with one, without reading any, and gives what is compared.

use super::Entry;
use crate::note::{Kind, Note};

/// A note says what it holds within this much of its text.
const COMPARED_BYTES: usize = 4 << 10;

/// The part of a text that is compared with others.
pub fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(COMPARED_BYTES)]
}

/// At most `most` of `notes`: those with the highest `likeness`, and of equal ones the newest.
pub fn likeliest<'a>(
    notes: impl Iterator<Item = &'a Entry>,
    most: usize,
    likeness: impl Fn(&Entry) -> f32,
) -> Vec<&'a Entry> {
    let scored = notes.map(|note| (likeness(note), note));
    let mut likely: Vec<(f32, &Entry)> = scored.filter(|(likeness, _)| *likeness > 0.0).collect();
    let order = |(a_likeness, a): &(f32, &Entry), (b_likeness, b): &(f32, &Entry)| {
        let by_age = || (b.recency(), &b.path).cmp(&(a.recency(), &a.path));
        b_likeness.total_cmp(a_likeness).then_with(by_age)
    };
    if likely.len() > most {
        likely.select_nth_unstable_by(most, order);
        likely.truncate(most);
    }
    likely.sort_by(order);
    likely.into_iter().map(|(_, note)| note).collect()
}

impl Entry {
    /// Of `notes`, those whose opening words are most like this one's.
    pub fn likeliest<'a>(
        &self,
        notes: impl Iterator<Item = &'a Entry>,
        most: usize,
    ) -> Vec<&'a Entry> {
        likeliest(notes, most, |note| note.card.signature.likeness(&self.card.signature))
    }

    /// Its title and the opening of its body, given its `text`.
    pub fn statement(&self, text: &str) -> (String, String) {
        let body = opening(&Note::parse(text).entries().join("\n\n")).to_owned();
        // The title of a fact about a person may be a mere number.
        if self.kind() == Some(Kind::Memory) {
            return (body, String::new());
        }
        (self.title().to_owned(), body)
    }
}
