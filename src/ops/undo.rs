//! `undo`: reverses an operation of this project, unless that would discard a later edit.

use serde::Serialize;

use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Journal, Operation};
use crate::text::date;
use crate::write::{Done, transact};

#[derive(Serialize)]
pub struct Undoable {
    pub id: u64,
    pub time: String,
    pub operation: String,
    pub files: usize,
    /// Whether a hook made it.
    pub automatic: bool,
}

#[derive(Serialize)]
pub struct History {
    pub operations: Vec<Undoable>,
}

#[derive(Serialize)]
pub struct Report {
    pub undone: Undoable,
}

fn entry(operation: &Operation) -> Undoable {
    let time = date::from_seconds(operation.seconds).to_string();
    Undoable {
        id: operation.id,
        time,
        operation: operation.label.clone(),
        files: operation.files(),
        automatic: operation.automatic,
    }
}

pub fn list(context: &Context) -> History {
    History {
        operations: Journal::of(&context.env, &context.scope)
            .operations()
            .iter()
            .map(entry)
            .collect(),
    }
}

/// Without an id, undoes the last operation that no hook made.
pub fn run(context: &Context, id: Option<u64>) -> Result<Done<Report>> {
    transact(context, None, |draft| {
        let journal = Journal::of(&context.env, &context.scope);
        let operation = journal
            .operations()
            .into_iter()
            .find(|operation| id.map_or(!operation.automatic, |id| operation.id == id));
        let operation = operation.ok_or_else(|| {
            let what = id.map_or("nothing to undo".into(), |id| format!("no operation {id}"));
            Error::new(
                ErrorKind::NotFound,
                format!("there is {what} in {}", context.scope.describe()),
            )
            .with_hint("`agent-notes memory undo --list` shows what can be undone")
        })?;
        let inverse = journal.inverse(&context.scope, &operation)?;
        draft.set.spare_folders = inverse.spare_folders;
        inverse.changes.into_iter().try_for_each(|change| draft.push(change))?;
        let undone = entry(&operation);
        draft.undoes = Some(operation);
        Ok(Report { undone })
    })
}
