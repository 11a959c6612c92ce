//! New versions of a source: what they store, and which pages they outdate.

use serde_json::Value;

use super::*;
use crate::harness::{column, copy, fixture};

const CART: &str = "wiki/concepts/cart.md";
const REFUND: &str = "wiki/concepts/refund.md";

/// Two pages, each of which cites one file of three.
fn shop() -> World {
    let world = wiki(&[
        ("app/cart.md", "A cart holds 20 lines.\n"),
        ("app/refund.md", "A refund takes 5 days.\n"),
        ("app/tax.md", "Tax is rounded once.\n"),
    ]);
    world.git_init();
    world.memory(&["ingest", "app", "My summary.", "Cart,Refund,Tax"]).ok();
    for page in ["Cart", "Refund"] {
        compile(&world, page);
    }
    world
}

fn compile(world: &World, page: &str) {
    let citation = column(&world.json(&["compile", page])["passages"], "citation").remove(0);
    let body = format!("As it says ({citation}).");
    world.memory(&["compile", page, "--body", &body, "--confidence", "medium"]).ok();
}

/// The pages that the ingest calls outdated. `lint` must name the same.
fn ingest_again(world: &World, source: &str) -> Vec<String> {
    let report = world.json(&["ingest", source]);
    let mut pages: Vec<String> =
        report["outdated"].as_array().unwrap().iter().map(|page| world.short(page)).collect();
    pages.sort();
    let findings: Vec<String> = pages.iter().map(|it| format!("outdated-source {it}:1")).collect();
    assert_eq!(world.findings("outdated-source"), findings);
    pages
}

fn results(world: &World, arguments: &[&str]) -> Vec<Value> {
    world.json(&[&["query"], arguments].concat())["results"].as_array().unwrap().clone()
}

fn changed_source(world: &World) -> Vec<String> {
    let mut findings = world.json(&["lint"])["findings"].take();
    findings.as_array_mut().unwrap().retain(|finding| finding["rule"] == "changed-source");
    column(&findings, "message")
}

#[test]
fn one_changed_file_is_all_that_is_stored_and_outdates_only_the_page_that_cites_it() {
    let world = shop();
    let (before, titles) = (snapshot(&world.folder.join("raw")), world.titles());
    put(world.cwd.join("app/refund.md"), "# Money back\n\nA refund takes 6 days.\n");
    assert_eq!(ingest_again(&world, "app"), [REFUND]);
    let after = snapshot(&world.folder.join("raw"));
    assert!(after.len() == 2 && before.iter().all(|(name, bytes)| after[name] == *bytes));
    assert_eq!(raw_text(&world).matches("A cart holds").count(), 1);

    let page = world.read("wiki/sources/app.md");
    assert!(page.contains("My summary.") && !page.contains("Update"), "{page}");
    assert_eq!(world.titles(), titles);

    let found = results(&world, &["refund"]);
    assert_eq!((&found[0]["title"], &found[0]["outdated"]), (&"Refund".into(), &true.into()));
    assert!(world.memory(&["query", "refund"]).out.contains("earlier version of refund.md"));
    assert_eq!(results(&world, &["cart"])[0]["outdated"], false);
    assert_eq!(results(&world, &["takes"]).len(), 1);
    let versions = results(&world, &["takes", "--all"]);
    let old = versions.iter().find(|found| found["outdated"] == true).unwrap();
    assert_eq!((versions.len(), &old["snippet"]), (2, &"A refund takes 5 days.".into()));
    assert!(world.memory(&["show", old["citation"].as_str().unwrap()]).out.contains("5 days"));

    compile(&world, "Refund");
    assert_eq!(world.findings(""), ["stub wiki/concepts/tax.md:1"]);
    assert_eq!(world.json(&["ingest", "app"])["action"], "unchanged");
}

#[test]
fn a_file_that_goes_or_comes_back_costs_no_chunk() {
    let world = shop();
    let before = snapshot(&world.folder.join("raw"));
    std::fs::remove_file(world.cwd.join("app/cart.md")).unwrap();
    assert_eq!(ingest_again(&world, "app"), [CART]);
    assert_eq!(results(&world, &["holds"]).len(), 0);
    put(world.cwd.join("app/cart.md"), "A cart holds 20 lines.\n");
    assert_eq!(ingest_again(&world, "app"), [""; 0]);
    assert_eq!(results(&world, &["holds"]).len(), 1);
    assert_eq!(snapshot(&world.folder.join("raw")), before);
}

#[test]
fn after_any_row_of_changes_the_current_files_are_those_of_the_folder() {
    let world = shop();
    let steps: [&[(&str, &str)]; 5] = [
        &[("a", "one"), ("b", "one")],
        &[("a", "two"), ("b", "one")],
        &[("a", "three"), ("b", "two"), ("c", "one")],
        &[("a", "two"), ("c", "one")],
        &[("a", "one"), ("b", "two")],
    ];
    for step in steps {
        let _ = std::fs::remove_dir_all(world.cwd.join("row"));
        for (name, word) in step {
            put(world.cwd.join(format!("row/{name}.txt")), format!("wombat {name} {word}\n"));
        }
        world.memory(&["ingest", "row", "A row.", "Tax"]).ok();
        let mut found = column(&results(&world, &["wombat"]).into(), "snippet");
        found.sort();
        let expected: Vec<String> =
            step.iter().map(|(it, word)| format!("wombat {it} {word}")).collect();
        assert_eq!(found, expected);
    }
    assert_eq!(raw_text(&world).matches("wombat").count(), 6);
}

