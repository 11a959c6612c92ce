//! Checks against data from elsewhere: a real vault, and the vaults that the Python tool wrote.

use std::collections::BTreeSet;

use crate::harness::{World, column, copy, put, shared, snapshot};
use crate::mv::edges;

fn real_vault() -> World {
    let world = World::plain(&[]);
    copy(&shared("obsidian/kepano-vault"), &world.vault);
    world
}

fn python(name: &str) -> World {
    let world = World::bare();
    let source = shared("python-tool/vaults").join(name);
    copy(&source.join("vault"), &world.vault);
    let state = std::fs::read_to_string(source.join("state.json")).unwrap();
    put(
        world.home.join(".config/agent-notes/state.json"),
        state.replace("@VAULT@", world.vault.to_str().unwrap()),
    );
    world
}

#[test]
#[ignore = "needs outside data"]
fn a_real_vault_gives_the_known_figures_and_stays_untouched() {
    let world = real_vault();
    let before = snapshot(&world.vault);
    let notes = column(&world.json(&["list"])["notes"], "path");
    let links: Vec<_> = notes
        .iter()
        .flat_map(|note| world.json(&["links", note])["outgoing"].as_array().unwrap().clone())
        .collect();
    let unresolved = links.iter().filter(|link| link["path"].is_null());
    let targets: BTreeSet<_> = unresolved.clone().map(|link| link["target"].as_str()).collect();
    assert_eq!(
        [notes.len(), links.len(), links.len() - unresolved.count(), targets.len()],
        [103, 209, 146, 50]
    );
    assert_eq!(world.found(&["nectarine tart"])[0], "Brown butter nectarine tart");
    assert!(!world.findings("broken-link").is_empty());
    assert!(snapshot(&world.vault) == before && !world.vault.join(".agent-notes").exists());
}

#[test]
#[ignore = "needs outside data"]
fn renaming_each_note_of_a_real_vault_keeps_its_graph_and_undo_restores_it() {
    let world = real_vault();
    let before = snapshot(&world.vault);
    let notes: Vec<&String> = before.keys().filter(|file| file.ends_with(".md")).collect();
    for (number, note) in notes.iter().enumerate() {
        let new = format!("Moved/{}/Note's no. {number}.md", number % 3);
        let expected = edges(&world, note, &new);
        world.json(&["mv", &format!("./{note}"), &new]);
        assert_eq!(edges(&world, "", ""), expected, "{note}");
    }
    notes.iter().for_each(|_| drop(world.json(&["undo"])));
    assert!(snapshot(&world.vault) == before);
}

#[test]
#[ignore = "needs outside data"]
fn the_python_tools_vaults_list_whole_and_take_new_notes() {
    let cases = [
        ("local-2.36", 3, "coder"),
        ("obsidian-2.24", 9, "projects/shop/Decisions"),
        ("obsidian-2.36", 9, "projects/shop/shop/Decisions"),
        ("wiki-2.24", 10, "knowledge/wiki/concepts"),
    ];
    for (name, notes, folder) in cases {
        let world = python(name);
        let before = snapshot(&world.vault);
        assert_eq!(world.titles().len(), notes, "{name}");
        assert!(!world.found(&["cents"]).is_empty());
        assert_eq!(
            [world.findings("stale-index"), world.findings("ambiguous-link")].concat(),
            [""; 0]
        );
        let ran = world.memory(&["add", "Fresh", "Text.", "decision", "coder", "--json"]).ok();
        assert_eq!(ran.err, "");
        assert!(
            std::path::Path::new(ran.json()["path"].as_str().unwrap()).parent().unwrap()
                == world.vault.join(folder),
            "{}",
            ran.out
        );
        assert_eq!(world.titles().len(), notes + 1);
        let after = snapshot(&world.vault);
        assert!(before.iter().all(|(file, bytes)| file.to_lowercase().ends_with("index.md")
            || after[file].starts_with(bytes)));
    }
}

#[test]
#[ignore = "needs outside data"]
fn a_session_of_the_python_tool_goes_on() {
    let mut world = python("obsidian-2.24");
    world
        .set("CLAUDE_CODE_SESSION_ID", "3f2b8c1e-5a47-4d09-9c63-7e1d0b6a4f25")
        .add(&["Fresh", "Text."]);
    let session = world.memory(&["show", "Checkout rework"]).ok().out;
    assert!(session.find("|Fresh]]").unwrap() < session.find("## Update").unwrap());
}

#[test]
#[ignore = "needs outside data"]
fn the_python_tools_backup_goes_only_into_its_own_project() {
    let mut world = World::new("obsidian");
    copy(
        &shared("python-tool/vaults/export-2.24/memory-backup"),
        &world.home.join(".agent-notes/memory-backup"),
    );
    world.json(&["import"]);
    assert_eq!(world.titles().len(), 9);
    world.cd("code/blog").memory(&["import"]).fails(1, "is of project shop");
}

#[test]
#[ignore = "needs outside data"]
fn a_fix_leaves_a_real_vault_alone_and_links_mentions_in_its_style_when_asked() {
    let world = real_vault();
    let before = snapshot(&world.vault);
    assert_eq!(world.json(&["lint", "--fix"])["fixed"], 0);
    assert!(snapshot(&world.vault) == before);
    world.write("Notes/Tart.md", "I baked the Brown butter nectarine tart.\n");
    let named = ["lint", "--fix", "--rule", "missing-cross-reference"];
    world.json(&named);
    assert_eq!(world.read("Notes/Tart.md"), "I baked the [[Brown butter nectarine tart]].\n");
    assert_eq!(world.json(&named)["fixed"], 0);
}
