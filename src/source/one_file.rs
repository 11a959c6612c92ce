//! Reads one file. Its name, size and first bytes can each refuse it before it is loaded.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::format::{self, Clues, Document, Format, ParseJob};
use super::{Options, SIZE_LIMIT, Unreadable};
use crate::secrets::is_credential_file;

/// Plain text of more than this in a folder is a log or a data dump.
const FOLDER_TEXT_LIMIT: u64 = 8 << 20;

pub fn read(path: &Path, options: &Options, in_folder: bool) -> Result<Document, Unreadable> {
    let failed =
        |cause: io::Error| Unreadable::new(cause.to_string(), "check the path and its permissions");
    if !options.keep_secrets && is_credential_file(path) {
        return Err(Unreadable::new("credential file", "pass --keep-secrets to read it anyway"));
    }
    // Opening a named pipe would wait for a writer.
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(Unreadable::new(
            "not a regular file",
            "pipe its text in, with - as the source",
        ));
    }
    if metadata.len() > SIZE_LIMIT {
        return Err(Unreadable::too_large(SIZE_LIMIT));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let clues = Clues { name: &name, in_folder, ..Clues::default() };
    let mut file = File::open(path).map_err(failed)?;
    let mut bytes = Vec::with_capacity(format::HEAD);
    file.by_ref().take(format::HEAD as u64).read_to_end(&mut bytes).map_err(failed)?;
    let limit = match format::detect(&bytes, &clues)? {
        Format::Text(_) | Format::Parsed(ParseJob::Html { .. }) if in_folder => FOLDER_TEXT_LIMIT,
        _ => SIZE_LIMIT,
    };
    if metadata.len() <= limit && bytes.len() == format::HEAD {
        bytes.reserve_exact((metadata.len() as usize).saturating_sub(bytes.len()) + 1);
        file.take(limit).read_to_end(&mut bytes).map_err(failed)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(Unreadable::too_large(limit));
    }
    format::convert(bytes, &clues, options.limits)
}
