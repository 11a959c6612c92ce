//! Tests through the binary: one module for each topic, linked once.
#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::print_stdout)]

mod add;
mod backup;
mod cache;
mod continuity;
mod conversations;
mod decision_records;
mod doctor;
mod edit;
mod faults;
mod graph_page;
mod guard;
mod harness;
mod hooks;
mod install;
mod line_ends;
mod links;
mod lint;
mod manual;
mod mcp;
mod meaning;
mod mv;
mod one_answer;
mod outside;
mod projects;
mod promises;
mod query;
mod redaction;
mod sessions;
mod sources;
mod structure;
mod sync;
mod tiny_model;
mod transplant;
mod undo;
mod upkeep;
