//! `prune` and `restore`.

use super::{note, outgoing, travel};
use crate::harness::{World, column, snapshot};

#[test]
fn after_a_year_an_expired_note_is_archived_and_comes_back_with_its_links() {
    for mode in ["local", "obsidian", "wiki"] {
        let mut world = World::new(mode);
        let error = world.add(&["Webhook timeout", "The webhook timed out.", "error"]);
        world.add(&["Queue webhooks", "Because of [[Webhook timeout]].", "decision"]);
        let links = outgoing(&world, "Queue webhooks");
        travel(&mut world, 365);
        let before = snapshot(&world.folder);
        world.json(&["prune", "--dry-run"]);
        assert_eq!(snapshot(&world.folder), before);

        assert_eq!(column(&world.json(&["prune"])["archived"], "reason"), ["expired"]);
        assert_eq!(outgoing(&world, "Queue webhooks"), [format!("_archived/{}", links[0])]);
        assert_eq!(world.found(&["webhook"]), ["Queue webhooks"]);
        assert_eq!(world.titles(), ["Queue webhooks"]);
        assert_eq!(world.found(&["webhook", "--all"]).len(), 2);
        assert!(
            !world
                .read(if mode == "wiki" { "wiki/index.md" } else { "Index.md" })
                .contains("timeout")
        );

        assert_eq!(world.json(&["restore", &links[0]])["path"], error.to_str().unwrap());
        assert_eq!(outgoing(&world, "Queue webhooks"), links);
        assert!(column(&world.json(&["prune"])["archived"], "title").is_empty());
        assert_eq!(world.found(&["webhook"]).len(), 2);
        world.memory(&["restore", "Webhook timeout"]).fails(1, "is not archived");
    }
}

#[test]
fn prune_spares_what_is_used_salient_deliberate_or_unfading() {
    let mut world = World::new("obsidian");
    for (title, kind, keys) in [
        ("Capture", "decision", "auto: true"),
        ("Faded", "context", ""),
        ("Used", "context", ""),
        ("Salient", "task", "salience: 0.7"),
        ("Lesson", "lesson", ""),
        ("Preference", "preference", "auto: true"),
        ("Recipe", "recipe", "strength: 0.01"),
        ("Strong", "pattern", ""),
        ("S1", "summary", "ttl: permanent\ndecay: 1"),
        ("S2", "summary", "ttl: permanent\ndecay: 1"),
    ] {
        note(&world, &format!("Context/{title}"), kind, keys, "Text.");
    }
    world.memory(&["show", "Used"]).ok();
    travel(&mut world, 365);
    let pruned = world.json(&["prune", "--max-summaries", "1"]);
    assert_eq!(column(&pruned["archived"], "title"), ["Capture", "Faded", "S1"]);
}

#[test]
fn the_brief_finds_the_last_checkpoint_in_the_archive() {
    let mut world = World::new("obsidian");
    world.json(&["checkpoint", "Checkout rework", "--next", "Add retries"]);
    travel(&mut world, 30);
    assert_eq!(column(&world.json(&["prune"])["archived"], "title"), ["Checkout rework"]);
    assert!(world.memory(&["brief"]).out.contains("Checkout rework"));
}

#[test]
fn an_error_that_is_recalled_for_a_failure_starts_its_life_again() {
    let mut world = crate::hooks::project("obsidian");
    let quoted = "FATAL: remaining connection slots are reserved";
    let used = world.add(&["The pool runs dry", &format!("`{quoted}`: restart it."), "error"]);
    world.add(&["The disk fills up", "Rotate the logs of the pool.", "error"]);
    let written = world.read(&used);
    for day in [25, 50] {
        travel(&mut world, day);
        // The second time, the brief has told the note already.
        if day == 50 {
            world.hook("session-start", serde_json::json!({}));
        }
        world.hook("tool-failure", serde_json::json!({"tool_name": "Bash", "error": quoted}));
    }
    travel(&mut world, 79);
    assert_eq!(world.found(&["pool"]), ["The pool runs dry"]);
    assert_eq!(column(&world.json(&["prune"])["archived"], "title"), ["The disk fills up"]);
    assert_eq!(world.read(&used), written);
    travel(&mut world, 81);
    assert_eq!(column(&world.json(&["prune"])["archived"], "title"), ["The pool runs dry"]);
}
