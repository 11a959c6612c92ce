//! A note is corrected over MCP.

use serde_json::json;

use super::Client;
use crate::harness::World;

#[test]
fn write_appends_to_a_note_once_and_loses_none_of_it() {
    for mode in ["local", "obsidian", "wiki"] {
        let world = World::new(mode);
        let path = world.add(&["Cents", "Floats drift.", "decision"]);
        let mut client = Client::start(&world);
        let call =
            json!({"title": path, "body": "Yen has none. DB_PASSWORD=tulip-4471", "append": true});
        assert!(client.call("write", call.clone()).unwrap().contains("\"appended\""));
        assert!(client.call("write", call).unwrap().contains("\"unchanged\""));
        let text = world.read(&path);
        assert!(text.contains("Floats drift.") && text.contains("type: decision"), "{text}");
        assert!(text.matches("Yen has none.").count() == 1 && !text.contains("tulip"), "{text}");
        assert_eq!(world.titles(), ["Cents"]);
    }
}

#[test]
fn write_appends_to_nothing_that_is_missing_or_holds_in_every_project() {
    let world = World::new("obsidian");
    world.add(&["Cents", "Floats drift."]);
    world.add(&["Tabs", "Everywhere.", "--global"]);
    let mut client = Client::start(&world);
    for (title, body, cause) in [
        ("Cnets", "More.", "did you mean"),
        ("Tabs", "More.", "every project"),
        ("Cents", " ", "nothing"),
    ] {
        let call = json!({"title": title, "body": body, "append": true});
        assert!(client.call("write", call).unwrap_err().contains(cause), "{title}");
    }
    assert_eq!(world.found(&["more"]), [""; 0]);
}

#[test]
fn upkeep_replaces_a_notes_text_and_that_can_be_undone() {
    let world = World::new("obsidian");
    let path = world.add(&["Cents", "Floats drift.", "decision", "--tags", "money"]);
    let before = world.read(&path);
    let mut client = Client::start(&world);
    let refusal = client.call("upkeep", json!({"action": "replace", "note": "Cents"})).unwrap_err();
    assert!(refusal.contains("needs a body"));
    client
        .call("upkeep", json!({"action": "replace", "note": "Cents", "body": "Use u64."}))
        .unwrap();
    assert_eq!(world.read(&path), before.replace("Floats drift.", "Use u64."));
    world.json(&["undo"]);
    assert_eq!(world.read(&path), before);
}

#[test]
fn read_gives_a_notes_links_both_ways() {
    let world = World::plain(&[
        ("Cents.md", "See [[Tax]], [[Tax|again]] and [[Yen]]."),
        ("Tax.md", "Rounded."),
        ("Cart.md", "In [[Cents]]."),
    ]);
    let text = Client::start(&world).call("read", json!({"note": "Cents"})).unwrap();
    let place = |name: &str| world.vault.join(name).display().to_string();
    let links = format!(
        "--- links to ---\n{}\nYen (no such note)\n--- linked from ---\n{}\n",
        place("Tax.md"),
        place("Cart.md")
    );
    assert!(text.ends_with(&links), "{text}");
}
