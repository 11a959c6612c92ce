//! `mv`: every link that resolved before resolves to the same note afterwards.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::harness::{World, column, put, seeded, snapshot};

/// The resolved links between notes, with `from` read as `to`.
pub fn edges(world: &World, from: &str, to: &str) -> BTreeSet<[String; 2]> {
    let graph = world.json(&["graph"]);
    let end = |path| Some(world.short(path)).filter(|path| path != from).unwrap_or(to.to_owned());
    graph["edges"]
        .as_array()
        .unwrap()
        .iter()
        .map(|edge| [end(&edge["from"]), end(&edge["to"])])
        .collect()
}

#[test]
fn rename_keeps_labels_anchors_and_styles_and_undo_restores_every_byte() {
    let start = "---\nup: \"[[Queue]]\"\n---\n| a |\n|---|\n| [[Queue\\|the queue]] |\n\n[[queue#Retry limits]] [q](Queue.md \"t\") ![[Queue#^b1]] [[Queue depth]] `[[Queue]]`\r\n";
    let canvas = "{\"nodes\":[\n\t{\"type\":\"file\", \"file\":\"Queue.md\"},{\"type\":\"text\",\"text\":\"a\\n[[Queue]]\"}]}";
    let world = World::plain(&[
        ("Start.md", start),
        ("Queue.md", "[[Queue#Top]]"),
        ("Queue depth.md", ""),
        ("Map.canvas", canvas),
    ]);
    let before = snapshot(&world.vault);
    world.json(&["mv", "Queue", "Job list"]);
    let expected = "---\nup: \"[[Job list]]\"\n---\n| a |\n|---|\n| [[Job list\\|the queue]] |\n\n[[Job list#Retry limits]] [q](Job%20list.md \"t\") ![[Job list#^b1]] [[Queue depth]] `[[Queue]]`\r\n";
    assert_eq!(world.read("Start.md"), expected);
    assert_eq!(world.read("Job list.md"), "[[Job list#Top]]");
    assert_eq!(world.read("Map.canvas"), canvas.replace("Queue", "Job list"));
    world.json(&["undo"]);
    assert_eq!(snapshot(&world.vault), before);
}

#[test]
fn a_name_that_is_taken_or_illegal_changes_nothing() {
    let world = World::plain(&[("Queue.md", "a"), ("Jobs.md", "b")]);
    let before = snapshot(&world.top.join("vault"));
    world.memory(&["mv", "Queue", "jobs"]).fails(1, "exists already");
    for name in ["../out", "/tmp/x", "a#b", "a`b", "a:b/c", ".hidden", ".obsidian/x", "", "NUL"] {
        assert_eq!(world.memory(&["mv", "Queue", name]).status, 2, "{name}");
    }
    assert_eq!(snapshot(&world.vault), before);
    world.json(&["mv", "Queue", "queue"]);
    assert_eq!(world.titles(), ["Jobs", "queue"]);
}

#[test]
fn a_bare_link_that_the_new_name_would_capture_keeps_its_note() {
    let world =
        World::plain(&[("Start.md", "[[Jobs]] [[Queue]]"), ("deep/Jobs.md", ""), ("Queue.md", "")]);
    world.json(&["mv", "Queue", "Jobs"]);
    assert_eq!(world.read("Start.md"), "[[deep/Jobs|Jobs]] [[Jobs]]");
}

#[test]
fn a_move_mends_the_notes_own_links_and_undo_removes_the_new_folder() {
    let world = World::plain(&[
        ("a/N.md", "[[./B|b]] ![i](img/i.png) [[../C]]"),
        ("a/B.md", ""),
        ("a/img/i.png", ""),
        ("C.md", "[n](a/N.md)"),
    ]);
    world.json(&["mv", "N", "x/y/"]);
    assert_eq!(world.read("x/y/N.md"), "[[../../a/B|b]] ![i](../../a/img/i.png) [[../../C]]");
    assert_eq!(world.read("C.md"), "[n](x/y/N.md)");
    world.json(&["undo"]);
    assert!(!world.vault.join("x").exists());
}

