//! Which originals each raw file holds, and their text. A raw file is read whole only when it has
//! changed. After that, an original is read by itself.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use rayon::prelude::*;

use super::raw::{self, Original, RawContents};
use super::{FileKind, Vault};
use crate::error::{At, Result};
use crate::platform::Stamp;
use crate::source::SIZE_LIMIT;
use crate::text::{byte_size, decode, path};
use crate::vault_path::{VaultPath, VaultPathBuf};

const CACHE: &str = "raw";

impl Vault<'_> {
    /// Of every raw file that can be read. This uses all threads, so call it before they are busy.
    pub fn raw_contents(&self) -> &HashMap<VaultPathBuf, RawContents> {
        self.raw_contents.get_or_init(|| self.list_raw_contents())
    }

    pub fn originals_in(&self, file: &VaultPath) -> &[Original] {
        self.raw_contents().get(file).map_or(&[], |contents| &contents.originals)
    }

    /// The true text of an original of the raw file `file`.
    pub fn original_text(&self, file: &VaultPath, original: &Original) -> Result<String> {
        let place = self.absolute(file);
        let read = || -> io::Result<Vec<u8>> {
            let (mut opened, range) = (File::open(&place)?, &original.bytes);
            opened.seek(SeekFrom::Start(range.start))?;
            let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
            opened.take(range.end - range.start).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        Ok(raw::text_of(&read().at("read", &place)?).into_owned())
    }

    fn list_raw_contents(&self) -> HashMap<VaultPathBuf, RawContents> {
        let files: Vec<&VaultPath> = self.files_of(FileKind::Raw).collect();
        if files.is_empty() {
            return HashMap::default();
        }
        // Section 0 lists the keys, and each further one holds the contents for one of them.
        let pack = self.cache.load(CACHE);
        let keys = pack.as_ref().and_then(|pack| postcard::from_bytes(pack.section(0)?).ok());
        let keys: Vec<u64> = keys.unwrap_or_default();
        let sections: HashMap<u64, usize> = keys.into_iter().zip(1..).collect();
        let cached =
            |key: u64| postcard::from_bytes(pack.as_ref()?.section(*sections.get(&key)?)?).ok();
        let now = self.context.env.system_time();
        let look = |&file: &&VaultPath| {
            let place = self.absolute(file);
            let stamp = Stamp::of(&place.metadata().ok()?);
            let key = super::digests::key(file, &stamp);
            let (contents, is_new) = match cached(key) {
                Some(contents) => (contents, false),
                None => (self.or_warn(self.read_contents(file, &place, &stamp))?, true),
            };
            let key = (!is_new || stamp.is_settled(now)).then_some(key);
            Some(Looked { file: file.to_owned(), contents, key, is_new })
        };
        let found: Vec<Looked> = files.par_iter().filter_map(look).collect();
        if found.iter().any(|looked| looked.is_new && looked.key.is_some()) {
            self.save_contents(&found);
        }
        found.into_iter().map(|looked| (looked.file, looked.contents)).collect()
    }

    fn read_contents(&self, file: &VaultPath, place: &Path, stamp: &Stamp) -> Result<RawContents> {
        if !starts_like_text(place).at("read", place)? {
            return Ok(RawContents::default());
        } else if stamp.size > SIZE_LIMIT {
            let cause = format!("it is larger than {}", byte_size(SIZE_LIMIT));
            return Err(io::Error::other(cause)).at("read", place);
        }
        log::debug!("vault: the originals in {file} are not cached");
        let modified = stamp.modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        Ok(RawContents::of(below_raw(file), &self.bytes(file)?, modified as i64))
    }

    fn save_contents(&self, found: &[Looked]) {
        let encode = |it: &Looked| Some((it.key?, postcard::to_stdvec(&it.contents).ok()?));
        let (keys, mut sections): (Vec<u64>, Vec<Vec<u8>>) =
            found.iter().filter_map(encode).unzip();
        sections.insert(0, postcard::to_stdvec(&keys).unwrap_or_default());
        self.cache.save(CACHE, &sections);
    }
}

struct Looked {
    file: VaultPathBuf,
    contents: RawContents,
    /// `None` while an edit could still leave its stamp as it is.
    key: Option<u64>,
    is_new: bool,
}

fn below_raw(file: &str) -> &str {
    let in_project = || Some(file.split_once("/raw/")?.1);
    path::below(file, "raw").or_else(in_project).unwrap_or(file)
}

/// People drop files of any kind into `raw/`.
fn starts_like_text(place: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    File::open(place)?.take(1024).read_to_end(&mut head)?;
    Ok(!decode(&head).0.contains('\0') && !head.starts_with(b"%PDF"))
}
