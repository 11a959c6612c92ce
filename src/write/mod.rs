//! The write engine: how a change to notes is planned, checked and handed to the store. Every
//! operation that writes runs inside [`transact`], on a [`Draft`].

mod catalog_file;
mod compose;
pub mod config_file;
mod draft;
pub mod filing;
pub mod linking;
pub mod merged_note;
mod naming;
pub mod new_body;
pub mod obsidian_setup;
mod outcome;
pub mod redact;
pub mod relink;
mod seen;
pub mod session;
mod superseding;
pub mod tags;
mod transaction;

pub use compose::NewNote;
pub use draft::Draft;
pub use outcome::{Action, Done, Planned};
pub use seen::Seen;
pub use transaction::{Indexed, index, transact};
