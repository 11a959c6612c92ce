//! A note reads and edits alike whatever ends its lines, and no text makes a command panic.

use proptest::prelude::*;

use crate::harness::{World, seeded};

const NOTE: &str = "---\ntags: [money]\nup: \"[[Queue]]\"\n---\n# Prices\n\n```\n[[code]]\n```\n\n\
    ## Limits\n\nWhole cents. ^id\n\nSee [[Queue]], [[Gone]] and [[#Limits]].\n\n## Related\n\n- [q](Queue.md)\n";

fn world(end: &str) -> World {
    let notes = [("N.md", NOTE), ("Queue.md", "Jobs.\n\n[[N#Limits]] [[N#^id]]\n")];
    let world = World::plain(&[]);
    notes.iter().for_each(|(name, text)| world.write(name, text.replace('\n', end)));
    world
}

#[test]
fn a_lone_cr_reads_like_lf() {
    let answers = |end: &str| {
        let world = world(end);
        let commands: [&[&str]; 7] = [
            &["links", "N", "--json"],
            &["lint", "--rule", "broken-link"],
            &["query", "cents", "--json"],
            &["query", "--exact", "Whole cents"],
            &["show", "Prices"],
            &["list", "--tag", "money", "--json"],
            &["edit", "N", "--append", "More.", "--dry-run"],
        ];
        commands
            .map(|command| world.memory(command).ok().out.replace(world.top.to_str().unwrap(), ""))
    };
    let expected = answers("\n");
    assert!(expected[1].contains("N.md:15") && expected[2].contains("\"line\":"), "{expected:?}");
    assert_eq!(answers("\r"), expected);
}

#[test]
fn every_edit_keeps_the_notes_own_line_ends() {
    let edited = |end: &str| {
        let world = world(end);
        for edit in [
            &["edit", "N", "--append", "More.\rAnd more."][..],
            &["edit", "N", "--section", "Limits", "--append", "- one\r\n- two"],
            &["edit", "N", "--tags", "new", "--set", "due=2027-01-01", "--unset", "up"],
            &["edit", "Queue", "--body", "New.\n\nText."],
            &["mv", "Queue", "Jobs"],
        ] {
            world.json(edit);
        }
        [world.read("N.md"), world.read("Jobs.md")]
    };
    let expected = edited("\n");
    assert!(!expected.concat().contains('\r'));
    for end in ["\r", "\r\n"] {
        assert_eq!(edited(end), expected.clone().map(|text| text.replace('\n', end)));
    }
}

#[test]
fn mixed_line_ends_stay_line_by_line() {
    let world = World::plain(&[("N.md", "a\rb [[Q]]\r\nc\r\r\nd\ne\nf\n"), ("Q.md", "")]);
    world.json(&["mv", "Q", "R"]);
    world.json(&["edit", "N", "--append", "g"]);
    assert_eq!(world.read("N.md"), "a\rb [[R]]\r\nc\r\r\nd\ne\nf\n\ng\n");
    let shown = world.memory(&["show", "N"]).ok().out;
    assert!(
        world
            .pipe(&["memory", "edit", "N", "--body", "-"], shown)
            .ok()
            .out
            .starts_with("Unchanged")
    );
}

#[test]
fn a_catalog_and_a_log_with_lone_crs_are_still_ours() {
    let world = World::new("wiki");
    world.add(&["One", "First.\rSecond.", "concept"]);
    assert_eq!(world.json(&["add", "One", "First.\rSecond.", "concept"])["action"], "unchanged");
    for file in ["wiki/index.md", "wiki/log.md"] {
        world.write(file, world.read(file).replace('\n', "\r"));
    }
    let log = world.read("wiki/log.md");
    assert_eq!(world.memory(&["add", "Two", "Text.", "concept"]).ok().err, "");
    assert!(world.read("wiki/log.md").contains("Two") && !world.read("wiki/log.md").contains('\n'));
    world.json(&["undo"]);
    assert_eq!((world.titles(), world.read("wiki/log.md")), (vec!["One".into()], log));
}

fn odd_text() -> impl Strategy<Value = String> {
    let pieces = "\r|\r|\n|\r\n|\r\r|---|# |## Related|## Update 2027-01-01|- |1. |[[|]]|[[B]]|[x](|)|#|^|```|é|日|İ|\u{301}|\u{feff}| |\t|a: |tags: [|\"|B|text. |<!--|$|===";
    prop::collection::vec(prop::sample::select(pieces.split('|').collect::<Vec<_>>()), 0..30)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn no_text_makes_a_command_panic(note in odd_text(), other in odd_text(), typed in odd_text()) {
        let world = World::new("obsidian");
        world.json(&["init"]);
        world.write("Context/A.md", &note);
        world.write("Context/B.md", &other);
        let [append, body, set, section] = ["append", "body", "set=k", "section"].map(|flag| format!("--{flag}={typed}"));
        let commands: [&[&str]; 11] = [
            &["edit", "A", &append],
            &["edit", "B", &section, "--append=x"],
            &["edit", "B", &set, "--tags=t"],
            &["add", "--", &typed, &note],
            &["query", "--", &typed],
            &["lint", "--fix", "--rule=broken-link,missing-cross-reference"],
            &["mv", "B", "C"],
            &["consolidate", "--similar", "--similarity=0", "--min-group=2", "--yes"],
            &["edit", "A", &body],
            &["brief"],
            &["undo"],
        ];
        for command in commands {
            let ran = world.memory(command);
            prop_assert!((0..=2).contains(&ran.status), "{command:?}: {}", ran.err);
        }
    }
}
