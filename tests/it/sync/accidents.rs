//! What goes wrong on one machine stays there.

use std::fs;

use super::{Hub, pair, sync};
use crate::harness::{World, column, copy, put, snapshot};

const PLAN: &str = "---\ntags: [a]\n---\n# Plan\n\nShip on Monday.\n\nTest on Friday.\n";

fn trash(world: &World) -> Vec<String> {
    let files = snapshot(&world.vault.join(".agent-notes/trash")).into_values();
    files.map(|bytes| String::from_utf8(bytes).unwrap()).collect()
}

#[test]
fn a_note_that_is_emptied_or_cut_short_is_not_pushed_unasked() {
    let (hub, a, b) = pair(PLAN);
    let history = hub.history();
    for cut in ["", "\0\0\0\0\0\0\0\0\0", &PLAN[..9], &PLAN[..25], &PLAN[..PLAN.len() - 5]] {
        b.write("Plan.md", cut);
        assert!(b.memory(&["sync", "--dry-run"]).ok().err.contains("cut short"));
        b.memory(&["sync"]).fails(1, "Plan.md").fails(1, "--restore");
        b.json(&["sync", "--restore"]);
        assert_eq!((b.read("Plan.md"), hub.history()), (PLAN.into(), history.clone()));
    }
    b.write("Plan.md", "");
    b.json(&["edit", "Plan", "--append", "Typed since."]);
    b.memory(&["sync"]).fails(1, "cut short");
    b.json(&["sync", "--restore"]);
    assert!(b.read("Plan.md").starts_with(PLAN) && b.read("Plan.md").contains("Typed since."));

    b.write("Plan.md", "");
    b.json(&["sync", "--yes"]);
    assert!(a.memory(&["sync"]).ok().out.contains("trash"));
    assert_eq!((a.read("Plan.md"), trash(&a)), (String::new(), vec![PLAN.into()]));
}

#[test]
fn what_a_command_or_an_ordinary_edit_takes_out_is_pushed_without_a_question() {
    let (hub, a, b) = pair(PLAN);
    a.json(&["edit", "Plan", "--append", "Or later."]);
    sync(&a);
    sync(&b);
    assert_eq!(trash(&b), [""; 0]);
    b.write("Plan.md", PLAN);
    sync(&b);
    assert_eq!(hub.git(&["show", "main:Plan.md"]), PLAN);
    b.json(&["edit", "Plan", "--body", ""]);
    sync(&b);
    assert!(!hub.git(&["show", "main:Plan.md"]).contains("Monday"));
}

/// A team, and a copy of `b`'s vault from before `a` moved, edited, added and removed notes.
fn after_a_backup(mode: &str) -> (Hub, World, World) {
    let hub = Hub::new();
    let a = hub.member(mode);
    for title in ["Queue", "Alpha", "Beta", "Gamma"] {
        a.add(&[title, &format!("{title} text."), "concept"]);
    }
    sync(&a);
    let b = hub.member(mode);
    b.json(&["edit", "Gamma", "--append", "Not synced when it was copied."]);
    for part in ["shop", ".agent-notes"] {
        copy(&b.vault.join(part), &b.top.join("backup").join(part));
    }
    b.json(&["edit", "Gamma", "--append", "Written after the copy."]);
    a.json(&["edit", "Queue", "--append", "A later fact."]);
    a.json(&["mv", "Alpha", "first"]);
    a.json(&["rm", "Beta"]);
    a.add(&["Later", "A later note.", "concept"]);
    for world in [&a, &b, &a] {
        sync(world);
    }
    (hub, a, b)
}

fn put_back(world: &World, part: &str) {
    fs::remove_dir_all(world.vault.join(part)).unwrap();
    copy(&world.top.join("backup").join(part), &world.vault.join(part));
}

