//! The *base* is what the folder and the remote last agreed on: a change is whatever differs from
//! it. The state folder records it, and the vault's watermark shows whether that record is still
//! about this folder. A base that is in doubt can bring a note back, but never loses one.

use super::line_merge::Overlap;
use super::manifest::MANIFEST;
use super::moves;
use super::policy::MAX_BYTES;
use super::repository::{Blobs, Files, History, Id, SyncRepository, Tree};
use super::shared_folder::Folder;
use crate::error::Result;
use crate::text::{decode, has_lines_of, path};

/// What the folder has taken in, as a child of a commit that the remote is known to have had.
pub const BASE: &str = "refs/sync/base";
/// The base that holds if the last push arrived, which only the remote's history can tell.
pub const PENDING: &str = "refs/sync/pending";
/// A file's text is compared with this many of its latest versions.
const MOST_VERSIONS: usize = 50;

pub struct Base {
    pub files: Files,
    /// The remote's commit that it stands for.
    pub commit: Option<Id>,
    pub footing: Footing,
    pub overlap: Overlap,
    /// Whether the files that are missing here stay on the remote, and come back.
    pub deletes_nothing: bool,
}

/// How the folder stands to the remote's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    Known,
    /// The vault is older than this machine's last sync.
    PutBack,
    /// The remote has lost commits that the folder took in.
    Rewound,
    /// This machine has no record of it.
    New,
}

pub struct BaseFinder<'a> {
    pub repository: &'a SyncRepository,
    pub ours: &'a Folder,
    pub theirs: &'a Tree,
}

impl Base {
    fn new(footing: Footing, commit: Option<Id>, mut files: Files) -> Self {
        files.remove(MANIFEST);
        let overlap = if footing == Footing::Known { Overlap::Never } else { Overlap::Possible };
        let deletes_nothing = matches!(footing, Footing::Rewound | Footing::New);
        Self { files, commit, footing, overlap, deletes_nothing }
    }

    /// Whether this is the folder's first meeting with the remote's history.
    pub fn is_first(&self) -> bool {
        matches!(self.footing, Footing::Rewound | Footing::New)
    }

    /// Finds the earlier version that our file `name`, with the bytes `ours`, started from.
    pub fn trace_back(
        &mut self,
        name: &str,
        ours: &Id,
        versions: &[Id],
        blobs: &mut Blobs,
    ) -> Result<()> {
        if versions.contains(ours) {
            self.files.insert(name.to_owned(), ours.clone());
            return Ok(());
        }
        if !path::is_markdown(name) {
            return Ok(());
        }
        let (base, versions) =
            (self.files.get(name), &versions[..versions.len().min(MOST_VERSIONS)]);
        blobs.load(versions.iter().chain(base).chain([ours]))?;
        if base.is_some_and(|base| !has_lines(blobs, ours, base)) {
            return Ok(());
        }
        // It was on its way to a version that has all its lines, or has grown out of one.
        let start = match versions.iter().any(|version| has_lines(blobs, version, ours)) {
            true => Some(ours.clone()),
            false => grown_from(blobs, ours, versions.iter().chain(base)),
        };
        self.files.extend(start.map(|id| (name.to_owned(), id)));
        Ok(())
    }
}

