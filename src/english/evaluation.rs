//! Precision and recall on the model-labelled sets, and what must hold for any text at all.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

/// A case's split, its label, and the answer given. `Null` is "nothing".
type Outcome = (Value, Value, Value);

/// Prints precision and recall for each split, and checks both against their floors.
fn assert_scores(name: &str, outcomes: &[Outcome], exact: bool, floors: (f64, f64)) {
    for split in ["dev", "test"] {
        let cases = || outcomes.iter().filter(|(of, ..)| of == split);
        let given = cases().filter(|(.., answer)| !answer.is_null()).count();
        let wanted = cases().filter(|(_, label, _)| !label.is_null()).count();
        let right = cases()
            .filter(|(_, label, answer)| {
                !label.is_null() && !answer.is_null() && (!exact || label == answer)
            })
            .count();
        let (precision, recall) = (right as f64 / given as f64, right as f64 / wanted as f64);
        println!(
            "{name}, {split}: precision {precision:.3} ({right}/{given}), recall {recall:.3} ({right}/{wanted})"
        );
        assert!(
            precision >= floors.0 && recall >= floors.1,
            "{name} fell below {floors:?} on {split}"
        );
    }
}

#[test]
fn conflicts_keep_their_precision_and_recall() {
    let pairs: Vec<Value> =
        serde_json::from_str(include_str!("../../tests/data/conflict-pairs.json")).unwrap();
    let read =
        |note: &Value| Text::new(note["title"].as_str().unwrap(), note["body"].as_str().unwrap());
    let outcome = |pair: &Value| {
        let label = if pair["label"] == "none" { Value::Null } else { pair["label"].clone() };
        (pair["split"].clone(), label, json!(conflict(&read(&pair["old"]), &read(&pair["new"]))))
    };
    let outcomes: Vec<Outcome> = pairs.iter().map(outcome).collect();
    assert_scores("any conflict", &outcomes, false, (0.89, 0.91));
    assert_scores("exact conflict", &outcomes, true, (0.75, 0.77));
}

#[test]
fn captures_keep_their_precision_and_recall() {
    let prompts: Vec<Value> =
        serde_json::from_str(include_str!("../../tests/data/prompts.json")).unwrap();
    let outcome = |case: &Value| {
        let kind = captures(case["prompt"].as_str().unwrap()).first().map(|capture| capture.kind);
        (case["split"].clone(), case["capture"].clone(), json!(kind))
    };
    let outcomes: Vec<Outcome> = prompts.iter().map(outcome).collect();
    assert_scores("any capture", &outcomes, false, (0.95, 0.78));
    assert_scores("exact capture", &outcomes, true, (0.88, 0.72));
}

fn any_text() -> impl Strategy<Value = String> {
    let pieces = "remember that |I'm |never |we decided |to |use |not |Go |8081|. |, |: |\n|\r\n|\n\n|- |1. |```|`|\"|’|<a>|</a>|é|İ|日本|\u{301}|    |\t|[x]: y|> ";
    let piece = prop_oneof![
        6 => prop::sample::select(pieces.split('|').collect::<Vec<_>>()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn splitting_drops_only_white_space(text in any_text()) {
        let visible = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(visible(&statements(&text).concat()), visible(&text));
    }

    #[test]
    fn judgements_are_consistent_on_any_text(a in any_text(), b in any_text()) {
        let note = Text::new(&a, &b);
        prop_assert!(matches!(conflict(&note, &note), None | Some(Relation::Overlap)));
        prop_assert!(!(restates(&a, &b) && negates(&a, &b)));
        prop_assert!(!negates(&a, &a));
        prop_assert!(same_statement(&a, &a));
        prop_assert_eq!(same_statement(&a, &b), same_statement(&b, &a));
        prop_assert!(captures(&a).iter().all(|capture| !capture.text.contains('\n')));
        prop_assert!(known_tags(&a).len() <= a.len());
        prop_assert!(similar_groups(&[&a, &b, &a], 0.6, 2).iter().all(|group| group.contains(&2)));
    }
}