#[test]
fn a_vault_that_is_put_back_catches_up_and_keeps_what_was_written_since() {
    let (_hub, a, b) = after_a_backup("wiki");
    put_back(&b, "shop");
    put_back(&b, ".agent-notes");
    let expected = snapshot(&a.folder);
    b.write("Since.md", "Written after the restore.\n");
    let report = sync(&b);
    assert_eq!(
        (&report["caught_up"], &report["conflicts"]),
        (&true.into(), &serde_json::json!([]))
    );
    assert_eq!(report["pushed"].as_array().unwrap().len(), 1);
    b.json(&["rm", "Since"]);
    assert!(snapshot(&b.folder) == expected);
}

#[test]
fn a_folder_that_is_put_back_asks() {
    let (hub, a, b) = after_a_backup("wiki");
    let history = hub.history();
    put_back(&b, "shop");
    b.memory(&["sync"]).fails(1, "put back from a copy").fails(1, "later.md");
    b.json(&["sync", "--restore"]);
    assert!(snapshot(&b.folder) == snapshot(&a.folder) && hub.history() == history);
}

#[test]
fn an_import_of_an_older_backup_asks() {
    let (_hub, a, b) = pair(PLAN);
    b.json(&["export"]);
    a.json(&["edit", "Plan", "--append", "A later fact."]);
    sync(&a);
    sync(&b);
    b.json(&["import", "--replace"]);
    b.memory(&["sync"]).fails(1, "put back from a copy");
    b.json(&["sync", "--restore"]);
    assert_eq!(b.read("Plan.md"), a.read("Plan.md"));
}

#[test]
fn one_note_from_a_backup_is_known_by_its_time() {
    let (_hub, a, b) = pair(PLAN);
    let saved = b.top.join("saved");
    put(&saved, PLAN);
    a.write("Plan.md", PLAN.replace("Monday", "Tuesday"));
    sync(&a);
    sync(&b);
    fs::rename(saved, b.folder.join("Plan.md")).unwrap();
    b.memory(&["sync"]).fails(1, "put back from a copy");
}

#[test]
fn a_log_that_is_cut_short_takes_no_entry_from_the_team() {
    let hub = Hub::new();
    let a = hub.member("wiki");
    for title in ["One", "Two", "Three"] {
        a.add(&[title, "Text.", "concept"]);
    }
    sync(&a);
    let log = a.read("wiki/log.md");
    a.write("wiki/log.md", &log[..log.find("Two").unwrap() + 1]);
    assert_eq!(sync(&a)["pushed"], serde_json::json!([]));
    assert_eq!(a.read("wiki/log.md"), log);
    a.json(&["edit", "One", "--tags", "x"]);
    a.add(&["Four", "Text.", "concept"]);
    sync(&a);
    a.json(&["undo"]);
    sync(&a);
    assert_eq!(hub.git(&["show", "main:wiki/log.md"]), log);
}

#[test]
fn after_a_rewind_the_newer_text_keeps_the_name() {
    let (hub, a, b) = pair(PLAN);
    a.write("Plan.md", PLAN.replace("Monday", "Tuesday"));
    sync(&a);
    sync(&b);
    a.write("Plan.md", PLAN.replace("Monday", "Sunday"));
    a.json(&["mv", "Plan", "Roadmap"]);
    sync(&a);
    hub.git(&["update-ref", "refs/heads/main", "main^^"]);
    b.json(&["edit", "Plan", "--append", "Test first."]);
    for world in [&b, &a, &b] {
        assert_eq!(world.json(&["sync", "--yes"])["conflicts"], serde_json::json!([]));
    }
    assert_eq!(hub.files(), [".agent-notes.toml", "Roadmap.md"]);
    assert_eq!(b.read("Roadmap.md"), PLAN.replace("Monday", "Sunday") + "\nTest first.\n");
}

