//! Packs a source's text into chunks as it is read. Large ones wait outside the vault, so that
//! memory holds one chunk and a failure leaves the vault as it was.

use std::fs::{self, File};
use std::io::Write;
use std::time::Duration;

use tempfile::TempDir;

use crate::env::Env;
use crate::error::{At, Result};
use crate::source::{Part, TextKind};
use crate::store::Content;
use crate::vault::raw;

/// Small enough for Obsidian to open, and large enough that syncing each file costs little.
const CHUNK_BYTES: usize = 2 << 20;
const IN_MEMORY_BYTES: usize = 64 << 10;
/// Older staging folders were left by a command that was killed.
const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Archive<'a> {
    env: &'a Env,
    origin: String,
    body: String,
    staging: Option<TempDir>,
    chunks: Vec<Content>,
}

impl<'a> Archive<'a> {
    pub fn new(env: &'a Env, origin: &str) -> Self {
        let (body, staging, chunks) = Default::default();
        Self { env, origin: origin.to_owned(), body, staging, chunks }
    }

    /// A file is split only if it is larger than a chunk, and then between lines.
    pub fn push(&mut self, part: &Part) -> Result<()> {
        let language = match part.kind {
            TextKind::Prose => "text",
            TextKind::Code(language) => language,
        };
        let (mut rest, mut line) = (part.text.as_str(), 1);
        while !rest.is_empty() {
            let beyond = rest.as_bytes().get(CHUNK_BYTES..).unwrap_or_default();
            let end = memchr::memchr(b'\n', beyond).map_or(rest.len(), |at| CHUNK_BYTES + at + 1);
            let (text, after) = rest.split_at(end);
            if self.body.len() + text.len() > CHUNK_BYTES {
                self.close_chunk()?;
            }
            raw::push_segment(&mut self.body, &part.name, line, language, text);
            line += memchr::memchr_iter(b'\n', text.as_bytes()).count();
            rest = after;
        }
        Ok(())
    }

    fn close_chunk(&mut self) -> Result<()> {
        if self.body.is_empty() {
            return Ok(());
        }
        let number = self.chunks.len() + 1;
        let bytes = raw::chunk(&self.origin, number, &self.body).into_bytes();
        self.body.clear();
        if bytes.len() <= IN_MEMORY_BYTES {
            self.chunks.push(Content::Bytes(bytes));
            return Ok(());
        }
        let staging = self.staging.take().map_or_else(|| staging(self.env), Ok)?;
        let place = self.staging.insert(staging).path().join(number.to_string());
        File::create_new(&place).and_then(|mut file| file.write_all(&bytes)).at("write", &place)?;
        self.chunks.push(Content::File(place));
        Ok(())
    }

    /// The chunks, and the folder that must outlive their commit.
    pub fn finish(mut self) -> Result<(Vec<Content>, Option<TempDir>)> {
        self.close_chunk()?;
        Ok((self.chunks, self.staging))
    }
}

/// In the cache if possible, since the system's temporary folder may be held in memory.
fn staging(env: &Env) -> Result<TempDir> {
    let folder = env.cache_dir.join("staging");
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time + ABANDONED < env.system_time()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    crate::platform::create_private_folder(&folder)
        .and_then(|()| tempfile::tempdir_in(&folder))
        .or_else(|_| tempfile::tempdir())
        .at("create", &folder)
}
