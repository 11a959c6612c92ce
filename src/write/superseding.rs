//! Marks a note as replaced by another. A hook may have captured the same statement from a prompt,
//! and that *echo* would go on saying it, so it is replaced too.

use super::draft::Draft;
use crate::english::{self, Relation, Text};
use crate::error::Result;
use crate::note::{Kind, keys};
use crate::text::Stems;
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// How many captures are read, the likeliest first.
const CANDIDATES: usize = 20;
/// The words with which people state a thing, as opposed to the thing.
const STATING: &str =
    "decided decision chose agreed going use remember learned lesson always prefer";

pub struct Superseded {
    /// The note that was named, and then its echoes.
    pub paths: Vec<VaultPathBuf>,
    pub is_news: bool,
}

impl Draft<'_> {
    /// Marks `old` and its echoes as replaced by `new`.
    pub fn supersede(&mut self, new: &VaultPath, old: &VaultPath) -> Result<Superseded> {
        let mut paths = vec![old.to_owned()];
        paths.extend(self.echoes(new, old)?);
        let mut is_news = false;
        for path in &paths {
            is_news |= self.list_link(path, keys::SUPERSEDED_BY, new)?;
            is_news |= self.list_link(new, keys::SUPERSEDES, path)?;
        }
        // Going back to an earlier fact must not leave both notes hidden.
        is_news |= self.unset(new, keys::SUPERSEDED_BY)?;
        Ok(Superseded { paths, is_news })
    }

    fn echoes(&self, new: &VaultPath, old: &VaultPath) -> Result<Vec<VaultPathBuf>> {
        let (new, old) = (self.note(new)?, self.note(old)?);
        let captures = self.vault.notes.iter().filter(|note| {
            is_capture(&self.vault, note) && note.path != new.path && note.path != old.path
        });
        let likely = old.likeliest(captures, CANDIDATES);
        if likely.is_empty() {
            return Ok(Vec::new());
        }
        let (said, says) = (Said::of(self, old)?, Said::of(self, new)?);
        let mut echoes = Vec::new();
        for capture in likely {
            let captured = Said::of(self, capture)?;
            // What the new note still says is no echo of the old one.
            if captured.repeats(&said) && !captured.repeats(&says) {
                log::debug!("write: the capture {} says what {} did", capture.path, old.path);
                echoes.push(capture.path.clone());
            }
        }
        Ok(echoes)
    }
}

fn is_capture(vault: &Vault, note: &Entry) -> bool {
    use Kind::{Context, Decision, Error, Lesson, Mistake, Preference};
    let standing = &note.card.standing;
    standing.automatic
        && !standing.plan
        && matches!(note.kind(), Some(Context | Decision | Error | Lesson | Mistake | Preference))
        && !standing.is_hidden(vault.context.env.now().as_second())
        && vault.is_of_project(note)
        && !vault.is_global(&note.path)
}

struct Said {
    title: String,
    reading: Text,
    stems: Stems,
}

impl Said {
    fn of(draft: &Draft, note: &Entry) -> Result<Self> {
        let (title, body) = note.statement(&draft.text(&note.path)?);
        Ok(Self {
            reading: Text::new(&title, &body),
            stems: Stems::of(&format!("{title} {body}")).without(&Stems::of(STATING)),
            title,
        })
    }

    fn repeats(&self, other: &Self) -> bool {
        // Only a text that comes second is read for signs of a change, so both orders are tried.
        let relations = [
            english::conflict(&other.reading, &self.reading),
            english::conflict(&self.reading, &other.reading),
        ];
        let mut relations = relations.into_iter().flatten().peekable();
        if relations.peek().is_some() {
            return relations.all(|relation| relation == Relation::Overlap);
        }
        english::restates(&other.title, &self.title)
            || (self.stems.count() >= 2 && self.stems.is_all_in(&other.stems))
    }
}
