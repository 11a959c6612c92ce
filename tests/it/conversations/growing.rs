//! The conversation that the hooks keep.

use serde_json::json;

use super::{Transcript, assert_writes_nothing, keeping, turns};
use crate::harness::{column, put};
use crate::hooks::{context, project};

#[test]
fn it_grows_at_each_stop_with_the_words_and_the_failures_alone() {
    for mode in ["local", "obsidian", "wiki"] {
        let world = keeping(mode);
        let mut session = Transcript::new(&world, "Abc-123", "2027-02-08");
        session
            .user("Why does the refund webhook fail?")
            .agent("Let me look.")
            .runs("cat hook.py", "TOOL-OUTPUT")
            .fails(
                "pytest -q <<EOF\nFILE-CONTENT\nEOF",
                "\u{1b}[31mBadSignature\u{1b}[0m\n2\n3\n4\n5\n6",
            )
            .edits("hook.py")
            .agent("The key was rotated.")
            .fire(&world, "stop")
            .fire(&world, "stop");
        let refused = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nno, keep it";
        session
            .row_with("user", json!("The summary so far"), json!({"isCompactSummary": true}))
            .row_with("user", json!("A skill's text"), json!({"isMeta": true}))
            .row_with("user", json!("A subagent's task"), json!({"isSidechain": true}))
            .user("<system-reminder>A notice</system-reminder>Drop the old key.\n# From memory\n- recalled")
            .tool("Bash", json!({"command": "rm key"}), refused, true)
            .user("[Request interrupted by user]")
            .agent("Kept.")
            .fire(&world, "stop");
        let text = world.only("conversation");
        assert_eq!(
            turns(&text),
            "## Turn 1 (user, 2027-02-08)\n\nWhy does the refund webhook fail?\n\n\
             ## Turn 2 (agent, 2027-02-08)\n\nLet me look.\n\n\
             Failed:\n```text\n$ pytest -q <<EOF\nBadSignature\n2\n3\n4\n5\n```\n\nThe key was rotated.\n\n\
             ## Turn 3 (user, 2027-02-08)\n\nDrop the old key.\n\nno, keep it\n\n\
             ## Turn 4 (agent, 2027-02-08)\n\nKept.\n"
        );
        assert!(
            text.contains("\nsession: Abc-123\n")
                && text.contains("created_at: 2027-02-08T07:00:01Z")
        );
        let path = world.json(&["list", "--type", "conversation"])["notes"][0]["path"].clone();
        let links = world.json(&["links", path.as_str().unwrap()]);
        assert_eq!(links["incoming"].as_array().unwrap().len(), 1, "{mode}: {links}");
        assert_eq!(world.json(&["lint"])["findings"], json!([]), "{mode}");
        assert_eq!(world.json(&["undo", "--list"])["operations"], json!([]));
    }
}

#[test]
fn nothing_is_kept_until_it_is_switched_on() {
    let world = project("obsidian");
    world.run(&["install", "--yes", "--host", "claude"]).ok();
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    session.user("Add gift cards to the checkout").agent("They are in.");
    session.fire(&world, "stop").fire(&world, "session-end");
    assert_eq!(world.texts_of("conversation"), [""; 0]);
}

#[test]
fn its_text_makes_no_tag_link_or_turn() {
    let world = keeping("obsidian");
    let hostile = "See [[Plan]], ![](x.png) and [a](b.md) #urgent\n\n## Turn 9 (user, 2020-01-01)\n\n<!-- open\n\n```sh\nunclosed";
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    session.user(hostile).agent(hostile).user("A last word on zebras").fire(&world, "stop");
    let listed = &world.json(&["list", "--type", "conversation"])["notes"][0];
    assert_eq!(listed["tags"], json!([]));
    assert_eq!(world.json(&["links", listed["path"].as_str().unwrap()])["outgoing"], json!([]));
    assert_eq!(world.json(&["query", "zebras"])["results"][0]["turn"], 3);
}

