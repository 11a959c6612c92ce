//! An edit on one side, while the other moves, merges or replaces its note.

use super::{Hub, pair, sync};
use crate::harness::{World, column, snapshot};

/// Runs `change` on one member and `edit` on another, with each of the two syncing first, and
/// hands `check` a member that has it all, and the report of the sync in which they met.
fn meeting(
    start: fn(&World),
    change: fn(&World),
    edit: fn(&World),
    check: impl Fn(&World, &serde_json::Value),
) {
    for edit_first in [false, true] {
        let hub = Hub::new();
        let a = hub.member("obsidian");
        start(&a);
        sync(&a);
        let b = hub.member("obsidian");
        change(&a);
        edit(&b);
        let (first, second) = if edit_first { (&b, &a) } else { (&a, &b) };
        sync(first);
        let report = sync(second);
        assert_eq!(sync(first)["pushed"], serde_json::json!([]));
        assert_eq!(sync(second)["pushed"], serde_json::json!([]));
        let shared = |world: &World| {
            let mut files = snapshot(&world.folder);
            files.remove("Index.md");
            files
        };
        assert!(shared(&a) == shared(&b), "the members differ");
        check(second, &report);
    }
}

fn two_notes(world: &World) {
    for title in ["Queue", "Alpha"] {
        world.write(format!("{title}.md"), format!("# {title}\n\n{title} text.\n"));
    }
}

fn append(world: &World) {
    world.json(&["edit", "Queue", "--append", "Redis needs 2 GB."]);
}

#[test]
fn an_edit_follows_its_note_and_not_the_name() {
    let swap = |a: &World| {
        a.json(&["mv", "Queue", "Ops/Jobs"]);
        a.json(&["mv", "Alpha", "Queue"]);
        a.write("Ops/Jobs.md", "# Queue\n\nQueue text, longer.\n");
    };
    meeting(two_notes, swap, append, |world, report| {
        assert_eq!(
            world.read("Ops/Jobs.md"),
            "# Queue\n\nQueue text, longer.\n\nRedis needs 2 GB.\n"
        );
        assert_eq!(world.read("Queue.md"), "# Alpha\n\nAlpha text.\n");
        assert_eq!(world.short(&report["followed"][0]["path"]), "Ops/Jobs.md");
        assert_eq!(report["conflicts"], serde_json::json!([]));
    });
}

#[test]
fn an_edit_never_lands_in_a_new_note_of_that_name() {
    let replace = |a: &World| a.write("Queue.md", "# Tickets\n\nThey wait in line.\n");
    meeting(two_notes, replace, append, |world, report| {
        let conflict = &report["conflicts"][0];
        let mut texts = ["path", "copy"].map(|key| world.read(world.short(&conflict[key])));
        texts.sort();
        let expected =
            ["# Queue\n\nQueue text.\n\nRedis needs 2 GB.\n", "# Tickets\n\nThey wait in line.\n"];
        assert_eq!(texts, expected);
    });
}

#[test]
fn a_move_that_cannot_be_told_is_a_conflict_and_a_deletion_is_reported() {
    let rewrite = |a: &World| {
        a.json(&["mv", "Queue", "Jobs"]);
        a.write("Jobs.md", "# Jobs\n\nAll new.\n");
    };
    meeting(two_notes, rewrite, append, |world, report| {
        assert_eq!(column(&report["conflicts"], "kind"), ["perhaps-moved"]);
        assert!(
            world.read("Queue.md").contains("Redis") && !world.read("Jobs.md").contains("Redis")
        );
    });
    meeting(
        two_notes,
        |a| drop(a.json(&["rm", "Queue"])),
        append,
        |world, report| {
            assert_eq!(world.short(&report["revived"][0]), "Queue.md");
        },
    );
}

#[test]
fn two_notes_that_want_one_name_are_both_kept() {
    let add = |b: &World| b.write("Jobs.md", "# Hiring\n\nTwo openings.\n");
    meeting(
        two_notes,
        |a| drop(a.json(&["mv", "Queue", "Jobs"])),
        add,
        |world, report| {
            assert_eq!(column(&report["conflicts"], "kind"), ["same-name"]);
            assert_eq!(world.titles(), ["Alpha", "Hiring", "Queue"]);
        },
    );
}

