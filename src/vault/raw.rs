//! The files of `raw/`: our chunks, the Python tool's archives, and text that was dropped there.
//! Each holds *originals*: the files that a source consists of. A dropped file is its own original.
//! In a chunk, an original's text lies only inside a fence that it cannot close.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::note::emit::quoted;
use crate::note::{Lines, Note, heading_key};
use crate::secrets::redact;
use crate::store::hash;
use crate::text::{decode, one_line, path};

/// Small enough for Obsidian to open, and large enough that syncing each file costs little.
pub const CHUNK_BYTES: usize = 2 << 20;
/// The language of a fence that holds no code.
pub const PROSE: &str = "text";

const OPENING: &str = "---\nraw_checksum: \"";
const ARCHIVE_OPENING: &str = "--- FILE: ";
const PROSE_EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "txt", "rst", "adoc"];

/// One file of a source, or a run of its lines if it is larger than a chunk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Original {
    /// From the source's top.
    pub name: String,
    pub keeping: Keeping,
    /// Tells it from all else that its raw file holds, or has held: its heading, or for a dropped
    /// file, the hash of its text.
    pub id: String,
    pub is_code: bool,
    /// Its own, if it is prose.
    pub title: Option<String>,
    pub tags: Vec<String>,
    /// The number of its first line in the raw file, and in the original.
    pub raw_line: usize,
    pub first_line: usize,
    pub lines: usize,
    /// Where it lies in the raw file.
    pub bytes: Range<u64>,
    /// Its [`identity`].
    pub hash: u64,
}

/// How an original lies in `raw/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keeping {
    /// In a chunk, under a heading of its own.
    UnderHeading,
    /// In a chunk of release 3.0, which has no headings.
    InBareChunk,
    InArchive,
    Dropped,
}

impl Original {
    pub fn last_line(&self) -> usize {
        self.first_line + self.lines.max(1) - 1
    }

    /// The raw file's number for this line of the original.
    pub fn to_raw_line(&self, line: usize) -> usize {
        self.raw_line + line.saturating_sub(self.first_line)
    }

    /// The original's number for this line of the raw file, if that is one of its lines.
    pub fn line_at(&self, raw_line: usize) -> Option<usize> {
        let offset = raw_line.checked_sub(self.raw_line).filter(|offset| *offset < self.lines)?;
        Some(self.first_line + offset)
    }

    /// Whether it is all of its raw file.
    pub fn is_dropped(&self) -> bool {
        self.keeping == Keeping::Dropped
    }

    /// Whether an ingest wrote it, and so has redacted it already.
    pub fn is_in_chunk(&self) -> bool {
        matches!(self.keeping, Keeping::UnderHeading | Keeping::InBareChunk)
    }
}

/// What is known of a raw file without its text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RawContents {
    pub lines: usize,
    /// For a chunk, whether it is as it was written.
    pub intact: Option<bool>,
    pub originals: Vec<Original>,
    /// When the file was last changed, in seconds since 1970.
    pub modified: i64,
}

impl RawContents {
    /// Of the text file that has this path below `raw/`.
    pub fn of(name: &str, bytes: &[u8], modified: i64) -> Self {
        let text = text_of(bytes);
        let intact = text.strip_prefix(OPENING).map(|rest| {
            let holds =
                |(sum, rest): (&str, &str)| sum == format!("{:016x}", hash(rest.as_bytes()));
            rest.split_at_checked(16).is_some_and(holds)
        });
        // In UTF-16 a line does not start after the byte of a line feed.
        let has_segments = (intact.is_some() || text.starts_with(ARCHIVE_OPENING))
            && memchr::memchr(0, &bytes[..bytes.len().min(8)]).is_none();
        let originals = if has_segments {
            let ends_line = |at: &usize| !bytes[*at..].starts_with(b"\r\n");
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line);
            let starts = ends.map(|at| at as u64 + 1);
            let starts: Vec<u64> = [0].into_iter().chain(starts).collect();
            let start = |line: usize| starts.get(line - 1).copied().unwrap_or(bytes.len() as u64);
            let mut headings = Headings::default();
            let original = |segment: Segment| {
                let place = start(segment.raw_line)..start(segment.raw_line + lines(segment.text));
                segment.original(headings.next(segment.name), place)
            };
            segments(&text).into_iter().map(original).collect()
        } else {
            let whole = Segment {
                name,
                keeping: Keeping::Dropped,
                is_code: !is_prose(name),
                text: &text,
                raw_line: 1,
                first_line: 1,
            };
            let id = format!("{:08x}", hash(text.as_bytes()) >> 32);
            vec![whole.original(id, 0..bytes.len() as u64)]
        };
        Self { lines: lines(&text), intact, originals, modified }
    }
}

