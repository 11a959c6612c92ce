//! Whether a preference repeats or negates an earlier one. No pair does both.

use foldhash::HashSet;

use super::reading::{Clause, ClauseWord, Key, Polarity, WordKind, key};

/// Ways of saying that something is wanted, which leave the preference itself the same.
const WANTING: &str = "prefer prefers preferred preference preferably like likes love want wants \
    favour favor keep kept write give add adding include including try stick generally general \
    usually user ensure";

/// Whether `new` is the same preference as `old`, in similar words.
pub fn restates(old: &str, new: &str) -> bool {
    let (old, new) = (Wish::new(old), Wish::new(new));
    old.has_subject_of(&new) && old.denied == new.denied && old.denials == new.denials
        // "pytest over nose" adds to "pytest over unittest".
        && (old.rejected.is_empty() || new.rejected.is_empty() || old.rejected == new.rejected)
}

/// Whether `new` asks for the plain opposite of `old`.
pub fn negates(old: &str, new: &str) -> bool {
    let (old, new) = (Wish::new(old), Wish::new(new));
    let reversed = !old.rejected.is_empty()
        && old.rejected.is_subset(&new.keys)
        && new.rejected.is_subset(&old.keys)
        && !new.rejected.is_empty()
        && old.rejected.is_disjoint(&new.rejected);
    if old.has_subject_of(&new) {
        // One more word makes an exception, and the rule stands.
        old.keys == new.keys && old.denials.abs_diff(new.denials) == 1
    } else {
        reversed
    }
}

struct Wish {
    /// What is asked for or against, without the rejected side of a choice.
    terms: Vec<ClauseWord>,
    keys: HashSet<Key>,
    denied: HashSet<Key>,
    denials: usize,
    rejected: HashSet<Key>,
}

impl Wish {
    fn new(text: &str) -> Self {
        let mut terms = Clause::new(text, WANTING).terms;
        let with = |terms: &[ClauseWord], polarity| -> Vec<Key> {
            terms.iter().filter(|term| term.polarity == polarity).map(|term| term.key).collect()
        };
        let (denied, rejected) = (with(&terms, Polarity::Denied), with(&terms, Polarity::Rejected));
        terms.retain(|term| term.polarity != Polarity::Rejected);
        let keys: HashSet<Key> = terms.iter().map(|term| term.key).collect();
        let rejected = rejected.into_iter().filter(|key| !keys.contains(key)).collect();
        Self { terms, keys, denials: denied.len(), denied: denied.into_iter().collect(), rejected }
    }

    /// Whether the two are about one thing. One may add a word to four, but may not swap any.
    fn has_subject_of(&self, other: &Self) -> bool {
        let (short, long) =
            if self.keys.len() <= other.keys.len() { (self, other) } else { (other, self) };
        let extra = || long.terms.iter().filter(|term| !short.keys.contains(&term.key));
        let common = long.terms.iter().filter(|term| short.keys.contains(&term.key));
        !short.keys.is_empty()
            && short.keys.is_subset(&long.keys)
            && 4 * extra().count() <= short.keys.len()
            && extra().all(|term| term.kind == WordKind::Plain && term.polarity != Polarity::Denied)
            && (!(self.order_matters() || other.order_matters())
                || common.map(|term| term.key).eq(short.terms.iter().map(|term| term.key)))
    }

    /// As in "tabs in Python, spaces in Rust" and "test before you commit".
    fn order_matters(&self) -> bool {
        self.keys.contains(&key("before"))
            || self.terms.iter().filter(|term| term.kind != WordKind::Plain).count() > 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(pairs: &[(&str, &str)], expected: (bool, bool)) {
        for (a, b) in pairs {
            assert_eq!((restates(a, b), negates(a, b)), expected, "{a} / {b}");
            assert_eq!((restates(b, a), negates(b, a)), expected, "{b} / {a}");
        }
    }

    #[test]
    fn similar_words_restate() {
        let pairs = [
            ("Prefer short answers", "I prefer answers to be short"),
            ("Prefer short answers", "Please keep your replies concise."),
            ("No emojis in commits", "Don't use emojis in commits"),
            ("Indent with 2 spaces", "Always indent with two spaces"),
            ("Prefer tabs", "Use tabs instead of spaces"),
            ("Use Go", "I prefer Go"),
        ];
        assert_all(&pairs, (true, false));
    }

    #[test]
    fn plain_negation_negates() {
        let pairs = [
            ("Use emojis in commits", "Don’t use emojis in commits"),
            ("Use emojis in commits", "never use emojis in commits"),
            ("Use emojis in commits", "No emojis in commits"),
            ("Use emojis in commits", "Stop using emojis in commits"),
            ("Prefer tabs over spaces", "Prefer spaces over tabs"),
            ("Prefer short answers", "Prefer long answers"),
        ];
        assert_all(&pairs, (false, true));
    }

    #[test]
    fn another_word_number_or_order_is_another_preference() {
        let pairs = [
            ("Use tabs", "Use spaces"),
            ("Use tabs", "Never use spaces"),
            ("Use tabs", "Use tabs in Makefiles"),
            ("Wrap lines at 80 columns", "Wrap lines at 100 columns"),
            ("Write one test a file", "Write two tests a file"),
            ("Lint before you test", "Test before you lint"),
            ("Tabs in Python and spaces in Rust", "Spaces in Python and tabs in Rust"),
            ("Never commit generated protobuf files", "Commit generated protobuf test files"),
            ("Prefer pytest over unittest", "Prefer pytest over nose"),
            ("", ""),
        ];
        assert_all(&pairs, (false, false));
    }
}