#[test]
fn conflict_markers_are_held_back_or_shared_with_a_warning() {
    let (hub, a, _) = pair("plan\n");
    a.write("Plan.md", "plan\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n");
    a.write("Help.md", "```\n<<<<<<< ours\n>>>>>>> theirs\n```\n");
    assert!(a.memory(&["sync"]).ok().err.contains("Plan.md:2 has conflict markers"));
    assert!(hub.files().contains(&"Help.md".into()) && !hub.history().contains("======="));
    assert!(a.memory(&["sync", "--yes"]).ok().err.contains("with its conflict markers"));
    assert!(hub.history().contains("======="));
}

#[test]
fn a_secret_holds_back_only_its_file_until_it_is_said_to_be_none() {
    let (hub, a, b) = pair("# Plan\n\nShip soon.\n");
    let token = ["ghp_", "q7Zk2Lm9Xw4Rt8Vb1Nc5Hd3Jf6Gs0Pa7Ye2U"].concat();
    b.write("News.md", "From B.\n");
    sync(&b);
    a.json(&["mv", "Plan", "Roadmap"]);
    a.write("Roadmap.md", format!("# Plan\n\nShip soon.\n{token}\n"));
    a.write("Other.md", format!("{token}x\n"));
    a.write("Fine.md", "From A.\n");
    let report = a.memory(&["sync", "--yes", "--json"]).fails(1, "--keep-secrets").json();
    assert_eq!(column(&report["held"], "line"), ["1", "4"]);
    assert_eq!(hub.files(), [".agent-notes.toml", "Fine.md", "News.md", "Plan.md"]);
    assert!(a.read("News.md") == "From B.\n" && !hub.history().contains(&token));

    a.memory(&["sync", "--keep-secrets", "Roadmap.md"]).fails(1, "Other.md:1");
    assert_eq!(hub.files(), [".agent-notes.toml", "Fine.md", "News.md", "Roadmap.md"]);
    sync(&b);
    b.write("Roadmap.md", b.read("Roadmap.md") + "More.\n");
    assert_eq!(sync(&b)["held"], serde_json::json!([]));
}

#[test]
fn commits_bear_the_identity_that_git_uses_in_the_project() {
    let hub = Hub::new();
    let a = super::machine("obsidian");
    a.git_init();
    put(a.home.join("work"), "[user]\nemail = ann@work.test\n");
    let condition = format!("includeIf.gitdir:{}/.path", a.top.join("code").display());
    a.git(&["config", "--global", &condition, a.home.join("work").to_str().unwrap()]);
    a.git(&["config", "user.name", "Ann"]);
    a.json(&["sync", "--remote", &hub.url, "--yes"]);
    assert_eq!(
        hub.git(&["log", "--format=%an %ae %ce", "main"]),
        "Ann ann@work.test ann@work.test\n"
    );
}

#[test]
fn undo_says_whose_work_it_takes_back_and_asks_if_it_could_mean_the_users_own() {
    let (hub, a, b) = pair(PLAN);
    b.git(&["config", "--global", "user.name", "Bea"]);
    b.json(&["edit", "Plan", "--append", "Bea wrote this."]);
    sync(&b);
    a.add(&["Oops", "A wrong note."]);
    sync(&a);
    let before = snapshot(&a.folder);
    a.memory(&["undo"])
        .fails(1, "changes by Bea")
        .fails(1, "Plan.md")
        .fails(1, "your own `add Oops`");
    assert!(snapshot(&a.folder) == before);
    assert!(a.memory(&["undo", "--list"]).ok().out.contains("sync (changes by Bea)"));

    let out = a.memory(&["undo", "--yes"]).ok().out;
    assert!(out.contains("Plan.md") && out.contains("changes by Bea"), "{out}");
    assert!(a.read("Plan.md") == PLAN && trash(&a)[0].contains("Bea wrote this."));
    a.json(&["sync", "--restore"]);
    assert!(a.read("Plan.md").contains("Bea wrote this."));
    a.json(&["undo"]);
    sync(&a);
    assert_eq!(hub.git(&["show", "main:Plan.md"]), PLAN);
}
