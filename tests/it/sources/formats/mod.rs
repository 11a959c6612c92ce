//! Conversion changes no fact, in any format, and says what it leaves out.

mod legacy;
mod mail;
mod office;
mod pdfs;
mod web;

use super::*;
use crate::harness::column;

/// A document's text, and what was said to be left out of it.
#[derive(Debug)]
struct Scanned {
    text: String,
    left_out: Vec<String>,
}

#[track_caller]
fn scan(name: &str, bytes: impl AsRef<[u8]>) -> Scanned {
    let world = wiki(&[]);
    put(world.cwd.join(name), bytes);
    let ran = world.memory(&["ingest", "--scan", name, "--json"]).ok();
    let left_out = column(&ran.json()["left_out"], "what");
    let warnings: String =
        left_out.iter().map(|what| format!("warning: left out of {name}: {what}\n")).collect();
    assert_eq!(ran.err, warnings);
    Scanned { text: ran.json()["text"].as_str().unwrap().to_owned(), left_out }
}

impl Scanned {
    #[track_caller]
    fn is(&self, text: &str, left_out: &[&str]) {
        assert_eq!(self.text.trim_end(), text);
        assert_eq!(self.left_out, left_out);
    }
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn another_binary_format_is_refused_by_its_name_and_text_is_read_whatever_its_name() {
    let world = wiki(&[
        ("in/readme.doc", "Only text.\n"),
        ("in/export.xls", "a,b\n"),
        ("in/de.pot", "msgid \"a\"\n"),
    ]);
    put(world.cwd.join("in/logo"), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    put(world.cwd.join("in/rows.parquet"), b"PAR1\0\0\0\0");
    put(world.cwd.join("in/lib.jar"), archive(&[("a.txt", "a")]));
    let report = world.json(&["ingest", "--scan", "in"]);
    assert_eq!(report["files"], 3);
    assert_eq!(
        column(&report["skipped"], "reason"),
        ["binary file (JAR)", "binary file (PNG)", "binary file (PARQUET)"]
    );
    world.memory(&["ingest", "in/logo"]).fails(1, "binary file (PNG)");
    world.memory(&["ingest", "in/lib.jar"]).fails(1, "JAR, a zip archive");
}

#[test]
fn what_is_left_out_is_said_for_each_file_of_a_folder_and_over_mcp() {
    let world =
        wiki(&[("in/a.html", "<html><p>Shown.<p hidden>Not shown."), ("in/b.md", "Whole.\n")]);
    let ran = world.memory(&["ingest", "in", "--json"]).ok();
    assert_eq!(
        ran.json()["left_out"],
        serde_json::json!([{"path": "a.html", "what": "hidden text (2 words)"}])
    );
    assert!(!raw_text(&world).contains("Not shown"));
    let call =
        serde_json::json!({"name": "ingest", "arguments": {"source": "in/a.html", "scan": 1}});
    let reply = crate::mcp::Client::start(&world).ask("tools/call", call);
    assert_eq!(reply["content"][1]["text"], "warning: left out of a.html: hidden text (2 words)");
}

#[test]
fn a_summary_keeps_the_signs_between_numbers() {
    let world =
        wiki(&[("a.md", "The cap is 10<sup>6</sup> rows, or 2*3 times 5[^1] in cell a[0].\n")]);
    let page = world.json(&["ingest", "a.md"])["path"].as_str().unwrap().to_owned();
    let page = world.read(&page).replace('\\', "");
    assert!(page.contains("The cap is 10^(6) rows, or 2*3 times 5 in cell a[0]."), "{page}");
}
