//! Merges two edits of one note: properties one by one, and the body line by line. The result
//! holds both sides' changes and no marker, or else there is none.

use std::collections::HashSet;

use super::line_merge::{self, pick};
use crate::note::emit::Field;
use crate::note::keys::Syncing;
use crate::note::{Frontmatter, Note, Value, keys};
use crate::text::date;

const BOM: &str = "\u{feff}";

/// Without a `base`, both sides added the file, and only notes with the same body are one note.
pub fn note(base: Option<&[u8]>, ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    fn parts(bytes: &[u8]) -> Option<(&str, &str)> {
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))?;
        let text = text.strip_prefix(BOM).unwrap_or(text);
        Some(text.split_at(Frontmatter::skip(text)))
    }
    let bom = if theirs.starts_with(BOM.as_bytes()) { BOM } else { "" };
    let (ours, theirs) = (parts(ours)?, parts(theirs)?);
    let base = match base {
        Some(base) => parts(base)?,
        None => (ours.1 == theirs.1).then_some(("", ours.1))?,
    };
    let front = front(base.0, ours.0, theirs.0)?;
    let body = line_merge::merge(base.1, ours.1, theirs.1)?;
    let gap = if front.is_empty() || body.is_empty() || front.ends_with('\n') { "" } else { "\n" };
    Some([bom, &front, gap, &body].concat().into_bytes())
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
    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let merge = |ours: &[u8]| super::note(Some(base.as_bytes()), ours, theirs.as_bytes());
        let once = merge(ours.as_bytes())?;
        // A sync that is killed before it records its base merges the result again.
        assert!(merge(&once).is_none_or(|twice| twice == once));
        String::from_utf8(once).ok()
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