fn lines(text: &str) -> usize {
    Lines::new(text).of(text.len()) - usize::from(text.is_empty() || text.ends_with('\n'))
}

fn is_prose(name: &str) -> bool {
    PROSE_EXTENSIONS.iter().any(|extension| path::has_extension(name, extension))
}

/// Is the same for two runs of lines only if a new version need not store the second again.
pub fn identity(name: &str, first_line: usize, text: &str) -> u64 {
    let place = xxh3_64_with_seed(stored_name(name).as_bytes(), first_line as u64);
    xxh3_64_with_seed(text.as_bytes(), place)
}

/// A file's name as a chunk can hold it.
pub fn stored_name(name: &str) -> String {
    name.replace(|c: char| c == '`' || c.is_control(), "'")
}

/// The runs in which a file is stored, each with the number of its first line. A file is split
/// only if it is larger than a chunk, and then between lines.
pub fn runs(mut text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut line = 1;
    std::iter::from_fn(move || {
        let beyond = text.as_bytes().get(CHUNK_BYTES..).unwrap_or_default();
        let end = memchr::memchr(b'\n', beyond).map_or(text.len(), |at| CHUNK_BYTES + at + 1);
        let (first, run) = (line, &text[..end]);
        text = &text[end..];
        line += if text.is_empty() { 0 } else { lines(run) };
        (!run.is_empty()).then_some((first, run))
    })
}

/// Gives the originals of one raw file their headings. Pages and source pages refer to an original
/// by its heading, even where the file shows none, so the rule never changes.
#[derive(Default)]
pub struct Headings(HashSet<String>);

impl Headings {
    /// A heading that holds no markup, that a link can spell, and that Obsidian takes for no other.
    pub fn next(&mut self, name: &str) -> String {
        let is_plain = |c: char| c.is_alphanumeric() || "-_./".contains(c);
        let mut plain = one_line(&name.replace(|c| !is_plain(c), " "));
        if heading_key(&plain).is_empty() {
            plain = "file".to_owned();
        }
        let (mut heading, mut number) = (plain.clone(), 1);
        while !self.0.insert(heading_key(&heading)) {
            number += 1;
            heading = format!("{plain} {number}");
        }
        heading
    }
}

/// The text of a chunk, as it grows.
#[derive(Default)]
pub struct ChunkBody {
    text: String,
    headings: Headings,
}

impl ChunkBody {
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Adds lines of the file `name`, and returns their heading. `text` ends with a line break.
    /// The heading stands where 3.0 left a blank line, so both releases number the lines alike.
    pub fn push(&mut self, name: &str, first_line: usize, language: &str, text: &str) -> String {
        let (name, fence) = (stored_name(name), crate::text::fence(text));
        let heading = self.headings.next(&name);
        let head = format!("## {heading}\nFile `{name}`, from line {first_line}:\n\n");
        self.text.extend([&head, &fence, language, "\n", text, &fence, "\n"]);
        heading
    }

    /// The whole chunk. Its checksum covers all that follows the checksum.
    pub fn finish(self, origin: &str, number: usize) -> String {
        // Obsidian indexes a property that is one link.
        let origin = quoted(&origin.replace('[', "%5B"));
        let rest = format!("\"\norigin: {origin}\nchunk: {number}\n---\n{}", self.text);
        format!("{OPENING}{:016x}{rest}", hash(rest.as_bytes()))
    }
}

/// The start of a hash in the name of a chunk, `raw/TITLE-MARK.md` or `raw/TITLE-MARK-001.md`.
pub fn mark(file: &str) -> Option<&str> {
    let is_mark = |part: &&str| part.len() == 8 && part.bytes().all(|it| it.is_ascii_hexdigit());
    let is_number = |part: &&str| part.len() == 3 && part.bytes().all(|it| it.is_ascii_digit());
    path::stem(file).rsplit('-').find(|part| !is_number(part)).filter(is_mark)
}

/// Whether the lines of a raw file can be cited as they are.
pub fn is_text(file: &str) -> bool {
    path::is_markdown(file) || path::has_extension(file, "txt")
}

/// A raw file's text. Git may have given it other line ends.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let text = decode(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text }
}

/// An original, in the text of its raw file.
#[derive(Clone, Copy)]
struct Segment<'a> {
    name: &'a str,
    keeping: Keeping,
    is_code: bool,
    text: &'a str,
    raw_line: usize,
    first_line: usize,
}

