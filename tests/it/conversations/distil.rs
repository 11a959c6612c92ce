//! Distilling, with a script in the model's place.

use serde_json::{Value, json};

use super::{Transcript, assert_writes_nothing, holders, keeping};
use crate::harness::{World, column, put, snapshot};
use crate::hooks::eventually;

const RULE: &str = "Webhook secrets must never be logged, not even in tests";
const CAUSE: &str = "The signature check failed because the signing key was rotated on Monday.";

/// A world whose model gives `answer`, and notes down what it is asked.
fn with_a_model(answer: Value) -> World {
    let world = keeping("obsidian");
    answers(&world, &format!("Here they are:\n```json\n{answer}\n```"));
    let folder = world.top.display();
    world.set_up("llm.command", &format!("cat >> '{folder}/asked'; cat '{folder}/answer'"));
    world
}

fn answers(world: &World, answer: &str) {
    put(world.top.join("answer"), answer);
}

fn prompts(world: &World) -> Vec<String> {
    let asked = std::fs::read_to_string(world.top.join("asked")).unwrap_or_default();
    asked.split("Task:\n").skip(1).map(str::to_owned).collect()
}

fn worked(world: &World, id: &str, day: &str) -> Transcript {
    let mut session = Transcript::new(world, id, day);
    session.user(&format!("Why does the refund webhook fail? {RULE}. I run the payments team."));
    session.agent(&format!("{}\n\n**{CAUSE}**", "I read through the webhook handler. ".repeat(30)));
    session
}

fn item(kind: &str, title: &str, quote: &str) -> Value {
    json!({"type": kind, "title": title, "body": format!("About {title} #tag [[link]]."), "quote": quote})
}

#[test]
fn only_notes_whose_quote_is_found_are_kept_and_each_links_to_its_turn() {
    let mut world = with_a_model(json!([
        item("lesson", "A rotated key breaks the webhook", CAUSE),
        item("rule", "Never log webhook secrets", RULE),
        item("fact", "Runs the payments team", "I run the payments team."),
        item("decision", "Made up", "We chose to drop all signature checks."),
        item("rule", "The agent's word is no rule", CAUSE),
        item("lesson", "Quoted too little", "the"),
        item("poem", "An unknown type", CAUSE),
        json!(7),
    ]));
    world.set_up("hooks.distil", "true");
    worked(&world, "one", "2027-02-08")
        .user("<private>Zorblat</private>")
        .fire(&world, "session-end");
    eventually(|| !world.texts_of("lesson").is_empty());
    let mut titles = column(&world.json(&["list", "--auto"])["notes"], "type");
    titles.sort();
    assert_eq!(titles, ["lesson", "memory", "preference"]);
    let lesson = world.only("lesson");
    assert!(lesson.contains("_conversation#Turn 2 (agent, 2027-02-08)|") && lesson.contains(CAUSE));
    assert_eq!(world.json(&["lint"])["findings"], json!([]));
    let brief = world.memory(&["brief"]).ok().out;
    assert!(
        brief.contains("A rotated key") && brief.contains("Never log") && !brief.contains("Turn 2")
    );
    assert_eq!(holders(&world.top, "zorblat"), [""; 0]);

    world.set("AGENT_NOTES_NOW", "2029-01-01T00:00:00Z");
    assert_eq!(world.json(&["prune"])["archived"], json!([]));
    let forgotten = world.json(&["rm", "--from-session", "one", "--yes"]);
    assert_eq!(forgotten["removed"].as_array().unwrap().len(), 5);
}

