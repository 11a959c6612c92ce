//! What the commands make of a note that is a conversation.

use serde_json::json;

use crate::harness::{World, column};

const CAUSE: &str = "The refund webhook fails because the signing key was rotated.";

fn with_a_conversation(mode: &str, project: &str) -> World {
    let world = World::new(mode);
    world.add(&["Prices are cents", "Floats drift.", "decision"]);
    let folder =
        if mode == "wiki" { "wiki/sessions/conversations" } else { "Sessions/Conversations" };
    world.write(
        format!("{folder}/2027-02-01_abc_conversation.md"),
        format!(
            "---\ncreated_at: 2027-02-01T09:00:00Z\ntype: conversation\nproject: {project}\nsession: abc\n---\n\n\
             # Conversation: Look at the orders\n\n## Turn 1 (user, 2027-02-01)\n\nLook at the orders.\n\n\
             ## Turn 2 (agent, 2027-02-02)\n\n```\n## Turn 9 (user, 2020-01-01)\n```\n\n{CAUSE}\n\n{CAUSE}\n"
        ),
    );
    world
}

#[test]
fn a_passage_comes_with_its_date_and_speaker_and_after_a_written_note() {
    let world = with_a_conversation("obsidian", "shop");
    let asked = ["query", "refund webhook signing key"];
    let found = &world.json(&asked)["results"][0];
    let said = (&found["turn"], &found["speaker"], &found["date"]);
    assert_eq!(said, (&json!(2), &json!("agent"), &json!("2027-02-02")));
    assert!(world.memory(&asked).ok().out.contains("2027-02-02, agent: The refund webhook"));

    world.add(&["An outage", CAUSE, "context"]);
    let results = &world.json(&asked)["results"];
    assert_eq!(column(results, "type"), ["context", "conversation"]);
    assert!(results[0].get("speaker").is_none());
}

#[test]
fn it_is_in_no_catalog_graph_finding_or_brief_and_is_never_pruned() {
    for mode in ["local", "obsidian", "wiki"] {
        let mut world = with_a_conversation(mode, "shop");
        world.set("AGENT_NOTES_NOW", "2030-01-01T00:00:00Z");
        let catalog = world.json(&["index"])["path"].as_str().unwrap().to_owned();
        assert!(!world.read(catalog).contains("onversation"), "{mode}");
        for command in ["graph", "lint", "brief", "prune"] {
            let printed = world.json(&[command]).to_string();
            assert!(!printed.contains("onversation"), "{mode}, {command}: {printed}");
        }
        assert_eq!(world.found(&["webhook", "--type", "conversation"]).len(), 1, "{mode}");
    }
}

#[test]
fn in_local_mode_it_is_found_only_in_its_project() {
    let mut world = with_a_conversation("local", "blog");
    assert_eq!(world.found(&["webhook"]).len(), 0);
    assert_eq!(world.cd("code/blog").found(&["webhook"]).len(), 1);
}

#[test]
fn a_conversation_that_a_person_wrote_down_is_an_ordinary_note() {
    let world = World::new("obsidian");
    world.json(&["init"]);
    world.write("Conversations/Ada.md", "---\ntype: conversation\n---\n\n# Lunch with Ada\n");
    world.json(&["index"]);
    assert!(world.read("Index.md").contains("Lunch with Ada"));
}

#[test]
fn it_is_sent_only_if_the_setting_names_conversations() {
    let world = with_a_conversation("obsidian", "shop");
    crate::harness::put(world.home.join(".gitconfig"), "[user]\nname = A\nemail = a@example.com\n");
    let hub = world.top.join("notes.git").to_str().unwrap().to_owned();
    world.git(&["init", "-q", "--bare", &hub]);
    for (shared, is_sent) in [("sessions,captures", false), ("conversations", true)] {
        world.run(&["config", "set", "sync.share", shared]).ok();
        world.json(&["sync", "--remote", &hub, "--yes"]);
        let history = world.git(&["--git-dir", &hub, "log", "-p", "--all"]);
        assert_eq!(history.contains("webhook"), is_sent, "{shared}");
    }
}
