//! Evidence, and the writing of pages by a caller and by a model.

use super::*;
use crate::harness::column;

const PAGE: &str = "wiki/concepts/order-item.md";

fn shop() -> World {
    let world = wiki(&[
        ("app/README.md", "Order items are described elsewhere.\n"),
        ("app/jobs/sweep.rb", "OrderItem.stale.delete_all\n"),
        ("app/models/order_item.rb", "class OrderItem\n  belongs_to :coupon\nend\n"),
        ("app/services/pricing.rb", "total = order_items.sum(:cents)\n"),
        ("app/test/models/a_test.rb", "assert OrderItem.new\n"),
    ]);
    world.memory(&["ingest", "app", "The shop.", "Order item,Coupon,Loyalty"]).ok();
    world
}

fn citation(world: &World) -> String {
    column(&world.json(&["compile", "Order item"])["passages"], "citation").remove(0)
}

fn save(world: &World, page: &str, body: &str, confidence: &str) -> crate::harness::Ran {
    world.pipe(&["memory", "compile", page, "--body", "-", "--confidence", confidence], body)
}

#[test]
fn stubs_are_listed_most_linked_first() {
    let world = shop();
    world.memory(&["ingest", "Offers", "On offers.", "Loyalty"]).ok();
    assert_eq!(
        column(&world.json(&["compile"])["stubs"], "title"),
        ["Loyalty", "Coupon", "Order item"]
    );
}

#[test]
fn evidence_covers_every_spelling_with_models_first_and_keeps_to_the_budget() {
    let world = shop();
    assert_eq!(
        column(&world.json(&["compile", "order_items"])["passages"], "file"),
        [
            "models/order_item.rb",
            "services/pricing.rb",
            "jobs/sweep.rb",
            "test/models/a_test.rb",
            "README.md"
        ]
    );
    let out = world.memory(&["compile", "Order item", "--budget", "150"]).ok().out;
    assert!(out.len() <= 150 && out.contains("class OrderItem"), "{out}");
}

#[test]
fn a_page_gets_its_sources_its_links_and_its_related_list() {
    let world = shop();
    let body = format!("It has a coupon ({}). One coupon only.", citation(&world));
    save(&world, "Order item", &body, "high").ok();
    let page = world.read(PAGE);
    assert!(page.contains("confidence: high") && page.contains("sources: [raw/app-"), "{page}");
    assert!(
        page.contains("a [[./coupon|coupon]] (") && page.contains("One coupon only."),
        "{page}"
    );
    assert!(
        page.ends_with("## Related\n\n- [[../sources/app|app]]\n- [[./coupon|Coupon]]\n"),
        "{page}"
    );
    assert!(world.findings("bad-citation").is_empty());

    let before = snapshot(&world.vault);
    save(&world, "Order item", &body, "high").ok();
    assert_eq!(snapshot(&world.vault), before);
}

#[test]
fn low_confidence_and_high_confidence_from_one_file_leave_the_stub() {
    let world = shop();
    let before = snapshot(&world.vault);
    save(&world, "Coupon", "A guess.", "low").fails(1, "a guess from names");
    save(&world, "Coupon", "Certain.", "high").fails(1, "several files");
    save(&world, "Coupon", "\n", "medium").fails(1, "empty");
    assert_eq!(snapshot(&world.vault), before);
}

#[test]
fn a_cited_file_or_line_that_is_not_in_raw_is_a_finding() {
    let world = shop();
    let passage = &world.json(&["compile", "Order item"])["passages"][0];
    let good = format!("{}:{}", world.short(&passage["path"]), passage["line"]);
    let body = format!("A (`{good}`).\nB (`{good}000`).\nC (raw/gone.md:3).");
    assert!(save(&world, "Order item", &body, "medium").ok().err.contains("bad citation"));
    let at = world.read(PAGE).lines().position(|line| line.starts_with("B (")).unwrap() + 1;
    assert_eq!(
        world.findings("bad-citation"),
        [at, at + 1].map(|line| format!("bad-citation {PAGE}:{line}"))
    );
}

#[test]
fn a_new_version_flags_a_compiled_page_until_it_is_compiled_again() {
    let world = shop();
    let old = citation(&world);
    save(&world, "Order item", &format!("A line (`{old}`)."), "medium").ok();
    put(world.cwd.join("app/models/order_item.rb"), "class OrderItem\nend\n");
    assert_eq!(world.short(&world.json(&["ingest", "app"])["outdated"][0]), PAGE);
    assert_eq!(world.findings("outdated-source"), [format!("outdated-source {PAGE}:1")]);
    assert!(!world.memory(&["compile", "Order item"]).out.contains("belongs_to"));
    save(&world, "Order item", &format!("A line (`{}`).", citation(&world)), "medium").ok();
    assert!(world.findings("outdated-source").is_empty());
}

#[cfg(unix)]
#[test]
fn the_model_loop_reports_what_it_compiled_and_skipped() {
    let mut world = shop();
    let answer = serde_json::json!({"confidence": "high", "body": format!("Sold (`{}`).", citation(&world))});
    script_model(&mut world, "", &answer.to_string());
    let run = world.json(&["compile", "--llm"]);
    assert_eq!(column(&run["compiled"], "title"), ["Coupon", "Order item"]);
    assert_eq!(column(&run["compiled"], "confidence"), ["medium", "high"]);
    assert_eq!(column(&run["skipped"], "title"), ["Loyalty"]);
    assert!(std::fs::read_to_string(world.top.join("prompt.txt")).unwrap().contains("belongs_to"));
}

#[cfg(unix)]
#[test]
fn an_answer_that_is_empty_cut_off_or_names_a_path_outside_changes_no_page() {
    let mut world = shop();
    let before = snapshot(&world.vault);
    for (answer, cause) in [
        ("", "printed nothing"),
        (r#"{"confidence": "medium", "body": ""}"#, "body is empty"),
        (r#"{"confidence": "medium", "body": "It is"#, "cut off"),
        (r#"{"confidence": "medium", "body": "A", "path": "../../x.md"}"#, "unknown field `path`"),
        (r#"{"confidence": "medium", "body": "A (`raw/../../x.md:1`)"}"#, "not in raw/"),
        (r#"{"confidence": "medium", "body": "A ![[../../../blog/x]]"}"#, "outside the project"),
    ] {
        script_model(&mut world, "", answer);
        world.memory(&["compile", "--llm", "Order item"]).fails(1, cause);
        world.memory(&["compile", "--llm"]).fails(1, cause);
        assert_eq!(snapshot(&world.vault), before);
    }
}

#[cfg(unix)]
#[test]
fn a_page_that_is_saved_while_the_model_thinks_keeps_the_editors_text() {
    let mut world = shop();
    let editor = format!("echo 'By hand.' >> '{}'", world.folder.join(PAGE).display());
    let expected = world.read(PAGE) + "By hand.\n";
    script_model(&mut world, &editor, r#"{"confidence": "medium", "body": "By the model."}"#);
    world.memory(&["compile", "--llm", "Order item"]).fails(1, "changed by something else");
    assert_eq!(world.read(PAGE), expected);
}
