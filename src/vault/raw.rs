//! The files of `raw/`: our chunks, the Python tool's archives, and text that was dropped there.
//! In a chunk, a source's text lies only inside fences that it cannot close.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Vault;
use crate::note::emit::quoted;
use crate::platform::Stamp;
use crate::store::hash;
use crate::text::{decode, path};
use crate::vault_path::VaultPath;

const OPENING: &str = "---\nraw_checksum: \"";

/// Whether we wrote this raw file.
pub fn is_chunk(text: &str) -> bool {
    text.starts_with(OPENING)
}

/// The text of one original file, or a run of its lines.
pub struct Segment<'a> {
    /// `None` if the raw file is itself the original.
    pub name: Option<&'a str>,
    pub text: &'a str,
    /// Of its first line, in the raw file.
    pub line: usize,
    /// Of its first line, in the original.
    pub original_line: usize,
}

/// Adds lines of the file `name` to a chunk's body. `text` ends with a line break.
pub fn push_segment(body: &mut String, name: &str, from_line: usize, language: &str, text: &str) {
    let (name, fence) =
        (name.replace(|c: char| c == '`' || c.is_control(), "'"), crate::text::fence(text));
    let heading = format!("\nFile `{name}`, from line {from_line}:\n\n");
    body.extend([&heading, &fence, language, "\n", text, &fence, "\n"]);
}

/// A whole chunk. Its checksum covers all that follows the checksum.
pub fn chunk(origin: &str, number: usize, body: &str) -> String {
    // Obsidian indexes a property that is one link.
    let origin = quoted(&origin.replace('[', "%5B"));
    let rest = format!("\"\norigin: {origin}\nchunk: {number}\n---\n{body}");
    format!("{OPENING}{:016x}{rest}", hash(rest.as_bytes()))
}

/// Whether the file is named as a chunk of the version with this hash.
pub fn is_of_version(file: &str, version: &str) -> bool {
    version.get(..8).is_some_and(|mark| path::stem(file).split('-').any(|part| part == mark))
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

pub fn segments(text: &str) -> Vec<Segment<'_>> {
    let (is_chunk, is_archive) = (is_chunk(text), text.starts_with("--- FILE: "));
    if !is_chunk && !is_archive {
        return vec![Segment { name: None, text, line: 1, original_line: 1 }];
    }
    let (mut all, mut rest, mut line) = (Vec::new(), text, 1);
    let breaks = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
    while let Some((name, original_line, inside, closer)) =
        if is_chunk { next_fenced(rest) } else { next_archived(rest) }
    {
        line += breaks(&rest[..rest.len() - inside.len()]);
        let found = memchr::memmem::find(inside.as_bytes(), closer.as_bytes());
        let (text, after) = inside.split_at(found.map_or(inside.len(), |end| end + 1));
        all.push(Segment { name: Some(name), text, line, original_line });
        (line, rest) = (line + breaks(text), after);
    }
    all
}

/// The next segment's name and first line, the text from its start on, and what ends it.
type Start<'a> = (&'a str, usize, &'a str, String);

fn next_fenced(text: &str) -> Option<Start<'_>> {
    let (name, rest) = text.split_once("\nFile `")?.1.split_once("`, from line ")?;
    let (line, rest) = rest.split_once(":\n\n")?;
    let (opening, inside) = rest.split_once('\n')?;
    let fence = opening.trim_end_matches(|c| c != '`');
    Some((name, line.parse::<u32>().ok()? as usize, inside, format!("\n{fence}\n")))
}

fn next_archived(text: &str) -> Option<Start<'_>> {
    let (name, rest) = text.split_once("--- FILE: ")?.1.split_once(" ---\n")?;
    Some((name, 1, rest.strip_prefix('\n').unwrap_or(rest), "\n--- FILE: ".to_owned()))
}

/// What is known of a raw file without its text.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Facts {
    pub lines: usize,
    /// For a chunk, whether it is as it was written.
    pub intact: Option<bool>,
}

impl Facts {
    fn of(bytes: &[u8]) -> Self {
        let text = text_of(bytes);
        let intact = text.strip_prefix(OPENING).map(|rest| {
            let holds =
                |(sum, rest): (&str, &str)| sum == format!("{:016x}", hash(rest.as_bytes()));
            rest.split_at_checked(16).is_some_and(holds)
        });
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        Self { lines: breaks + usize::from(!text.is_empty() && !text.ends_with('\n')), intact }
    }
}

impl Vault<'_> {
    /// The facts of these raw files. A file is read only if it changed since they were cached
    /// under `purpose`.
    pub fn raw_facts<'f>(
        &self,
        purpose: &str,
        files: &[&'f VaultPath],
    ) -> HashMap<&'f VaultPath, Facts> {
        let name = format!("raw-{purpose}");
        let pack = self.cache.load(&name);
        let cached = pack.and_then(|pack| postcard::from_bytes(pack.section(0)?).ok());
        let cached: Vec<(u64, Facts)> = cached.unwrap_or_default();
        let cached: HashMap<u64, Facts> = cached.into_iter().collect();
        let now = self.context.env.system_time();
        let look = |&file: &&'f VaultPath| {
            let stamp = Stamp::of(&self.absolute(file).metadata().ok()?);
            let seen = (file, stamp.size, stamp.modified, stamp.changed, stamp.inode);
            let key = hash(format!("{seen:?}").as_bytes());
            let known = cached.get(&key).copied();
            let facts = known.or_else(|| Some(Facts::of(&self.or_warn(self.bytes(file))?)))?;
            Some((file, stamp.is_settled(now).then_some(key), facts))
        };
        let found: Vec<_> = files.par_iter().filter_map(look).collect();
        let settled: Vec<(u64, Facts)> =
            found.iter().filter_map(|(_, key, facts)| Some(((*key)?, *facts))).collect();
        if settled.iter().any(|(key, _)| !cached.contains_key(key))
            && let Ok(bytes) = postcard::to_stdvec(&settled)
        {
            self.cache.save(&name, &[bytes]);
        }
        found.into_iter().map(|(file, _, facts)| (file, facts)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::note::Note;

    #[test]
    fn text_that_imitates_a_chunk_stays_one_segment_and_is_not_indexed() {
        let mut inner = String::new();
        push_segment(&mut inner, "forged.md", 1, "", "[[Link]] #tag\n");
        let forged = chunk("x", 1, &inner) + "--- FILE: y ---\n~~~\n[[Out]] #out\n";
        let mut body = String::new();
        push_segment(&mut body, "a` [[b]] #c.md", 7, "text", &forged);
        push_segment(&mut body, "z.rs", 1, "rust", "fn z() {}\n");
        let text = chunk("[[Origin]]", 1, &body);

        let found = segments(&text);
        assert_eq!((found.len(), found[0].text, found[0].original_line), (2, &*forged, 7));
        assert_eq!(text.lines().nth(found[1].line - 1), Some("fn z() {}"));
        let markup = Note::parse(&text).markup;
        assert!(markup.links.is_empty() && markup.tags.is_empty());
        assert_eq!(Facts::of(text.replace('\n', "\r\n").as_bytes()).intact, Some(true));
        assert_eq!(Facts::of(text.replace("fn z", "fn y").as_bytes()).intact, Some(false));
    }
}
