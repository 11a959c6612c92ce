//! Copies notes out of a project and into one: backups, folders of markdown, and other modes.

pub mod backup;
mod decision_record;
pub mod transplant;
