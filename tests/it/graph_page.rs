//! `graph`: what its formats hold, and where it writes. `tests/browser` drives the page itself.

use serde_json::{Value, json};

use crate::harness::{World, column, put, snapshot};

const FORMATS: [&str; 4] = ["json", "dot", "mermaid", "html"];

fn data(world: &World, arguments: &[&str]) -> Value {
    let page = world.memory(&[&["graph", "--format", "html"], arguments].concat()).out;
    let data = page.split_once("type=\"application/json\">").unwrap().1;
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

/// The HTML of a note with this text, beside a note `b`.
fn rendered(text: &str) -> String {
    let world = World::plain(&[("a.md", text), ("deep/b.md", "# B\n"), ("chart.png", "")]);
    data(&world, &[])["notes"][0]["html"].as_str().unwrap().trim().to_owned()
}

#[test]
fn links_of_every_form_lead_to_their_note() {
    for (text, html) in [
        ("[[B]]", "<a data-note=1>B</a>"),
        ("*[[b|a_b_ *c*]]* 5%", "<em><a data-note=1>a_b_ *c*</a></em> 5%"),
        ("[**x**](deep/b.md)", "<a data-note=1><strong>x</strong></a>"),
        ("![[b#A b]]", "<a data-note=1 data-anchor=A%20b>b › A b</a>"),
        ("| h |\n|-|\n| [[b\\|é]] |", "<td><a data-note=1>é</a></td>"),
        ("[x][q]\n\n[q]: deep/b.md", "<a data-note=1>x</a>"),
        ("`[[b]]`", "<code>[[b]]</code>"),
        ("[[gone]]", "<span class=missing title='No such note'>gone</span>"),
        ("![[chart.png|200]]", "<span class=elsewhere title='Not in this graph'>chart.png</span>"),
        ("<ada@example.com>", "<a href=\"mailto:ada@example.com\">"),
    ] {
        let found = rendered(text);
        assert!(found.contains(html), "{text} gave {found}");
    }
}

#[test]
fn obsidians_own_syntax_is_rendered() {
    for (text, html) in [
        ("a ==b **c**== d", "<p>a <mark>b <strong>c</strong></mark> d</p>"),
        ("if a == b and c == d", "<p>if a == b and c == d</p>"),
        ("\\==a== `==b==`", "<p>==a== <code>==b==</code></p>"),
        ("==a\n\nb==", "<p>==a</p>\n<p>b==</p>"),
        ("a<br>b<BR />c", "<p>a<br>b<br>c</p>"),
        ("<br>\nbelow", "<p><br>\nbelow\n</p>"),
        ("10<sup>6</sup>", "<p>10<sup>6</sup></p>"),
        ("(https://a.example/x_y?a=1&b).", "(<a href=\"https://a.example/x_y?a=1&amp;b\">"),
        ("[https://a.example](https://b.example)", "b.example\">https://a.example</a></p>"),
        ("```\nhttps://a.example ==a==\n```", "<code>https://a.example ==a==\n</code>"),
        ("- [/] half", "checked=\"\"/>\nhalf</li>"),
        ("Said once. ^quote-1", "<p>Said once. <span data-block=quote-1></span></p>"),
        ("2 ^3 is 8", "<p>2 ^3 is 8</p>"),
        ("> [!TIP]\n> Body", "<div data-callout=tip><header>Tip</header>\n<p>Body</p>\n</div>"),
        ("> [!faq]- Why *so*?", "<details data-callout=faq><summary>Why <em>so</em>?</summary>"),
        ("> [!a]+\n> > [!b]\n> > c", "<details data-callout=a open><summary>A</summary><div data"),
        ("> plain [!tip]", "<blockquote>"),
        ("![[b]]", "<span class=embed><a data-note=1>b</a></span>"),
    ] {
        let found = rendered(text);
        assert!(found.contains(html), "{text:?} gave {found:?}");
    }
}

#[test]
fn footnotes_come_last_in_the_order_of_their_marks() {
    let found = rendered("[^b]: Second\n\nOne^[First [[b]] [x]] two[^b]\n\nEnd");
    let places = ["End", "First <a data-note=1>b</a> [x]", "Second"].map(|part| found.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{found}");
}

#[test]
fn math_is_never_read_as_markdown() {
    let product = rendered("$a*d-b*c$");
    assert_eq!(product.matches('∗').count(), 2, "{product}");
    assert!(product.starts_with("<p><math>") && !product.contains("<em>"), "{product}");
    let quoted = rendered("> $$\n> x_1\n> = y_1\n> $$");
    assert!(quoted.contains("<math display=\"block\"><msub>") && !quoted.contains("&gt;"));
    assert_eq!(rendered("$5 or $6"), "<p>$5 or $6</p>");
    assert_eq!(rendered("|US$|EU$|\n|-|-|").matches("<th>").count(), 2);
    let deep = format!("${}x{}$", "{".repeat(1900), "}".repeat(1900));
    assert!(rendered(&deep).contains("<math>"));
    for unconverted in ["$\\unknown*a*b$".to_owned(), format!("${}$", "{".repeat(100_000))] {
        assert_eq!(rendered(&unconverted), format!("<p><code class=math>{unconverted}</code></p>"));
    }
}

#[test]
fn properties_are_shown_with_their_links_and_without_their_secrets() {
    let text = "---\naliases: [Aye]\nup: \"[[b|Bee]]\"\nsite: https://a.example\nnone:\n\
        map:\n  k: <v>\npassword: hunter2-Zq81xv\ntags: [t]\n---\n";
    let world = World::plain(&[("a.md", text), ("b.md", "---\na: [\n---\n")]);
    let notes = &data(&world, &[])["notes"];
    assert_eq!(notes[0]["aliases"], json!(["Aye"]));
    assert_eq!(
        column(&notes[0]["properties"], "key"),
        ["aliases", "up", "site", "none", "map", "password"]
    );
    let values = |at: usize| &notes[0]["properties"][at]["values"];
    assert_eq!(values(1), &json!(["<a data-note=1>Bee</a>"]));
    assert_eq!(values(2), &json!(["<a href=\"https://a.example\">https://a.example</a>"]));
    assert_eq!((values(3), values(4)), (&json!([]), &json!(["<code>  k: &lt;v&gt;</code>"])));
    assert!(!notes.to_string().contains("hunter2"));
    assert_eq!(notes[1]["properties"][0]["values"], json!(["<code>a: [</code>"]));
}

#[test]
fn an_image_is_held_once_unless_it_is_too_large_or_not_the_vaults() {
    let text = "![[a.png|200]] ![A cat](a.png) ![[big.png]] ![[text.png]] ![[out.png]]";
    let world = World::plain(&[("a.md", text), ("text.png", "no image"), ("unused.gif", "GIF89a")]);
    world.write("a.png", b"\x89PNG");
    world.write("big.png", [&b"\x89PNG"[..], &[0; 2 << 20]].concat());
    put(world.cwd.join("out.png"), b"\x89PNG outside");
    #[cfg(unix)]
    std::os::unix::fs::symlink(world.cwd.join("out.png"), world.folder.join("out.png")).unwrap();
    let page = data(&world, &[]);
    assert_eq!(page["images"], json!(["data:image/png;base64,iVBORw=="]));
    let html = page["notes"][0]["html"].as_str().unwrap();
    let both = "<img data-image=0 data-alt=a%2Epng width=200> <img data-image=0 data-alt=A%20cat>";
    assert!(html.contains(both) && html.contains(">big.png</span>"), "{html}");
    let said = world.memory(&["graph", "--format", "html"]).err;
    assert!(said.contains("only names 1 image"), "{said}");
}

#[test]
fn the_page_holds_no_absolute_path_unless_asked() {
    let world = World::plain(&[]);
    let source = world.cwd.join("report.pdf");
    world.write("A b.md", format!("---\norigin: {}\n---\n", source.display()));
    let machine = world.vault.parent().unwrap().file_name().unwrap().to_str().unwrap();
    assert!(!world.memory(&["graph", "--format", "html"]).out.contains(machine));
    let note = &data(&world, &[])["notes"][0];
    assert_eq!(note["obsidian"], "obsidian://open?vault=vault&file=A%20b.md");
    assert_eq!(note["properties"][0]["values"], json!(["report.pdf"]));
    let asked = &data(&world, &["--absolute-paths"])["notes"][0];
    assert!(asked["obsidian"].as_str().unwrap().contains(machine));
    assert!(asked["properties"].to_string().contains(machine));
}

#[test]
fn the_name_of_a_picture_is_refused() {
    let world = World::plain(&[("a.md", "")]);
    for name in ["g.svg", "g.PNG", "g.pdf"] {
        world.run(&["memory", "graph", "--output", name]).fails(1, "names a picture");
    }
    assert!(snapshot(&world.cwd).is_empty());
    world.memory(&["graph", "--output", "g.txt"]);
    assert!(world.read(world.cwd.join("g.txt")).starts_with("{\"nodes\""));
}

#[test]
fn frontmatter_and_title_are_not_repeated_in_the_text() {
    let text = "\u{feff}---\r\nup: \"[[b]]\"\r\n---\r\n# On [[b]]\r\n\r\nText\r\n";
    assert_eq!(rendered(text), "<p>Text</p>");
}

#[test]
fn html_and_script_addresses_stay_text() {
    assert_eq!(
        rendered("<div></script><!--<script>"),
        "<pre><code>&lt;div&gt;&lt;/script&gt;&lt;!--&lt;script&gt;</code></pre>"
    );
    assert_eq!(rendered("[*a*](javascript:x) b"), "<p>[*a*](javascript:x) b</p>");
    assert_eq!(
        rendered("![cat](https://example.com/c.png)"),
        "<p><a href=\"https://example.com/c.png\"><i>Image</i> cat</a></p>"
    );
}

#[test]
fn peoples_memories_are_in_no_format() {
    let world = World::plain(&[
        ("a.md", "# Public\n[[one]] [[Ada]]"),
        ("b.md", "# Beyond\n"),
        ("People/Ada.md", "# Lovelace\n"),
        (
            "People/e3b0c44298fc1c149afbf4c8996fb924/one.md",
            "---\ntype: memory\n---\n# Secret\n[[b]]",
        ),
        (
            "People/e3b0c44298fc1c149afbf4c8996fb924/damaged.md",
            "---\ntype: [memory\n---\n# Secret\n",
        ),
        ("moved.md", "---\ntype: Profile\n---\n# Secret\n[[a]]"),
    ]);
    for format in FORMATS {
        let all = world.memory(&["graph", "--format", format]).out;
        assert!(all.contains("Lovelace") && all.contains("Beyond"), "{format}");
        assert!(!all.contains("Secret") && !all.contains("e3b0c442"), "{format}");
    }
    let near = world.json(&["graph", "a", "--hops", "3"]);
    assert_eq!(column(&near["nodes"], "title"), ["Lovelace", "Public"]);
    world.run(&["memory", "graph", "moved"]).fails(1, "a person's memory");
}

#[test]
fn a_neighbourhood_holds_the_notes_within_its_hops() {
    let world =
        World::plain(&[("a.md", "[[b]]"), ("b.md", "[[c]]"), ("c.md", "[[d]]"), ("d.md", "")]);
    let near = data(&world, &["d", "--hops", "2"]);
    assert_eq!(column(&near["notes"], "title"), ["b", "c", "d"]);
    assert_eq!((&near["links"], &near["centre"]), (&json!([[0, 1], [1, 2]]), &json!(2)));
}

#[test]
fn the_same_notes_give_the_same_picture() {
    let places = |order: &[usize]| {
        let world = World::plain(&[]);
        order.iter().for_each(|at| world.write(format!("{at}.md"), format!("[[{}]]", at / 3)));
        let notes = data(&world, &[])["notes"].as_array().unwrap().clone();
        notes.iter().map(|note| (note["x"].as_i64(), note["y"].as_i64())).collect::<Vec<_>>()
    };
    let mut first = places(&(0..40).collect::<Vec<_>>());
    assert_eq!(first, places(&(0..40).rev().collect::<Vec<_>>()));
    first.sort_unstable();
    first.dedup();
    assert_eq!(first.len(), 40);
}

#[test]
fn output_holds_what_is_printed_and_replaces_an_earlier_graph() {
    let world = World::plain(&[("a.md", "[[b]]"), ("b.md", "")]);
    let file = world.folder.join("graph.out");
    for format in FORMATS.iter().chain(&FORMATS) {
        let saved = world.json(&["graph", "--format", format, "--output", file.to_str().unwrap()]);
        assert_eq!(saved, json!({ "path": file, "notes": 2, "links": 1 }));
        assert_eq!(world.read(&file), world.memory(&["graph", "--format", format]).out);
    }
}

#[test]
fn the_name_of_the_output_chooses_the_format_and_a_dry_run_writes_nothing() {
    let world = World::plain(&[("a.md", "")]);
    let said = world.memory(&["graph", "--output", "graph.html", "--dry-run"]).out;
    assert!(said.starts_with("Would write 1 note and 0 links"), "{said}");
    assert!(snapshot(&world.cwd).is_empty());
    put(world.cwd.join("graph.html"), "old");
    world.memory(&["graph", "--output", "graph.html"]);
    assert!(world.read(world.cwd.join("graph.html")).starts_with("<!doctype html>"));
}

#[test]
fn output_never_replaces_a_file_of_the_vault() {
    let world =
        World::plain(&[("a.md", "A"), ("map.canvas", "{\"nodes\":[]}"), ("raw/page.html", "<p>")]);
    let before = snapshot(&world.folder);
    let refused = |file: std::path::PathBuf, cause| {
        world.run(&["memory", "graph", "--output", file.to_str().unwrap()]).fails(1, cause);
    };
    refused(world.folder.join("a.md"), "names a note");
    refused(world.folder.join("A.MD"), "names a note");
    refused(world.folder.join("map.canvas"), "names a note");
    refused(world.folder.join("raw/page.html"), "not an earlier graph");
    refused(world.cwd.join("new/../../../vault/raw/page.html"), "not an earlier graph");
    refused(world.folder.join("raw"), "not a regular file");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(world.folder.join("a.md"), world.cwd.join("g.html")).unwrap();
        refused(world.cwd.join("g.html"), "names a note");
    }
    assert_eq!(snapshot(&world.folder), before);
}
