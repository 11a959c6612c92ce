//! Lasting memory for coding agents, in plain markdown that opens in Obsidian.
//!
//! The library is [`Memory`]: what a chat service remembers about each of its users.

mod api;
mod automation;
mod catalog;
mod cli;
mod config;
mod continuity;
mod conversation;
mod debug_log;
mod distil;
mod embedding;
mod english;
mod env;
mod error;
mod git;
mod graph;
mod guard;
mod hook;
mod hosts;
mod ingest;
mod lint;
mod llm;
mod mcp;
mod note;
mod ops;
mod platform;
mod search;
mod secrets;
mod source;
mod store;
mod sync;
mod text;
mod transfer;
mod upkeep;
mod vault;
mod vault_path;
mod write;

pub use api::Memory;
#[cfg(fuzzing)]
#[path = "../fuzz/targets.rs"]
pub mod fuzz;

#[cfg(not(fuzzing))]
#[doc(hidden)]
pub use cli::main;
pub use error::{Error, ErrorKind, Result};