impl BaseFinder<'_> {
    /// `tip` is the remote's commit.
    pub fn base(&self, tip: Option<&Id>, blobs: &mut Blobs) -> Result<Base> {
        let Some(tip) = tip else { return Ok(Base::new(Footing::New, None, Files::new())) };
        let repository = self.repository;
        let marked = match &self.ours.watermark {
            Some(watermark) => watermark.commit(repository, tip)?.map(|commit| (watermark, commit)),
            None => None,
        };
        let (mut recorded, mut lost) = (None, None);
        for name in [PENDING, BASE] {
            let Some(commit) = repository.resolve(&format!("{name}^"))? else { continue };
            if repository.is_ancestor(&commit, tip)? {
                recorded = Some((name, commit));
                break;
            }
            lost.get_or_insert(commit);
        }
        let mut base = match (recorded, marked, lost) {
            (Some((name, commit)), marked, _)
                if marked.as_ref().is_none_or(|it| it.1 == commit) =>
            {
                let base = Base::new(Footing::Known, Some(commit), repository.files(name)?);
                // Release 3.0 kept no watermark, and may have been killed before it recorded its base.
                let overlap = if marked.is_some() { Overlap::Never } else { Overlap::Possible };
                return Ok(Base { overlap, ..base });
            }
            (None, _, Some(lost)) => return self.after_rewind(&lost, tip, blobs),
            (recorded, Some((watermark, commit)), _) => {
                let footing = match recorded {
                    None => Footing::New,
                    // The last sync was killed before it recorded its base.
                    Some((_, known)) if repository.is_ancestor(&known, &commit)? => Footing::Known,
                    Some(_) => Footing::PutBack,
                };
                let files = watermark.files(repository, &commit)?;
                Base::new(footing, Some(commit), files)
            }
            _ => Base::new(Footing::New, None, Files::new()),
        };
        let is_in_doubt = |name: &String| match base.footing {
            Footing::PutBack => true,
            Footing::Known => self.theirs.contains_key(name) && !base.files.contains_key(name),
            Footing::New | Footing::Rewound => self.theirs.contains_key(name),
        };
        let doubtful: Vec<_> =
            self.differing(&base).filter(|(name, _)| is_in_doubt(name)).collect();
        self.trace_all(&mut base, &doubtful, tip, blobs)?;
        if base.footing == Footing::PutBack {
            self.trace_unsent(&mut base, tip, blobs)?;
        }
        Ok(base)
    }

    /// A note that was new when the copy was made may have been moved before it was first pushed.
    fn trace_unsent(&self, base: &mut Base, tip: &Id, blobs: &mut Blobs) -> Result<()> {
        let new = moves::trace(&base.files, &self.ours.files, blobs)?.new;
        let new = new.into_iter().filter(|name| !base.files.contains_key(name));
        let ours: Files = new.map(|name| (name.clone(), self.ours.files[&name].clone())).collect();
        if ours.is_empty() {
            return Ok(());
        }
        let mut theirs = self.repository.files(tip)?;
        theirs.retain(|name, id| {
            base.files.get(name) != Some(id) && self.theirs[name].size <= Some(MAX_BYTES)
        });
        let history = self.repository.history(tip, None)?;
        for (name, moved) in moves::trace(&ours, &theirs, blobs)?.left {
            if let Some(moved) = moved {
                base.trace_back(&name, &ours[&name], versions(&history, &moved), blobs)?;
            }
        }
        Ok(())
    }

    /// The base is where the two histories part. `lost` is the end of the one that the remote had.
    fn after_rewind(&self, lost: &Id, tip: &Id, blobs: &mut Blobs) -> Result<Base> {
        let fork = self.repository.fork(lost, tip)?;
        let files = fork.as_ref().map(|fork| self.repository.files(fork)).transpose()?;
        let mut base = Base::new(Footing::Rewound, fork, files.unwrap_or_default());
        let seen = self.repository.history(lost, None)?;
        // The remote may hold a version that the folder has seen and gone on from, or one that a
        // teammate has added to and pushed again.
        let mut grown = Vec::new();
        for (name, theirs) in self.theirs.iter().filter(|(_, blob)| blob.size.is_some()) {
            let known = versions(&seen, name);
            if known.contains(&theirs.id) {
                base.files.insert(name.clone(), theirs.id.clone());
            } else if path::is_markdown(name) && !known.is_empty() {
                grown.push((name, &theirs.id, &known[..known.len().min(MOST_VERSIONS)]));
            }
        }
        base.files.remove(MANIFEST);
        blobs.load(grown.iter().flat_map(|(_, id, known)| known.iter().chain([*id])))?;
        for (name, id, known) in grown {
            base.files
                .extend(grown_from(blobs, id, known.iter()).map(|start| (name.clone(), start)));
        }
        let is_unseen = |name: &String| {
            self.theirs.get(name).is_some_and(|it| !versions(&seen, name).contains(&it.id))
        };
        let doubtful: Vec<_> = self.differing(&base).filter(|(name, _)| is_unseen(name)).collect();
        self.trace_all(&mut base, &doubtful, tip, blobs)?;
        Ok(base)
    }

    /// Our files that are neither as in `base` nor as on the remote.
    fn differing<'s: 'b, 'b>(
        &'s self,
        base: &'b Base,
    ) -> impl Iterator<Item = (&'s String, &'s Id)> + 'b {
        self.ours.files.iter().filter(|(name, id)| {
            base.files.get(*name) != Some(id)
                && self.theirs.get(*name).is_none_or(|it| it.id != **id)
        })
    }

    fn trace_all(
        &self,
        base: &mut Base,
        files: &[(&String, &Id)],
        tip: &Id,
        blobs: &mut Blobs,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let history = self.repository.history(tip, None)?;
        // One process reads what all of them need.
        let compared = files
            .iter()
            .filter(|(name, id)| path::is_markdown(name) && !versions(&history, name).contains(id));
        blobs.load(compared.flat_map(|(name, id)| {
            versions(&history, name).iter().take(MOST_VERSIONS).chain([*id])
        }))?;
        files
            .iter()
            .try_for_each(|(name, id)| base.trace_back(name, id, versions(&history, name), blobs))
    }
}

fn has_lines(blobs: &Blobs, id: &Id, of: &Id) -> bool {
    has_lines_of(&decode(blobs.get(id)).0, &decode(blobs.get(of)).0)
}

/// The largest of `versions` whose lines `id` has, unless that is blank.
fn grown_from<'a>(blobs: &Blobs, id: &Id, versions: impl Iterator<Item = &'a Id>) -> Option<Id> {
    let size = |version: &&Id| blobs.get(version).trim_ascii().len();
    versions
        .filter(|version| size(version) > 0 && has_lines(blobs, id, version))
        .max_by_key(size)
        .cloned()
}

pub fn versions<'a>(history: &'a History, name: &str) -> &'a [Id] {
    history.get(name).map_or(&[], Vec::as_slice)
}
