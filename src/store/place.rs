//! From vault paths to places on disk. No place that this gives lies outside the vault.

use std::path::{Component, Path, PathBuf};

use super::file;
use crate::error::{Error, ErrorKind, Result};
use crate::text::path;

/// The real place of a vault path, which must lie in the vault when every symlink is followed.
pub fn inside(top: &Path, vault_path: &str) -> Result<PathBuf> {
    let named = top.join(vault_path);
    let plain = Path::new(vault_path).components().all(|part| matches!(part, Component::Normal(_)));
    let real = file::real_path(&named);
    if plain && real.starts_with(file::real_path(top)) {
        return Ok(real);
    }
    let message = format!("{} leads out of the vault {}", named.display(), top.display());
    Err(Error::new(ErrorKind::Vault, message).with_hint(
        "nothing is written through such a link: replace it with the file or folder itself",
    ))
}

/// Like [`inside`], for the name itself rather than what it links to.
pub fn entry(top: &Path, vault_path: &str) -> Result<PathBuf> {
    match path::name(vault_path) {
        name if Path::new(name).file_name().is_some_and(|plain| plain == name) => {
            Ok(inside(top, path::parent(vault_path))?.join(name))
        }
        _ => inside(top, vault_path),
    }
}

/// Like [`entry`], for a file or folder of our own, which is never a symlink or a FIFO.
pub fn own(top: &Path, vault_path: &str) -> Result<PathBuf> {
    let place = entry(top, vault_path)?;
    if place.symlink_metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        let message = format!("{} is neither a plain file nor a folder", place.display());
        return Err(Error::new(ErrorKind::Vault, message).with_hint("remove it"));
    }
    Ok(place)
}

/// Removes those of `folders` that are empty, the innermost first.
pub fn remove_empty(top: &Path, folders: &[String]) {
    for folder in folders.iter().rev().filter_map(|folder| inside(top, folder).ok()) {
        let _ = std::fs::remove_dir(folder);
    }
}
