//! What is never stored, and what does not come back.

use serde_json::json;

use super::{Transcript, assert_writes_nothing, holders, keeping};
use crate::harness::put;

#[test]
fn private_text_and_secrets_are_stored_nowhere() {
    let world = keeping("obsidian");
    let ask = "Fix the invoice layout. <private>We decided to drop Zorblat.</private> DB_PASSWORD=zorblat-4471";
    let blocks =
        |texts: &[&str]| texts.iter().map(|it| json!({"type": "text", "text": it})).collect();
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    world.say(ask);
    let plan = json!({"plan": "# Layout\n\nMove the total. <private>Zorblat"});
    world.hook("tool", json!({"tool_name": "ExitPlanMode", "tool_response": plan}));
    let input = json!({"command": "mail <private>zorblat</private>"});
    world.hook(
        "tool-failure",
        json!({"tool_input": input, "error": "<private>zorblat</private> bounced"}),
    );
    assert_eq!(holders(&world.top, "zorblat"), [""; 0]);
    session
        .user(ask)
        .agent("Kept-1 <PRIVATE>Zorblat <private>Zorblat</private> Zorblat</Private> Kept-2")
        .row("user", blocks(&["Kept-3 <private>Zorblat", "Zorblat", "Zorblat</private> Kept-4"]))
        .agent("Kept-5 <private>Zorblat")
        .fire(&world, "pre-compact")
        .fails("pay zorblat", "Zorblat")
        .agent("Zorblat</private> Kept-6")
        .user("Kept-7 <private>Zorblat, and never closed")
        .agent("Kept-8")
        .fire(&world, "stop")
        .user("Kept-9 <private>Zorblat")
        .agent("Zorblat, between the two tags")
        .user("Zorblat</private> Kept-10")
        .runs("git commit -m x", "[main 1234abc] Pay <private>Zorblat</private> late")
        .fire(&world, "session-end");
    world.json(&["query", "invoice"]);
    let text = world.only("conversation");
    assert!((1..=10).all(|number| text.contains(&format!("Kept-{number}"))), "{text}");
    assert_eq!(holders(&world.top, "zorblat"), [""; 0]);
}

#[test]
fn a_command_leaves_private_text_out_and_refuses_a_tag_without_its_partner() {
    let world = keeping("wiki");
    let note = world
        .add(&["Late <private>Zorblat</private> payers", "Chase them. <private>Zorblat</private>"]);
    world.json(&["edit", note.to_str().unwrap(), "--body", "Chase <private>Zorblat</private>"]);
    world.json(&["edit", note.to_str().unwrap(), "--append", "Weekly. <private>Zorblat</private>"]);
    world.json(&["remember", "Does the books <private>for Zorblat</private>"]);
    world.memory(&["add", "Payers", "<private>Zorblat"]).fails(2, "without its partner");
    assert_eq!(holders(&world.top, "zorblat"), [""; 0]);
    let text = world.read(world.add(&["Logs", "The log prints `<private>` for a string."]));
    assert!(text.contains("for a string") && world.read(note).contains("Weekly."));
}

#[test]
fn no_argument_of_a_command_stores_private_text() {
    let world = keeping("wiki");
    put(world.cwd.join("returns.md"), "A refund goes back to the card that paid.\n");
    world.add(&["Payers", "Chase them.", "--tag", "late<private>zorblat</private>"]);
    for arguments in [
        "edit|Payers|--set|who=a shop <private>Zorblat</private>",
        "feedback|Payers|helpful|--reason|Paid <private>by Zorblat</private>",
        "profile|--set|job=books <private>for Zorblat</private>",
        "ingest|Returns <private>Zorblat</private>|Rules <private>Zorblat</private>|Refund|Stripe|policy|--source|returns.md",
        "compile|Refund|--confidence|medium|--body|Back to the card. <private>Zorblat</private>",
    ] {
        let ran = world.memory(&arguments.split('|').collect::<Vec<_>>()).ok();
        assert!(ran.err.contains("left out what is marked <private>"), "{arguments}");
    }
    assert_eq!(holders(&world.top, "zorblat"), [""; 0]);
}

#[test]
fn a_placeholder_is_no_private_tag() {
    let world = keeping("obsidian");
    let said = "Run ssh -i <private key> on the bastion.";
    assert!(world.read(world.add(&["Access", said])).contains(said));
    Transcript::new(&world, "one", "2027-02-09").user(said).agent("Done.").fire(&world, "stop");
    assert!(world.only("conversation").contains("private key> on the bastion."));
}

#[test]
fn a_forgotten_session_does_not_come_back_until_that_is_undone() {
    let world = keeping("obsidian");
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    session.user("Add gift cards to the checkout").agent("They are in.").fire(&world, "stop");
    world.json(&["rm", "--from-session", "2027-02-09_one", "--yes"]);
    assert_eq!(world.titles(), [""; 0]);
    std::fs::remove_dir_all(world.state_folder().join("hooks")).unwrap();
    assert_writes_nothing(&world, || {
        session.user("And let them be redeemed").agent("Redeemed.");
        session.fire(&world, "stop").fire(&world, "pre-compact").fire(&world, "session-end");
        world.json(&["backfill", "--yes"]);
    });
    world.json(&["undo"]);
    session.fire(&world, "stop");
    assert_eq!(world.only("conversation").matches("\n## Turn").count(), 4);
}

#[test]
fn a_conversation_that_was_deleted_by_hand_stays_deleted() {
    let world = keeping("obsidian");
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    session.user("Add gift cards to the checkout").agent("They are in.").fire(&world, "stop");
    std::fs::remove_dir_all(world.folder.join("Sessions/Conversations")).unwrap();
    session.user("And let them be redeemed").agent("Redeemed.").fire(&world, "stop");
    world.json(&["backfill", "--yes"]);
    assert_eq!(world.texts_of("conversation"), [""; 0]);
}

#[test]
fn what_was_said_where_a_rule_forbids_it_is_left_out() {
    let world = keeping("obsidian");
    world.set_up("hooks.off", "all@clients/**");
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    session.user("Add gift cards to the checkout").agent("They are in.");
    session.cwd = world.cwd.join("clients/acme");
    session.user("Look at the Zorblat contract").agent("Zorblat pays late.");
    session.cwd = world.cwd.clone();
    session.user("thanks").agent("Welcome.").fire(&world, "session-end");
    assert!(world.only("conversation").contains("Welcome."));
    assert_eq!(holders(&world.top, "zorblat"), [""; 0]);
}

#[test]
fn a_setting_limits_how_long_conversations_are_kept() {
    let mut world = keeping("obsidian");
    world.set_up("hooks.conversation_days", "30");
    for (id, day, animal) in [("old", "2027-01-20", "okapi"), ("new", "2027-02-08", "tapir")] {
        let mut session = Transcript::new(&world, id, day);
        session.user("Add gift cards to the checkout").agent(animal).edits("a.rs").agent("Added.");
        session.fire(&world, "session-end");
    }
    world.set("AGENT_NOTES_NOW", "2027-02-25T00:00:00Z");
    world.hook("session-start", json!({}));
    world.json(&["backfill", "--yes"]);
    assert!(world.only("conversation").contains("tapir"));
    assert_eq!(holders(&world.vault, "okapi"), [""; 0]);
    assert_eq!((world.texts_of("session").len(), world.findings("broken-link").len()), (2, 0));
}
