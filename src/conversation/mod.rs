//! What is kept of a session: its conversation, and the account of it in its session note. Both are
//! made from the moments of a transcript, by the hooks as it grows or by `backfill` afterwards.
//!
//! The vault alone says what has been stored: a conversation holds the bookmark of its transcript,
//! so no turn is stored twice, whoever comes next and whatever was killed.

mod account;
mod account_note;
mod consent;
pub mod forgetting;
mod growth;
mod parts;
mod wording;

pub use account::Account;
pub use account_note::write_account;
pub use consent::Consent;
pub use growth::{Growth, Scribe};
pub use parts::parts_of;
pub use wording::{request, says_something};
