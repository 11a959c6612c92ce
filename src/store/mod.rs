//! Files: walking them, changing them and caching what they hold. Every change to a note
//! goes through [`Store::commit`]. Other files, such as settings and state, are replaced through [`file`].

pub mod cache;
mod change;
mod commit;
pub mod file;
mod inverse;
mod journal;
mod lock;
mod pending;
mod place;
mod replaced;
mod state_file;
pub mod tiers;
mod trail;
mod walk;

pub use change::{Aside, Change, ChangeSet, Content, Role};
pub use commit::Store;
pub use journal::{Cause, Journal, Operation, Pull, Receipt};
pub use lock::Lock;
pub use state_file::StateFile;
pub use trail::{EditRun, Trail};
pub use walk::{Walk, Walked};

/// Our own folder in the vault root.
pub const PRIVATE: &str = ".agent-notes";

/// The hash by which a file's content is recognised.
#[inline]
pub fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// A name for what is kept outside the vault about `folder`, by whichever path it is reached.
pub fn folder_key(folder: &std::path::Path) -> String {
    format!("{:016x}", hash(file::real_path(folder).as_os_str().as_encoded_bytes()))
}