#[test]
fn it_is_off_unless_chosen_skips_short_sessions_and_reads_only_new_turns() {
    let world = with_a_model(json!([]));
    let mut session = worked(&world, "one", "2027-02-08");
    session.fire(&world, "session-end");
    Transcript::new(&world, "short", "2027-02-08").user("What time is it now?").agent("Noon.");
    world.json(&["backfill", "--yes"]);
    assert_eq!(prompts(&world).len(), 0);
    let said = world.memory(&["backfill", "--llm"]).fails(1, "--yes").err;
    assert!(said.contains("takes 1 call") && prompts(&world).is_empty(), "{said}");
    world.json(&["backfill", "--llm", "--yes"]);
    assert_writes_nothing(&world, || drop(world.json(&["backfill", "--llm", "--yes"])));

    for _ in 0..5 {
        session
            .user("And the queue?")
            .agent(&format!("{} It was full.", "I read the queue. ".repeat(1_500)));
    }
    world.json(&["backfill", "--llm", "--yes"]);
    let [first, second] = &prompts(&world)[..] else { panic!("{:?}", prompts(&world).len()) };
    assert!(first.contains(CAUSE) && !second.contains(CAUSE));
    assert!(second.len() < 52_000 && second.matches("It was full.").count() == 5);
}

#[test]
fn the_days_calls_are_capped_and_a_session_that_never_ended_is_caught_up() {
    let mut world = with_a_model(json!([]));
    world.set_up("hooks.distil", "true");
    world.set_up("hooks.distil_calls", "1");
    for id in ["one", "two"] {
        worked(&world, id, "2027-02-08").fire(&world, "stop");
    }
    let distilled =
        |world: &World| world.texts_of("conversation").concat().matches("distilled_to").count();
    world.hook("session-start", json!({"session_id": "three"}));
    eventually(|| distilled(&world) == 1);
    let report = world.json(&["backfill", "--llm", "--yes"]);
    assert_eq!((&report["calls"], &report["calls_put_off"]), (&json!(0), &json!(1)));
    world.set("AGENT_NOTES_NOW", "2027-02-10T08:00:00Z");
    world.hook("session-start", json!({"session_id": "four"}));
    eventually(|| distilled(&world) == 2);
    assert_eq!(prompts(&world).len(), 2);
}

#[test]
fn it_supersedes_a_capture_and_only_flags_what_a_person_wrote() {
    for is_captured in [true, false] {
        let mut new = item("lesson", "A rotated key breaks the webhook", CAUSE);
        new["replaces"] = json!(1);
        let world =
            with_a_model(json!([new, item("lesson", "A rotated key breaks the webhook", CAUSE)]));
        world.json(&["init"]);
        let old = format!(
            "---\ncreated_at: 2027-01-01\ntype: lesson\nauto: {is_captured}\n---\n\n# Clock drift\n\n\
             The refund webhook fails its signature check when the clock drifts.\n"
        );
        world.write("Lessons/old.md", &old);
        worked(&world, "one", "2027-02-08");
        world.json(&["index"]);
        let before = snapshot(&world.vault);
        let distilled = &world.json(&["backfill", "--llm", "--yes"])["distilled"];
        assert!(prompts(&world)[0].contains("1. (lesson) Clock drift: The refund webhook"));
        assert_eq!(distilled.as_array().unwrap().len(), 1);
        let bearing = if is_captured { "supersedes" } else { "contradicts" };
        assert_eq!(world.short(&distilled[0][bearing]), "Lessons/old.md");
        assert_eq!(world.read("Lessons/old.md") == old, !is_captured);
        assert_eq!(world.found(&["drifts"]).is_empty(), is_captured);
        world.json(&["undo"]);
        assert!(snapshot(&world.vault) == before);
    }
}

#[test]
fn a_later_session_of_one_backfill_sees_the_notes_of_an_earlier_one() {
    let world = with_a_model(json!([item("lesson", "A rotated key breaks the webhook", CAUSE)]));
    worked(&world, "one", "2027-02-01");
    worked(&world, "two", "2027-02-08");
    world.json(&["backfill", "--llm", "--yes"]);
    assert!(prompts(&world)[1].contains("1. (lesson) A rotated key breaks the webhook"));
    assert!(world.only("lesson").contains("session: 2027-02-01_one"));
}

#[test]
fn a_bad_answer_costs_nothing_but_its_call() {
    let world = with_a_model(json!([]));
    answers(&world, "I would rather not.");
    worked(&world, "one", "2027-02-08");
    world.memory(&["backfill", "--llm", "--yes"]).fails(1, "not a JSON list");
    assert!(!world.only("conversation").contains("distilled_to"));
}
