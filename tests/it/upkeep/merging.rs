//! `consolidate`.

use super::{note, outgoing};
use crate::harness::{World, column, snapshot};

/// Three fading notes on one subject, two on another, one alone, and a note that links to two of them.
fn fading() -> World {
    let world = World::new("obsidian");
    for (title, keys, body) in [
        (
            "Alpha",
            "tags: [db]\nstrength: 0.25\nfiles: [a.rs]",
            "Pools are small. Waits last 5 seconds.",
        ),
        (
            "Beta",
            "tags: [db, pool]\nstrength: 0.22\nsalience: 0.6",
            "Pools are small.  Reads go to [[Hub]].",
        ),
        ("Gamma", "tags: [db]\nstrength: 0.18\ndecay: 0.995", "Waits last 9 seconds."),
        ("Lone", "tags: [fonts]\nstrength: 0.1", "Serifs."),
        ("Red", "tags: [ui]\nstrength: 0.28", "Errors are red. The dark theme says so."),
        ("Teal", "tags: [ui]\nstrength: 0.19", "Links are teal. The dark theme says so."),
    ] {
        note(&world, &format!("Context/{title}"), "context", keys, body);
    }
    note(&world, "Decisions/Hub", "decision", "", "See [[Alpha]] and [[../Context/Gamma|Gamma]].");
    world.memory(&["index"]).ok();
    world
}

#[test]
fn a_merge_keeps_every_statement_and_redirects_every_link() {
    let world = fading();
    let before = snapshot(&world.vault);
    let planned = world.json(&["consolidate", "Context", "--dry-run"]);
    world.memory(&["consolidate"]).fails(1, "--yes");
    assert_eq!(snapshot(&world.vault), before);
    assert_eq!(column(&planned["groups"], "strength"), ["0.4", "0.43"]);
    assert_eq!(column(&planned["groups"], "decay"), ["0.995", "0.99"]);
    assert_eq!(world.short(&planned["groups"][0]["anchor"]), "Context/Beta.md");

    assert_eq!(world.json(&["consolidate", "--yes"]), planned);
    let merged = world.short(&planned["groups"][0]["path"]);
    let text = world.read(&merged);
    assert!(text.contains("# Beta\n\nPools are small.  Reads go to [[Hub]].\n"), "{text}");
    assert_eq!(text.matches("Pools are small").count(), 2, "{text}");
    for part in ["5 seconds", "9 seconds", "tags: [db, pool]", "files: [a.rs]", "salience: 0.6"] {
        assert_eq!(text.matches(part).count(), 1, "{part} in {text}");
    }
    assert_eq!(outgoing(&world, "Hub"), [merged.as_str(); 2]);
    assert_eq!(world.titles(), ["Beta", "Hub", "Lone", "Red"]);
    assert_eq!(
        world.json(&["lint", "--all", "--rule", "broken-link"])["findings"],
        serde_json::json!([])
    );
    assert_eq!(outgoing(&world, "Merge of Beta").len(), 4);
    world.memory(&["undo"]).ok();
    assert_eq!(snapshot(&world.vault), before);
}

#[test]
fn restoring_a_member_takes_its_link_back() {
    let world = fading();
    let merged = world.short(&world.json(&["consolidate", "--yes"])["groups"][0]["path"]);
    world.json(&["restore", "Gamma"]);
    assert_eq!(outgoing(&world, "Hub"), [merged.as_str(), "Context/Gamma.md"]);
    assert!(!world.read("Context/Gamma.md").contains("merged_into"));
}

#[test]
fn an_agents_text_leads_and_what_it_left_out_follows() {
    let world = fading();
    let arguments = [
        "memory",
        "consolidate",
        "Context",
        "--group",
        "2",
        "--title",
        "Colours",
        "--body",
        "-",
        "--yes",
    ];
    world.pipe(&arguments, "Errors are red.\n").ok();
    let text = world.memory(&["show", "Colours"]).out;
    assert!(
        text.contains("# Colours\n\nErrors are red.\n") && text.contains("Links are teal."),
        "{text}"
    );
    assert_eq!(world.titles(), ["Alpha", "Beta", "Colours", "Gamma", "Hub", "Lone"]);
}

