//! The links that we write: those that agents give by title, and those between related notes.

use super::draft::Draft;
use crate::error::Result;
use crate::note::{Form, Kind, Note, Splice, emit, name_key};
use crate::text::path;
use crate::vault::Entry;
use crate::vault_path::VaultPath;

/// A link as the value of a property of the note `from`.
pub fn property_link(from: &VaultPath, to: &VaultPath) -> String {
    emit::link(from, to, path::stem(to))
}

impl Draft<'_> {
    /// `body`, for the note at `from`, with each `[[link]]` that names a note here turned into a path to it.
    pub fn link_titles(&self, from: &VaultPath, body: &str) -> String {
        self.link_new_titles(from, body, &Note::parse(""))
    }

    /// The same, but for links that `old` has already: what they open is not ours to change.
    pub fn link_new_titles(&self, from: &VaultPath, body: &str, old: &Note) -> String {
        let note = Note::parse(body);
        let written: foldhash::HashSet<&str> =
            old.markup.links.iter().map(|link| link.target.as_str()).collect();
        let by_name = |link: &&crate::note::Link| {
            link.form == Form::Wiki
                && !link.target.is_empty()
                && !written.contains(link.target.as_str())
                && !link.target.starts_with(['.', '/'])
        };
        let mut known: foldhash::HashMap<String, Option<&Entry>> = foldhash::HashMap::default();
        let mut meant =
            |name: &str| *known.entry(name.to_owned()).or_insert_with(|| self.meant_by(from, name));
        let splices = note.markup.links.iter().filter(by_name).filter_map(|link| {
            let in_table = note.markup.in_table(link.span.start);
            // In `[[C#]]` the `#` belongs to the title.
            let inner =
                body[link.span.clone()].trim_start_matches(['!', '[']).trim_end_matches(']');
            let (name, label) = inner
                .split_once('|')
                .map_or((inner, inner), |(name, label)| (name.trim_end_matches('\\'), label));
            if let Some(to) = Some(name)
                .filter(|name| name.contains('#') && link.property.is_none() && !link.embed)
                .and_then(&mut meant)
            {
                return Some(Splice::new(
                    link.span.clone(),
                    emit::link_in(from, &to.path, label, in_table),
                ));
            }
            // A citation is printed with its way from the project's folder.
            let cited = self.vault.raw_file_at(&link.target);
            let way = emit::wiki_target(from, cited.or_else(|| Some(&meant(&link.target)?.path))?)?;
            Some(link.retarget(body, &way, Some(&link.written().replace('#', " > ")), in_table))
        });
        let splices = splices.collect();
        note.spliced(splices)
    }

    /// Of the notes that a name fits, the one that the link opens already, else the newest that is not a source or a session.
    fn meant_by(&self, from: &VaultPath, name: &str) -> Option<&Entry> {
        let named = self.vault.named(name);
        if named.len() > 1 {
            let opened = self.vault.resolver().resolve(from, name);
            let is_minor = |note: &Entry| matches!(note.kind(), Some(Kind::Source | Kind::Session));
            return named.into_iter().max_by_key(|note| {
                (!is_minor(note), Some(note.path.as_path()) == opened, note.created())
            });
        }
        named.first().copied()
    }

    /// Lists `to` under a heading of the note `from`, unless that links to it already.
    pub fn relate(&mut self, from: &VaultPath, heading: &str, to: &VaultPath) -> Result<bool> {
        if from == to || self.links_to(from, to) {
            return Ok(false);
        }
        let line = format!(
            "- {}",
            emit::link(from, to, self.vault.note(to).map_or(path::stem(to), Entry::title))
        );
        self.edit(from, |note| Ok(note.append_to_section(heading, &line)))
    }

    pub fn links_to(&self, from: &VaultPath, to: &VaultPath) -> bool {
        let links = self.vault.note(from).map_or(&[][..], |note| &note.outline().links);
        links
            .iter()
            .filter(|link| name_key(&link.target) == name_key(to))
            .any(|link| self.vault.resolver().resolve(from, &link.target) == Some(to))
    }

    /// Adds a link to `to` to the list property `key` of the note `from`.
    pub fn list_link(&mut self, from: &VaultPath, key: &str, to: &VaultPath) -> Result<bool> {
        self.edit(from, |note| note.add_items(key, &[property_link(from, to)]))
    }
}
