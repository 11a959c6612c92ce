//! `lint`: each rule, the report, and `--fix`.

use crate::harness::{World, column, copy, fixture, put, snapshot};

const LINK_MENTIONS: &[&str] = &["lint", "--fix", "--rule", "missing-cross-reference"];

#[test]
fn the_example_projects_have_no_findings() {
    for (mode, project) in [("obsidian", "shop"), ("wiki", "relay")] {
        let world = World::new(mode);
        copy(&fixture(mode), &world.vault);
        world.memory(&["lint", "--strict", "--project", project]).ok();
    }
}

#[test]
fn a_finding_reads_like_a_compilers() {
    let mut world = World::plain(&[
        ("Start.md", "# Start\n\nSee [[Qeueu depth]].\n"),
        ("Queue depth.md", "[[Start]] and [[qeueu depth]]"),
    ]);
    let expected = "warning[broken-link]: no file is called \"qeueu depth\"\n --> Queue depth.md:1\n1 | [[Start]] and [[qeueu depth]]\n  |               ^^^^^^^^^^^^^^^\n  \
        = also at Start.md:3\n  = help: did you mean \"Queue depth\" (Queue depth.md)?\n\n0 errors and 2 warnings in 2 notes.\n";
    assert_eq!(world.cd("vault").memory(&["lint", "--rule", "broken-link"]).ok().out, expected);
    world
        .write("Many.md", (0..12).map(|number| format!("[[gone {number}]]\n")).collect::<String>());
    let named = world.memory(&["lint", "--rule", "broken-link"]).ok().out;
    assert!(named.starts_with("Findings by rule\n    14  broken-link\n"), "{named}");
}

#[test]
fn what_is_usually_meant_is_a_hint_and_takes_one_line() {
    let day =
        "[[Someday]] [[Node.js]] [[2027-03-03]] [[Qeueu depth]] ![[gone.png]] The Queue depth.";
    let world = World::plain(&[("2027-03-02.md", day), ("Queue depth.md", "Text.")]);
    let findings = world.json(&["lint", "--rule", "broken-link"]);
    let mut found: Vec<_> = column(&findings["findings"], "target")
        .into_iter()
        .zip(column(&findings["findings"], "severity"))
        .map(|(target, severity)| format!("{severity} {target}"))
        .collect();
    found.sort();
    let expected =
        "hint 2027-03-03, hint Node.js, hint Someday, warning Qeueu depth, warning gone.png";
    assert_eq!(found.join(", "), expected);
    let said = world.memory(&["lint"]).ok().out;
    let end = "hint[broken-link]: 3 links to what is not written yet; see --rule broken-link\n\
        hint[orphan]: 2 notes that no note links to; see --rule orphan\n\
        hint[missing-cross-reference]: 1 mention without a link; see --rule missing-cross-reference\n\
        0 errors, 2 warnings and 6 hints in 2 notes.\n";
    assert!(said.ends_with(end) && !said.contains("\"Someday\""), "{said}");
    world.memory(&["lint", "--strict", "--rule", "orphan"]).fails(1, "hint[orphan]: no note links");
    world.run(&["config", "set", "lint.broken-link", "warning"]).ok();
    assert!(
        world.memory(&["lint"]).out.contains("warning[broken-link]: no file is called \"Someday")
    );
}

#[test]
fn an_orphan_that_we_wrote_is_a_warning() {
    let world =
        World::plain(&[("A.md", "---\ntype: decision\ncreated_at: 2027-01-01\n---\nText.")]);
    assert_eq!(column(&world.json(&["lint"])["findings"], "severity"), ["warning"]);
}

#[test]
fn outside_obsidian_what_works_on_github_is_right() {
    let text = "[a](#whats-new-in-v20) [b](#set-up-1) [c](#own) [d](#top) [e](docs) [f](#set-up-2)\n\n\
        ## What's new in `v2.0`?\n\n## Set up\n\n## Set up\n\n<a id=\"own\"></a>\n";
    let world = World::plain(&[("n.md", text), ("docs/x.md", "")]);
    let broken = || {
        let found = world.json(&["lint", "--rule", "broken-anchor,broken-link"]);
        found["findings"].as_array().unwrap().len()
    };
    assert_eq!(broken(), 1);
    std::fs::create_dir(world.folder.join(".obsidian")).unwrap();
    assert_eq!(broken(), 6);
}

