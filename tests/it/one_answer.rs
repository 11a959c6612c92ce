//! Questions that several parts of the program ask, and must answer alike.

use serde_json::json;

use crate::harness::World;
use crate::mcp::Client;

#[test]
fn a_heading_that_only_starts_with_update_is_searched() {
    let world =
        World::plain(&[("a.md", "# Account\n\n## Update 2FA settings\n\nOpen the page.\n")]);
    assert_eq!(world.found(&["2FA"]), ["Account"]);
}

#[test]
fn a_note_that_its_folder_types_has_that_kind_everywhere_and_never_expires() {
    let mut world = World::new("obsidian");
    world.json(&["init"]);
    world.write("Preferences/p.md", "# Short replies\n\nKeep replies short.\n");
    world.write("Checkpoints/c.md", "---\ncreated_at: 2027-02-01\n---\n# Tax\n\nRound once.\n");
    assert!(world.memory(&["brief"]).ok().out.contains("Keep replies short."));
    assert_eq!(
        world.set("AGENT_NOTES_NOW", "2029-01-01T00:00:00Z").json(&["resume"])["title"],
        "Tax"
    );
}

#[test]
fn text_below_a_nested_fence_is_prose() {
    let world = World::new("obsidian");
    let add = |port| {
        let body = format!("````md\n```sh\n````\n\nStaging listens on {port}.");
        world.json(&["add", "Ports", "--", &body, "decision"])
    };
    add(8081);
    assert_eq!(add(8082)["conflicts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_hint_speaks_of_arguments_only_on_the_command_line() {
    let world = World::new("obsidian");
    world.memory(&["add", "a", "b", "decison"]).fails(2, "TITLE BODY TYPE");
    let call = json!({"title": "a", "body": "b", "type": "decison"});
    assert!(!Client::start(&world).call("write", call).unwrap_err().contains("TITLE BODY"));
}

#[test]
fn a_result_that_the_budget_cuts_does_not_count_as_used() {
    let world = World::new("obsidian");
    for title in ["Zebra one", "Zebra two"] {
        world.add(&[title, "Stripes.", "pattern"]);
    }
    assert_eq!(world.json(&["query", "zebra", "--budget", "20"])["omitted"], 2);
    assert_eq!(world.json(&["stats"])["never_used"], 2);
}
