//! `query --explain`: what a result's score is made of, as data and as a few lines of text.

use serde::Serialize;

use crate::search::Match;
use crate::search::score::{Blend, WordScore};

/// What a score is multiplied by for what a note is, as opposed to what it says.
#[derive(Clone, Copy, Serialize)]
pub struct Factors {
    /// Its priority and ratings.
    pub standing: f32,
    /// Less than 1 for a conversation or a stub.
    pub form: f32,
    /// How recently and how often it was used.
    pub strength: f32,
    /// For a lesson, in how many projects it has held.
    pub proof: f32,
    /// Whether it is about the file or tag at hand.
    pub context: f32,
}

impl Factors {
    pub fn product(&self) -> f32 {
        self.standing * self.form * self.strength * self.proof * self.context
    }
}

/// The score is `relevance`, times `links`, times `lift`, times each of `factors`.
#[derive(Clone, Serialize)]
pub struct Explanation {
    /// The score by words, or the blend where there is one. For a pattern, it grows with the matches.
    relevance: f32,
    /// The words of the query that the note has.
    matched: Vec<String>,
    words: WordScore,
    cosine: Option<f32>,
    blend: Option<Blend>,
    links: f32,
    lift: f32,
    factors: Factors,
    #[serde(skip)]
    score: f32,
}

impl Explanation {
    pub fn of(found: &Match, factors: Factors) -> Self {
        let parts = found.parts;
        Self {
            relevance: parts.relevance(),
            matched: found.words.clone(),
            words: parts.words,
            cosine: parts.cosine,
            blend: parts.blend,
            links: 1.0 + parts.links,
            lift: 1.0 + parts.lift,
            factors,
            score: found.score,
        }
    }

    /// The sum first, and then its parts. A part that changes nothing is left out.
    pub fn lines(&self) -> Vec<String> {
        let Factors { standing, form, strength, proof, context } = self.factors;
        let mut sum = match self.blend {
            Some(Blend { words, meaning, share, is_verbatim }) => format!(
                "({:.2} × words {words:.2} + {share:.2} × meaning {meaning:.2}{})",
                1.0 - share,
                if is_verbatim { " + 1 for the query word for word" } else { "" }
            ),
            None => format!("words {:.2}", self.relevance),
        };
        for (name, factor) in [
            ("links", self.links),
            ("a page before its sources", self.lift),
            ("priority and ratings", standing),
            ("conversation or stub", form),
            ("strength", strength),
            ("proof", proof),
            ("context", context),
        ] {
            if (factor - 1.0).abs() >= 0.005 {
                sum += &format!(" × {name} {factor:.2}");
            }
        }
        let mut lines = vec![format!("score {:.2} = {sum}", self.score)];
        if !self.matched.is_empty() {
            lines.push(self.words_line());
        }
        match (self.cosine, self.blend) {
            (Some(cosine), _) => lines.push(format!("meaning: cosine {cosine:.2}")),
            (None, Some(_)) => lines.push(
                "meaning: no vector yet, so it keeps the place that its words give it".into(),
            ),
            (None, None) => {}
        }
        lines
    }

    fn words_line(&self) -> String {
        let WordScore { whole_note, best_passage, title, closeness } = self.words;
        let parts = [
            ("whole note", whole_note),
            ("best passage", best_passage),
            ("title", title),
            ("closeness", closeness),
        ];
        let counted = parts.iter().filter(|(_, score)| *score > 0.0);
        let parts: Vec<String> =
            counted.map(|(name, score)| format!("{name} {score:.2}")).collect();
        format!("words: {}, for {}", parts.join(" + "), self.matched.join(", "))
    }
}