#[test]
fn a_link_to_a_sibling_is_not_ambiguous() {
    let world = World::plain(&[
        ("a/tls.md", ""),
        ("b/tls.md", ""),
        ("b/dns.md", "[TLS](tls.md) [[TLS]]"),
        ("c/far.md", "[[tls]]"),
    ]);
    let found = world.json(&["lint", "--rule", "ambiguous-link"]);
    assert!(matches!(&column(&found["findings"], "path")[..], [path] if path.ends_with("far.md")));
}

#[test]
fn severities_come_from_the_config_and_strict_fails_on_warnings() {
    let world = World::plain(&[("A.md", "Alone.")]);
    world.memory(&["lint"]).ok();
    world.memory(&["lint", "--strict"]).fails(1, "orphan");
    world.memory(&["lint", "--rule", "orfan"]).fails(2, "the rules are");
    world.run(&["config", "set", "lint.orphan", "error"]).ok();
    world.memory(&["lint"]).fails(1, "error[orphan]");
    world.run(&["config", "set", "lint.orphan", "off"]).ok();
    assert_eq!(world.findings(""), [""; 0]);
}

#[test]
fn the_catalog_and_the_log_rescue_no_orphan_but_a_canvas_does() {
    let world = World::new("wiki");
    world.add(&["Lonely", "Text about [[Lonely]].", "concept"]);
    world.write("wiki/log.md", "# Wiki Log\n\n[[lonely]]\n");
    assert_eq!(world.findings(""), ["orphan wiki/concepts/lonely.md:1"]);
    world.write(
        "Map.canvas",
        r#"{"nodes": [{"type": "file", "file": "shop/wiki/concepts/lonely.md"}]}"#,
    );
    assert_eq!(world.findings(""), [""; 0]);
}

#[test]
fn anchors_follow_obsidians_rule_for_headings() {
    let links = "[[B#why: now]] [[B#Top#Why now]] [[B#^ID-1]]\n[[B#why-now]]\n[[B#Why now#Top]]\n[[B#^gone]] [[a.pdf#page=2]]";
    let world = World::plain(&[
        ("A.md", links),
        ("B.md", "# Top\n## Why, *now*?\ntext ^id-1\n"),
        ("a.pdf", ""),
    ]);
    assert_eq!(
        world.findings("broken-anchor"),
        ["broken-anchor A.md:2", "broken-anchor A.md:3", "broken-anchor A.md:4"]
    );
}

#[test]
fn a_link_is_ambiguous_among_namesakes_or_in_another_project() {
    let world = World::hazard("same-name");
    assert_eq!(world.findings("ambiguous-link"), ["ambiguous-link Start.md:3"]);
    assert_eq!(world.findings("duplicate-title").len(), 2);
    let mut world = World::new("wiki");
    world.cd("code/api").add(&["Tokens", "Theirs.", "concept"]);
    world.cd("code/shop").add(&["Login", "Uses [[tokens]].", "concept"]);
    assert!(
        world.memory(&["lint", "--rule", "ambiguous-link"]).ok().out.contains("in another project")
    );
}

#[test]
fn a_mention_is_a_whole_uncommon_name_in_running_text() {
    let text = "# Card gateway notes\nA good way to go, in Go. `card gateway` [card gateway](https://example.com) https://example.com/?q=redis\nRedistribute. The Card\u{20}Gateway and the PSP and redis.\n";
    let world = World::plain(&[
        ("A.md", text),
        ("Go.md", "x"),
        ("Redis.md", "x"),
        ("Gateway.md", "x"),
        ("Card gateway.md", "---\naliases: [PSP]\n---\nx"),
    ]);
    assert_eq!(world.findings("missing-cross-reference"), ["missing-cross-reference A.md:3"; 2]);
    assert_eq!(world.json(&["lint", "--fix"])["fixed"], 0);
    world.json(LINK_MENTIONS);
    assert!(world.read("A.md").ends_with(
        "Redistribute. The [[./Card gateway|Card Gateway]] and the PSP and [[./Redis|redis]].\n"
    ));
}