#[test]
fn an_empty_or_cut_off_or_escaping_answer_changes_nothing() {
    let world = fading();
    let before = snapshot(&world.vault);
    for (title, body, cause) in [
        ("Colours", " \n", "is empty"),
        ("Colours", "Errors are red. Links are", "cut off"),
        ("Colours", "Errors are red.\n\n```css\na {", "cut off"),
        ("Colours", "See [[../../blog/Secret]].", "outside the project"),
        ("../../escape", "Errors are red.", "outside the project"),
    ] {
        world
            .memory(&["consolidate", "--group", "2", "--title", title, "--body", body, "--yes"])
            .fails(1, cause);
    }
    world.memory(&["consolidate", "--group", "3", "--yes"]).fails(1, "no group 3");
    assert_eq!(snapshot(&world.vault), before);
}

#[test]
fn similar_notes_keep_each_number_and_negation_across_folders() {
    let world = World::new("obsidian");
    let said = [
        "The worker must retry failed uploads 3 times a day.",
        "The worker must retry failed uploads 5 times a day.",
        "The worker must not retry failed uploads 3 times a day.",
    ];
    note(&world, "Context/One", "context", "", said[0]);
    note(&world, "Context/Two", "context", "", said[1]);
    note(&world, "Patterns/Three", "pattern", "", said[2]);
    let groups = &world.json(&["consolidate", "--similar", "--yes"])["groups"];
    let text = world.read(world.short(&groups[0]["path"]));
    assert!(said.iter().all(|statement| text.contains(statement)), "{text}");
    assert_eq!(world.titles().len(), 1);
}

#[test]
fn clashing_facts_about_a_person_all_survive_consolidation() {
    let world = World::new("obsidian");
    let facts = [
        "staging listens on 8081",
        "staging listens on 8082",
        "cache the token",
        "never cache the token",
    ];
    let clashes =
        facts.map(|fact| world.json(&["remember", fact])["conflicts"].as_array().unwrap().len());
    assert_eq!(clashes, [0, 1, 0, 1]);
    assert_eq!(world.json(&["remember", facts[0]])["action"], "unchanged");
    world.json(&["consolidate", "--threshold", "1", "--yes"]);
    world.json(&["consolidate", "--similar", "--min-group", "2", "--yes"]);
    let mut recalled = column(&world.json(&["recall"])["memories"], "content");
    recalled.reverse();
    assert_eq!(recalled, facts);
}

/// The text of the one note that these fading notes merge into.
fn merged(notes: &[(&str, &str, &str)]) -> String {
    let world = members(notes);
    world.read(merge(&world, &[]))
}

/// Each is a file's name, more properties and a text. A digit in the name is not in the title.
fn members(notes: &[(&str, &str, &str)]) -> World {
    let world = World::new("obsidian");
    for (name, keys, body) in notes {
        let keys = format!("tags: [k]\nstrength: 0.2\n{keys}");
        let file = format!("Context/{name}.md");
        note(&world, &format!("Context/{name}"), "context", &keys, body);
        let title = name.trim_end_matches(char::is_numeric);
        world.write(
            &file,
            world.read(&file).replacen(&format!("# {name}"), &format!("# {title}"), 1),
        );
    }
    world
}

/// Merges all notes, however little they have in common beyond their type, and gives the new file.
fn merge(world: &World, flags: &[&str]) -> String {
    let all = ["consolidate", "--similar", "--similarity", "0", "--min-group", "2", "--yes"];
    world.short(&world.json(&[&all, flags].concat())["groups"][0]["path"])
}

#[test]
fn a_tag_and_a_date_alone_make_no_group() {
    let world = members(&[
        ("Fonts", "", "The headings of the shop are set in a serif."),
        ("Pool", "", "The database pool of the shop holds ten connections."),
        ("Waits", "", "A request waits five seconds for one of the pool's connections."),
    ]);
    let groups = world.json(&["consolidate", "--dry-run"])["groups"].take();
    assert_eq!(column(&groups, "title"), ["Pool"]);
    assert_eq!(groups[0]["members"].as_array().unwrap().len(), 2);
}