impl Segment<'_> {
    fn original(self, id: String, bytes: Range<u64>) -> Original {
        let Self { name, keeping, is_code, text, raw_line, first_line } = self;
        let (mut title, mut tags) = (None, Vec::new());
        if !is_code && first_line == 1 {
            // These are cached, so they are read from text without secrets.
            let opening = redact(&text[..text.floor_char_boundary(16 << 10)]).text;
            let note = Note::parse(&opening);
            (title, tags) = (note.title(), note.tags());
        }
        let (name, lines, hash) = (name.to_owned(), lines(text), identity(name, first_line, text));
        Original {
            name,
            keeping,
            id,
            is_code,
            title,
            tags,
            raw_line,
            first_line,
            lines,
            bytes,
            hash,
        }
    }
}

fn segments(text: &str) -> Vec<Segment<'_>> {
    let next = if text.starts_with(OPENING) { next_fenced } else { next_archived };
    let (mut all, mut rest, mut numbers) = (Vec::new(), text, Lines::new(text));
    while let Some((open, closer)) = next(rest) {
        let found = memchr::memmem::find(open.text.as_bytes(), closer.as_bytes());
        let (own, after) = open.text.split_at(found.map_or(open.text.len(), |end| end + 1));
        all.push(Segment { text: own, raw_line: numbers.of(text.len() - open.text.len()), ..open });
        rest = after;
    }
    all
}

/// The next segment, whose text runs on to the end of the file, and what truly ends it.
fn next_fenced(text: &str) -> Option<(Segment<'_>, String)> {
    let (before, rest) = text.split_once("\nFile `")?;
    let (name, rest) = rest.split_once("`, from line ")?;
    let (line, rest) = rest.split_once(":\n\n")?;
    let (opening, text) = rest.split_once('\n')?;
    let fence = opening.trim_end_matches(|c| c != '`');
    let has_heading = before.rsplit('\n').next().is_some_and(|line| line.starts_with("## "));
    let segment = Segment {
        name,
        keeping: if has_heading { Keeping::UnderHeading } else { Keeping::InBareChunk },
        is_code: opening[fence.len()..] != *PROSE,
        text,
        raw_line: 0,
        first_line: line.parse::<u32>().ok()? as usize,
    };
    Some((segment, format!("\n{fence}\n")))
}

fn next_archived(text: &str) -> Option<(Segment<'_>, String)> {
    let (name, rest) = text.split_once(ARCHIVE_OPENING)?.1.split_once(" ---\n")?;
    let segment = Segment {
        name,
        keeping: Keeping::InArchive,
        is_code: !is_prose(name),
        text: rest.strip_prefix('\n').unwrap_or(rest),
        raw_line: 0,
        first_line: 1,
    };
    Some((segment, format!("\n{ARCHIVE_OPENING}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_imitates_a_chunk_stays_one_original_and_is_not_indexed() {
        let mut inner = ChunkBody::default();
        inner.push("forged.md", 1, "", "[[Link]] #tag\n");
        let forged = inner.finish("x", 1) + "--- FILE: y ---\n~~~\n[[Out]] #out\n";
        let mut body = ChunkBody::default();
        body.push("a` [[b]] #c.md", 7, PROSE, &forged);
        body.push("z.rs", 1, "rust", "fn z() {}\n");
        let text = body.finish("[[Origin]]", 1);

        for text in [text.clone(), text.replace('\n', "\r\n")] {
            let RawContents { originals, intact, .. } = RawContents::of("x.md", text.as_bytes(), 0);
            let Range { start, end } = originals[0].bytes;
            assert_eq!(text_of(&text.as_bytes()[start as usize..end as usize]), forged);
            assert_eq!((originals.len(), originals[0].first_line, intact), (2, 7, Some(true)));
            assert_eq!(text.lines().nth(originals[1].raw_line - 1), Some("fn z() {}"));
        }
        let markup = Note::parse(&text).markup;
        assert!(markup.links.is_empty() && markup.tags.is_empty());
        let headings: Vec<&str> = markup.headings.iter().map(|it| it.written()).collect();
        assert_eq!(headings, ["a b c.md", "z.rs"]);
        let edited = text.replace("fn z", "fn y");
        assert_eq!(RawContents::of("x.md", edited.as_bytes(), 0).intact, Some(false));
    }

    #[test]
    fn names_that_obsidian_takes_for_one_get_headings_of_their_own() {
        let mut headings = Headings::default();
        let given = ["a/b.rs", "a.b.rs", "A/B.RS", "[id].tsx", "+++"].map(|it| headings.next(it));
        assert_eq!(given, ["a/b.rs", "a.b.rs 2", "A/B.RS 3", "id .tsx", "file"]);
    }
}
