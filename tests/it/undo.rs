//! `undo`: which step it takes, and what it says.

use crate::harness::{World, column, put, snapshot};

#[test]
fn undo_names_its_files_and_keeps_what_it_takes_out() {
    let world = World::plain(&[("A.md", "[[B]]\n"), ("B.md", "[[./B#x]]\n")]);
    world.json(&["mv", "B", "Sub/C"]);
    let report = world.json(&["undo"]);
    let files = report["reverted"].as_array().unwrap().iter();
    let mut files: Vec<_> =
        files.map(|it| format!("{} {}", it["action"], world.short(&it["path"]))).collect();
    files.sort();
    assert_eq!(files, ["\"moved back\" B.md", "\"restored\" A.md"]);

    world.json(&["edit", "A", "--append", "Precious."]);
    let out = world.memory(&["undo"]).ok().out;
    assert!(out.contains("restored ") && out.contains("A.md") && out.contains("trash"), "{out}");
    let trash = snapshot(&world.vault.join(".agent-notes/trash"));
    assert!(trash.values().any(|bytes| bytes == b"[[B]]\n\nPrecious.\n"));
    let history = world.json(&["undo", "--list"]);
    assert_eq!(column(&history["undone"], "operation"), ["edit A", "mv B Sub/C"]);
    assert_eq!(history["operations"], serde_json::json!([]));
}

#[test]
fn undo_passes_over_no_step_that_reported_a_change() {
    for step in [&["lint", "--fix"][..], &["index"], &["init"]] {
        let world = World::new("obsidian");
        world.add(&["Keep me", "A fact."]);
        world.write("Hand.md", "Text.\n");
        world.json(step);
        assert_eq!(world.json(&["undo"])["undone"]["operation"], step.join(" "));
        assert_eq!(world.titles(), ["Hand", "Keep me"]);
        world.json(step);
        world.json(&["undo", "1"]);
        assert_eq!(world.titles(), ["Hand"]);
    }
}

#[test]
fn a_step_in_the_global_folder_is_the_last_one_only_where_it_was_made() {
    let mut world = World::new("obsidian");
    world.cd("code/blog").add(&["Post", "A fact."]);
    world.cd("code/shop").add(&["Cart", "A fact."]);
    world.add(&["Everywhere", "A rule.", "--global"]);
    assert_eq!(world.cd("code/blog").json(&["undo"])["undone"]["operation"], "add Post");
    for step in ["add Everywhere", "add Cart"] {
        assert_eq!(world.cd("code/shop").json(&["undo"])["undone"]["operation"], step);
    }
}

#[test]
fn a_damaged_record_is_not_passed_over() {
    let world = World::new("obsidian");
    world.add(&["First", "A fact."]);
    world.add(&["Second", "Another."]);
    let journal = world.home.join(".local/state/agent-notes/journal");
    let newest =
        snapshot(&journal).into_keys().find(|it| it.contains("/2-") && it.ends_with(".json"));
    put(journal.join(newest.unwrap()), "noise");
    assert!(world.memory(&["undo"]).ok().out.contains("damaged"));
    assert_eq!(world.titles(), ["First", "Second"]);
}

#[cfg(unix)]
#[test]
fn a_save_into_a_file_that_was_replaced_meanwhile_is_kept_by_a_later_command() {
    use std::io::Write;
    let world = World::plain(&[("A.md", "Old.\n"), ("B.md", "")]);
    let mut editor = std::fs::File::options().append(true).open(world.vault.join("A.md")).unwrap();
    world.json(&["edit", "A", "--append", "Ours."]);
    world.json(&["edit", "B", "--append", "More."]);
    editor.write_all(b"Theirs.\n").unwrap();
    assert!(
        world
            .memory(&["edit", "B", "--append", "Again."])
            .ok()
            .err
            .contains("A.md was also changed")
    );
    let private = world.vault.join(".agent-notes");
    assert_eq!(
        Vec::from_iter(snapshot(&private.join("trash")).into_values()),
        [b"Old.\nTheirs.\n"]
    );

    (0..20).for_each(|number| drop(world.json(&["edit", "B", "--set", &format!("n={number}")])));
    assert_eq!(snapshot(&private).keys().filter(|file| file.starts_with("replaced-")).count(), 17);
}
