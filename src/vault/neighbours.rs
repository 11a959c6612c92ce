//! The graph of a vault: written links, and the weaker edges inferred from what notes share.

use foldhash::HashMap;
use serde::Serialize;

use super::{Entry, Vault};
use crate::note::{Link, keys, name_key};
use crate::text::fold_case;
use crate::vault_path::VaultPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tie {
    Link,
    Source,
    Session,
    Tags,
}

pub struct Neighbour<'a> {
    pub note: &'a Entry,
    pub hops: usize,
    /// Of the last edge on the way.
    pub weight: f64,
    pub tie: Tie,
    /// The note at the other end of that edge.
    pub via: &'a Entry,
}

impl Vault<'_> {
    /// Every link in scope that opens the file at `path`, the note's links to itself aside.
    pub fn incoming<'a>(&'a self, path: &VaultPath) -> impl Iterator<Item = (&'a Entry, &'a Link)> {
        let key = name_key(&path.replace('\u{a0}', " "));
        let sources = self
            .notes
            .iter()
            .filter(move |note| note.card.linked.contains(&key) && note.path != path);
        let links =
            sources.flat_map(|note| note.outline().links.iter().map(move |link| (note, link)));
        links.filter(move |(note, link)| {
            name_key(&link.target) == key
                && self.resolver().resolve(&note.path, &link.target) == Some(path)
        })
    }

    /// The other notes in scope that `note` links to, each once, by position.
    pub fn linked_from(&self, note: &Entry) -> Vec<usize> {
        let resolved = note
            .outline()
            .links
            .iter()
            .filter_map(|link| self.resolver().resolve(&note.path, &link.target));
        let mut positions: Vec<usize> = resolved
            .filter(|path| *path != note.path)
            .filter_map(|path| self.position(path))
            .collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The notes within `hops` edges of `start`, in either direction, over edges of at least `min_weight`.
    pub fn neighbours(&self, start: usize, hops: usize, min_weight: f64) -> Vec<Neighbour<'_>> {
        let mut links: Vec<Vec<usize>> = vec![Vec::new(); self.notes.len()];
        for (from, note) in self.notes.iter().enumerate() {
            for to in self.linked_from(note) {
                links[from].push(to);
                links[to].push(from);
            }
        }
        let shared = (min_weight < 1.0).then(|| Shared::of(self));
        let mut reached = vec![false; self.notes.len()];
        reached[start] = true;
        let (mut found, mut frontier) = (Vec::new(), vec![start]);
        for hop in 1..=hops {
            let mut best: HashMap<usize, (f64, Tie, usize)> = HashMap::default();
            for &from in &frontier {
                let written = links[from].iter().map(|&to| (to, 1.0, Tie::Link));
                let inferred = shared.iter().flat_map(|shared| shared.edges(from, &reached));
                for (to, weight, tie) in written
                    .chain(inferred)
                    .filter(|(to, weight, _)| !reached[*to] && *weight >= min_weight)
                {
                    if best.get(&to).is_none_or(|(known, ..)| weight > *known) {
                        best.insert(to, (weight, tie, from));
                    }
                }
            }
            let mut ring: Vec<_> = best.into_iter().collect();
            ring.sort_by(|(a, (first, ..)), (b, (second, ..))| {
                second.total_cmp(first).then(a.cmp(b))
            });
            frontier = ring.iter().map(|(to, _)| *to).collect();
            for (to, (weight, tie, from)) in ring {
                reached[to] = true;
                found.push(Neighbour {
                    note: &self.notes[to],
                    hops: hop,
                    weight,
                    tie,
                    via: &self.notes[from],
                });
            }
        }
        found
    }
}

/// What each note has that another may share, and who else has it.
struct Shared {
    marks: Vec<Vec<(Tie, usize)>>,
    holders: Vec<Vec<usize>>,
}

impl Shared {
    const SOURCE: f64 = 0.7;
    const SESSION: f64 = 0.5;
    /// Multiplied by the Jaccard similarity of the two notes' tags.
    const TAGS: f64 = 0.6;

    fn of(vault: &Vault) -> Self {
        let mut shared = Self { marks: Vec::new(), holders: Vec::new() };
        let mut ids: HashMap<(u8, String), usize> = HashMap::default();
        for (at, note) in vault.notes.iter().enumerate() {
            let summary = note.summary();
            let linked = vault.linked_from(note).into_iter().map(|to| &vault.notes[to]);
            let source_pages = linked
                .filter(|page| page.kind() == Some(crate::note::Kind::Source))
                .map(|page| page.path.as_str());
            let sources = summary
                .properties
                .list(keys::SOURCES)
                .iter()
                .map(String::as_str)
                .chain(source_pages)
                .map(|source| (Tie::Source, source));
            let sessions = summary
                .properties
                .list(keys::SESSION)
                .iter()
                .map(String::as_str)
                .map(|session| (Tie::Session, session));
            let all = sources
                .chain(sessions)
                .chain(summary.tags.iter().map(|tag| (Tie::Tags, tag.as_str())));
            let mark = |(tie, name): (Tie, &str)| {
                let next = ids.len();
                let id = *ids.entry((tie as u8, fold_case(name).into_owned())).or_insert(next);
                shared.holders.resize_with(ids.len(), Vec::new);
                shared.holders[id].push(at);
                (tie, id)
            };
            let marks = all.map(mark).collect();
            shared.marks.push(marks);
        }
        shared
    }

    fn edges<'a>(
        &'a self,
        from: usize,
        reached: &'a [bool],
    ) -> impl Iterator<Item = (usize, f64, Tie)> + 'a {
        let tags = |note: usize| self.marks[note].iter().filter(|(tie, _)| *tie == Tie::Tags);
        self.marks[from].iter().flat_map(move |&(tie, id)| {
            self.holders[id].iter().filter(|&&to| !reached[to]).map(move |&to| {
                let weight = match tie {
                    Tie::Source => Self::SOURCE,
                    Tie::Session => Self::SESSION,
                    Tie::Tags | Tie::Link => {
                        let both = tags(from).filter(|mark| self.marks[to].contains(mark)).count();
                        Self::TAGS * both as f64
                            / (tags(from).count() + tags(to).count() - both) as f64
                    }
                };
                (to, weight, tie)
            })
        })
    }
}