#[test]
fn a_statement_goes_only_if_another_member_makes_it_about_the_same_subject() {
    let off = "The backups are off.";
    let times = |one: (&str, &str, &str), two: (&str, &str, &str)| {
        let [first, second] = [one.2, two.2].map(|text| text.replace("OFF", off));
        merged(&[(one.0, one.1, &first), (two.0, two.1, &second)]).matches(off).count()
    };
    assert_eq!(
        times(("Db1", "", "OFF\n\nDisks are slow."), ("Db2", "", "OFF\n\nLogs are kept.")),
        1
    );
    assert_eq!(
        times(("Db1", "", "## EU\n\nOFF"), ("Db2", "", "## EU\n\nOFF\n\nLogs are kept.")),
        1
    );
    assert_eq!(times(("Staging", "", "OFF"), ("Production", "", "OFF")), 2);
    assert_eq!(times(("Db1", "env: test", "OFF"), ("Db2", "env: live", "OFF")), 2);
    for (one, two, expected) in [
        ("OFF", "OFF\n\nLogs are kept.\n\nOFF", 3),
        ("## EU\n\n### Limits\n\nOFF", "## US\n\n### Limits\n\nOFF", 2),
        ("**EU**\n\nLogs are kept.\n\nOFF", "**US**\n\nLogs are kept.\n\nOFF", 2),
        ("EU: two nodes.\n\nOFF", "US: two nodes.\n\nOFF", 2),
        ("Now for staging.\n\nOFF", "Now for production.\n\nOFF", 2),
        ("Bob was wrong to say this.\n\nOFF", "OFF", 2),
        ("- EU\n- OFF", "- US\n- OFF", 2),
        ("Staging is in Ohio. OFF", "Production is in Iowa. OFF", 2),
        ("Can we drop it?\n\nOFF", "Can we drop it?\n\nOFF", 2),
        ("OFF\n\nLogs are kept.", "OFF\n\nIt costs too much.", 2),
    ] {
        assert_eq!(times(("Db1", "", one), ("Db2", "", two)), expected, "{two}");
    }
}

#[test]
fn an_agents_text_stands_for_no_statement_whose_subject_it_leaves_open() {
    let off = "The backups are off.";
    let own = "The backups run at night.";
    let world = members(&[("Staging", "", off), ("Testing", "", off), ("Production", "", own)]);
    let lead = format!("{own} {off}");
    let text = world.read(merge(&world, &["--group", "1", "--title", "Backups", "--body", &lead]));
    assert_eq!([text.matches(own).count(), text.matches(off).count()], [1, 3], "{text}");
}

#[test]
fn a_link_to_a_members_heading_opens_that_members_section() {
    let world = members(&[
        ("Production", "salience: 0.9", "## Limits\n\nFive nodes. ^n"),
        (
            "Staging",
            "",
            "See [[#Limits]].\n\n## Limits\n\nTwo nodes. ^n\n\n## Update 2027-02-01\n\nMore.",
        ),
    ]);
    let links = "[[Production#Limits]] [[Staging#Limits|l]] [t](Context/Staging.md#Staging) [[Staging#Update 2027-02-01]] [[Staging#^n]]\n";
    world.write("Hub.md", links);
    let text = world.read(merge(&world, &[]));
    let part = "Staging (2027-02-09)";
    assert!(
        text.contains(&format!("## {part}\n\nSee [[#{part}#Limits]].\n\n### Limits\n")),
        "{text}"
    );
    assert_eq!(
        world.read("Hub.md").replace("2027-02-09_production", "M"),
        format!(
            "[[M#Limits]] [[M#{part}#Limits|l]] [t](Context/M.md#Staging%20%282027-02-09%29) [[M#Update 2027-02-01]] [[Staging#^n]]\n"
        )
    );
    world.json(&["restore", "Staging"]);
    assert!(world.read("Hub.md").contains("/Staging#Limits|l]]"), "{}", world.read("Hub.md"));
    assert_eq!([world.findings("broken-anchor"), world.findings("broken-link")].concat(), [""; 0]);
}

#[test]
fn all_that_stands_in_a_list_of_links_is_merged_too() {
    let lists = "## Related\n\nNever on Friday.\n\n```\nx=1\n\n```\n\n* Rollback is in [[Base]]\n  after a backup\n\n\
                 ## Sources\n\n- RFC 9999 section 4\n- [x](https://example.com)";
    let text = merged(&[("One", "", "Alpha, Beta."), ("Two", "", &format!("Beta.\n\n{lists}"))]);
    assert!(text.contains("Friday.\n\n```\nx=1\n\n```\n\n* Rollback"), "{text}");
    for line in lists.lines().filter(|line| !line.starts_with('#')) {
        assert!(text.lines().any(|kept| kept == line), "{line} in {text}");
    }
}

