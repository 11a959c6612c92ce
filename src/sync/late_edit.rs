//! An edit of a note that the other side has meanwhile merged into another. It is made again in
//! that member's part of the merged note.

use super::line_merge::{self, Overlap};
use crate::note::keys::{Merging, Syncing};
use crate::note::{Note, RELATED, Splice, as_list, keys};
use crate::text::{has_lines_of, same_name};
use crate::write::merged_note::{lowered, part_heading, parts_of};

/// `merged` with the change from `base` to `edited`, two versions of its member `title`. `None` if
/// the change has no clear place there. All have LF line ends.
pub fn carry(
    merged: &str,
    [base, edited]: [&str; 2],
    title: &str,
    overlap: Overlap,
) -> Option<String> {
    let [base, edited] = [base, edited].map(Note::parse);
    if base.title() != edited.title() {
        return None;
    }
    let ((old, old_items), (new, mut items)) = (base.text_and_items(), edited.text_and_items());
    let mut text = merged.to_owned();
    if old != new {
        text = with_text(&Note::parse(merged), &base, title, [&old, &new], overlap)?;
    }
    items.retain(|item| !old_items.contains(item) && !text.contains(item));
    if !items.is_empty() {
        text = Note::parse(&text).append_to_section(RELATED, &as_list(&items));
    }
    with_properties(text, &base, &edited)
}

fn with_text(
    merged: &Note,
    member: &Note,
    title: &str,
    [old, new]: [&str; 2],
    overlap: Overlap,
) -> Option<String> {
    let part = parts_of(merged, member, title).into_iter().next()?;
    if part.heading.is_none() && !merged.title().is_some_and(|own| same_name(&own, title)) {
        // An agent's lead has said all that the member did, so it had no part until now.
        let heading = part_heading(title, member.created()?.as_second());
        return has_lines_of(new, old)
            .then(|| merged.append_text(&format!("{heading}\n\n{}", lowered(new))));
    }
    let as_lines = |text: &str| if text.is_empty() { String::new() } else { format!("{text}\n") };
    let [old, new] = [old, new].map(|text| {
        as_lines(&if part.heading.is_some() { lowered(text) } else { text.to_owned() })
    });
    let current = as_lines(merged.text[part.text.clone()].trim_matches('\n'));
    let changed = line_merge::merge(&old, &new, &current, overlap)?;
    let gap = if part.text.end < merged.text.len() { "\n" } else { "" };
    let text = format!("\n{}{gap}", as_lines(changed.trim_matches('\n')));
    Some(merged.spliced(vec![Splice::new(part.text, text)]))
}

/// New tags and aliases come along. Ratings and times tell of the member alone, and stay with it.
fn with_properties(mut text: String, base: &Note, edited: &Note) -> Option<String> {
    let (old, new) = (&base.front.properties, &edited.front.properties);
    for (key, _) in old.0.iter().chain(&new.0).filter(|(key, _)| old.get(key) != new.get(key)) {
        let policy = keys::policy(key);
        if policy.syncing == Syncing::Unite {
            let mut added = new.list(key).to_vec();
            added.retain(|item| !old.list(key).contains(item));
            if !added.is_empty() {
                text = Note::parse(&text).add_items(key, &added).ok()?;
            }
        } else if policy.merging == Merging::Inherited {
            return None;
        }
    }
    Some(text)
}
