//! Clean text out of files, folders, URLs and stdin. Reading writes nothing, holds only a few
//! files in memory at a time, and hands out no text that has not passed redaction.

pub mod analysis;
mod folder;
mod format;
pub mod http;
mod one_file;
#[cfg(test)]
mod tests;
pub mod transcript;
mod yaml;

use std::path::PathBuf;

use format::{Clues, Document};
use serde::Serialize;

use crate::env::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::secrets::redact;
use crate::text::{byte_size, one_line, shorten};

/// The most that is read of one file, one download or stdin.
pub const SIZE_LIMIT: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    File(PathBuf),
    Folder(PathBuf),
    Url(String),
    Stdin(Vec<u8>),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub allow_private: bool,
    /// Reads credential files, and redacts nothing.
    pub keep_secrets: bool,
    /// Folders that a walk does not enter: the vault. A source inside one is still read.
    pub exclude: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    Prose,
    /// With its language, as a code fence names it.
    Code(&'static str),
}

/// The text of one file or page.
#[derive(Clone, Debug)]
pub struct Part {
    /// The path within the folder, the file name, the URL or `stdin`. Always one line.
    pub name: String,
    /// Ends each line with LF. Text files keep their line numbers, and so their frontmatter.
    pub text: String,
    pub kind: TextKind,
    pub title: Option<String>,
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// Within the folder. A folder's ends with `/`.
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Reading {
    /// A document's own title, else the name of the file or folder.
    pub title: String,
    pub skipped: Vec<Skipped>,
    pub redactions: usize,
    pub files: usize,
    /// Of the text that was handed out.
    pub bytes: u64,
}

impl Source {
    /// A URL of any scheme, or a path that exists. `-` is the caller's to read.
    pub fn recognise(env: &Env, argument: &str) -> Option<Self> {
        let is_scheme =
            |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_alphabetic());
        if argument.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme)) {
            return Some(Self::Url(argument.to_owned()));
        }
        let path = env.absolute(argument);
        let found = path.metadata().ok().filter(|_| !argument.is_empty())?;
        Some(if found.is_dir() { Self::Folder(path) } else { Self::File(path) })
    }

    /// As [`Source::recognise`], for an argument that can be nothing but a source.
    pub fn require(env: &Env, argument: &str) -> Result<Self> {
        Self::recognise(env, argument).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("no file or folder at {argument:?}"))
                .with_hint("check the path; a URL starts with http:// or https://")
        })
    }

    /// The path or URL, fit to be printed and stored.
    pub fn label(&self) -> String {
        match self {
            Self::File(path) | Self::Folder(path) => printable(&path.to_string_lossy()),
            Self::Url(url) => http::label(url),
            Self::Stdin(_) => "stdin".to_owned(),
        }
    }
}

/// Hands each part to `each`, in the order of their names. A source without text is an error.
pub fn read(
    env: &Env,
    source: &Source,
    options: &Options,
    mut each: impl FnMut(Part) -> Result<()>,
) -> Result<Reading> {
    let label = source.label();
    let (name, document) = match source {
        Source::Folder(root) => return folder::read(env, root, options, each),
        Source::File(path) => {
            let name = printable(&path.file_name().unwrap_or_default().to_string_lossy());
            (name, one_file::read(path, options, false))
        }
        Source::Url(url) => {
            env.progress("fetching", 0, 1);
            let page = http::fetch(env, url, options.allow_private);
            env.progress("fetching", 1, 1);
            (label.clone(), page.and_then(http::Page::convert))
        }
        Source::Stdin(bytes) if bytes.len() as u64 > SIZE_LIMIT => {
            (label.clone(), Err(Unreadable::too_large(SIZE_LIMIT)))
        }
        Source::Stdin(bytes) => (label.clone(), format::convert(bytes.clone(), &Clues::default())),
    };
    let (part, redactions) = Part::new(name, document.map_err(|why| why.about(&label))?, options);
    let title = part.title.clone().unwrap_or_else(|| match source {
        Source::File(path) => one_line(&path.file_stem().unwrap_or_default().to_string_lossy()),
        _ => label.split_once("://").map_or(&*label, |url| url.1).trim_end_matches('/').into(),
    });
    let bytes = part.text.len() as u64;
    each(part)?;
    Ok(Reading { title, skipped: Vec::new(), redactions, files: 1, bytes })
}

impl Part {
    /// The part, and the number of secrets taken out of its text.
    fn new(name: String, document: Document, options: &Options) -> (Self, usize) {
        let hide = |text: String| {
            if options.keep_secrets {
                return (text, 0);
            }
            let redacted = redact(&text);
            match redacted.count {
                0 => (text, 0),
                count => (redacted.text.into_owned(), count),
            }
        };
        let short = |text: String| shorten(&one_line(&hide(text).0), 200).into_owned();
        let Document { text, kind, title, tags } = document;
        let (text, redactions) = hide(text);
        let title = title.map(short).filter(|title| !title.is_empty());
        (Self { name, text, kind, title, tags: tags.into_iter().map(short).collect() }, redactions)
    }
}

/// A name that cannot start a line of its own.
fn printable(name: &str) -> String {
    name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "\u{fffd}")
}

/// Why one file or page gave no text: an error on its own, and a skipped entry in a folder.
#[derive(Debug)]
struct Unreadable {
    reason: String,
    hint: &'static str,
}

impl Unreadable {
    fn new(reason: impl Into<String>, hint: &'static str) -> Self {
        Self { reason: reason.into(), hint }
    }

    fn too_large(limit: u64) -> Self {
        let reason = format!("larger than the limit of {}", byte_size(limit));
        Self::new(reason, "split it, or ingest only the part that matters")
    }

    fn damaged(format: &str, cause: impl std::fmt::Display) -> Self {
        let reason = format!("damaged {format} ({})", shorten(&one_line(&cause.to_string()), 120));
        Self::new(reason, "download or export it again")
    }

    fn about(self, label: &str) -> Error {
        Error::new(ErrorKind::Source, format!("cannot read {label}: {}", self.reason))
            .with_hint(self.hint)
    }
}