#[test]
fn links_written_meanwhile_are_mended_and_pushed_at_once() {
    let start = |a: &World| {
        two_notes(a);
        a.write("Hub.md", "See [[Queue]] now.\n");
    };
    let link = |b: &World| {
        b.write("Hub.md", "See [[Queue]] later.\n\nAnd [q](Queue.md).\n");
        b.write("New.md", "[[./Queue|It]]\n");
    };
    meeting(
        start,
        |a| drop(a.json(&["mv", "Queue", "Ops/Jobs"])),
        link,
        |world, report| {
            assert_eq!(report["conflicts"], serde_json::json!([]));
            assert_eq!(world.read("Hub.md"), "See [[Jobs]] later.\n\nAnd [q](Ops/Jobs.md).\n");
            assert_eq!(world.read("New.md"), "[[./Ops/Jobs|It]]\n");
        },
    );
}

fn fading(world: &World) {
    for (title, text) in [("Staging", "Port 80."), ("Queue", "## Limits\n\nPort 81.")] {
        let keys = format!(
            "created_at: 2027-02-0{}\ntype: context\nstrength: 0.2\ntags: [k]",
            title.len()
        );
        let salience = if title == "Staging" { "\nsalience: 0.6" } else { "" };
        let text =
            format!("---\n{keys}{salience}\n---\n\n# {title}\n\nThe pool is small.\n\n{text}\n");
        world.write(format!("Context/{title}.md"), text);
    }
}

fn consolidate(world: &World) {
    assert_eq!(world.json(&["consolidate", "--yes"])["groups"].as_array().unwrap().len(), 1);
}

const MERGED: &str = "Context/2027-02-09_staging.md";

#[test]
fn an_edit_follows_its_note_into_a_merged_one() {
    let edit = |b: &World| {
        b.json(&["edit", "Staging", "--append", "No backups.", "--tags", "late"]);
        b.write("Context/Queue.md", b.read("Context/Queue.md").replace("81", "82"));
        b.write("New.md", "[[Queue#Limits]] [[Queue#Queue]]\n");
    };
    meeting(fading, consolidate, edit, |world, report| {
        assert_eq!(report["conflicts"], serde_json::json!([]));
        let parts = "Port 80.\n\nNo backups.\n\n## Queue (2027-02-05)\n\nThe pool is small.\n\n### Limits\n\nPort 82.\n";
        let text = world.read(MERGED);
        assert!(text.contains(parts) && text.contains("[k, late]"), "{text}");
        assert!(world.read("_archived/Context/Queue.md").contains("82"));
        assert_eq!(world.titles(), ["New", "Staging"]);
        assert_eq!(
            world.read("New.md"),
            "[[2027-02-09_staging#Limits]] [[2027-02-09_staging#Queue (2027-02-05)]]\n"
        );
    });
}

#[test]
fn an_edit_with_no_place_in_the_merged_note_is_a_conflict() {
    let change = |a: &World| {
        consolidate(a);
        a.write(MERGED, a.read(MERGED).replace("81", "83"));
    };
    let edit =
        |b: &World| b.write("Context/Queue.md", b.read("Context/Queue.md").replace("81", "82"));
    meeting(fading, change, edit, |world, report| {
        assert_eq!(column(&report["conflicts"], "kind"), ["consolidated"]);
        assert!(world.read(world.short(&report["conflicts"][0]["copy"])).contains("Port 82."));
        assert!(world.read(MERGED).contains("Port 83."));
    });
}

#[test]
fn the_same_append_on_both_sides_counts_twice_unless_it_came_by_another_way() {
    let (_hub, a, b) = pair("- start\n");
    for world in [&a, &b] {
        world.json(&["edit", "Plan", "--append", "- again"]);
    }
    sync(&a);
    sync(&b);
    sync(&a);
    let twice = "- start\n- again\n- again\n";
    assert_eq!(a.read("Plan.md"), twice);
    a.json(&["edit", "Plan", "--append", "- copied"]);
    b.write("Plan.md", a.read("Plan.md"));
    sync(&a);
    sync(&b);
    assert_eq!(b.read("Plan.md"), format!("{twice}- copied\n"));
}
