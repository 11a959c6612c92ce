//! Lists a folder as Obsidian sees it: no dot files, symlinks followed, each file once, in a
//! stable order. What cannot be listed is reported, and the walk goes on.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::platform::Stamp;
use crate::text::path;

pub struct Walked {
    /// A vault path.
    pub path: String,
    /// For markdown files, if stamps were asked for.
    pub stamp: Option<Stamp>,
}

pub struct Walk<'a> {
    pub top: &'a Path,
    pub stamps: bool,
    /// Whether to leave out the folder at this vault path.
    pub skip: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Default)]
struct Listing {
    files: Vec<Walked>,
    symlinks: Vec<String>,
    troubles: Vec<String>,
}

impl Walk<'_> {
    /// The files below the vault path `folder`, and a sentence on each thing that was passed over.
    pub fn run(&self, folder: &str) -> (Vec<Walked>, Vec<String>) {
        let mut all = self.list(folder);
        // Symlinks come last, so that a file counts under its real name where it has one.
        let mut seen: HashSet<PathBuf> = HashSet::new();
        let mut next = 0;
        while let Some(link) = all.symlinks.get(next).cloned() {
            next += 1;
            let start = super::file::real_path(&self.top.join(folder));
            let Ok(real) = crate::platform::canonical(self.top.join(&link)) else { continue };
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
                    all.append(self.list(&link))
                }
                Ok(target) if target.is_file() => {
                    let stamp =
                        (self.stamps && path::is_markdown(&link)).then(|| Stamp::of(&target));
                    all.files.push(Walked { path: link, stamp });
                }
                _ => {}
            }
            seen.insert(real);
        }
        (all.files, all.troubles)
    }

    fn list(&self, folder: &str) -> Listing {
        let mut listing = Listing::default();
        let place = self.top.join(folder);
        let entries = match fs::read_dir(&place) {
            Ok(entries) => entries,
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return listing,
            Err(cause) => {
                listing.troubles.push(format!("cannot list {}: {cause}", place.display()));
                return listing;
            }
        };
        let mut folders = Vec::new();
        let mut files: Vec<(String, DirEntry)> = Vec::new();
        for entry in entries.flatten() {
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
            let path = path::join(folder, name);
            if kind.is_file() {
                files.push((path, entry));
            } else if kind.is_symlink() {
                listing.symlinks.push(path);
            } else if kind.is_dir() && !(self.skip)(&path) {
                folders.push(path);
            }
        }
        let found = |(path, entry): (String, DirEntry)| {
            let wanted = self.stamps && path::is_markdown(&path);
            Walked {
                stamp: wanted
                    .then(|| entry.metadata().ok())
                    .flatten()
                    .map(|metadata| Stamp::of(&metadata)),
                path,
            }
        };
        listing.files = files.into_par_iter().with_min_len(512).map(found).collect();
        listing.files.sort_unstable_by(|a, b| a.path[folder.len()..].cmp(&b.path[folder.len()..]));
        listing.symlinks.sort_unstable();
        folders.sort_unstable();
        let inner: Vec<Listing> = folders.par_iter().map(|folder| self.list(folder)).collect();
        listing.files.reserve(inner.iter().map(|inner| inner.files.len()).sum());
        inner.into_iter().for_each(|inner| listing.append(inner));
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
