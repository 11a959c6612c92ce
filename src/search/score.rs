//! What a score is made of: for `query --explain`, and for callers that judge a match.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default)]
pub struct ScoreParts {
    pub words: WordScore,
    /// A bit for each of the query's terms that the note has.
    pub(super) terms: u64,
    /// Of the note's nearest window. `None` without meaning, and for a note without vectors.
    pub cosine: Option<f32>,
    /// `None` in a search by words alone.
    pub blend: Option<Blend>,
    /// What incoming links add, as a share of the score.
    pub links: f32,
    /// What a page gets, as a share of the score, to go before a source that matches no better.
    pub lift: f32,
}

/// The share of its score that a page needs to go just before a file.
pub(super) fn lift(page: f32, file: f32) -> f32 {
    if page > 0.0 && page <= file { file * 1.001 / page - 1.0 } else { 0.0 }
}

impl ScoreParts {
    /// The score before links and boosts.
    pub fn relevance(&self) -> f32 {
        self.blend.map_or(self.words.sum(), |blend| blend.score())
    }
}

/// The parts of the score by words, which add up to it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct WordScore {
    pub whole_note: f32,
    pub best_passage: f32,
    /// For a title that consists of the query.
    pub title: f32,
    /// For words of the query that stand close together.
    pub closeness: f32,
}

impl WordScore {
    pub fn sum(&self) -> f32 {
        self.whole_note + self.best_passage + self.title + self.closeness
    }
}

/// How words and meaning make one score. Both are scaled so that the best note has 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Blend {
    pub words: f32,
    pub meaning: f32,
    /// The share of meaning.
    pub share: f32,
    /// Whether the note holds the query word for word, which adds 1, and so puts it first.
    #[serde(rename = "verbatim")]
    pub is_verbatim: bool,
}

impl Blend {
    pub fn score(&self) -> f32 {
        let bonus = if self.is_verbatim { 1.0 } else { 0.0 };
        (1.0 - self.share) * self.words + self.share * self.meaning + bonus
    }
}
