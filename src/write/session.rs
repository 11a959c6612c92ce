//! The session note: one file for a session, which links to every note written during it.

use jiff::Timestamp;

use super::compose::NewNote;
use super::draft::Draft;
use crate::config::person;
use crate::error::{ErrorKind, Result};
use crate::note::{Kind, LINKED_NOTES, Link, emit, keys};
use crate::store;
use crate::store::Role;
use crate::text::date;
use crate::text::{path, slug};
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// How a session note that was made for a link, and has no title of its own yet, starts.
pub const UNTITLED: &str = "Session ";

/// What follows the session's name in the name of its conversation.
pub const CONVERSATION: &str = "_conversation";

/// Whether a link's target is named as we name conversations.
pub fn is_conversation_link(link: &Link) -> bool {
    path::name(&link.target).contains(CONVERSATION)
}

/// The name, without `.md`, of the note of a session that started at `started`.
pub fn note_stem(id: &str, started: Timestamp) -> String {
    let id = id_stem(id);
    if date::leading(&id).is_some() { id } else { format!("{}_{id}", date::day(started)) }
}

/// The part of a session note's name that stands for the id. Different ids give different names.
pub fn id_stem(id: &str) -> String {
    let plain = id.len() <= 80
        && id.bytes().all(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte)
        });
    if plain {
        id.to_owned()
    } else {
        format!("{}-{:06x}", slug(id), store::hash(id.as_bytes()) >> 40)
    }
}

/// Whether `name`, a file stem or a `session` property, stands for the session with this [`id_stem`].
pub fn names(name: &str, id: &str) -> bool {
    name.ends_with(id) && (name == id || date::without_leading(name) == id)
}

/// The note of the session `id`, whatever day it started on.
pub fn find<'a>(vault: &'a Vault, id: &str) -> Option<&'a Entry> {
    let id = id_stem(id);
    let names_it = |stem: &str| names(stem, &id);
    let is_session =
        |note: &&Entry| !vault.is_global(&note.path) && note.kind() == Some(Kind::Session);
    let by_name = vault.own_notes().filter(|note| names_it(note.stem())).find(is_session);
    // A renamed session note still has its first name as a property.
    by_name.or_else(|| {
        vault
            .own_notes()
            .filter(|note| note.kind().is_some())
            .filter(is_session)
            .find(|note| note.property(keys::SESSION).is_some_and(names_it))
    })
}

/// The session that was started today without an id.
pub fn todays<'a>(vault: &'a Vault) -> Option<&'a Entry> {
    let today = date::day_number(vault.context.env.now().as_second());
    let sessions = vault
        .own_notes()
        .filter(|note| note.kind() == Some(Kind::Session) && !vault.is_global(&note.path));
    let is_today = |note: &&Entry| {
        // In a wiki, an old session page goes on when its title is used again.
        let updated =
            || note.property(keys::UPDATED_AT).and_then(date::parse).map(|time| time.as_second());
        let created = note.created().map(|_| note.time());
        let time =
            if date::leading(note.stem()).is_some() { created } else { updated().or(created) };
        time.is_some_and(|time| date::day_number(time) == today)
    };
    // The Python tool's sessions have their id in their name alone.
    let is_uuid = |name: &str| {
        name.len() == 36 && name.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    };
    let has_id = |note: &Entry| {
        note.property(keys::SESSION).is_some() || is_uuid(date::without_leading(note.stem()))
    };
    sessions.filter(is_today).filter(|note| !has_id(note)).max_by_key(|note| note.created())
}

impl Draft<'_> {
    /// The path of the active session's note. With a session id, it is created if need be.
    pub fn session(&mut self) -> Result<Option<VaultPathBuf>> {
        if let Some(id) = self.context.session() {
            return self.session_note(id, self.context.env.now()).map(Some);
        }
        self.vault.reveal(&self.context.scope.layout.folder(Kind::Session, None));
        Ok(todays(&self.vault).map(|note| note.path.clone()))
    }

    /// The path of the note of any session, which is created without a text if need be.
    pub fn session_note(&mut self, id: &str, started: Timestamp) -> Result<VaultPathBuf> {
        self.vault.reveal(&self.context.scope.layout.folder(Kind::Session, None));
        if let Some(note) = find(&self.vault, id) {
            return Ok(note.path.clone());
        }
        let short: String = date::without_leading(&id_stem(id)).chars().take(8).collect();
        let title = format!("{UNTITLED}{} {}", date::day(started), short.trim_end_matches('-'));
        let note = NewNote { created: Some(started), ..NewNote::new(Kind::Session, &title, "") };
        self.start_session(id, &note, Role::Ledger(String::new()))
    }

    /// Creates the note of the session `id`, and returns its path.
    pub fn start_session(&mut self, id: &str, note: &NewNote, role: Role) -> Result<VaultPathBuf> {
        let stem = note_stem(id, note.created.unwrap_or_else(|| self.context.env.now()));
        let path = self.free_path(
            &self.context.scope.layout.folder(Kind::Session, note.agent.as_deref()),
            &stem,
        )?;
        self.create(&path, note.render(self.context, Some(&stem))?, role)?;
        Ok(path)
    }

    /// Links the note at `path` from the active session, once.
    pub fn link_from_session(&mut self, path: &VaultPath) -> Result<()> {
        if person::owner(path).is_some() {
            return Ok(());
        }
        let Some(session) =
            self.session()?.filter(|session| session != path && !self.links_to(session, path))
        else {
            return Ok(());
        };
        let note = self.note(path)?;
        let (title, kind) =
            (note.title().to_owned(), note.type_name().unwrap_or("note").to_owned());
        self.list_in_session(&session, path, &title, &kind)
    }

    /// Adds a link to `path` to the list in the session note `session`.
    pub fn list_in_session(
        &mut self,
        session: &VaultPath,
        path: &VaultPath,
        title: &str,
        kind: &str,
    ) -> Result<()> {
        let line = format!("- {} — {kind}", emit::link(session, path, title));
        match self.edit_as(session, Role::Ledger(line.clone()), |session| {
            Ok(session.append_to_section(LINKED_NOTES, &line))
        }) {
            // The note matters more than the link to it.
            Err(error) if error.kind == ErrorKind::Invalid => self
                .context
                .env
                .warn(format!("{} is not linked from the session: {error}", path::name(path))),
            other => drop(other?),
        }
        Ok(())
    }
}
