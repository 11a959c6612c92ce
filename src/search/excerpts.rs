//! The passages of a match that best answer a query, for a reader who wants more than a line.

use std::ops::Range;

use super::passage::{PASSAGE, Paragraph, paragraphs};
use super::rank::ParagraphRun;
use super::terms::Terms;
use super::{Hit, snippet};
use crate::text::line_start;
use crate::vault::{Entry, Vault};

const LONGEST: usize = 2000;
/// The most bytes before a passage's first match.
const LEAD: usize = LONGEST / 3;

pub struct Excerpts<'a> {
    pub note: &'a Entry,
    pub score: f32,
    /// The share of the query, weighted by rarity, that its best passage holds.
    pub coverage: f32,
    pub cosine: Option<f32>,
    /// All of it, guarded.
    pub text: String,
    /// The best first. None overlaps another.
    pub passages: Vec<RankedPassage>,
}

pub struct RankedPassage {
    pub span: Range<usize>,
    /// How well it matches, where the best passage of its note has 1.
    pub share: f32,
}

/// The passage at the hit's focus, which meaning may have chosen, and then the `runs` by words.
pub(super) fn of<'v>(
    vault: &'v Vault,
    hit: &Hit,
    runs: &[ParagraphRun],
    terms: &Terms,
) -> Option<Excerpts<'v>> {
    let note = &vault.notes[hit.note];
    let text = vault.or_warn(vault.guarded_text_of(note))?;
    let all = paragraphs(note, &text);
    let focus = ParagraphRun { paragraph: hit.focus.paragraph(&text, &all), share: 1.0 };
    let mut passages: Vec<RankedPassage> = Vec::new();
    for run in [&focus].into_iter().chain(runs) {
        let Some(span) = span(&text, all.get(run.paragraph..).unwrap_or_default(), terms) else {
            continue;
        };
        if passages.iter().all(|it| it.span.end <= span.start || span.end <= it.span.start) {
            passages.push(RankedPassage { span, share: run.share });
        }
    }
    let (score, coverage, cosine) = (hit.score, hit.coverage, hit.parts.cosine);
    Some(Excerpts { note, score, coverage, cosine, text, passages })
}

/// The passage that starts with the first of `paragraphs`, cut to whole lines around its first match.
fn span(text: &str, paragraphs: &[Paragraph], terms: &Terms) -> Option<Range<usize>> {
    let mut start = paragraphs.first()?.span.start;
    let run = paragraphs.get(..PASSAGE).unwrap_or(paragraphs);
    // A heading says nothing without its text.
    let last = if run.last()?.is_heading { paragraphs.get(PASSAGE) } else { None };
    let mut end = last.or(run.last())?.span.end;
    let matches = snippet::matches(&text[start..end], terms);
    let first = start + matches.first().map_or(0, |(word, _)| word.start);
    if first - start > LEAD {
        start = text.floor_char_boundary(first - LEAD);
        start += text[start..first].find('\n').map_or(0, |at| at + 1);
    }
    if end - start > LONGEST {
        let limit = text.floor_char_boundary(start + LONGEST);
        end = Some(line_start(text, limit)).filter(|whole| *whole > first).unwrap_or(limit);
    }
    Some(start..end)
}
