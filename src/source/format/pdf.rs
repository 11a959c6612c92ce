//! PDF: opens the file, disarms what would exhaust the stack or memory, and reads page by page.
//! It must run isolated, because the parser panics on odd files.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use flate2::read::ZlibDecoder;
use pdf_extract::{Dictionary, LoadOptions, Object, ObjectId, Stream};

use super::pdf_layout::PageLayout;
use super::{Document, Unreadable, isolate};
use crate::source::SIZE_LIMIT;
use crate::text::byte_size;

type Pdf = pdf_extract::Document;

pub fn read(bytes: &[u8], deadline: Instant) -> Result<Document, Unreadable> {
    let damaged = |cause: &str| Unreadable::damaged("PDF", cause);
    let has = |mark: &str| memchr::memmem::rfind(bytes, mark.as_bytes()).is_some();
    let encrypted = || Unreadable::new("encrypted PDF", "save a copy without the password");
    let mut pdf = match Pdf::load_mem_with_options(bytes, LoadOptions::with_filter(screen)) {
        Ok(pdf) if pdf.is_encrypted() => return Err(encrypted()),
        Ok(pdf) => pdf,
        Err(_) if !has("%PDF-") => return Err(damaged("no PDF header")),
        Err(_) if !has("%%EOF") => return Err(damaged("cut off before its end")),
        Err(_) if has("/Encrypt") => return Err(encrypted()),
        Err(cause) => return Err(damaged(&cause.to_string())),
    };
    disarm(&mut pdf)?;
    let pages = pdf.get_pages();
    let mut layout = PageLayout::new(deadline);
    let mut failed = 0;
    for (&number, &id) in &pages {
        let read = || pdf_extract::output_doc_page(&pdf, &mut layout, number).is_ok();
        if !(has_root(&pdf, id) && catch_unwind(AssertUnwindSafe(read)).unwrap_or(false)) {
            failed += 1;
            layout.mark_unreadable(number);
        }
        if Instant::now() >= deadline {
            return Err(isolate::too_slow("PDF"));
        } else if layout.bytes as u64 > SIZE_LIMIT {
            return Err(Unreadable::too_large(SIZE_LIMIT));
        }
    }
    if failed == pages.len() || (failed > 0 && layout.bytes == 0) {
        return Err(damaged("no page can be read"));
    } else if layout.bytes == 0 {
        let reason = "PDF without text: its pages are blank or scanned images";
        return Err(Unreadable::new(
            reason,
            "add a text layer with OCR, for example with ocrmypdf",
        ));
    }
    Ok(Document::prose(layout.into_markdown(), title(&pdf)))
}

fn is(dictionary: &Dictionary, key: &str, name: &str) -> bool {
    dictionary.get(key.as_bytes()).and_then(Object::as_name).is_ok_and(|n| n == name.as_bytes())
}

/// Loading unpacks object streams, so those are measured first.
fn screen(id: ObjectId, object: &mut Object) -> Option<(ObjectId, Object)> {
    let bomb = |stream: &Stream| is(&stream.dict, "Type", "ObjStm") && is_bomb(stream);
    (!object.as_stream().is_ok_and(bomb)).then(|| (id, object.clone()))
}

fn is_bomb(stream: &Stream) -> bool {
    let layers = stream.filters().unwrap_or_default().into_iter();
    let packed: Box<dyn Read> = Box::new(stream.content.as_slice());
    let unpacked = layers
        .take_while(|filter| *filter == b"FlateDecode")
        .take(8)
        .fold(packed, |inner, _| Box::new(ZlibDecoder::new(inner)));
    let mut limited = unpacked.take(SIZE_LIMIT);
    // A stream that is merely damaged is the parser's to judge.
    let _ = std::io::copy(&mut limited, &mut std::io::sink());
    limited.limit() == 0
}

fn disarm(pdf: &mut Pdf) -> Result<(), Unreadable> {
    for stream in pdf.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if is(&stream.dict, "Subtype", "Image") || is(&stream.dict, "Type", "EmbeddedFile") {
            // The parser would try to run an image's pixels as drawing commands.
            stream.set_plain_content(Vec::new());
        } else if is_bomb(stream) {
            let reason = format!("unpacks to more than {}: a zip bomb?", byte_size(SIZE_LIMIT));
            return Err(Unreadable::new(reason, "if it is a real document, split it"));
        } else if !is_font(&stream.dict)
            && let Ok(content) = stream.get_plain_content()
            && draws_object(&content)
        {
            // A form that draws itself would overflow the stack, which no thread survives. An
            // empty stroke makes the parser call `Layout` at each level, and that can stop it.
            stream.set_plain_content([b"S\n", content.as_slice()].concat());
        }
    }
    Ok(())
}

fn is_font(stream: &Dictionary) -> bool {
    stream.has(b"Length1")
        || ["Type1C", "CIDFontType0C", "OpenType"].iter().any(|kind| is(stream, "Subtype", kind))
}

/// Whether the operator `Do` occurs.
fn draws_object(content: &[u8]) -> bool {
    memchr::memmem::find_iter(content, b"Do").any(|at| {
        content[..at].last().is_some_and(|byte| !byte.is_ascii_graphic())
            && !content.get(at + 2).is_some_and(u8::is_ascii_alphabetic)
    })
}

/// Whether the page's chain of parents ends. The parser follows it without a limit.
fn has_root(pdf: &Pdf, page: ObjectId) -> bool {
    let parent = |id: &ObjectId| {
        pdf.get_dictionary(*id).ok()?.get(b"Parent").and_then(Object::as_reference).ok()
    };
    std::iter::successors(Some(page), parent).nth(256).is_none()
}

fn title(pdf: &Pdf) -> Option<String> {
    let info = pdf.trailer.get_deref(b"Info", pdf).ok()?.as_dict().ok()?;
    let title = pdf_extract::decode_text_string(info.get_deref(b"Title", pdf).ok()?).ok()?;
    // Exporters fill this field with a file name when the author does not.
    let lower = title.to_lowercase();
    let filler = ["untitled", "microsoft word", ".doc", ".dvi", ".pdf", ".tex"];
    (!filler.iter().any(|filler| lower.contains(filler))).then_some(title)
}
