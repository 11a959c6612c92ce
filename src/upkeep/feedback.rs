//! `feedback`: rates a note in its own frontmatter, so that the rating travels with it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files;
use crate::config::Context;
use crate::error::Result;
use crate::note::emit::Field;
use crate::note::keys;
use crate::text::{date, one_line, shorten};
use crate::vault::staleness::Watch;
use crate::write::redact::redacted;
use crate::write::{Done, transact};

const REASON_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Rating {
    /// +1. It proved right, so it is verified against its files as they are now
    Helpful,
    /// -1. It misled
    Unhelpful,
    /// -2. It no longer holds
    Outdated,
}

impl Rating {
    fn name_and_points(self) -> (&'static str, i32) {
        match self {
            Self::Helpful => ("helpful", 1),
            Self::Unhelpful => ("unhelpful", -1),
            Self::Outdated => ("outdated", -2),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub note: String,
    pub rating: Rating,
    pub reason: Option<String>,
}

#[derive(Serialize)]
pub struct Report {
    pub path: PathBuf,
    pub score: i32,
    pub verifications: u32,
    /// Whether its score keeps it out of default results.
    pub hidden: bool,
}

pub fn run(context: &Context, request: &Request) -> Result<Done<Report>> {
    let (name, points) = request.rating.name_and_points();
    let now = context.env.now();
    let reason = request.reason.as_deref().map(|text| one_line(&redacted(context, text, false)));
    let reason = reason
        .filter(|text| !text.is_empty())
        .map(|text| format!("{} {name}: {}", date::day(now), shorten(&text, REASON_CHARS)));
    transact(context, Some(&format!("feedback {name}")), |draft| {
        let note = draft.vault.find(&request.note)?;
        let (path, before) = (note.path.clone(), note.card.standing.clone());
        let is_helpful = request.rating == Rating::Helpful;
        let prints = if is_helpful { Watch::new(&draft.vault).refreshed(note) } else { Vec::new() };
        draft.set(
            &path,
            keys::FEEDBACK_SCORE,
            &Field::bare(before.score.saturating_add(points)),
        )?;
        if is_helpful {
            let verifications = before.verifications.saturating_add(1);
            draft.set(&path, keys::VERIFICATIONS, &Field::bare(verifications))?;
            draft.set(&path, keys::REINFORCED_AT, &Field::bare(now))?;
            if !prints.is_empty() {
                files::record(draft, &path, &prints)?;
            }
        }
        draft.edit(&path, |note| note.add_items(keys::FEEDBACK, reason.as_slice()))?;
        let after = &draft.note(&path)?.card.standing;
        Ok(Report {
            path: draft.vault.absolute(&path),
            score: after.score,
            verifications: after.verifications,
            hidden: after.is_voted_down(),
        })
    })
}
