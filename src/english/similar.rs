//! Groups of texts with similar sets of words. The same input always gives the same groups.
//!
//! Texts are taken shortest first, and each joins a group or founds one. Only founders are indexed,
//! by their rarest words, so thousands of twins cost no more than thousands of strangers.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::reading::key;
use crate::text::words::TermKind;
use crate::text::{self, words};

/// A text must be similar to each of this many first members, so that groups cannot chain.
const WITNESSES: usize = 5;
/// Prefixes are lengthened until similar texts must share this many words in them, which texts
/// that meet by chance seldom do.
const PREFIX_HITS: usize = 8;
/// The most groups that one text is tried against, likeliest first.
const TRIES: usize = 12;
/// The most index entries that one text reads, rarest words first. This and `TRIES` keep the time
/// linear where thousands of texts are almost similar, at the risk of missing a member there.
const MEETINGS: usize = 4096;
/// A word is a hash in these low bits, below the number of texts that have it.
const HASH_BITS: u32 = 48;
/// The share of their stems that texts on one subject have in common, as a cosine.
const LIKENESS: f64 = 0.2;

/// Groups of at least `min_group` (and two) indexes into `texts`, all in ascending order.
///
/// Every member has a Jaccard similarity of at least `similarity` with its group's five shortest
/// members. No text is in two groups, and texts that share no word are never grouped.
pub fn similar_groups(texts: &[&str], similarity: f64, min_group: usize) -> Vec<Vec<usize>> {
    if similarity.is_nan() || similarity > 1.0 {
        return Vec::new();
    }
    let similarity = similarity.max(0.0);
    // The least overlap of two similar sets, as a share of their mean size.
    let dice = 2.0 * similarity / (1.0 + similarity);
    let sets = word_sets(texts);
    let mut order: Vec<usize> = (0..sets.len()).filter(|&at| !sets[at].is_empty()).collect();
    order.sort_by_key(|&at| sets[at].len());

    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut founders: HashMap<u64, Vec<usize>> = HashMap::default();
    let mut hits = vec![0_u32; sets.len()];
    let mut likely = Vec::new();
    for at in order {
        let set = &sets[at];
        let probe = prefix(set, similarity);
        let (mut met, mut budget, mut read): (Vec<&[usize]>, _, _) = (Vec::new(), MEETINGS, 0);
        while read < probe.len() && budget > 0 {
            let known = founders.get(&probe[read]).map_or(&[][..], Vec::as_slice);
            let latest = &known[known.len().saturating_sub(budget)..];
            met.push(latest);
            budget -= latest.len();
            read += 1;
        }
        let needed =
            (PREFIX_HITS.min(at_least(similarity, set.len())) * read).div_ceil(probe.len()) as u32;
        for &group in met.iter().copied().flatten() {
            hits[group] += 1;
            if hits[group] == needed {
                likely.push(group);
            }
        }
        let rank = |&group: &usize| (Reverse(hits[group]), group);
        if likely.len() > TRIES {
            likely.select_nth_unstable_by_key(TRIES, rank);
            likely.truncate(TRIES);
        }
        likely.sort_unstable_by_key(rank);
        met.iter().copied().flatten().for_each(|&group| hits[group] = 0);
        let similar = |&member: &usize| {
            let other: &[u64] = &sets[member];
            overlaps(set, other, at_least(dice / 2.0, set.len() + other.len()))
        };
        let home =
            likely.drain(..).find(|&group| groups[group].iter().take(WITNESSES).all(similar));
        if let Some(group) = home {
            groups[group].push(at);
        } else {
            // Later texts are no shorter, so they need more of this one and a shorter prefix does.
            for &word in prefix(set, dice) {
                founders.entry(word).or_default().push(groups.len());
            }
            groups.push(vec![at]);
        }
    }
    groups.retain(|group| group.len() >= min_group.max(2));
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_unstable();
    groups
}

