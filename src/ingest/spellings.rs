//! The spellings of one name: any case, `OrderItem`, `order_item`, and the plural.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::text::words::name_parts;
use crate::text::{fold_case, is_unspaced, plural};

/// In lower case. `C++` and `C#` keep their marks.
fn words(name: &str) -> Vec<String> {
    name_parts(name).map(|part| fold_case(part).into_owned()).collect()
}

/// `word`, which ends `name`, and what its singular or plural may be.
fn numbers(word: &str, name: &str) -> Vec<String> {
    // `HTTPS` is no plural.
    let singulars = plural::singulars(word).filter(|_| name.ends_with(char::is_lowercase));
    [word.to_owned()].into_iter().chain(singulars).chain(plural::plurals(word)).collect()
}

/// Whether two names differ at most in case, separators and number.
pub fn same_topic(a: &str, b: &str) -> bool {
    let (first, second) = (words(a).concat(), words(b).concat());
    if first.is_empty() {
        return a == b;
    }
    first.chars().next() == second.chars().next()
        && numbers(&first, a).contains(&second)
        && numbers(&second, b).contains(&first)
}

/// Finds any spelling of some names, as a word or as a part of an identifier.
pub struct Variants(Option<Regex>);

impl Variants {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let pattern = |name: &str| {
            let mut words = words(name);
            let mut endings = numbers(&words.pop()?, name);
            endings.sort_by_key(|ending| std::cmp::Reverse(ending.len()));
            let endings: Vec<String> = endings.iter().map(|word| regex::escape(word)).collect();
            let start = words.iter().map(|word| regex::escape(word) + r"[\s_./:'’-]{0,2}");
            Some(format!("{}(?:{})", start.collect::<String>(), endings.join("|")))
        };
        let patterns: Vec<String> = names.into_iter().filter_map(pattern).collect();
        let built = RegexBuilder::new(&patterns.join("|")).case_insensitive(true).build();
        Self(built.ok().filter(|_| !patterns.is_empty()))
    }

    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_edge = |at: usize| match (text[..at].chars().next_back(), text[at..].chars().next())
        {
            (Some(a), Some(b)) if a.is_alphabetic() && b.is_alphabetic() => {
                (a.is_lowercase() && b.is_uppercase()) || is_unspaced(a) || is_unspaced(b)
            }
            _ => true,
        };
        let all = self.0.iter().flat_map(|regex| regex.find_iter(text));
        all.map(|found| found.range()).filter(move |span| is_edge(span.start) && is_edge(span.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_separators_and_number_make_no_new_topic() {
        for (a, b) in
            [("OrderItem", "order items"), ("Retry policies", "retry_policy"), ("API", "APIs")]
        {
            assert!(same_topic(a, b) && same_topic(b, a), "{a}");
        }
        for (a, b) in [("HTTP", "HTTPS"), ("C++", "C#"), ("Plan", "Plane"), ("Go", "Good")] {
            assert!(!same_topic(a, b) && !same_topic(b, a), "{a}");
        }
    }

    #[test]
    fn variants_are_found_in_identifiers_but_not_inside_words() {
        let text = "order_items, newOrderItemList, ORDER-ITEM, reorder item, order itemised";
        let variants = Variants::of(["Order item"]);
        let found: Vec<&str> = variants.find(text).map(|span| &text[span]).collect();
        assert_eq!(found, ["order_items", "OrderItem", "ORDER-ITEM"]);
    }
}
