//! The hash that tells one version of a source from another.

use xxhash_rust::xxh3::Xxh3Default;

/// Source pages record it, so the way in which it is made never changes.
#[derive(Default)]
pub struct VersionHash(Xxh3Default);

impl VersionHash {
    pub fn add(&mut self, name: &str, text: &str) {
        [name, "\0", text, "\0"].iter().for_each(|piece| self.0.update(piece.as_bytes()));
    }

    pub fn hash(&self) -> String {
        format!("{:016x}", self.0.digest())
    }
}
