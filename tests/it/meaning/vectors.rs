//! Which vectors are made, in which order, and how long they last.

use std::fs;

use super::web::Thesaurus;
use crate::harness::{World, fixture, put, snapshot};
use crate::tiny_model;

/// Three paragraphs that each fill a window, and start with `name` and their number.
fn long(name: &str) -> String {
    (1..=3).map(|part| format!("{name}{part} {}\n\n", "and so on ".repeat(50))).collect()
}

fn embed(world: &World) {
    world.memory(&["index", "--embed"]).ok();
}

fn vector_files(world: &World) -> Vec<std::path::PathBuf> {
    let cache = world.home.join(".cache");
    let files = snapshot(&cache).into_keys().filter(|file| file.contains("/meaning-"));
    files.map(|file| cache.join(file)).collect()
}

#[test]
fn each_word_is_embedded_once_behind_its_title_with_openings_first_and_conversations_last() {
    let world = World::plain(&[
        ("a.md", &format!("---\ntype: conversation\nsession: s\n---\n# Talk\n\n{}", long("talk"))),
        ("b.md", &format!("# Manual\n\n{}", long("manual"))),
        ("2026-05-11_short-one.md", "short"),
    ]);
    let thesaurus = Thesaurus::start(&world);
    embed(&world);
    let windows = thesaurus.windows();
    let start = |window: &String| window.split(" and").next().unwrap().replace('\n', ": ");
    let mut starts: Vec<String> = windows.iter().map(start).collect();
    starts[..2].sort();
    let expected = "Manual: manual1, short one: short, Manual: manual2, Manual: manual3, \
        Talk: talk1, Talk: talk2, Talk: talk3";
    assert_eq!(starts.join(", "), expected);
    assert_eq!(windows.concat().matches("and so on").count(), 6 * 50);
}

#[test]
fn the_end_of_a_long_paragraph_is_found_and_shown() {
    let filler = "Nothing much happened that day. ".repeat(200);
    let world = World::plain(&[
        ("a.md", &format!("# Diary\n\n{filler}Then the ferry came.\n")),
        ("b.md", &format!("# Log\n\n{}We had tea.\n\n{}", long("before"), "x ".repeat(400))),
    ]);
    Thesaurus::start(&world);
    assert_eq!(world.found(&["boat", "--semantic"]), ["Diary"]);
    assert_eq!(world.json(&["query", "drink"])["results"][0]["line"], 7);
}

#[test]
fn an_edit_or_a_move_costs_only_the_windows_that_changed() {
    let world = World::plain(&[("a.md", &format!("# Manual\n\n{}", long("part")))]);
    let thesaurus = Thesaurus::start(&world);
    embed(&world);
    fs::rename(world.vault.join("a.md"), world.vault.join("b.md")).unwrap();
    world.write(
        "b.md",
        format!("---\ntags: [x]\n---\n{}", world.read("b.md").replace("part3", "ferry")),
    );
    embed(&world);
    assert_eq!(thesaurus.windows().len(), 4);
    assert_eq!(world.found(&["boat"]), ["Manual"]);
}

#[test]
fn raw_sources_keep_their_vectors_while_notes_change() {
    let world = World::new("wiki");
    world.add(&["Break", "Have tea.", "concept"]);
    world.write("raw/field.md", "A ferry.");
    let thesaurus = Thesaurus::start(&world);
    assert_eq!(world.found(&["boat", "--raw", "--semantic"]), ["field"]);
    world.write("wiki/concepts/totals.md", "Count in cents.");
    embed(&world);
    assert_eq!(world.found(&["boat", "--raw"]), ["field"]);
    assert_eq!(thesaurus.windows().len(), 3);
}

#[test]
fn damaged_vectors_are_made_again_and_those_of_the_last_release_are_cleared() {
    let world = World::plain(&[("a.md", "ferry"), ("b.md", "tea")]);
    Thesaurus::start(&world);
    embed(&world);
    let (expected, file) = (world.json(&["query", "boat"]), vector_files(&world).remove(0));
    put(file.with_file_name("meaning-0123456789abcdef"), "agent-notes cache 0000000000000000");
    for at in [0, 60, 110, fs::read(&file).unwrap().len() - 1] {
        let mut bytes = fs::read(&file).unwrap();
        bytes[at] ^= 1;
        put(&file, bytes);
        assert_eq!(world.json(&["query", "boat", "--semantic"]), expected);
    }
    assert_eq!(vector_files(&world), [file]);
}

/// The fixture was written by an earlier build. If this fails, every user waits for new vectors
/// after the upgrade: where that is meant, raise `windows::VERSION` and bless a new fixture.
#[test]
fn vectors_outlive_the_build_that_made_them() {
    let mut world = World::plain(&[("a.md", "# Crossing\n\nTake the ferry.\n")]);
    let model = world.top.join("model");
    tiny_model::write(&model, 1);
    world.set("AGENT_NOTES_MODEL", model.to_str().unwrap());
    embed(&world);
    let file = vector_files(&world).remove(0);
    let stored = fixture("vectors").join(file.file_name().unwrap());
    if !stored.exists() && std::env::var_os("AGENT_NOTES_BLESS").is_some() {
        put(&stored, fs::read(&file).unwrap());
    }
    fs::copy(stored, &file).unwrap();
    world.run(&["config", "set", "search.semantic", "true"]).ok();
    let report = world.json(&["query", "Crossing Take the ferry.", "--explain"]);
    assert!(report["results"][0]["explanation"]["cosine"].as_f64().unwrap() > 0.99);
}