#[test]
fn links_are_mended_in_the_whole_vault_but_never_in_raw() {
    let world = World::new("wiki");
    world.add(&["Refund", "Text.", "concept"]);
    put(world.top.join(".obsidian/app.json"), r#"{"userIgnoreFilters": ["Old/"]}"#);
    let others = [
        world.top.join("Old/Diary.md"),
        world.vault.join("api/Note.md"),
        world.folder.join("raw/spec.md"),
    ];
    others.iter().for_each(|other| put(other, "[[refund]]"));
    world.json(&["mv", "Refund", "repayment"]);
    assert_eq!(
        others.map(|other| world.read(other)),
        ["[[repayment]]", "[[repayment]]", "[[refund]]"]
    );
    assert!(world.read("wiki/index.md").contains("[[./concepts/repayment|Refund]]"));
}

fn place() -> impl Strategy<Value = String> {
    (
        prop::sample::select(vec!["", "a/", "b/", "a/b/", "ab/"]),
        prop::sample::select(vec!["N", "M", "My n", "v1.2", "é"]),
    )
        .prop_map(|(folder, name)| format!("{folder}{name}"))
}

fn link() -> impl Strategy<Value = String> {
    let way = (prop::sample::select(vec!["", "", "./", "../", "/"]), place())
        .prop_map(|(start, place)| format!("{start}{place}"));
    (way, 0..5).prop_map(|(way, form)| match form {
        0 => format!("[[{way}]]"),
        1 => format!("![[{}#H|x]]", way.to_lowercase()),
        2 => format!("[x]({}.md)", way.replace(' ', "%20")),
        3 => format!("[x](<{way}.md#H>)"),
        _ => format!("[[{way}.md]]"),
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn mv_keeps_every_resolved_link(notes in prop::collection::btree_map(place(), prop::collection::vec(link(), 8), 3..7), new in place(), pick in any::<prop::sample::Index>()) {
        prop_assume!(!notes.contains_key(&new));
        let world = World::plain(&[]);
        notes.iter().for_each(|(place, links)| world.write(format!("{place}.md"), links.join(" ")));
        let (old, new) = (format!("{}.md", notes.keys().nth(pick.index(notes.len())).unwrap()), format!("{new}.md"));
        let resolved = |note: &str| -> Vec<String> {
            world.json(&["links", &format!("./{note}")])["outgoing"].as_array().unwrap().iter().map(|link| world.short(&link["path"])).collect()
        };
        let renamed = |path: &str| if path == old { new.clone() } else { path.to_owned() };
        let before: Vec<_> = notes.keys().map(|place| format!("{place}.md")).map(|note| (renamed(&note), resolved(&note))).collect();
        let bytes = snapshot(&world.vault);
        world.json(&["mv", &format!("./{old}"), &format!("./{new}")]);
        for (note, targets) in before {
            let now = resolved(&note);
            prop_assert_eq!(now.len(), targets.len());
            for (was, is) in targets.iter().zip(now).filter(|(was, _)| *was != "null") {
                prop_assert_eq!(renamed(was), is, "in {}: {}", note, world.read(&note));
            }
        }
        world.json(&["undo"]);
        prop_assert_eq!(snapshot(&world.vault), bytes);
    }
}

#[test]
fn an_attachment_moves_by_path_or_name_and_its_embeds_follow() {
    let text =
        "---\ncover: \"[[Pasted 1.png]]\"\n---\n![[Pasted 1.png|200]] ![x](img/Pasted%201.png)\n";
    let world = World::plain(&[("img/Pasted 1.png", "PNG"), ("n.md", text)]);
    let before = snapshot(&world.folder);
    assert_eq!(world.json(&["mv", "Pasted 1.png", "flow"]).get("unmended"), None);
    assert_eq!(world.read("n.md"), text.replace("Pasted 1", "flow").replace("Pasted%201", "flow"));
    world.memory(&["mv", "img/flow.png", "files/"]).ok();
    assert!(world.read("n.md").ends_with("![[flow.png|200]] ![x](files/flow.png)\n"));
    assert_eq!(world.read("files/flow.png"), "PNG");
    world.memory(&["undo"]).ok();
    world.memory(&["undo"]).ok();
    assert_eq!(snapshot(&world.folder), before);
}

#[test]
fn a_folder_moves_whole_with_the_links_into_and_out_of_it() {
    let world = World::plain(&[
        ("Old/a.md", "[out](../top.md) [in](deep/b.md) ![](pic.png)"),
        ("Old/deep/b.md", "[[Old/a]]"),
        ("Old/pic.png", "PNG"),
        ("Old/.keep", ""),
        ("Old.md", "The folder's note."),
        ("top.md", "[[a]] [b](Old/deep/b.md)"),
        ("v.base", "filters: file.inFolder(\"Old/deep\") || file.inFolder(\"Older\")\n"),
    ]);
    std::fs::create_dir(world.folder.join("Old/empty")).unwrap();
    let before = snapshot(&world.folder);
    assert_eq!(world.json(&["mv", "Old/", "Work/New"]).get("unmended"), None);
    assert_eq!(world.read("Work/New/a.md"), "[out](../../top.md) [in](deep/b.md) ![](pic.png)");
    assert_eq!(world.read("Work/New/deep/b.md"), "[[Work/New/a]]");
    assert_eq!(world.read("top.md"), "[[a]] [b](Work/New/deep/b.md)");
    assert!(world.read("v.base").contains("(\"Work/New/deep\") || file.inFolder(\"Older\")"));
    let exists = |path: &str| world.folder.join(path).exists();
    assert!(
        exists("Work/New/.keep") && exists("Work/New/empty") && exists("Old.md") && !exists("Old")
    );
    world.memory(&["undo"]).ok();
    assert_eq!(snapshot(&world.folder), before);
}

#[test]
fn a_folder_that_cannot_move_whole_stays() {
    let world = World::plain(&[("a/n.md", ""), ("b/a/m.md", ""), ("code/.git/HEAD", "")]);
    let before = snapshot(&world.folder);
    world.memory(&["mv", "a", "a/inner"]).fails(2, "into itself");
    world.memory(&["mv", "a", "b"]).fails(1, "exists already");
    world.memory(&["mv", "code", "src"]).fails(1, "hidden folder");
    assert_eq!(snapshot(&world.folder), before);
    let wiki = World::new("wiki");
    wiki.memory(&["ingest", "Title", "Text of a source."]).ok();
    wiki.memory(&["mv", "wiki/", "pages"]).fails(1, "cannot be moved");
}

#[test]
fn a_reference_link_counts_and_its_definition_follows() {
    let hub = "See [it][q], [[queue]] and ![pic][p].\n\n[q]: ./queue.md#Top \"Title\"\n[queue]: <queue.md>\n\
        [p]: p.png\n[web]: https://example.com/queue.md\n[TODO]: ask\n[//]: # (remark)\n";
    let world = World::plain(&[("queue.md", "# Top"), ("hub.md", hub), ("p.png", "")]);
    let outgoing = world.json(&["links", "hub"]);
    assert_eq!(
        column(&outgoing["outgoing"], "target"),
        ["queue", "./queue.md", "queue.md", "p.png"]
    );
    world.memory(&["mv", "queue.md", "infra/my jobs.md"]).ok();
    let mended = hub
        .replace("[[queue]]", "[[my jobs]]")
        .replace("./queue.md", "./infra/my%20jobs.md")
        .replace("<queue.md>", "<infra/my jobs.md>");
    assert_eq!(world.read("hub.md"), mended);
}

#[test]
fn links_in_a_base_follow_and_what_cannot_be_mended_is_named() {
    let base = "filters:\n  and:\n    - categories.contains(link(\"Movies\"))\n    - 'file.hasLink(''Movies'')'\n    \
        - \"up == \\\"[[Movies|all]]\\\"\"\n    - file.name != \"Movies\"\nviews:\n  - name: Movies\n";
    let query =
        "Movies\n```dataview\nLIST FROM [[Movies]]\n```\n`[[Movies]]` <img src=\"p.png\">\n";
    let world =
        World::plain(&[("Movies.md", ""), ("v.base", base), ("q.md", query), ("p.png", "")]);
    let places = |report: serde_json::Value| -> Vec<String> {
        let place = |it: &serde_json::Value| {
            format!(
                "{}:{}",
                it["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap(),
                it["line"]
            )
        };
        report["unmended"].as_array().unwrap().iter().map(place).collect()
    };
    assert_eq!(places(world.json(&["mv", "Movies", "Films"])), ["q.md:3", "v.base:6"]);
    assert_eq!(world.read("v.base"), base.replacen("Movies", "Films", 3));
    assert_eq!(places(world.json(&["mv", "p.png", "img/"])), ["q.md:5"]);
    // The quote would end the YAML string.
    let said = world.memory(&["mv", "Films", "Ada's films"]).ok().out;
    assert!(said.contains("v.base:3 may name the old place"), "{said}");
    assert_eq!(world.read("v.base"), base.replacen("Movies", "Films", 3));
}
