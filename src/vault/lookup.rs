//! Finds the note that a person or an agent names: by path, file stem, title or alias.

use rayon::prelude::*;

use super::{Entry, FileKind, Vault};
use crate::error::{Error, ErrorKind, Result};
use crate::note::{Kind, keys};
use crate::text::{closest, date, one_line, path, same_name, slug};
use crate::vault_path::{VaultPath, VaultPathBuf};

impl Vault<'_> {
    /// The one note that a `NOTE` argument names.
    pub fn find(&self, name: &str) -> Result<&Entry> {
        let by_path = self.paths_for(name).into_iter().find_map(|wanted| {
            let exact = self.notes.iter().find(|note| {
                note.path == wanted || path::without_md(&note.path) == wanted.as_str()
            });
            exact.or_else(|| {
                self.notes.iter().find(|note| {
                    name.contains('/')
                        && same_name(path::without_md(&note.path), path::without_md(&wanted))
                })
            })
        });
        match by_path.map_or_else(|| self.named(name), |note| vec![note]).as_slice() {
            [note] => Ok(note),
            [] => Err(self.not_found(name)),
            several => {
                let lines: String = several
                    .iter()
                    .take(20)
                    .map(|note| format!("\n  {}", self.describe(note)))
                    .collect();
                let message = format!("{name:?} could be any of {} notes:{lines}", several.len());
                Err(Error::new(ErrorKind::Ambiguous, message).with_hint("name it by its path"))
            }
        }
    }

    /// The vault paths that `name` could be: from the scope's folder, then from the working directory.
    pub fn paths_for(&self, name: &str) -> Vec<VaultPathBuf> {
        let env = &self.context.env;
        let from_cwd = env.absolute(name);
        let real = || {
            VaultPath::within(
                &crate::store::file::real_path(&self.scope.top),
                &crate::store::file::real_path(&from_cwd),
            )
        };
        let places = [
            VaultPath::within(&self.scope.top, &env.absolute(self.context.scope.folder.join(name))),
            VaultPath::within(&self.scope.top, &from_cwd).or_else(real),
        ];
        // The user knows their own notes by their paths in Obsidian.
        let in_obsidian =
            self.scope.link_root.follow(name).filter(|it| self.scope.is_users_own(it));
        places.into_iter().flatten().chain(in_obsidian).collect()
    }

    /// The notes that `name` fits best. The project's own go before those of `_global/`.
    pub fn named(&self, name: &str) -> Vec<&Entry> {
        let name = &one_line(name);
        let name_slug = slug(name);
        let tests: [&(dyn Fn(&Entry) -> bool + Sync); 4] = [
            &|note| same_name(note.stem(), path::without_md(name)),
            &|note| same_name(note.title(), name),
            &|note| note.summary().aliases().iter().any(|alias| same_name(alias, name)),
            &|note| {
                name.contains(char::is_alphanumeric)
                    && same_name(date::without_leading(note.stem()), &name_slug)
            },
        ];
        let mut fitting = tests.iter().map(|fits| {
            self.notes.par_iter().with_min_len(1024).filter(|note| fits(note)).collect::<Vec<_>>()
        });
        let mut found = fitting.find(|found| !found.is_empty()).unwrap_or_default();
        if found.iter().any(|note| !note.is_original()) {
            found.retain(|note| !note.is_original());
        }
        // A merged note has the title of its archived anchor.
        if found.iter().any(|note| !note.card.standing.archived) {
            found.retain(|note| !note.card.standing.archived);
        }
        // Of the folders that are only read, none goes before `_global/`.
        let distance = |note: &Entry| match self.is_global(&note.path) {
            true => 1,
            false if self.scope.holds(&note.path) => 0,
            false => 2,
        };
        let nearest = found.iter().map(|note| distance(note)).min();
        found.retain(|note| Some(distance(note)) == nearest);
        found
    }

    /// The note whose name `name` is most likely a slip for, or a part of.
    pub fn nearest(&self, name: &str) -> Option<&Entry> {
        let names = self.notes.iter().flat_map(|note| [(note.title(), note), (note.stem(), note)]);
        closest(name, names).or_else(|| {
            let part = crate::text::fold(name);
            let holding = self
                .notes
                .iter()
                .filter(|note| part.len() > 2 && crate::text::fold(note.title()).contains(&*part));
            holding.min_by_key(|note| note.title().len())
        })
    }

    /// `"Title" (Folder/file.md)`.
    pub fn describe(&self, note: &Entry) -> String {
        format!("\"{}\" ({})", note.title(), self.context.scope.short(&note.path))
    }

    fn not_found(&self, name: &str) -> Error {
        let wanted = self.paths_for(name);
        let is_named = |file: &&VaultPath| {
            wanted.iter().any(|path| path::without_md(path) == path::without_md(file))
        };
        if let Some(file) = self.files_of(FileKind::Outside).find(is_named) {
            return super::leads_outside(&self.absolute(file));
        }
        let hint = match self.nearest(name) {
            Some(note) => format!("did you mean {}?", self.describe(note)),
            None => "`agent-notes memory list` shows the notes, and `agent-notes memory query WORDS` searches them".into(),
        };
        Error::new(
            ErrorKind::NotFound,
            format!("no note called {name:?} in {}", self.context.scope.describe()),
        )
        .with_hint(hint)
    }
}

/// The notes of the folder, type or agent called `name`.
pub fn group<'a>(vault: &'a Vault, name: &str) -> Result<Vec<&'a Entry>> {
    let kind = Kind::from_name(name);
    let mut notes = in_folder(vault, name);
    if notes.is_empty() {
        let belongs = |note: &&Entry| {
            kind.map_or_else(
                || note.property(keys::AGENT).is_some_and(|agent| same_name(agent, name)),
                |kind| note.kind() == Some(kind),
            )
        };
        notes = vault.own_notes().filter(belongs).collect();
    }
    let is_empty_folder =
        crate::text::check_name(name).is_ok() && vault.scope.folder.join(name).is_dir();
    if notes.is_empty() && kind.is_none() && !is_empty_folder {
        let message = format!(
            "no agent, category or page type is called {name:?} in {}",
            vault.scope.describe()
        );
        return Err(Error::new(ErrorKind::NotFound, message)
            .with_hint("`agent-notes memory list` shows what there is"));
    }
    Ok(notes)
}

pub fn in_folder<'a>(vault: &'a Vault, name: &str) -> Vec<&'a Entry> {
    let name = name.trim_end_matches('/');
    let is_inside = |note: &&Entry| {
        let folder = path::parent(vault.scope.short(&note.path));
        !name.is_empty()
            && (same_name(path::name(folder), name)
                || same_name(folder, name)
                || path::below(folder, name).is_some())
    };
    vault.own_notes().filter(is_inside).collect()
}
