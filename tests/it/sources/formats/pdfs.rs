use super::*;

const SCAN: &str = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q ";

/// Pages with the fonts `/F` and `/Mono`, the form `/Endless`, and a link at the top left.
fn book(pages: &[&str]) -> Vec<u8> {
    let mut pdf = lopdf::Document::with_version("1.5");
    let tree = pdf.new_object_id();
    let numbers = |numbers: [i32; 4]| numbers.map(Object::from).to_vec();
    let font =
        |name: &str| dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => name };
    let fonts = dictionary! { "F" => font("Helvetica"), "Mono" => font("Courier") };
    // Each form draws the one before it ten times.
    let mut forms = dictionary! {};
    for _ in 0..20 {
        let resources = dictionary! { "XObject" => forms, "Font" => fonts.clone() };
        let form = dictionary! { "Subtype" => "Form", "BBox" => numbers([0, 0, 600, 800]), "Resources" => resources };
        let content =
            format!("BT /F 9 Tf ({}) Tj ET {}", "a".repeat(200), "/Endless Do ".repeat(10));
        forms = dictionary! { "Endless" => pdf.add_object(Stream::new(form, content.into())) };
    }
    let action = dictionary! { "S" => "URI", "URI" => Object::string_literal("https://a.test/b") };
    let link =
        dictionary! { "Subtype" => "Link", "Rect" => numbers([0, 770, 80, 800]), "A" => action };
    let mut kids = Vec::new();
    for content in pages {
        let contents = pdf.add_object(Stream::new(dictionary! {}, content.as_bytes().into()));
        kids.push(Object::from(pdf.add_object(dictionary! {
            "Type" => "Page", "Parent" => tree, "Contents" => contents, "Annots" => vec![link.clone().into()],
            "MediaBox" => numbers([0, 0, 600, 800]),
            "Resources" => dictionary! { "Font" => fonts.clone(), "XObject" => forms.clone() },
        })));
    }
    pdf.objects.insert(
        tree,
        dictionary! { "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids }.into(),
    );
    let catalog = pdf.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    pdf.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    pdf.save_to(&mut bytes).unwrap();
    bytes
}

fn at(x: u32, y: u32, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET ")
}

#[test]
fn an_exponent_is_one_however_it_was_raised() {
    for page in [
        "BT /F 10 Tf 50 700 Td (10) Tj /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( rows) Tj ET",
        "BT /F 10 Tf 50 700 Td (10) Tj 4 Ts (6) Tj 0 Ts ( rows) Tj ET",
        "BT /F 10 Tf 50 700 Td (10) Tj 18 0 Td (rows) Tj /F 7 Tf -6.9 3.5 Td (6) Tj ET",
        "0 1 -1 0 600 0 cm BT /F 10 Tf 50 300 Td (10) Tj /F 7 Tf 11.2 4 Td (6) Tj /F 10 Tf 7 -4 Td (rows) Tj ET",
    ] {
        scan("a.pdf", book(&[page])).is("10⁶ rows", &[]);
    }
    let drawn_last = at(50, 700, "10") + &at(50, 688, "Next") + "BT /F 7 Tf 61.2 704 Td (6) Tj ET";
    scan("a.pdf", book(&[&drawn_last])).is("10⁶\nNext", &[]);
}

#[test]
fn links_struck_text_fractions_and_every_way_to_show_a_line_survive() {
    let page = [
        &at(50, 780, "Terms"),
        &at(50, 700, "30 days 14 days"),
        "50 703 m 85 703 l S 50 698.5 m 120 698.5 l S ",
        &at(50, 650, "Fee"),
        "BT /F 7 Tf 72 654.5 Td (1) Tj 0 -8 Td (2) Tj ET 72 652.5 m 76 652.5 l S ",
        "BT /F 10 Tf 12 TL 50 600 Td (H) Tj /F 7 Tf -1 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj (two) ' 0 0 (three) \" ET",
    ];
    scan("a.pdf", book(&[&page.concat()]))
        .is("[Terms](https://a.test/b)\n\n~~30 days~~ 14 days\n\nFee 1/2\n\nH₂O\ntwo\nthree", &[]);
}

#[test]
fn code_keeps_its_indentation_and_a_table_its_columns() {
    let code = "BT /Mono 10 Tf 50 700 Td (if ready:) Tj 24 -12 Td (go\\(1,  2\\)) Tj -24 -24 Td (}) Tj ET ";
    let cells = [
        (50, 600, "Plan"),
        (150, 600, "Monthly"),
        (250, 600, "Yearly"),
        (50, 585, "Basic"),
        (290, 585, "99"),
        (50, 570, "Pro with"),
        (50, 558, "support"),
        (150, 570, "20"),
        (285, 570, "200"),
        (50, 540, "After it."),
    ];
    let table: String = cells.map(|(x, y, text)| at(x, y, text)).concat();
    scan("a.pdf", book(&[&[code, &table].concat()])).is(
        "```\nif ready:\n    go(1,  2)\n\n}\n```\n\n| Plan | Monthly | Yearly |\n| --- | --- | --- |\n\
        | Basic |  | 99 |\n| Pro with support | 20 | 200 |\n\nAfter it.",
        &[],
    );
}

#[test]
fn two_columns_are_read_one_after_the_other() {
    let column =
        |x: u32, word: &str| (0..30).map(|line| at(x, 700 - 12 * line, word)).collect::<String>();
    let expected = ["left\n".repeat(30), "right\n".repeat(30)].join("\n");
    scan("a.pdf", book(&[&(column(50, "left") + &column(300, "right"))]))
        .is(expected.trim_end(), &[]);
}

#[test]
fn scans_are_named_and_blank_pages_are_not_and_a_text_layer_is_read() {
    let layer = format!("{SCAN} 3 Tr {}", at(50, 700, "Recognised."));
    let stamped = SCAN.to_owned() + &at(50, 20, "5");
    scan("a.pdf", book(&[&at(50, 700, "Cover."), SCAN, "", SCAN, &stamped, &layer])).is(
        "Cover.\n\n5\n\nRecognised.",
        &["3 pages (2, 4-5), without a text layer, which OCR could add"],
    );
}

#[test]
fn text_that_no_reader_would_see_is_left_out_and_counted() {
    let page = [
        &at(50, 700, "Seen."),
        "40 590 100 30 re f 1 g ",
        &at(50, 600, "On black."),
        &at(50, 500, "white"),
        "0 g ",
        &at(900, 400, "beside"),
        "3 Tr ",
        &at(50, 300, "inkless"),
    ];
    scan("a.pdf", book(&[&page.concat()])).is("Seen.\n\nOn black.", &["hidden text (3 words)"]);
}

#[test]
fn a_document_that_goes_over_a_limit_keeps_the_pages_that_were_read() {
    let first = at(50, 700, "First page.");
    for (setting, value, limit) in [
        ("ingest.timeout", "3", "time limit of 3 s"),
        ("ingest.memory", "64", "memory limit of 64.0M"),
    ] {
        let world = wiki(&[]);
        put(world.cwd.join("long.pdf"), book(&[&first, "/Endless Do", &first]));
        put(world.cwd.join("stuck.pdf"), book(&["/Endless Do"]));
        world.run(&["config", "set", setting, value]).ok();
        let said = world.memory(&["ingest", "long.pdf"]).ok().err;
        assert!(said.contains(&format!("2 pages (2-3), not read within the {limit}")), "{said}");
        assert!(raw_text(&world).contains("First page."));
        world.memory(&["ingest", "stuck.pdf"]).fails(1, limit);
    }
}
