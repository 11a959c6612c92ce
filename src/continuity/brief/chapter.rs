//! The sections of a brief, and the notes that are candidates for each.

use serde::Serialize;

use crate::vault::Entry;

/// A section's titles share a line, which starts so and has this between them.
pub const TITLES_START: &str = "By title: ";
pub const TITLE_GAP: &str = " | ";

/// In the order in which they are printed. JSON tells fewer of them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Person,
    Preferences,
    Checkpoint,
    #[serde(rename = "checkpoint")]
    OldCheckpoint,
    Plan,
    #[serde(rename = "plan")]
    FinishedPlans,
    Threads,
    Session,
    #[serde(rename = "notes")]
    Branch,
    #[serde(rename = "notes")]
    Rules,
    Notes,
    Pages,
    Sources,
    #[serde(rename = "notes")]
    Others,
}

impl Section {
    pub(super) fn heading(self) -> String {
        let name = match self {
            Self::Person => "The user",
            Self::Preferences => "Preferences",
            Self::Checkpoint => "Open checkpoint",
            Self::OldCheckpoint => "Old checkpoint",
            Self::Plan => "Active plan",
            Self::FinishedPlans => "Finished plans",
            Self::Threads => "Threads",
            Self::Session => "Last session",
            Self::Branch => "About this branch and its changed files",
            Self::Rules => "Standing rules",
            Self::Notes => "Decisions, mistakes and lessons",
            Self::Pages => "Main pages",
            Self::Sources => "Sources",
            Self::Others => "Other notes",
        };
        format!("\n## {name}\n")
    }
}

/// A section with its candidates, the worthiest first.
pub(super) struct Chapter<'a> {
    pub section: Section,
    pub candidates: Vec<Candidate<'a>>,
    /// Whether its notes get no more than their titles, however much room there is.
    pub is_titles_only: bool,
}

impl<'a> Chapter<'a> {
    pub fn of(section: Section, candidates: impl IntoIterator<Item = Candidate<'a>>) -> Self {
        let candidates = candidates.into_iter().collect();
        Self { section, candidates, is_titles_only: section == Section::Others }
    }

    pub fn notes(&self) -> impl Iterator<Item = &'a Entry> {
        self.candidates.iter().map(|candidate| candidate.note)
    }
}

pub(super) struct Candidate<'a> {
    pub note: &'a Entry,
    /// The other records of the same piece of work, which share its line.
    pub companions: Vec<&'a Entry>,
    /// The older notes that say otherwise, and are left out for it.
    pub overrules: Vec<&'a Entry>,
    /// Why the work that it records is over.
    pub ending: Option<String>,
}

impl<'a> From<&'a Entry> for Candidate<'a> {
    fn from(note: &'a Entry) -> Self {
        Self { note, companions: Vec::new(), overrules: Vec::new(), ending: None }
    }
}
