//! Judgements about English wording: conflicts, repeats, statements worth keeping, and tags.
//! All are pure functions that accept any text. Where the wording leaves a doubt, they say no.

mod capture;
mod conflict;
#[cfg(test)]
mod evaluation;
mod known_tags;
mod lexicon;
mod phrase;
mod reading;
mod restating;
mod similar;
mod statement;

pub use self::capture::{Capture, CaptureKind, captures};
pub use self::conflict::{Relation, conflict};
pub use self::known_tags::known_tags;
pub use self::reading::Text;
pub use self::restating::{negates, restates};
pub use self::similar::{Vocabulary, similar_groups};
pub use self::statement::{leans_on_context, same_statement, statement_key, statements};
