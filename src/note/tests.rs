//! No text makes a parser or an edit panic, whether it was read from a file or typed.

use proptest::prelude::*;

use super::emit::{self, Field};
use super::{Note, RELATED, closed, digest, visible};
use crate::text::decode;
use crate::text::tests::{odd_text, seeded};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_edit_of_any_note_keeps_the_rest(file in odd_text(), typed in odd_text()) {
        digest("", file.as_bytes());
        let _ = (Note::parse(&typed), closed(&typed), visible(&typed), emit::inline(&typed));
        let text = decode(file.as_bytes()).0;
        let note = Note::parse(&text);
        let _ = (note.entries(), note.listed(), note.text_and_items(), note.headings_named(&typed));
        prop_assert!(note.append(&typed).starts_with(&*text));
        for grown in [note.append_text(&typed), note.append_to_section(RELATED, &typed)] {
            let mut rest = grown.chars();
            prop_assert!(text.chars().all(|c| rest.any(|own| own == c)));
        }
        prop_assert!(note.replace_text(&typed).starts_with(&text[..note.front.end]));
        for heading in &note.markup.headings {
            prop_assert!(note.replace_section(heading, &typed).starts_with(&text[..heading.span.end]));
            note.append_under(heading, &typed);
        }
        let links = note.markup.links.iter();
        note.spliced(links.map(|link| link.rewrite(&text, "é", Some("日"), Some(&typed), false)).collect());
        for key in note.front.properties.0.iter().map(|(key, _)| key.as_str()).chain(["new", &typed]) {
            let edits = [
                note.set_property(key, &Field::infer(&typed)),
                note.unset_property(key),
                note.add_items(key, std::slice::from_ref(&typed)),
            ];
            prop_assert!(edits.iter().flatten().all(|edited| edited.ends_with(note.body())));
        }
    }
}