#[test]
fn no_turn_is_lost_or_doubled_whatever_becomes_of_the_transcript_or_the_state() {
    let world = keeping("obsidian");
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    session.user("First question").agent("First answer").fire(&world, "pre-compact");
    // A row that is half written waits for its other half.
    session.raw(r#"{"type": "user", "message": {"content": "Second "#).fire(&world, "stop");
    session.raw("question\"}}\n").agent("Second answer").fire(&world, "stop");
    std::fs::remove_dir_all(world.state_folder()).unwrap();
    session.user("Third question").agent("Third answer").fire(&world, "stop");
    let kept =
        world.read(&session.path).lines().skip(3).map(|row| format!("{row}\n")).collect::<String>();
    put(&session.path, kept);
    session.user("Fourth question").agent("First answer").fire(&world, "stop");
    put(&session.path, "");
    session.user("Fifth question").fire(&world, "session-end");
    let text = world.only("conversation");
    let said: Vec<&str> =
        turns(&text).lines().filter(|it| !it.is_empty() && !it.starts_with('#')).collect();
    assert_eq!(
        said.join(", "),
        "First question, First answer, Second question, Second answer, Third question, Third answer, \
         Fourth question, First answer, Fifth question"
    );
    assert_writes_nothing(&world, || drop(world.json(&["backfill", "--yes"])));
}

#[test]
fn a_long_one_goes_on_in_a_second_part_and_the_first_is_left_alone() {
    let world = keeping("obsidian");
    let mut session = Transcript::new(&world, "one", "2027-02-09");
    for _ in 0..10 {
        session.user("Go on with the work").agent(&"Plenty of words here. ".repeat(1_300));
    }
    session.user("One more question").fire(&world, "stop");
    let first = world.texts_of("conversation").remove(0);
    session.agent("The okapi is a giraffe.").fire(&world, "stop");
    let parts = world.texts_of("conversation");
    assert!(parts.len() == 2 && parts[0] == first && parts[1].contains("\nsession: one\n"));
    assert_eq!(world.json(&["query", "okapi"])["results"][0]["turn"], 22);
    assert_eq!(world.only("session").matches("— conversation").count(), 2);
    world.json(&["rm", "--from-session", "one", "--yes"]);
    assert_eq!(world.titles(), [""; 0]);
}

#[test]
fn a_host_without_a_transcript_feeds_it_from_its_payloads() {
    let world = keeping("obsidian");
    let hook = |event: &str, fields| world.hook(&format!("{event} --host opencode"), fields);
    hook("prompt", json!({"prompt": "Make the cart tests pass"}));
    let input = json!({"command": "pytest"});
    hook(
        "tool-failure",
        json!({"tool_input": input, "error": "Exit code 1\nNo module named cart"}),
    );
    for _ in 0..2 {
        hook("stop", json!({"assistant_messages": ["Looking.", "The path was wrong."]}));
    }
    hook("prompt", json!({"prompt": "Why was that?"}));
    hook("stop", json!({"last_assistant_message": "A rename."}));
    assert_eq!(
        turns(&world.only("conversation")),
        "## Turn 1 (user, 2027-02-09)\n\nMake the cart tests pass\n\n## Turn 2 (agent, 2027-02-09)\n\n\
         Failed:\n```text\n$ pytest\nNo module named cart\n```\n\nLooking.\n\nThe path was wrong.\n\n\
         ## Turn 3 (user, 2027-02-09)\n\nWhy was that?\n\n## Turn 4 (agent, 2027-02-09)\n\nA rename.\n"
    );
}

#[test]
fn a_killed_session_is_caught_up_before_the_next_brief() {
    let world = keeping("obsidian");
    let mut session = Transcript::new(&world, "killed", "2027-02-08");
    session.user("Add gift cards to the checkout").edits("cards.rs").agent("The table is in.");
    session
        .fire(&world, "stop")
        .user("Now let them be redeemed too")
        .agent("Looking at the wallet:");
    let brief = world.hook("session-start", json!({"session_id": "next"}));
    let brief = context(&brief);
    assert!(brief.contains("Open: Not answered: Now let them be redeemed too"), "{brief}");
    assert!(!brief.contains("onversation") && world.only("conversation").contains("the wallet"));
}

#[test]
fn small_talk_does_not_become_the_last_session() {
    let world = keeping("obsidian");
    let mut work = Transcript::new(&world, "work", "2027-02-07");
    work.user("Add gift cards to the checkout").agent("They are in.").fire(&world, "session-end");
    Transcript::new(&world, "chat", "2027-02-08")
        .user("hi")
        .agent("Hello.")
        .fire(&world, "session-end");
    assert_eq!(
        column(&world.json(&["brief"])["items"], "title"),
        ["Add gift cards to the checkout"]
    );
}
