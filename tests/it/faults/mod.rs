//! Crashes, full disks, rival writers, limits and odd file systems. Faults come from outside the
//! binary. `AGENT_NOTES_TRIALS=full` gives the trials their full size; otherwise each is a seeded sample.
#![cfg(unix)]

mod crash;
mod limits;
mod odd;
mod operations;
mod recovery;
mod rivals;
mod services;
mod strace;

fn is_full() -> bool {
    std::env::var("AGENT_NOTES_TRIALS").is_ok_and(|size| size == "full")
}

fn size(short: usize, full: usize) -> usize {
    if is_full() { full } else { short }
}

/// A number that looks random, and is the same on every run.
fn draw(seed: impl std::fmt::Debug) -> usize {
    xxhash_rust::xxh3::xxh3_64(format!("{seed:?}").as_bytes()) as usize
}

/// All of `cases` in a full trial, or else `short` of them.
fn sample<T>(cases: Vec<T>, short: usize, seed: &str) -> Vec<T> {
    let mut cases: Vec<_> = cases.into_iter().enumerate().collect();
    cases.sort_by_key(|(at, _)| draw((seed, at)));
    cases.into_iter().take(size(short, usize::MAX)).map(|(_, case)| case).collect()
}