#[test]
fn fix_mends_only_what_is_certain_and_only_once() {
    let world = World::new("wiki");
    world.add(&["Card gateway", "Charges cards.", "entity"]);
    let page = "wiki/concepts/a.md";
    world.write(page, "---\nup: '[[Card gateway]]'\n---\n| x |\n|---|\n| [[Card gateway]] |\n\n[[Card gatewey]] [[Twin]]\n");
    world.write("wiki/concepts/b.md", "# Twin\nx");
    world.write("wiki/concepts/c.md", "# Twin\ny");
    world.write("raw/spec.md", "Card gateway and [[Card gateway]]");
    assert_eq!(
        [world.findings("stale-index"), world.findings("unprocessed-source")].concat(),
        ["stale-index wiki/index.md:1", "unprocessed-source raw/spec.md:1"]
    );
    let before = snapshot(&world.vault);
    assert!(
        world
            .memory(&["lint", "--fix", "--dry-run"])
            .ok()
            .out
            .contains("-| [[Card gateway]] |\n+| [[../entities/card-gateway\\|Card gateway]] |")
    );
    assert_eq!(snapshot(&world.vault), before);

    world.json(&["lint", "--fix"]);
    let link = "[[../entities/card-gateway|Card gateway]]";
    assert_eq!(
        world.read(page),
        format!(
            "---\nup: '{link}'\n---\n| x |\n|---|\n| {} |\n\n[[Card gatewey]] [[Twin]]\n",
            link.replace('|', "\\|")
        )
    );
    assert_eq!(world.read("raw/spec.md"), "Card gateway and [[Card gateway]]");
    assert_eq!(world.findings("stale-index"), [""; 0]);
    let fixed = snapshot(&world.vault);
    assert_eq!(world.json(&["lint", "--fix"])["fixed"], 0);
    assert_eq!(snapshot(&world.vault), fixed);
}

#[test]
fn conflict_copies_and_merge_markers_are_errors() {
    let world = World::hazard("conflict-copies");
    world.write(
        "Merged.md",
        "```\n<<<<<<< shown\n```\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
    );
    let copies = [
        "Merged.md:4",
        "Plan (conflicted copy).md:1",
        "Plan.sync-conflict-20310203-101500-ABCDEFG.md:1",
    ];
    assert_eq!(
        world.findings("sync-conflict"),
        copies.map(|place| format!("sync-conflict {place}"))
    );
    assert_eq!(world.memory(&["lint"]).status, 1);
    assert_eq!(world.short(&world.json(&["links", "Start"])["outgoing"][0]["path"]), "Plan.md");
}