#[test]
fn a_page_without_citations_rests_on_its_evidence_or_on_the_files_that_name_it() {
    let world = shop();
    world.memory(&["compile", "Tax", "--body", "Once.", "--confidence", "medium"]).ok();
    let analysis = "title: Mine\nsummary: Mine.\nconcepts: [{name: Line, body: Twenty at most.}]";
    world.pipe(&["memory", "ingest", "--analysis", "-", "--source", "app"], analysis).ok();
    put(world.cwd.join("app/tax.md"), "Tax is rounded twice.\n");
    assert_eq!(ingest_again(&world, "app"), ["wiki/concepts/tax.md"]);
    world.memory(&["compile", "Tax", "--body", "Twice.", "--confidence", "medium"]).ok();
    put(world.cwd.join("app/cart.md"), "A cart holds 30 lines.\n");
    assert_eq!(ingest_again(&world, "app"), [CART, "wiki/concepts/line.md"]);
}

#[test]
fn a_chunk_that_was_deleted_comes_back_with_the_next_ingest() {
    let world = shop();
    put(world.cwd.join("app/tax.md"), "Tax is rounded twice.\n");
    let delta = world.short(&world.json(&["ingest", "app"])["raw"][1]);
    let text = world.read(&delta);
    std::fs::remove_file(world.folder.join(&delta)).unwrap();
    world.memory(&["ingest", "app"]).ok();
    assert_eq!(world.read(&delta), text);
    assert_eq!(world.findings(""), ["stub wiki/concepts/tax.md:1"]);
}

#[test]
fn lint_notices_a_changed_folder_and_names_the_pages_that_cite_what_changed() {
    let world = shop();
    assert_eq!(changed_source(&world), [""; 0]);
    put(world.cwd.join("app/refund.md"), "A refund takes 6 days.\n");
    put(world.cwd.join("app/new.md"), "More.\n");
    assert_eq!(
        changed_source(&world),
        [format!(
            "./app has changed since it was ingested: refund.md changed or went; 1 new file; this bears on \"Refund\" ({REFUND})"
        )]
    );
    world.memory(&["ingest", "app"]).ok();
    assert_eq!(changed_source(&world), [""; 0]);
    std::fs::remove_dir_all(world.cwd.join("app")).unwrap();
    assert_eq!(changed_source(&world), [""; 0]);
}

#[test]
fn secrets_that_were_kept_are_no_change() {
    let world = wiki(&[("app/run.sh", "DB_PASSWORD=tulip-4471\n"), ("app/.env", "A=b\n")]);
    world.memory(&["ingest", "app", "--keep-secrets"]).ok();
    assert_eq!(changed_source(&world), [""; 0]);
}

#[test]
fn a_dropped_file_that_is_edited_outdates_its_pages_until_they_are_compiled_again() {
    let world = shop();
    world.write("raw/clip.md", "A voucher lasts a year.\n");
    let clip = world.folder.join("raw/clip.md").display().to_string();
    world.memory(&["ingest", &clip, "A clip.", "Voucher"]).ok();
    compile(&world, "Voucher");
    assert_eq!(changed_source(&world), [""; 0]);

    world.write("raw/clip.md", "A voucher lasts a month.\n");
    let messages = changed_source(&world);
    assert!(messages.len() == 1 && messages[0].contains("\"Voucher\""), "{messages:?}");
    assert_eq!(ingest_again(&world, &clip), ["wiki/concepts/voucher.md"]);
    assert_eq!(changed_source(&world), [""; 0]);
    compile(&world, "Voucher");
    assert_eq!(world.findings("outdated-source"), [""; 0]);
}

#[test]
fn in_obsidian_mode_lint_names_the_notes_that_the_source_gave() {
    let world = World::new("obsidian");
    put(world.cwd.join("spec.md"), "A refund takes 5 days.\n");
    let analysis = "title: Mine\nsummary: Mine.\nconcepts: [{name: Refund, body: Five days.}]";
    world.pipe(&["memory", "ingest", "--analysis", "-", "--source", "spec.md"], analysis).ok();
    assert_eq!(changed_source(&world), [""; 0]);
    put(world.cwd.join("spec.md"), "A refund takes 6 days.\n");
    assert!(changed_source(&world)[0].contains("\"Refund\""));
}

/// Release 3.0 ingested `app` twice, and then compiled two pages that cite one file each.
#[test]
fn the_chunks_and_citations_of_3_0_are_searched_opened_and_outdated_file_by_file() {
    let world = World::new("wiki");
    world.git_init();
    copy(&fixture("sources-3.0/app"), &world.cwd.join("app"));
    copy(&fixture("sources-3.0/shop"), &world.folder);
    let before = snapshot(&world.folder.join("raw"));
    assert_eq!(world.findings(""), [""; 0]);
    assert_eq!(world.json(&["ingest", "app"])["action"], "unchanged");

    let found = results(&world, &["takes"]);
    assert_eq!((found.len(), &found[0]["source_line"]), (1, &3.into()));
    let page = world.read(REFUND);
    for citation in [found[0]["citation"].as_str().unwrap(), page.split('`').nth(1).unwrap()] {
        assert_eq!(
            world.memory(&["show", citation]).ok().out,
            "# Refunds\n\nA refund takes 5 days.\n"
        );
    }

    put(world.cwd.join("app/refund.md"), "# Refunds\n\nA refund takes 6 days.\n");
    assert!(changed_source(&world)[0].ends_with(&format!("on \"Refund\" ({REFUND})")));
    assert_eq!(ingest_again(&world, "app"), [REFUND]);
    let after = snapshot(&world.folder.join("raw"));
    assert!(after.len() == 3 && before.iter().all(|(name, bytes)| after[name] == *bytes));
    assert_eq!(raw_text(&world).matches("class Cart").count(), 2);
    assert_eq!(world.findings("bad-citation"), [""; 0]);
}
