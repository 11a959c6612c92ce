//! Merges two edits of one note: properties one by one, and the body line by line. The result
//! holds both sides' changes and no marker, or else there is none.

use std::collections::HashSet;

use super::line_merge::{self, Overlap, pick};
use crate::note::emit::Field;
use crate::note::keys::Syncing;
use crate::note::{Frontmatter, Note, Value, keys};
use crate::text::{characters, date, line_ends};

/// Without a `base`, both sides added the file, and only notes with the same body are one note.
pub fn note(base: Option<&[u8]>, ours: &[u8], theirs: &[u8], overlap: Overlap) -> Option<Vec<u8>> {
    let parts = |bytes: &[u8]| {
        let mut text = text_of(bytes)?;
        let body = text.split_off(Frontmatter::skip(&text));
        Some((text, body))
    };
    let ((our_front, our_body), (their_front, their_body)) = (parts(ours)?, parts(theirs)?);
    let (old_front, old_body) = match base {
        Some(base) => parts(base)?,
        None => (our_body == their_body).then(|| (String::new(), our_body.clone()))?,
    };
    let front = front(&old_front, &our_front, &their_front)?;
    let body = line_merge::merge(&old_body, &our_body, &their_body, overlap)?;
    let gap = if front.is_empty() || body.is_empty() || front.ends_with('\n') { "" } else { "\n" };
    // A change of encoding or of line ends is an edit like any other.
    let form = |bytes: &[u8]| {
        let (text, encoding) = characters(bytes);
        (encoding, line_ends::usual(&text))
    };
    let is_ours_new =
        base.is_some_and(|base| form(base) == form(theirs) && form(base) != form(ours));
    saved_like(&[&front, gap, &body].concat(), if is_ours_new { ours } else { theirs })
}

/// A file's text with LF line ends. `None` if it is not text.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    let text = characters(bytes).0;
    (!text.contains('\0')).then(|| line_ends::unix(&text).into_owned())
}

/// `text` in the encoding and with the line ends of the file `model`, if that encoding can hold it.
pub fn saved_like(text: &str, model: &[u8]) -> Option<Vec<u8>> {
    let (old, encoding) = characters(model);
    encoding.encode_characters(&line_ends::like(text, &old), model)
}

fn front(base: &str, ours: &str, theirs: &str) -> Option<String> {
    if let Some(text) = pick(base, ours, theirs) {
        return Some(text.to_owned());
    }
    let notes = [base, ours, theirs].map(Note::parse);
    let [base, ours, theirs] = &notes;
    if notes.iter().any(|note| note.front.broken.is_some()) || theirs.front.yaml.is_none() {
        return None;
    }
    // The result starts as their text, which has no place for a comment that we changed.
    if comments(ours) != comments(base) && comments(ours) != comments(theirs) {
        return None;
    }
    let mut text = theirs.text.to_owned();
    let mut met = HashSet::new();
    let changeable = [ours, base].into_iter().flat_map(|note| &note.front.properties.0);
    for (key, _) in changeable.filter(|(key, _)| met.insert(key)) {
        let merged = Note::parse(&text);
        let wanted = pick(
            base.written_property(key),
            ours.written_property(key),
            theirs.written_property(key),
        );
        text = match wanted {
            Some(same) if same == theirs.written_property(key) => continue,
            Some(None) => merged.unset_property(key).ok()?,
            Some(Some(_)) => merged.copy_property(ours, key)?,
            None => match notes.each_ref().map(|note| note.front.properties.get(key)) {
                [_, mine, other] if mine == other => continue,
                [old, Some(mine), Some(other)] if is_list(key, mine, other) => {
                    let old = old.map_or(&[][..], Value::items);
                    let items = line_merge::union(old, mine.items(), other.items());
                    merged.set_property(key, &Field::List(items)).ok()?
                }
                [_, Some(Value::Text(mine)), Some(Value::Text(other))] => {
                    if !is_ours_kept(keys::policy(key).syncing, mine, other)? {
                        continue;
                    }
                    merged.copy_property(ours, key)?
                }
                _ => return None,
            },
        };
    }
    Some(text)
}

fn is_list(key: &str, ours: &Value, theirs: &Value) -> bool {
    let sides = [ours, theirs];
    !sides.contains(&&Value::Nested)
        && (keys::policy(key).syncing == Syncing::Unite
            || sides.iter().any(|side| matches!(side, Value::List(_))))
}