#[test]
fn a_repeat_in_another_context_is_kept() {
    let others = [
        "Never delete:\n\n- cache/\n- uploads/",
        "1. Stop\n2. Revert\n3. Start",
        "## Staging\n\nBackups are off.",
    ];
    let own = "Safe to delete:\n\n- tmp/\n- cache/\n\nDeploy.\n\n1. Stop\n2. Migrate\n3. Start\n\n\
               ## Production\n\nBackups are off.";
    let other = others.join("\n\nMore.\n\n");
    let text = merged(&[("One", "", own), ("Two", "", &other)]);
    assert!(text.contains(own) && others.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn footnotes_and_references_keep_their_meaning() {
    let body = |word: &str| {
        format!(
            "{word}[^1] [docs][d] [d].\n\n[^1]: On {word}.\n\n[d]: /{word}\n\n[LOG]: {word} [d][]"
        )
    };
    let text = merged(&[("One", "", &body("alpha")), ("Two", "", &body("beta"))]);
    let second = "beta[^1-2] [docs][d-2] [d][d-2].\n\n[^1-2]: On beta.\n\n[d-2]: /beta\n\n[LOG]: beta [d][d-2]";
    assert!(text.contains(&body("alpha")) && text.contains(second), "{text}");
}

#[test]
fn a_members_properties_become_text_and_a_rating_is_dropped() {
    let text = merged(&[
        ("One", "feedback_score: -2\ndescription: First", "Alpha, Beta."),
        ("Two", "ticket: OPS-77\ndescription: Second", "Beta."),
    ]);
    let kept = ["description: First\n---", "ticket: OPS-77\n\ndescription: Second\n\nBeta."];
    assert!(kept.iter().all(|part| text.contains(part)) && !text.contains("feedback"), "{text}");
}

#[test]
fn notes_for_different_audiences_are_never_merged() {
    for (mode, own, other) in [
        ("obsidian", "auto: true", ""),
        ("obsidian", "entity: Acme", "entity: Globex"),
        ("local", "project: shop", "project: blog"),
    ] {
        let world = World::new(mode);
        for (title, keys) in [("One", own), ("Two", other)] {
            let keys = format!("tags: [k]\nstrength: 0.2\n{keys}");
            note(&world, &format!("general/{title}"), "context", &keys, "Pays within a month.");
        }
        for flags in [&[][..], &["--similar", "--min-group", "2"]] {
            let planned = world.json(&[&["consolidate", "--dry-run"], flags].concat());
            assert_eq!(planned["groups"], serde_json::json!([]), "{own} {flags:?}");
        }
    }
}

/// The share of `pairs` that the default grouping would merge, if each had a tag of its own.
fn share_grouped(pairs: &[[&str; 2]]) -> f64 {
    let world = World::new("obsidian");
    for (at, pair) in pairs.iter().enumerate() {
        let keys = format!("tags: [t{at}]\nstrength: 0.2");
        for (side, text) in ["a", "b"].into_iter().zip(pair) {
            note(&world, &format!("Context/{side}{at}"), "context", &keys, text);
        }
    }
    let groups = world.json(&["consolidate", "--dry-run"])["groups"].take();
    groups.as_array().unwrap().len() as f64 / pairs.len() as f64
}

#[test]
#[ignore = "needs outside data"]
fn answers_to_one_question_are_grouped_far_more_often_than_others() {
    let file = std::fs::File::open(crate::harness::shared("retrieval/sets/sosum.json.gz")).unwrap();
    let set: serde_json::Value =
        serde_json::from_reader(flate2::read::GzDecoder::new(file)).unwrap();
    let text = |id: &serde_json::Value| set["notes"][id.as_str()?]["text"].as_str();
    let questions = set["questions"].as_array().unwrap().iter();
    let related: Vec<[&str; 2]> = questions
        .filter_map(|question| {
            Some([text(&question["relevant"][0])?, text(&question["relevant"][1])?])
        })
        .collect();
    let unrelated: Vec<[&str; 2]> = related.windows(2).map(|two| [two[0][0], two[1][1]]).collect();
    let (right, wrong) = (share_grouped(&related), share_grouped(&unrelated));
    println!("grouped: {right:.3} of {} related pairs, {wrong:.3} of the unrelated", related.len());
    assert!(right > 0.2 && wrong < 0.02);
}
