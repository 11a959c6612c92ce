//! Lists a folder as Obsidian sees it: no dot files, symlinks followed, each file once, in a
//! stable order. What cannot be listed is reported, and the walk goes on.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::platform::Stamp;
use crate::text::path;
use crate::vault_path::{VaultPath, VaultPathBuf};

pub struct Walked {
    pub path: VaultPathBuf,
    /// For markdown files, if stamps were asked for.
    pub stamp: Option<Stamp>,
    /// Whether the walk followed a symlink to reach it.
    pub is_linked: bool,
}

pub struct Walk<'a> {
    pub top: &'a Path,
    pub stamps: bool,
    /// Whether to leave out the folder at this vault path.
    pub skip: &'a (dyn Fn(&VaultPath) -> bool + Sync),
}

#[derive(Default)]
struct Listing {
    files: Vec<Walked>,
    symlinks: Vec<VaultPathBuf>,
    troubles: Vec<String>,
}

impl Walk<'_> {
    /// The files below the vault path `folder`, and a sentence on each thing that was passed over.
    pub fn run(&self, folder: &VaultPath) -> (Vec<Walked>, Vec<String>) {
        let mut all = self.list(folder);
        // Symlinks come last, so that a file counts under its real name where it has one.
        let mut seen: HashSet<PathBuf> = HashSet::new();
        let mut next = 0;
        while let Some(link) = all.symlinks.get(next).cloned() {
            next += 1;
            let start = super::file::real_path(&folder.on_disk(self.top));
            let Ok(real) = crate::platform::canonical(link.on_disk(self.top)) else { continue };
            let is_visible =
                |rest: &Path| !rest.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
            let known = real.strip_prefix(&start).is_ok_and(is_visible)
                || real.ancestors().any(|above| seen.contains(above));
            if known
                || start.starts_with(&real)
                || seen.iter().any(|other| other.starts_with(&real))
            {
                continue;
            }
            match fs::metadata(&real) {
                Ok(target) if target.is_dir() && !(self.skip)(&link) => {
                    let mut inner = self.list(&link);
                    for file in &mut inner.files {
                        file.is_linked = true;
                    }
                    all.append(inner);
                }
                Ok(target) if target.is_file() => {
                    let stamp =
                        (self.stamps && path::is_markdown(&link)).then(|| Stamp::of(&target));
                    all.files.push(Walked { path: link, stamp, is_linked: true });
                }
                _ => {}
            }
            seen.insert(real);
        }
        (all.files, all.troubles)
    }

    fn list(&self, folder: &VaultPath) -> Listing {
        let mut listing = Listing::default();
        let place = folder.on_disk(self.top);
        let entries = match fs::read_dir(&place) {
            Ok(entries) => entries,
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return listing,
            Err(cause) => {
                listing.troubles.push(format!("cannot list {}: {cause}", place.display()));
                return listing;
            }
        };
        let mut folders = Vec::new();
        let mut files: Vec<(VaultPathBuf, DirEntry)> = Vec::new();
        for entry in entries {
            let entry = match entry {
                Ok(entry) => entry,
                Err(cause) => {
                    listing
                        .troubles
                        .push(format!("cannot list all of {}: {cause}", place.display()));
                    break;
                }
            };
            let name = entry.file_name();
            let (Some(name), Ok(kind)) = (name.to_str(), entry.file_type()) else {
                listing
                    .troubles
                    .push(format!("skipped {}: its name is not Unicode", entry.path().display()));
                continue;
            };
            if let Some(hidden) = name.strip_prefix('.') {
                if let Some(note) =
                    hidden.strip_suffix(".icloud").filter(|note| path::is_markdown(note))
                {
                    listing.troubles.push(format!(
                        "skipped {}: iCloud has not downloaded it",
                        place.join(note).display()
                    ));
                }
                continue;
            }
            let path = folder.join(name);
            if kind.is_file() {
                files.push((path, entry));
            } else if kind.is_symlink() {
                listing.symlinks.push(path);
            } else if kind.is_dir() && !(self.skip)(&path) {
                folders.push(path);
            }
        }
        let found = |(path, entry): (VaultPathBuf, DirEntry)| {
            let wanted = self.stamps && path::is_markdown(&path);
            Walked {
                stamp: wanted
                    .then(|| entry.metadata().ok())
                    .flatten()
                    .map(|metadata| Stamp::of(&metadata)),
                path,
                is_linked: false,
            }
        };
        listing.files = files.into_par_iter().with_min_len(512).map(found).collect();
        for file in listing
            .files
            .iter()
            .filter(|file| self.stamps && file.stamp.is_none() && path::is_markdown(&file.path))
        {
            let place = file.path.on_disk(self.top);
            if let Err(cause) = place.metadata()
                && cause.kind() != std::io::ErrorKind::NotFound
            {
                listing.troubles.push(format!("skipped {}: {cause}", place.display()));
            }
        }
        listing.files.sort_unstable_by(|a, b| a.path[folder.len()..].cmp(&b.path[folder.len()..]));
        listing.symlinks.sort_unstable();
        folders.sort_unstable();
        let inner: Vec<Listing> = folders.par_iter().map(|folder| self.list(folder)).collect();
        listing.files.reserve(inner.iter().map(|inner| inner.files.len()).sum());
        for inner in inner {
            listing.append(inner);
        }
        listing
    }
}

impl Listing {
    fn append(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.symlinks.append(&mut other.symlinks);
        self.troubles.append(&mut other.troubles);
    }
}
