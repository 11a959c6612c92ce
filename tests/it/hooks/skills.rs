//! The commands in the skills run as they are written, once their upper-case words are filled in.

use std::path::Path;

use super::project;
use crate::harness::{World, finish, put};

fn run_skill(world: &mut World, skill: &str, words: &[(&str, &str)]) {
    let binaries = Path::new(crate::harness::binary()).parent().unwrap();
    world.set("PATH", &format!("{}:/usr/bin:/bin", binaries.display()));
    let file =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("templates/skills/{skill}/SKILL.md"));
    let text = std::fs::read_to_string(file).unwrap();
    for block in text.split("```sh\n").skip(1).map(|rest| rest.split("\n```").next().unwrap()) {
        let script = words
            .iter()
            .fold(block.to_owned(), |script, (word, value)| script.replace(word, value));
        let mut shell = world.program("sh");
        shell.args(["-ec", &script]);
        let ran = finish(shell, b"");
        assert_eq!(ran.status, 0, "{script}\n{}{}", ran.out, ran.err);
    }
}

fn with_a_note() -> World {
    let world = project("obsidian");
    put(world.cwd.join("src/cart.rs"), "pub struct Cart;\n");
    world.add(&["Prices are floats", "They are doubles.", "decision"]);
    world
}

#[test]
fn remember_saves_supersedes_and_tidies() {
    let mut world = with_a_note();
    world.add(&["Spare", "Said twice."]);
    world.json(&["plan", "Checkout", "Rewrite it."]);
    let words = [
        ("TITLE", "Prices are cents"),
        ("TYPE", "decision"),
        ("FILES", "src/cart.rs"),
        ("NOTE", "Prices are floats"),
        ("DUPLICATE", "Spare"),
        ("SLUG", "pricing"),
        ("PREFERENCE", "Short commits"),
        ("PLAN", "Gift cards"),
    ];
    run_skill(&mut world, "remember", &words);
    assert_eq!(world.found(&["prices", "--type", "decision"]), ["Prices are cents"]);
    let titles = world.titles().join(", ");
    assert!(
        titles.contains("Short commits")
            && titles.contains("Gift cards")
            && !titles.contains("Spare")
    );
}

#[test]
fn consolidate_merges_the_group_that_the_brief_mentions() {
    let mut world = super::record::with_fading_notes();
    let words =
        [("SCOPE", "Context"), ("NOTE", "Cache fact 0"), ("NUMBER", "1"), ("TITLE", "The cache")];
    run_skill(&mut world, "consolidate", &words);
    assert_eq!(world.found(&["cache"]), ["The cache"]);
}

#[test]
fn the_agents_own_skill_searches_files_back_rates_and_checkpoints() {
    let mut world = with_a_note();
    let words = [
        ("WORDS", "prices"),
        ("PLACE", "Prices are floats:3"),
        ("NOTE", "Prices are floats"),
        ("TITLE", "How prices work"),
        ("TYPE", "context"),
        ("FILE", "src/cart.rs"),
    ];
    run_skill(&mut world, "agent-notes", &words);
    assert_eq!(world.json(&["resume"])["files"][0]["path"], "src/cart.rs");
    assert!(!world.json(&["links", "Prices are floats"])["incoming"][0].is_null());
}
