//! How words and meaning make one score, and how `--explain` shows it.

use std::sync::atomic::Ordering;

use serde_json::Value;

use super::web::Thesaurus;
use crate::harness::World;

fn explanation(world: &World, query: &str, title: &str) -> Value {
    let report = world.json(&["query", query, "--explain"]);
    let result = report["results"].as_array().unwrap().iter().find(|it| it["title"] == title);
    result.unwrap()["explanation"].clone()
}

fn embedded(files: &[(&str, &str)]) -> (World, Thesaurus) {
    let world = World::plain(files);
    let thesaurus = Thesaurus::start(&world);
    world.memory(&["index", "--embed"]).ok();
    (world, thesaurus)
}

#[test]
fn meaning_counts_less_among_long_notes_unless_the_user_has_set_its_weight() {
    let long = "The ferry goes on and on. ".repeat(400);
    let (short_notes, _first) = embedded(&[("a.md", "The ferry."), ("b.md", "Tea.")]);
    let (long_notes, _second) =
        embedded(&[("a.md", &long), ("b.md", &long.replace("ferry", "tea"))]);
    let share = |world: &World| explanation(world, "boat", "a")["blend"]["share"].as_f64().unwrap();
    let default = short_notes.run(&["config", "get", "search.semantic_weight"]).ok().out;
    assert!((share(&short_notes) - default.trim().parse::<f64>().unwrap()).abs() < 1e-6);
    assert!(share(&long_notes) < share(&short_notes) - 0.1);
    for world in [&short_notes, &long_notes] {
        world.run(&["config", "set", "search.semantic_weight", "0.25"]).ok();
        assert_eq!(world.run(&["config", "get", "search.semantic_weight"]).ok().out, "0.25\n");
        assert_eq!(share(world), 0.25);
    }
}

#[test]
fn a_weight_of_nothing_or_all_gives_words_or_meaning_alone() {
    let (world, _thesaurus) = embedded(&[("a.md", "A ferry."), ("b.md", "Boat tea, tea and tea.")]);
    world.run(&["config", "set", "search.semantic_weight", "0"]).ok();
    assert_eq!(world.found(&["boat"]), ["b"]);
    world.run(&["config", "set", "search.semantic_weight", "1"]).ok();
    assert_eq!(world.found(&["boat"]), ["a", "b"]);
}

#[test]
fn an_error_message_or_an_identifier_finds_its_note_before_one_that_is_nearer_in_meaning() {
    let (world, _thesaurus) = embedded(&[
        (
            "log.md",
            "Over tea, more tea and a drink: `boat_crash_v2` said \"ship failure in dock 7\".",
        ),
        ("near.md", "A failure of a ship, or the crash of a boat in a dock."),
        ("other.md", "Count in cents."),
    ]);
    for query in ["boat_crash_v2", "Ship failure in dock 7"] {
        assert_eq!(world.found(&[query])[0], "log", "{query}");
    }
    assert_eq!(world.found(&["vessel outage"])[0], "near");
}

#[test]
fn a_note_without_vectors_is_ranked_by_its_words() {
    let (world, thesaurus) =
        embedded(&[("a.md", "A zebra had tea."), ("b.md", "An otter, in cents.")]);
    thesaurus.is_stalled.store(true, Ordering::SeqCst);
    world.write("new.md", "A zebra took the ferry.");
    world.write("weak.md", format!("A ferry. {}", "And so on. ".repeat(20)));
    world.write("other.md", "Nothing.");
    assert_eq!(world.found(&["ferry zebra"])[0], "new");
    assert_eq!(world.found(&["otter cents ferry"])[0], "b");
    assert!(explanation(&world, "ferry zebra", "new")["cosine"].is_null());
}

#[test]
fn the_parts_of_an_explanation_give_the_score() {
    let (world, _thesaurus) = embedded(&[
        (
            "a.md",
            "---\npriority: high\ntags: [sea]\n---\n# Ferry times\n\nThe ferry times change.\n",
        ),
        ("b.md", "Tea on a ship. See [[a]].\n"),
    ]);
    let number = |value: &Value| value.as_f64().unwrap();
    let numbers = |all: &Value| all.as_object().unwrap().values().map(number).collect::<Vec<_>>();
    for flag in ["--semantic", "--no-semantic", "--exact"] {
        let asked = ["query", "ferry times", "--context-tag", "sea", "--explain", flag];
        for result in world.json(&asked)["results"].as_array().unwrap() {
            let Value::Object(parts) = &result["explanation"] else { panic!("{result}") };
            let blend = &parts["blend"];
            let relevance = if flag == "--semantic" {
                let share = number(&blend["share"]);
                let bonus = if blend["verbatim"] == true { 1.0 } else { 0.0 };
                (1.0 - share) * number(&blend["words"]) + share * number(&blend["meaning"]) + bonus
            } else {
                numbers(&parts["words"]).iter().sum()
            };
            let factors =
                number(&parts["links"]) * numbers(&parts["factors"]).iter().product::<f64>();
            assert!((relevance * factors - number(&result["score"])).abs() < 1e-3, "{result}");
        }
        let text = world.memory(&asked).ok().out;
        assert!(text.contains("score ") && text.contains("× context 1.50"), "{text}");
    }
    assert_eq!(
        explanation(&world, "ferries zebra", "Ferry times")["matched"],
        serde_json::json!(["ferries"])
    );
    assert!(world.json(&["query", "ferry"])["results"][0].get("explanation").is_none());
}

#[test]
fn a_sources_files_are_found_by_meaning_as_results_and_as_evidence() {
    let world = World::new("wiki");
    crate::harness::put(world.cwd.join("port/a.md"), "Tea.\n");
    crate::harness::put(world.cwd.join("port/b.md"), "\n\nThe ferry.\n");
    world.memory(&["ingest", "port", "A port.", "Boat"]).ok();
    let _thesaurus = Thesaurus::start(&world);
    world.memory(&["index", "--embed"]).ok();
    let found = world.json(&["query", "boat", "--type", "raw"])["results"][0].take();
    assert_eq!((&found["source_file"], &found["source_line"]), (&"b.md".into(), &3.into()));
    let evidence = world.json(&["compile", "Boat"]);
    assert_eq!(crate::harness::column(&evidence["passages"], "text"), ["The ferry."]);
}
