//! The place of a file in a vault, as a type. A vault path starts from the vault's top, has `/`
//! between its parts on every system, and has no empty, `.` or `..` part. So it cannot name anything
//! outside the vault, except through a symlink. The empty path is the top itself.
//!
//! It reads as a `str`, for `text::path`. It is made only by the functions here.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use ref_cast::{RefCastCustom, ref_cast_custom};

use crate::text::path;

/// Borrowed, like `Path`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, RefCastCustom)]
#[repr(transparent)]
pub struct VaultPath(str);

/// Owned, like `PathBuf`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VaultPathBuf(String);

impl VaultPath {
    pub const TOP: &Self = Self::unchecked("");

    #[ref_cast_custom]
    const fn unchecked(text: &str) -> &Self;

    /// `None` if `text` breaks the rules.
    pub fn new(text: &str) -> Option<&Self> {
        (text.is_empty() || text.split('/').all(is_name)).then(|| Self::unchecked(text))
    }

    /// The vault path of `place`, if it lies at or below `top` and is Unicode.
    pub fn within(top: &Path, place: &Path) -> Option<VaultPathBuf> {
        Self::new(&path::within(top, place)?).map(Self::to_owned)
    }

    /// The one way to a path of the file system.
    pub fn on_disk(&self, top: &Path) -> PathBuf {
        let mut place = top.to_owned();
        place.extend(self.0.split_terminator('/'));
        place
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The top is its own parent.
    pub fn parent(&self) -> &Self {
        Self::unchecked(path::parent(&self.0))
    }

    /// The path of `names` below this one. It never climbs: parts that are no names are left out.
    pub fn join(&self, names: &str) -> VaultPathBuf {
        let mut joined = String::with_capacity(self.0.len() + 1 + names.len());
        joined.push_str(&self.0);
        for name in names.split('/').filter(|name| is_name(name)) {
            if !joined.is_empty() {
                joined.push('/');
            }
            joined.push_str(name);
        }
        VaultPathBuf(joined)
    }

    /// Where `way`, with its `.` and `..`, leads from this folder. `None` if it climbs above the top.
    pub fn follow(&self, way: &str) -> Option<VaultPathBuf> {
        path::follow(&self.0, way).map(VaultPathBuf)
    }
}

impl VaultPathBuf {
    pub fn as_path(&self) -> &VaultPath {
        self
    }
}

fn is_name(part: &str) -> bool {
    !matches!(part, "" | "." | "..")
}

impl Deref for VaultPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for VaultPathBuf {
    type Target = VaultPath;

    fn deref(&self) -> &VaultPath {
        VaultPath::unchecked(&self.0)
    }
}

impl Borrow<VaultPath> for VaultPathBuf {
    fn borrow(&self) -> &VaultPath {
        self
    }
}

impl ToOwned for VaultPath {
    type Owned = VaultPathBuf;

    fn to_owned(&self) -> VaultPathBuf {
        VaultPathBuf(self.0.to_owned())
    }
}

impl PartialEq<VaultPath> for VaultPathBuf {
    fn eq(&self, other: &VaultPath) -> bool {
        self.0 == other.0
    }
}

impl PartialEq<&VaultPath> for VaultPathBuf {
    fn eq(&self, other: &&VaultPath) -> bool {
        self.0 == other.0
    }
}

impl PartialEq<VaultPathBuf> for VaultPath {
    fn eq(&self, other: &VaultPathBuf) -> bool {
        self.0 == other.0
    }
}

impl PartialEq<VaultPathBuf> for &VaultPath {
    fn eq(&self, other: &VaultPathBuf) -> bool {
        self.0 == other.0
    }
}

impl fmt::Display for VaultPath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl fmt::Display for VaultPathBuf {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl serde::Serialize for VaultPathBuf {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.as_str())
    }
}

/// What comes from a file is checked like any other text.
impl<'de> serde::Deserialize<'de> for VaultPathBuf {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = String::deserialize(from)?;
        let path =
            VaultPath::new(&text).ok_or_else(|| serde::de::Error::custom("no vault path"))?;
        Ok(path.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_constructor_gives_a_path_that_climbs() {
        for text in ["..", "a/../b", "/a", "a/", "./a"] {
            assert_eq!(VaultPath::new(text), None, "{text}");
        }
        let folder = VaultPath::TOP.join("shop");
        assert_eq!(folder.join("../../a//b.md").as_str(), "shop/a/b.md");
        assert_eq!(folder.follow("../a.md").unwrap().as_str(), "a.md");
        assert_eq!(folder.follow("../../a.md"), None);
        assert_eq!(VaultPath::within(Path::new("/v"), Path::new("/v/../w")), None);
    }
}
