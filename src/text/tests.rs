//! Line ends, and the odd texts that the property tests of every parser and edit are made of.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{decode, line_ends};

/// `PROPTEST_CASES` asks for more.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Scraps of markdown and YAML, with every line end, and letters of several bytes.
pub fn odd_text() -> impl Strategy<Value = String> {
    let pieces = "\r¦\n¦\n¦\n\n¦\r\n¦\r\r¦---\n¦---\r¦---¦# ¦## ¦### ¦## Related¦## Sources¦## T (2027-01-01)¦\
        ## Update 2027-01-01¦- ¦1. ¦  ¦    ¦\t¦> ¦[[¦]]¦[[a]]¦[[a#b|c]]¦[x](¦[x](a.md#b)¦<¦>¦)¦!¦|¦\\¦#¦ ^¦[^1]¦[d]: /x¦\
        ```¦`¦$¦%%¦<!--¦===¦*¦é¦日本¦İ¦ß¦\u{301}¦\u{a0}¦\u{2028}¦\u{85}¦\u{feff}¦😀¦ ¦a¦b¦a: ¦tags: ¦title: ¦[¦]¦{¦,¦\"¦'¦: ¦::¦?¦\
        Some text. ¦No.¦Referenced from source:";
    let pieces = prop::sample::select(pieces.split('¦').collect::<Vec<_>>());
    let text = |most| prop::collection::vec(pieces.clone(), 0..most).prop_map(|it| it.concat());
    prop_oneof![text(40), (text(10), text(30)).prop_map(|(a, b)| format!("---\na: {a}\n---\n{b}"))]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_edit_gets_the_line_ends_back_and_keeps_every_line(old in odd_text(), more in odd_text()) {
        let (text, encoding) = decode(old.as_bytes());
        prop_assert!(!line_ends::has_lone_cr(&text));
        prop_assert_eq!(encoding.encode(&text, old.as_bytes()), Some(old.clone().into_bytes()));
        let edited = format!("x{}{text}", line_ends::unix(&more));
        let saved = encoding.encode(&edited, old.as_bytes()).unwrap();
        let read = decode(&saved).0;
        prop_assert_eq!(line_ends::unix(&read), line_ends::unix(&edited));
    }
}
