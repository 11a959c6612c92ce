//! Plans, checkpoints, summaries and the weekly upkeep.

use serde_json::{Value, json};

use super::{context, eventually, project};
use crate::harness::{World, column, snapshot};

fn count(world: &World, kind: &str) -> usize {
    column(&world.json(&["list", "--type", kind])["notes"], "title").len()
}

#[test]
fn an_approved_plan_becomes_one_decision_note() {
    let world = project("obsidian");
    let plan = json!({"plan": "# Gift cards\n\n1. Add a `cards` table.\n"});
    let approve =
        || world.hook("tool", json!({"tool_name": "ExitPlanMode", "tool_response": plan}));
    assert_eq!(approve()["systemMessage"], "agent-notes kept the plan: Gift cards");
    assert_eq!(approve(), Value::Null);
    assert!(world.memory(&["plan"]).ok().out.contains("`cards` table"));
    assert_eq!(count(&world, "decision"), 1);
}

#[test]
fn compaction_saves_a_checkpoint_that_the_next_brief_holds() {
    let world = project("obsidian");
    world.say("add gift cards to the checkout");
    world.edit_file("src/cards.rs");
    world.hook("stop", json!({"last_assistant_message": "The table is in; redemption is left."}));
    for _ in 0..2 {
        assert_eq!(world.hook("pre-compact", json!({})), Value::Null);
    }
    assert_eq!(count(&world, "checkpoint"), 1);
    assert_eq!(world.json(&["resume"])["files"][0]["path"], "src/cards.rs");
    let brief = world.hook("session-start", json!({"source": "compact"}));
    assert!(context(&brief).contains("redemption is left"));
}

#[test]
fn the_end_adds_one_summary_to_the_sessions_note() {
    let world = project("obsidian");
    let note = world.add(&["Morning", "Written by hand.", "session", "--session", "one"]);
    let turns =
        ["add [[gift]] cards to the checkout", "Looking.\n\nCards work now.", "thanks", "Welcome."];
    for _ in 0..2 {
        world.hook("session-end", json!({"transcript_path": world.transcript(&turns)}));
    }
    let text = world.read(note);
    assert!(text.contains("by hand") && text.matches("Cards work now.").count() == 1, "{text}");
    assert_eq!(count(&world, "session"), 1);
    assert_eq!(world.findings("broken-link"), [""; 0]);
}

#[test]
fn upkeep_backs_up_weekly_and_keeps_the_last_four() {
    let mut world = project("obsidian");
    world.set_up("hooks.upkeep", "true");
    world.add(&["Prices are cents", "Floats drift.", "decision"]);
    let backups = world.state_folder().join("backups");
    let days = || -> Vec<String> {
        let files = snapshot(&backups).into_keys().filter(|path| path.ends_with("cents.md"));
        files.map(|path| path.split('/').nth(1).unwrap()[5..].to_owned()).collect()
    };
    for day in ["03-01", "03-02", "03-08", "03-15", "03-22", "03-29"] {
        world.set("AGENT_NOTES_NOW", &format!("2027-{day}T08:00:00Z"));
        world.hook("session-start", json!({"session_id": day}));
        eventually(|| day == "03-02" || days().contains(&day.to_owned()));
    }
    eventually(|| days() == ["03-08", "03-15", "03-22", "03-29"]);
}

/// Three notes on one subject, two years later.
pub fn with_fading_notes() -> World {
    let mut world = project("obsidian");
    for number in 0..3 {
        let (title, body) =
            (format!("Cache fact {number}"), format!("The cart cache has shard {number}."));
        world.add(&[&title, &body, "context", "--tags", "cache", "--priority", "1"]);
    }
    world.set("AGENT_NOTES_NOW", "2029-03-01T08:00:00Z");
    world
}

#[test]
fn groups_are_mentioned_every_two_weeks_and_only_what_expired_is_pruned() {
    let mut world = with_fading_notes();
    let expired = world.add(&["Release freeze", "Until Friday.", "context", "--ttl", "1d"]);
    world.set_up("hooks.upkeep", "true");
    for (day, mentions) in [("03-10", true), ("03-11", false), ("03-24", true)] {
        world.set("AGENT_NOTES_NOW", &format!("2029-{day}T08:00:00Z"));
        let reply = world.hook("session-start", json!({"session_id": day}));
        assert_eq!(context(&reply).contains("1 group of fading notes"), mentions, "{day}: {reply}");
        eventually(|| !expired.exists());
    }
    assert_eq!(world.found(&["cache"]).len(), 3);
}

#[test]
fn another_sessions_plan_of_the_same_title_replaces_nothing() {
    let world = project("obsidian");
    for (session, step) in [("one", "Add cards."), ("two", "Drop MySQL.")] {
        let plan = json!({"plan": format!("# Implementation plan\n\n{step}\n")});
        let approved =
            json!({"session_id": session, "tool_name": "ExitPlanMode", "tool_response": plan});
        world.hook("tool", approved);
    }
    assert_eq!(count(&world, "decision"), 2);
}

#[test]
fn a_capture_is_briefed_and_goes_with_its_note() {
    let world = project("obsidian");
    world.say("Add a cart total to the page. Remember that the deploy window is on Fridays.");
    world.hook("stop", json!({"last_assistant_message": "The total is in."}));
    world.hook("session-end", json!({}));
    let brief = || world.memory(&["brief"]).ok().out;
    assert!(brief().contains("[context] The deploy window is on Fridays"), "{}", brief());
    world.memory(&["rm", "The deploy window is on Fridays", "--yes"]).ok();
    assert!(brief().contains("cart total") && !brief().contains("Fridays"), "{}", brief());
}

#[test]
fn a_capture_names_the_note_that_it_contradicts_and_can_be_reviewed() {
    let world = project("obsidian");
    world.say("We decided to use Redis for the job queue.");
    let told = world.say("We decided not to use Redis for the job queue.")["systemMessage"].clone();
    assert!(told.as_str().unwrap().contains("may contradict: We decided to use Redis"), "{told}");
    world.say("My name is Ada.");
    assert!(world.memory(&["list", "--auto"]).ok().out.contains("My name is Ada."));
}

#[test]
fn a_failure_recalls_only_its_own_error() {
    let world = project("obsidian");
    world.add(&["Install PyYAML", "ModuleNotFoundError: No module named 'yaml'", "error"]);
    world.add(&[
        "Old OpenSSL",
        "libssl.so.1: cannot open object: No such file or directory",
        "error",
    ]);
    let failed = |error: &str| {
        let input = json!({"command": "make"});
        let fields = json!({"tool_name": "Bash", "tool_input": input, "error": error});
        context(&world.hook("tool-failure", fields)).to_owned()
    };
    assert_eq!(failed("ModuleNotFoundError: No module named 'requests'"), "");
    assert_eq!(failed("ls: cannot open directory: No such file or directory"), "");
    assert!(failed("ModuleNotFoundError: No module named 'yaml'").contains("Install PyYAML"));
}

#[test]
fn what_hooks_write_never_pushes_the_users_steps_out_of_the_history() {
    let world = project("obsidian");
    let note = world.add(&["Prices are cents", "Floats drift.", "decision"]);
    for number in 0..201 {
        let plan = json!({"plan": format!("# Gift cards\n\nStep {number}.\n")});
        world.hook("tool", json!({"tool_name": "ExitPlanMode", "tool_response": plan}));
    }
    let history = world.json(&["undo", "--list"]);
    assert_eq!(history["operations"].as_array().unwrap().len(), 201);
    world.json(&["undo"]);
    assert!(!note.exists());
}
