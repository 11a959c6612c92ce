//! A long conversation goes on in a second note, and a third. Each is a *part*, and only the last
//! one ever changes, so adding a turn costs the same however many came before.

use crate::note::keys;
use crate::text::date;
use crate::vault::{Entry, Vault};
use crate::write::session::{self, CONVERSATION};

/// The parts of the conversation of the session `id`, in order.
pub fn parts_of<'a>(vault: &'a Vault, id: &str) -> Vec<&'a Entry> {
    let id_stem = session::id_stem(date::without_leading(id));
    let is_its = |note: &&Entry| {
        // The name still tells if the id was redacted, and the property if the note was renamed.
        let named = note.stem().rsplit_once(CONVERSATION).map(|(session, _)| session);
        named.is_some_and(|name| session::names(name, &id_stem))
            || note.property(keys::SESSION) == Some(id)
    };
    let mut parts: Vec<&Entry> =
        vault.own_notes().filter(|note| note.is_conversation()).filter(is_its).collect();
    parts.sort_by_key(|part| (part.card.standing.sequence, part.path.len()));
    parts
}

/// Whether the session's note links to a part that is gone. Somebody has deleted that part, and
/// would not want it written again.
pub(super) fn lacks_a_part(vault: &Vault, id: &str, parts: &[&Entry]) -> bool {
    let Some(note) = session::find(vault, id) else { return false };
    let mut links = note.outline().links.iter().filter(|link| session::is_conversation_link(link));
    links.any(|link| {
        // Most often it is there, and that is known without building the resolver.
        !parts.iter().any(|part| link.target.ends_with(part.stem()))
            && vault.resolver().resolve(&note.path, &link.target).is_none()
    })
}
