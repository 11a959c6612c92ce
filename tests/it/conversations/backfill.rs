//! `memory backfill`.

use serde_json::json;

use super::{Transcript, assert_writes_nothing, holders, keeping};
use crate::harness::{World, snapshot};
use crate::hooks::project;

fn past(world: &World, id: &str, day: &str, reply: &str) -> Transcript {
    let mut session = Transcript::new(world, id, day);
    session.user("Look at the refund webhook").edits("src/hook.py").agent(reply);
    session
}

#[test]
fn it_asks_writes_once_with_the_sessions_dates_and_is_one_step_to_undo() {
    for mode in ["local", "obsidian", "wiki"] {
        let world = project(mode);
        world.add(&["Prices are cents", "Floats drift.", "decision"]);
        past(&world, "one", "2026-11-03", "The key was rotated.");
        past(&world, "two", "2027-01-15", "The queue was full.");
        let before = snapshot(&world.folder);
        let asked = world.memory(&["backfill"]).fails(1, "--yes").err;
        assert!(
            asked.contains("2 of Claude Code") && asked.contains("2026-11-03 to 2027-01-15"),
            "{asked}"
        );
        world.memory(&["backfill", "--dry-run"]).ok();
        assert!(snapshot(&world.folder) == before);

        assert_eq!(world.json(&["backfill", "--yes"])["session_notes"], 2);
        let found = world.json(&["query", "rotated", "--type", "conversation"]);
        assert_eq!(found["results"][0]["date"], "2026-11-03");

        let listed = world.json(&["list", "--until", "2026-12-01"]);
        assert_eq!(listed["notes"].as_array().unwrap().len(), 2, "{mode}");
        assert!(world.memory(&["brief"]).ok().out.contains("The queue was full."));

        let filled = snapshot(&world.folder);
        assert_eq!(world.json(&["backfill"])["new"], 0);
        assert!(snapshot(&world.folder) == filled);
        world.json(&["undo"]);
        assert!(snapshot(&world.folder) == before, "{mode}");
    }
}

#[test]
fn hooks_and_backfill_go_on_from_each_other() {
    let world = keeping("obsidian");
    let mut session = past(&world, "one", "2027-02-08", "First.");
    world.json(&["backfill", "--yes"]);
    session.user("And then?").agent("Second.").fire(&world, "stop");
    session.user("And then?").agent("Third.");
    world.json(&["backfill", "--yes"]);
    session.fire(&world, "session-end");
    assert_eq!(world.only("conversation").matches("\n## Turn").count(), 6);
    assert_eq!(world.only("session").matches("- Goal").count(), 1);
    // The first run is undone too, though the session went on after it.
    world.json(&["undo"]);
    world.json(&["undo"]);
    assert!(world.only("conversation").contains("Second."));
}

#[test]
fn it_takes_this_projects_work_trees_and_no_other_project() {
    let mut world = project("obsidian");
    world.git(&["worktree", "add", "-q", "../shop-fix"]);
    world.git(&["worktree", "add", "-q", "../shop-gone"]);
    for (id, place) in
        ["shop-fix", "shop-gone", "shop/src", "shop/vendor/lib", "shop-two"].iter().enumerate()
    {
        world.cd(&format!("code/{place}"));
        if id >= 3 {
            world.git_init();
        }
        past(&world, &format!("s{id}"), "2027-02-01", &format!("Said in {place}."));
    }
    std::fs::remove_dir_all(world.top.join("code/shop-gone")).unwrap();
    assert_eq!(world.cd("code/shop").json(&["backfill", "--yes"])["found"], json!({"claude": 3}));
    let notes = world.texts_of("session");
    assert!(
        notes[0].contains("- Files: src/hook.py\n") && notes[1].contains("shop-gone"),
        "{notes:#?}"
    );
}

#[test]
fn it_takes_a_date_and_obeys_the_rules() {
    let mut world = project("obsidian");
    past(&world, "old", "2026-11-03", "Okapi.");
    past(&world, "new", "2027-02-01", "Tapir.");
    past(world.cd("code/shop/clients"), "secret", "2027-02-02", "Zorblat.");
    world.cd("code/shop").memory(&["backfill", "--since", "soon"]).fails(2, "is not a date");
    world.set_up("hooks.off", "all@shop");
    assert_writes_nothing(&world, || drop(world.json(&["backfill", "--yes"])));
    world.set_up("hooks.off", "all@clients/**");
    world.json(&["backfill", "--yes", "--since", "30d"]);
    assert!(world.only("conversation").contains("Tapir."));
    assert_eq!(holders(&world.vault, "zorblat"), [""; 0]);
}

#[test]
fn no_damaged_or_unknown_row_stops_it() {
    let world = project("obsidian");
    let mut session = Transcript::new(&world, "one", "2027-02-08");
    session.raw(b"\xff\xfe\0garbage\n[1, 2]\nnull\n{\"type\": \"future\", \"message\": {}}\n");
    session.user("Look at the refund webhook");
    session.raw("{\"type\": \"user\", \"timestamp\": 1e99, \"message\": {\"content\": [7, {\"type\": \"text\"}]}}\n");
    session.raw("{\"type\": \"user\", \"timestamp\": 9000000000000000000, \"message\": {\"content\": \"Later.\"}}\n");
    session.runs("cat big", &"x".repeat(9 << 20)).raw("[".repeat(5_000) + "\n");
    session.agent("The key was rotated.").raw("{\"type\": \"assis");
    Transcript::new(&world, "empty", "2027-02-08");
    std::fs::create_dir(session.path.with_file_name("folder.jsonl")).unwrap();
    world.json(&["backfill", "--yes"]);
    let text = world.only("conversation");
    assert!(text.contains("The key was rotated.") && !text.contains("1970"), "{text}");
}

#[test]
fn a_session_note_is_not_listed_after_the_conversation_that_it_quotes() {
    let world = project("obsidian");
    let mut session = Transcript::new(&world, "one", "2027-02-08");
    session.user("Look at the refund webhook").agent("The signing key expired.");
    session.runs("git commit -m x", "[main 1234abc] Rotate yearly").agent("It was the key.");
    world.json(&["backfill", "--yes"]);
    let types = |words| crate::harness::column(&world.json(&["query", words])["results"], "type");
    assert_eq!(types("signing key expired"), ["conversation"]);
    assert_eq!(types("yearly"), ["session"]);
}