/// Which of two values stays. `None` is a conflict.
fn is_ours_kept(syncing: Syncing, ours: &str, theirs: &str) -> Option<bool> {
    let number = |text: &str| text.parse::<i64>().ok();
    match syncing {
        Syncing::EarliestTime => Some(date::parse(ours)? <= date::parse(theirs)?),
        Syncing::LatestTime => Some(date::parse(ours)? > date::parse(theirs)?),
        Syncing::LowestNumber => Some(number(ours)? <= number(theirs)?),
        Syncing::HighestNumber => Some(number(ours)? > number(theirs)?),
        Syncing::MustAgree | Syncing::Unite => None,
    }
}

/// The words of the frontmatter that belong to no property.
fn comments<'a>(note: &Note<'a>) -> Vec<&'a str> {
    let Some(yaml) = &note.front.yaml else { return Vec::new() };
    let places = &note.front.places;
    let starts = [yaml.start].into_iter().chain(places.iter().map(|place| place.end));
    let ends = places.iter().map(|place| place.key.start).chain([yaml.end]);
    let gaps = starts.zip(ends).filter_map(|(start, end)| note.text.get(start..end));
    gaps.flat_map(str::split_whitespace).collect()
}

#[cfg(test)]
mod tests {
    use super::Overlap;

    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let merge = |ours: &[u8], overlap| {
            super::note(Some(base.as_bytes()), ours, theirs.as_bytes(), overlap)
        };
        let once = merge(ours.as_bytes(), Overlap::Never)?;
        // With a base that is out of date, the result is merged again.
        assert!(merge(&once, Overlap::Possible).is_none_or(|twice| twice == once));
        String::from_utf8(once).ok()
    }

    #[test]
    fn both_sides_additions_stay_whole() {
        for (ours, theirs, both) in [
            ("- B\n- on\n", "- A\n- on\n", "- A\n- on\n- B\n- on\n"),
            ("- on\n", "- A\n- on\n", "- A\n- on\n- on\n"),
            ("- on\n", "- on\n", "- on\n- on\n"),
            ("\n## Log\n\nb\n", "\n## Log\n\na\n", "\n## Log\n\na\n\n## Log\n\nb\n"),
            ("\nb\n", "\n### A\n\na\n", "\nb\n\n### A\n\na\n"),
            ("\n### B\n", "\n## A\n", "\n### B\n\n## A\n"),
            ("- b\n", "\nNever:\n- a\n", "- b\n\nNever:\n- a\n"),
            ("  - b\n", "- a\n", "  - b\n- a\n"),
            ("\nB:\n- [[x]]\n", "\nA:\n- [[x]]\n", "\nA:\n- [[x]]\n\nB:\n- [[x]]\n"),
            ("- [[x]]\n- b\n", "- [[x]]\n- a\n", "- [[x]]\n- a\n- b\n"),
            ("- [x](x.md)\n", "- [x](x.md)\n", "- [x](x.md)\n"),
            (
                "\n## Related\n\n- [[x]]\n- [[y]]\n",
                "\n## A\n\n## Related\n\n- [[x]]\n",
                "\n## A\n\n## Related\n\n- [[x]]\n- [[y]]\n",
            ),
        ] {
            let [ours, theirs, both] = [ours, theirs, both].map(|more| format!("- start\n{more}"));
            assert_eq!(merged("- start\n", &ours, &theirs).unwrap(), both);
        }
        assert_eq!(merged("a\nz\n", "a\nx\nz\n", "A\nx\nz\n").unwrap(), "A\nx\nx\nz\n");
        assert_eq!(merged("a\n", "A\nx\n", "A\ny\n").unwrap(), "A\ny\nx\n");
    }

    #[test]
    fn a_change_never_lands_below_another_heading_or_question() {
        let (a, b) = ("## A\n\n- x\n- ok\n", "## B\n\n- y\n- ok\n");
        let (base, swapped) = (format!("{a}\n{b}"), format!("{b}\n{a}"));
        assert_eq!(merged(&base, &format!("{a}- more\n\n{b}"), &swapped), None);
        assert_eq!(merged(&base, &swapped, &format!("{base}- more\n")), None);
        assert_eq!(merged(&base, &format!("{base}- more\n"), a), None);
        let asked = "Drop a?\n\nNo.\n\nDrop b?\n\nNo.\n";
        let swapped = "Drop b?\n\nNo.\n\nDrop a?\n\nNo.\n";
        assert_eq!(merged(asked, &asked.replacen("No", "Yes", 1), swapped), None);

        assert_eq!(merged("## A\n", "## A\nx\n", "## C\n").unwrap(), "## C\nx\n");
        let board = |open: &str, done: &str| format!("## Open\n{open}\n## Done\n- z\n{done}");
        let both = merged(&board("- a\n", ""), &board("- a\n- b\n", ""), &board("", "- a\n"));
        assert_eq!(both.unwrap(), board("- b\n", "- a\n"));
        let both = merged("- a\n", "- a\n- b\n", "- A\n\n## New\n\nc\n");
        assert_eq!(both.unwrap(), "- A\n- b\n\n## New\n\nc\n");
    }

    #[test]
    fn every_kind_of_line_end_merges_and_stays() {
        assert_eq!(merged("a\rb\r", "A\rb\r", "a\rb\rc\r").unwrap(), "A\rb\rc\r");
        assert_eq!(merged("a\rb\r", "a\nb\n", "a\rb\rc\r").unwrap(), "a\nb\nc\n");
        assert_eq!(merged("a\rb\nc\n", "a\rb\nC\n", "A\rb\nc\n").unwrap(), "A\rb\nC\n");
        let front = |keys: &str| format!("---\r{keys}\r---\r");
        let both = merged(&front("tags: [a]"), &front("tags: [a, b]"), &front("tags: [a, c]"));
        assert_eq!(both.unwrap(), front("tags: [a, c, b]"));
    }

    #[test]
    fn neighbouring_lines_merge_and_the_same_line_does_not() {
        assert_eq!(merged("a\nb\n", "A\nb\n", "a\nB\n").unwrap(), "A\nB\n");
        assert_eq!(merged("a\r\nb", "a\r\nB", "a\r\nb\r\nc\r\n").unwrap(), "a\r\nB\r\nc\r\n");
        assert_eq!(merged("a\nb\n", "a\nx\n", "a\ny\n"), None);
        assert_eq!(merged("a\nb\n", "a\n", "a\ny\n"), None);
    }

    #[test]
    fn links_stay_in_their_section_and_updates_in_order_of_time() {
        let ours = "## Related\n\n- [[a]]\n\n## Update 1\n\nx\n";
        let theirs = "## Related\n\n- [[b]]\n\n## Update 2\n\ny\n";
        assert_eq!(
            merged("## Related\n", ours, theirs).unwrap(),
            "## Related\n\n- [[b]]\n- [[a]]\n\n## Update 1\n\nx\n\n## Update 2\n\ny\n"
        );
    }

    #[test]
    fn lists_unite_and_the_later_time_wins() {
        let note = |yaml: &str| format!("---\n{yaml}\n---\nText\n");
        let base = note("tags: [a, b] # why\nupdated_at: 2027-01-01");
        let ours = note("tags: [a, c] # why\nupdated_at: 2027-01-03\nowner: ann");
        let theirs = note("tags: [a, b, d] # why\nupdated_at: 2027-01-02");
        let both = note("tags: [a, d, c] # why\nupdated_at: 2027-01-03\nowner: ann");
        assert_eq!(merged(&base, &ours, &theirs).unwrap(), both);
        let marked = |yaml: &str| format!("\u{feff}{}", note(yaml));
        let base = marked("a: 1");
        assert_eq!(merged(&base, &marked("a: 1\nb: 1"), &marked("b: 2\na: 1")), None);
        let both = merged(&base, &marked("a: 1\nb: 1"), &marked("a: 2"));
        assert_eq!(both.unwrap(), marked("a: 2\nb: 1"));
        let rated = |score: i8| note(&format!("feedback_score: {score}"));
        assert_eq!(merged(&rated(0), &rated(1), &rated(-1)).unwrap(), rated(-1));
        assert_eq!(merged(&rated(0), &rated(-2), &rated(1)).unwrap(), rated(-2));
        let due = |day: u8| note(&format!("due: 2027-01-0{day}"));
        assert_eq!(merged(&due(1), &due(2), &due(3)), None);
        assert_eq!(merged(&note("a: 1"), &note("a: 1\n# mine"), &note("a: 2")), None);
    }
}
