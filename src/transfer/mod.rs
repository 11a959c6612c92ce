//! Copies notes out of a project and into one: backups, folders of markdown, and other modes.

pub mod backup;
pub mod transplant;