#[test]
fn template_folders_raise_no_noise() {
    let world = World::plain(&[
        ("Forms/Day.md", "---\ndate: {{date\n---\n[[{{title}}]]"),
        ("Templates/Book.md", ""),
    ]);
    put(world.vault.join(".obsidian/templates.json"), r#"{"folder": "Forms"}"#);
    assert_eq!(world.findings(""), [""; 0]);
}

#[test]
fn what_obsidian_reads_otherwise_is_named() {
    let cases = [
        ("---\ntags: a, b\n---\n", 2, "one string"),
        ("---\ntag: a\n---\n", 2, "rename it to `tags`"),
        ("---\nx: 1\ntags:\n\t- a\n---\n", 4, "tab"),
        ("\n\n---\ntags: [a]\n---\n", 3, "above the frontmatter"),
        ("---\ntags: [a]\n\ntext", 1, "never closed"),
        ("---\na: 1\na: 2\n---\n", 3, "twice"),
        ("---\nup: [[B]]\n---\n", 2, "no quotes"),
        ("---\ncreated_at: 03/04/2026\n---\n", 2, "either of two"),
    ];
    for (text, line, cause) in cases {
        let world = World::plain(&[("A.md", text)]);
        assert_eq!(
            world.findings("invalid-frontmatter"),
            [format!("invalid-frontmatter A.md:{line}")],
            "{text}"
        );
        assert!(world.memory(&["lint"]).out.contains(cause), "{text}");
    }
}

#[test]
fn dates_with_one_meaning_are_read() {
    for spelling in [
        "2026-04-13",
        "2026-04-13 00:00",
        "2026/04/13",
        "13.04.2026",
        "13/04/2026",
        "4/13/2026",
        "April 13, 2026",
        "13 Apr 2026",
        "2026-04-13T02:00:00+02:00",
    ] {
        let world = World::plain(&[("A.md", &format!("---\ncreated_at: {spelling}\n---\n"))]);
        assert_eq!(
            world.json(&["list"])["notes"][0]["created_at"],
            "2026-04-13T00:00:00Z",
            "{spelling}"
        );
    }
}

#[test]
fn fix_leaves_templates_definitions_and_links_to_other_folders_alone() {
    let text =
        "<% tp.user.x( \"Kafka\" ) %>\n\n[x]: http://a \"Kafka\"\n\n[[Archive/2019/Kafka]]\n";
    let world = World::plain(&[("A.md", text), ("Kafka.md", "x")]);
    world.json(&["lint", "--fix", "--rule", "broken-link,missing-cross-reference"]);
    assert_eq!(world.read("A.md"), text);
}

#[test]
fn a_mention_within_a_longer_name_is_not_linked() {
    let texts = ["The New York Times said so.\n", "We met Mary Ann Lee.\n", "Ask Ann Lee first.\n"];
    let world = World::plain(&[
        ("New York.md", "x"),
        ("Ann Lee.md", "x"),
        ("1.md", texts[0]),
        ("2.md", texts[1]),
        ("3.md", texts[2]),
    ]);
    world.json(LINK_MENTIONS);
    assert_eq!([world.read("1.md"), world.read("2.md")], texts[..2]);
    assert!(world.read("3.md").contains("|Ann Lee]]"));
}

#[test]
fn a_new_link_is_written_like_those_of_its_note_or_its_vault() {
    for (own, others, settings, expected) in [
        ("[b](../b.md)", "[[b]]", "{}", "[kafka broker](../Tech/Kafka%20broker.md)"),
        ("[b](/b)", "", "{}", "[kafka broker](/Tech/Kafka%20broker)"),
        ("[[b]]", "[b](b.md)", "{}", "[[Kafka broker|kafka broker]]"),
        ("[[../b|b]]", "[[b]]", "{}", "[[../Tech/Kafka broker|kafka broker]]"),
        ("", "[[Tech/Kafka broker]]", "{}", "[[Tech/Kafka broker|kafka broker]]"),
        ("", "[b](b.md)", "{}", "[kafka broker](../Tech/Kafka%20broker.md)"),
        (
            "",
            "[[b]]",
            r#"{"useMarkdownLinks": true, "newLinkFormat": "absolute"}"#,
            "[kafka broker](Tech/Kafka%20broker.md)",
        ),
    ] {
        let world = World::plain(&[
            ("Ops/a.md", &format!("The kafka broker runs. {own}")),
            ("b.md", "x"),
            ("c.md", others),
            ("Tech/Kafka broker.md", "x"),
            (".obsidian/app.json", settings),
        ]);
        world.json(LINK_MENTIONS);
        assert_eq!(world.read("Ops/a.md"), format!("The {expected} runs. {own}"));
        assert_eq!(world.json(LINK_MENTIONS)["fixed"], 0);
    }
}

#[test]
fn no_fix_touches_instructions_fields_or_raw_sources() {
    let text = "On Kubernetes, see [[The scheduler]].\n";
    let fields =
        "alias:: Kubernetes operator\n- up::[[The scheduler]]\nIt [runs:: Kubernetes] well.\n";
    let world = World::plain(&[
        ("Kubernetes.md", "---\naliases: [Kubernetes]\n---\n# The scheduler\n"),
        ("CLAUDE.md", text),
        ("sub/AGENTS.md", text),
        ("MEMORY.md", text),
        ("llm/raw/post.md", text),
        ("Fields.md", fields),
        ("Prose.md", "Ask Claude.\n"),
    ]);
    let before = snapshot(&world.vault);
    let report = world.json(&["lint", "--fix", "--rule", "broken-link,missing-cross-reference"]);
    assert_eq!(report["findings"].as_array().unwrap().len(), 9);
    assert!(!report.to_string().contains("\"fixable\":true"));
    assert!(snapshot(&world.vault) == before);
    world.write("Prose.md", text);
    assert_eq!(world.json(&["lint", "--fix"])["fixed"], 1);
}

#[test]
fn a_second_fix_changes_nothing() {
    let text =
        "Redis Kafka is no name.\n\nPostgres first, [x]: then Kafka Connect.\n\nLast Kafka.\n";
    let world =
        World::plain(&[("A.md", text), ("Redis.md", "x"), ("Kafka.md", "x"), ("Postgres.md", "x")]);
    assert_ne!(world.json(LINK_MENTIONS)["fixed"], 0);
    assert_eq!(world.json(LINK_MENTIONS)["fixed"], 0);
}
