//! The types of note that we know. A note may have any other `type`, or none.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::closest;
use crate::text::date::DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    Pattern,
    Decision,
    Mistake,
    Context,
    Session,
    Feedback,
    Source,
    Concept,
    Entity,
    Synthesis,
    Summary,
    Task,
    Checkpoint,
    Error,
    Lesson,
    Preference,
    Thread,
    /// One fact about a person.
    Memory,
    Profile,
    /// The prose of one session. Only we write it, so no command takes it as a type to give.
    Conversation,
}

/// Each type with its spellings. The first is the one that we write.
const NAMES: &[(Kind, &[&str])] = &[
    (Kind::Pattern, &["pattern", "patterns"]),
    (Kind::Decision, &["decision", "decisions"]),
    (Kind::Mistake, &["mistake", "mistakes"]),
    (Kind::Context, &["context", "contexts"]),
    (Kind::Session, &["session", "sessions"]),
    (Kind::Feedback, &["feedback"]),
    (Kind::Source, &["source", "sources"]),
    (Kind::Concept, &["concept", "concepts"]),
    (Kind::Entity, &["entity", "entities"]),
    (Kind::Synthesis, &["synthesis", "syntheses"]),
    (Kind::Summary, &["summary", "summaries", "session_summary"]),
    (Kind::Task, &["task", "tasks", "task_completion"]),
    (Kind::Checkpoint, &["checkpoint", "checkpoints"]),
    (Kind::Error, &["error", "errors", "error_pattern"]),
    (Kind::Lesson, &["lesson", "lessons", "lesson_learned"]),
    (Kind::Preference, &["preference", "preferences", "user_preference"]),
    (Kind::Thread, &["thread", "threads"]),
    (Kind::Memory, &["memory"]),
    (Kind::Profile, &["profile"]),
];

impl Kind {
    pub fn name(self) -> &'static str {
        if self == Self::Conversation {
            return "conversation";
        }
        NAMES.iter().find(|(kind, _)| *kind == self).map_or("", |(_, names)| names[0])
    }

    /// Of a note with this `type`, if it has one, in a folder of this name. People call notes of
    /// their own conversations too, so ours are told by their naming a session.
    pub fn of_note(type_name: Option<&str>, has_session: bool, folder: &str) -> Option<Self> {
        if has_session && type_name == Some(Self::Conversation.name()) {
            return Some(Self::Conversation);
        }
        Self::from_name(type_name.unwrap_or(folder))
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let spells = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        NAMES.iter().find(|(_, names)| spells(names)).map(|(kind, _)| *kind)
    }

    /// A type that the user typed.
    pub fn parse(name: &str) -> Result<Self> {
        Self::from_name(name.trim()).ok_or_else(|| {
            let names: Vec<&str> = NAMES.iter().map(|(_, names)| names[0]).collect();
            let guess = closest(name, names.iter().map(|name| (name, name)));
            let hint =
                guess.map_or("choose one of those.".into(), |name| format!("did you mean {name}?"));
            Error::usage(format!("unknown type {name:?}; the types are {}", names.join(", ")))
                .with_hint(hint)
        })
    }

    /// From 1 to 5, unless a note has its own.
    pub fn priority(self) -> u8 {
        match self {
            Self::Summary => 2,
            Self::Decision | Self::Lesson => 4,
            Self::Checkpoint | Self::Preference => 5,
            _ => 3,
        }
    }

    /// In seconds, unless a note has its own. `None` is permanent.
    pub fn lifetime(self) -> Option<i64> {
        match self {
            Self::Summary => Some(DAY),
            Self::Task | Self::Checkpoint => Some(7 * DAY),
            Self::Error => Some(30 * DAY),
            _ => None,
        }
    }

    /// Whether notes of this type are wiki pages: one to a title, growing over time.
    pub fn is_page(self) -> bool {
        matches!(self, Self::Source | Self::Concept | Self::Entity | Self::Synthesis)
    }
}
