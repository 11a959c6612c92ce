//! How strong a note is today, from its card and its uses. It changes only from day to day.

use super::usage::Usage;
use crate::config::{Context, person};
use crate::note::Kind;
use crate::note::standing::Fading;
use crate::text::date::DAY;
use crate::text::path;
use crate::vault::Entry;

/// The most that use can give back, as a share of what is missing to full strength.
const USE_SHARE: f64 = 0.5;
/// The days of use that give half of that.
const USES_FOR_HALF: f64 = 4.0;
/// What all of a note's strength is worth in a score: enough to break a tie, and no more.
const RANK_NUDGE: f32 = 0.02;
const VERIFICATION_NUDGE: f32 = 0.15;
const USE_NUDGE: f32 = 0.05;

pub struct Strengths<'a> {
    context: &'a Context,
    usage: Usage,
    now: i64,
}

impl<'a> Strengths<'a> {
    pub fn load(context: &'a Context) -> Self {
        Self { context, usage: Usage::load(context), now: context.env.now().as_second() }
    }

    /// `None` for a note that never fades.
    pub fn fading(&self, note: &Entry) -> Option<Fading> {
        let fading = note.card.standing.fading?;
        let scope = &self.context.scope;
        let is_page =
            scope.layout.log().is_some() && path::below(scope.short(&note.path), "wiki").is_some();
        (!is_page && person::owner(&note.path).is_none()).then_some(fading)
    }

    /// From 0 to 1.
    pub fn today(&self, note: &Entry) -> f64 {
        let Some(Fading { strength, decay, since, .. }) = self.fading(note) else { return 1.0 };
        let left = strength * decay.powf(((self.now - since).max(0) / DAY) as f64);
        let uses = self.usage.of(&note.path);
        let regained = USE_SHARE * f64::from(uses.days) / (f64::from(uses.days) + USES_FOR_HALF);
        left + (1.0 - left) * regained * decay.powf(uses.days_ago.into())
    }

    /// What its score in a search is multiplied by.
    pub fn factor(&self, note: &Entry) -> f32 {
        1.0 - RANK_NUDGE * (1.0 - self.today(note) as f32)
    }

    /// The same, for how often a lesson has proved itself.
    pub fn proof(&self, note: &Entry) -> f32 {
        1.0 + VERIFICATION_NUDGE * (note.card.standing.verifications as f32).ln_1p()
            + USE_NUDGE * (self.usage.of(&note.path).days as f32).ln_1p()
    }

    pub fn was_used(&self, note: &Entry) -> bool {
        note.card.standing.reinforced || self.usage.has(&note.path)
    }

    /// Whether upkeep may move the note at all: it fades, is active, and is the project's own.
    pub fn is_movable(&self, note: &Entry) -> bool {
        let scope = &self.context.scope;
        let is_global =
            scope.global.as_ref().is_some_and(|global| path::below(&note.path, global).is_some());
        self.fading(note).is_some()
            && !note.card.standing.archived
            && !note.card.standing.plan
            && scope.holds(&note.path)
            && !is_global
    }

    /// A merge would bring a hidden note's text back, and `resume` reads a checkpoint by its parts.
    pub fn is_mergeable(&self, note: &Entry) -> bool {
        self.is_movable(note)
            && !note.card.standing.is_hidden(self.now)
            && note.kind() != Some(Kind::Checkpoint)
    }

    pub fn is_candidate(&self, note: &Entry, threshold: f64) -> bool {
        self.is_mergeable(note) && self.today(note) < threshold
    }
}

/// Whether it is a decision or a lesson that somebody judged worth keeping, rather than one that
/// a hook captured by its wording.
pub fn is_deliberate(note: &Entry) -> bool {
    let standing = &note.card.standing;
    matches!(note.kind(), Some(Kind::Decision | Kind::Lesson))
        && (!standing.automatic || standing.distilled)
}
