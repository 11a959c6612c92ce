//! Blends what a note scores by its words with how near it is in meaning.

use foldhash::HashMap;

use super::Nearness;
use crate::config::DEFAULT_SHARE;
use crate::search::score::{Blend, ScoreParts};
use crate::search::{Focus, Hit};

/// The least cosine at which a note that shares no word with the query is a result.
const RELATED: f32 = 0.2;
/// Up to this many windows a note is short, and meaning has its default share.
const SHORT: f32 = 2.0;
/// From this many on it is long, and meaning has [`LONG_SHARE`].
const LONG: f32 = 5.0;
const LONG_SHARE: f32 = 0.5;
/// The lengths of this many of the nearest notes set the share.
const NEAREST: usize = 20;

/// `verbatim` are the notes that hold the query word for word, and `weight` is the share of
/// meaning, if the user has set one.
pub fn hits(
    mut hits: Vec<Hit>,
    near: &[Nearness],
    verbatim: &[usize],
    weight: Option<f32>,
) -> Vec<Hit> {
    let share = weight.unwrap_or_else(|| share_among(near));
    let best_by_words = hits.iter().map(|hit| hit.score).fold(f32::MIN_POSITIVE, f32::max);
    let scale = Scale::of(near);
    let blend = |hit: &Hit, near: Option<&Nearness>| Blend {
        words: hit.score / best_by_words,
        meaning: near.map_or(0.0, |near| scale.apply(near.cosine)),
        share,
        is_verbatim: false,
    };
    let mut near: HashMap<usize, &Nearness> = near.iter().map(|it| (it.note, it)).collect();
    let with_vectors = hits.iter().filter_map(|hit| Some(blend(hit, Some(near.get(&hit.note)?))));
    let ladder = Ladder::of(with_vectors.collect());
    for hit in &mut hits {
        let near = near.remove(&hit.note);
        let mut blend = blend(hit, near);
        if near.is_none_or(|near| near.missing > 0) && share > 0.0 {
            let deserved = (ladder.score(blend.words) - (1.0 - share) * blend.words) / share;
            blend.meaning = blend.meaning.max(deserved);
        }
        // Whoever asks for words alone or for meaning alone gets just that.
        blend.is_verbatim = 0.0 < share && share < 1.0 && verbatim.contains(&hit.note);
        take_on(hit, blend, near);
    }
    for near in near.into_values().filter(|near| share > 0.0 && near.cosine >= RELATED) {
        let (parts, focus) = (ScoreParts::default(), Focus::Line(near.line));
        let mut hit = Hit { note: near.note, score: 0.0, parts, coverage: 0.0, focus };
        let blend = blend(&hit, Some(near));
        take_on(&mut hit, blend, Some(near));
        hits.push(hit);
    }
    hits
}

fn take_on(hit: &mut Hit, blend: Blend, near: Option<&Nearness>) {
    hit.parts.cosine = near.map(|near| near.cosine);
    hit.parts.blend = Some(blend);
    hit.score = blend.score();
}

/// The share of meaning. One vector says what a short note is about, but of a long note it knows
/// only a window, where words know the whole. All hits of a query get the same share, so that
/// their scores compare.
fn share_among(near: &[Nearness]) -> f32 {
    let mut nearest: Vec<&Nearness> = near.iter().collect();
    if nearest.len() > NEAREST {
        nearest.select_nth_unstable_by(NEAREST, |a, b| b.cosine.total_cmp(&a.cosine));
        nearest.truncate(NEAREST);
    }
    let how_long = |it: &&Nearness| ((it.windows as f32 - SHORT) / (LONG - SHORT)).clamp(0.0, 1.0);
    let how_long = nearest.iter().map(how_long).sum::<f32>() / nearest.len().max(1) as f32;
    DEFAULT_SHARE as f32 + how_long * (LONG_SHARE - DEFAULT_SHARE as f32)
}

/// Maps one query's cosines to the range from 0 to 1.
struct Scale {
    floor: f32,
    most: f32,
}

impl Scale {
    /// The floor is 0, except for a model whose cosines all lie close together, such as E5's: there
    /// it is as far below the least as that is below the most.
    fn of(near: &[Nearness]) -> Self {
        let least = near.iter().map(|near| near.cosine).fold(1.0, f32::min);
        let most = near.iter().map(|near| near.cosine).fold(0.0, f32::max);
        let floor = if least < most { (least - (most - least)).max(0.0) } else { 0.0 };
        Self { floor, most }
    }

    fn apply(&self, cosine: f32) -> f32 {
        (cosine - self.floor).max(0.0) / (self.most - self.floor).max(f32::MIN_POSITIVE)
    }
}

/// Lets a note that lacks vectors keep the place that its words give it. If it is third by words
/// beside the notes that have vectors, it gets a score between their second and their third.
struct Ladder {
    /// Both fall from 1 to 0, and each is sorted by itself.
    words: Vec<f32>,
    scores: Vec<f32>,
}

impl Ladder {
    fn of(blends: Vec<Blend>) -> Self {
        let falling = |part: fn(&Blend) -> f32| {
            let mut values: Vec<f32> = blends.iter().map(part).chain([0.0, 1.0]).collect();
            values.sort_unstable_by(|a, b| b.total_cmp(a));
            values
        };
        Self { words: falling(|blend| blend.words), scores: falling(Blend::score) }
    }

    fn score(&self, words: f32) -> f32 {
        let below = self.words.partition_point(|it| *it >= words).clamp(1, self.words.len() - 1);
        let step = (self.words[below - 1] - self.words[below]).max(f32::MIN_POSITIVE);
        let climbed = (words - self.words[below]) / step;
        self.scores[below] + climbed * (self.scores[below - 1] - self.scores[below])
    }
}
