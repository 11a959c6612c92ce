//! The commands that have no module of their own: a typed request in, a typed report out. The work
//! is done by the layers below. Nothing here prints or prompts.

pub mod add;
pub mod backfill;
pub mod check;
pub mod configure;
pub mod doctor;
pub mod edit;
pub mod embed;
pub mod explain;
pub mod forget;
pub mod init;
pub mod install;
pub mod links;
pub mod list;
pub mod mv;
pub mod open;
mod part;
pub mod query;
pub mod remove;
pub mod show;
pub mod stats;
pub mod status;
pub mod timeline;
pub mod undo;