/// The stems of a text's words, stop words aside.
pub struct Vocabulary(Vec<u64>);

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let (text, mut stems) = (text::fold(text), Vec::new());
        for word in words::words(&text).map(|span| &text[span]) {
            if !text::is_stop_word(word) {
                words::terms(word, &mut |term, kind| {
                    stems.extend((kind == TermKind::Whole).then(|| key(term)));
                });
            }
        }
        stems.sort_unstable();
        stems.dedup();
        Self(stems)
    }

    /// Whether two texts speak of the same things. One word in common may be chance.
    pub fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (&self.0, &other.0);
        let mean = ((a.len() * b.len()) as f64).sqrt();
        (a == b && !a.is_empty()) || overlaps(a, b, ((LIKENESS * mean).ceil() as usize).max(2))
    }
}

/// Each text's distinct words, rarest first.
fn word_sets(texts: &[&str]) -> Vec<Vec<u64>> {
    let distinct = |text: &&str| {
        let text = text::fold(text);
        let short_key = |word: &str| key(word) >> (64 - HASH_BITS);
        let mut set = Vec::new();
        for word in words::words(&text).map(|span| &text[span]) {
            // Every note of a vault passes here, and few words have parts.
            if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                set.push(short_key(word));
            } else {
                set.extend(words::spoken(word).map(|span| short_key(&word[span])));
            }
        }
        set.sort_unstable();
        set.dedup();
        set.shrink_to_fit();
        set
    };
    let mut sets: Vec<Vec<u64>> = texts.par_iter().map(distinct).collect();
    // Words that share a counter only look more common, which costs time and never a match.
    let mut counts = vec![0_u16; 1 << 19];
    let slot = |word: u64| word as usize % (1 << 19);
    for &word in sets.iter().flatten() {
        counts[slot(word)] = counts[slot(word)].saturating_add(1);
    }
    sets.par_iter_mut().for_each(|set| {
        set.iter_mut().for_each(|word| *word |= u64::from(counts[slot(*word)]) << HASH_BITS);
        set.sort_unstable();
    });
    sets
}

/// `share` of `size`, rounded up, and at least one. The margin keeps 0.6 of 5 at 3.
fn at_least(share: f64, size: usize) -> usize {
    ((share * size as f64 - 1e-9).ceil() as usize).max(1)
}

/// The words among which the rarest shared ones lie, if `share` of the set is shared.
fn prefix(set: &[u64], share: f64) -> &[u64] {
    &set[..set.len().min(set.len() + PREFIX_HITS - at_least(share, set.len()))]
}

/// Whether two sorted sets share `needed` words. Rare words come first, so a no comes early.
fn overlaps(a: &[u64], b: &[u64], needed: usize) -> bool {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while shared < needed && shared + (a.len() - i).min(b.len() - j) >= needed {
        let (x, y) = (a[i], b[j]);
        shared += usize::from(x == y);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    shared >= needed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(words: std::ops::Range<usize>) -> String {
        words.map(|n| format!("w{n} ")).collect()
    }

    #[test]
    fn a_pair_is_grouped_exactly_when_it_reaches_the_similarity() {
        for (size, more) in [(1, 0), (4, 0), (4, 1), (20, 7), (60, 0), (60, 25)] {
            for shift in 0..=size {
                let (a, b) = (run(0..size), run(shift..shift + size + more));
                for tenths in 1..=10 {
                    let expected = 10 * (size - shift) >= tenths * (shift + size + more);
                    let groups = similar_groups(&[&b, &a], tenths as f64 / 10.0, 2);
                    assert_eq!(!groups.is_empty(), expected, "{size} {more} {shift} {tenths}");
                }
            }
        }
    }

    #[test]
    fn a_chain_of_neighbours_is_not_one_group() {
        let texts = [run(2..12), run(0..10), run(4..14), run(6..16)];
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        assert_eq!(similar_groups(&texts, 0.6, 2), [[0, 1], [2, 3]]);
    }

    #[test]
    fn small_groups_and_texts_without_words_are_left_out() {
        let texts = ["x y", "", "a b c", "X, y", "...", "A b c", "", "c b a"];
        assert_eq!(similar_groups(&texts, 0.6, 3), [[2, 5, 7]]);
        assert!(similar_groups(&texts, f64::NAN, 0).is_empty());
    }
}
