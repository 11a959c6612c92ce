//! Tells the format of some bytes and turns them into text. Content decides before any name does.

mod docx;
mod html;
mod isolate;
mod language;
pub mod markdown;
mod notebook;
mod pdf;
mod pdf_layout;

use encoding_rs::{Encoding, UTF_8};

use super::{TextKind, Unreadable, transcript};
use crate::text;

/// How many bytes [`detect`] looks at.
pub const HEAD: usize = 8192;

/// What is known about some bytes besides themselves.
#[derive(Default)]
pub struct Clues<'a> {
    pub name: &'a str,
    /// In lower case.
    pub content_type: &'a str,
    pub url: Option<&'a str>,
    pub in_folder: bool,
}

#[derive(Debug)]
pub struct Document {
    pub text: String,
    pub kind: TextKind,
    pub title: Option<String>,
    pub tags: Vec<String>,
}

impl Document {
    fn prose(text: String, title: Option<String>) -> Self {
        let title = title.filter(|title| !title.trim().is_empty());
        Self {
            title: title.or_else(|| markdown::title(&text)),
            ..Self::plain(text, TextKind::Prose)
        }
    }

    fn plain(text: String, kind: TextKind) -> Self {
        Self { text, kind, title: None, tags: Vec::new() }
    }
}

pub enum Format {
    Text(TextKind),
    Html,
    Pdf,
    Docx,
    Notebook,
    Transcript,
}

fn binary() -> Unreadable {
    Unreadable::new("binary file", "convert it to text, markdown, HTML, PDF or DOCX")
}

fn empty() -> Unreadable {
    Unreadable::new("empty: there is no text in it", "check that this is the source you meant")
}

pub fn detect(bytes: &[u8], clues: &Clues) -> Result<Format, Unreadable> {
    let head = &bytes[..bytes.len().min(HEAD)];
    let name = clues.name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let served = |kind: &str| clues.content_type.contains(kind);
    // A URL that ends in `.pdf` may well lead to a login page.
    let claims = |wanted: &str| extension == wanted && !served("html");
    if head.is_empty() {
        return Err(empty());
    } else if head.starts_with(b"%PDF-") || claims("pdf") || served("/pdf") {
        return Ok(Format::Pdf);
    } else if claims("docx") || (head.starts_with(b"PK\x03\x04") && !clues.in_folder) {
        return Ok(Format::Docx);
    }
    let head = text::decode(head).0;
    let controls = head.bytes().filter(|byte| matches!(byte, 0..=7 | 14..=26 | 28..=31)).count();
    if head.contains('\0') || (controls > 2 && controls * 50 > head.len()) {
        return Err(binary());
    }
    let start = head.trim_start();
    let opening = start[..start.floor_char_boundary(512)].to_ascii_lowercase();
    let page = opening.starts_with('<')
        && ["<!doctype html", "<html"].iter().any(|tag| opening.contains(tag));
    let language = language::of(&name, extension, start);
    // In a folder, HTML that is not a whole page is a template, and so is code.
    let html = language == Some("html") && (page || !clues.in_folder) && !served("text/plain");
    let unnamed = extension.is_empty();
    Ok(if served("html") || html || (page && unnamed) {
        Format::Html
    } else if claims("ipynb")
        || (unnamed && start.starts_with('{') && head.contains("\"cell_type\""))
    {
        Format::Notebook
    } else if ((unnamed || extension == "jsonl") && transcript::is_transcript(start))
        || ((unnamed || extension.starts_with("json")) && transcript::is_export(start))
    {
        Format::Transcript
    } else {
        Format::Text(
            language.or(served("json").then_some("json")).map_or(TextKind::Prose, TextKind::Code),
        )
    })
}

pub fn convert(bytes: Vec<u8>, clues: &Clues) -> Result<Document, Unreadable> {
    let declared = charset(clues.content_type);
    let mut document = match detect(&bytes, clues)? {
        Format::Pdf => isolate::run("PDF", move |deadline| pdf::read(&bytes, deadline))?,
        Format::Docx => docx::read(&bytes)?,
        Format::Html => {
            let declared = declared.or_else(|| html::declared_encoding(&bytes));
            let (page, url) = (decode(bytes, declared), clues.url.map(str::to_owned));
            isolate::run("HTML", move |_| html::read(&page, url.as_deref()))?
        }
        Format::Notebook => notebook::read(&decode(bytes, None))?,
        Format::Transcript => {
            let turns = transcript::said(&decode(bytes, None));
            let opening = turns.first().and_then(|(_, text)| text.split(['\n']).next());
            let title = opening.map(|line| {
                // Cutting first could leave the half of a secret that is no longer recognised.
                let line = crate::secrets::redact(line).text;
                let sentence = line.split(". ").next().unwrap_or_default();
                format!("Conversation: {}", text::shorten(sentence, 60))
            });
            Document::prose(transcript::to_markdown(&turns), title)
        }
        Format::Text(_) if bytes.len() > HEAD && is_padded(&bytes) => return Err(binary()),
        Format::Text(TextKind::Prose) => markdown::read(clean(decode(bytes, declared))),
        Format::Text(kind) => Document::plain(decode(bytes, declared), kind),
    };
    document.text = clean(document.text);
    if document.text.trim().is_empty() {
        return Err(empty());
    }
    Ok(document)
}

/// Whether binary data follows a start that looked like text. UTF-16 has no four zeros in a row.
fn is_padded(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, &[0; 4]).is_some()
}

/// The encoding that follows `charset=` in a header or a tag.
fn charset(declaration: &str) -> Option<&'static Encoding> {
    let label = declaration.split_once("charset=")?.1.trim_start_matches(['"', '\'', ' ']);
    Encoding::for_label_no_replacement(
        label.split(['"', '\'', ';', '>', '/', ' ']).next()?.as_bytes(),
    )
}

fn decode(bytes: Vec<u8>, declared: Option<&'static Encoding>) -> String {
    if let Some(encoding) = declared.filter(|&encoding| encoding != UTF_8) {
        return encoding.decode(&bytes).0.into_owned();
    }
    // Plain UTF-8, the usual case, needs no copy.
    let plain = !bytes.starts_with(b"\xef\xbb\xbf") && !bytes.iter().take(2).any(|&byte| byte == 0);
    let bytes = match plain {
        true => match String::from_utf8(bytes) {
            Ok(text) => return text,
            Err(error) => error.into_bytes(),
        },
        false => bytes,
    };
    let (text, encoding) = text::decode(&bytes);
    // Western text has a few accents among its letters. Cyrillic, Greek or Japanese is mostly such bytes.
    let high = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    let runs = bytes.windows(4).filter(|run| run.iter().all(|byte| !byte.is_ascii())).count();
    if matches!(encoding, text::Encoding::Latin1 | text::Encoding::Mixed { bom: false })
        && runs * 8 > high
    {
        let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
        detector.feed(&bytes[..bytes.len().min(256 << 10)], bytes.len() <= 256 << 10);
        let stray: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
        if stray * 10 > high {
            return detector
                .guess(None, chardetng::Utf8Detection::Deny)
                .decode(&bytes)
                .0
                .into_owned();
        }
    }
    text.into_owned()
}

/// LF line ends, a final one, and no control character that a terminal would act on.
fn clean(mut text: String) -> String {
    let unwanted = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t');
    // Without an early exit the compiler checks many bytes at a time.
    if text.bytes().fold(false, |found, byte| found | unwanted(byte)) {
        text = text::line_ends::unix(&text).into_owned();
        text.retain(|c| !u8::try_from(c).is_ok_and(unwanted));
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}
