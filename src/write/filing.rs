//! Whether a note is new, a repeat, or more text for a note that is there.

use super::compose::NewNote;
use super::draft::Draft;
use super::tags::derived;
use super::{Action, session};
use crate::config::Filing;
use crate::error::{Error, ErrorKind, Result};
use crate::note::emit::{self, Field};
use crate::note::{self, Kind, Note, Splice, keys, visible};
use crate::store::Role;
use crate::text::{date, path, same_name, slug};
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// Puts `note` into the draft by the rules of the mode, and returns its path.
pub fn store(draft: &mut Draft, note: &NewNote, replace: bool) -> Result<(VaultPathBuf, Action)> {
    let context = draft.context;
    let grows = context.scope.layout.has_pages() || note.kind == Kind::Session;
    draft.vault.reveal(&context.scope.layout.folder(note.kind, note.agent.as_deref()));
    let namesakes: Vec<VaultPathBuf> =
        namesakes(&draft.vault, note).iter().map(|note| note.path.clone()).collect();
    let mut target = None;
    for path in &namesakes {
        let text = draft.text(path)?;
        let old = Note::parse(&text);
        let entries = old.entries();
        // A session may well say the same thing twice, so only its latest entry counts.
        let compared =
            if note.kind == Kind::Session { &entries[entries.len() - 1..] } else { &entries[..] };
        let linked = draft.link_titles(path, &note.body);
        let said = [&note.body, &linked, &update_text(&old, note, &linked)]
            .map(|body| Note::parse(&format!("# x\n\n{}", note::closed(body))).entries());
        // `lint --fix` may have linked a mention since.
        let has =
            |said: &String| compared.iter().any(|entry| entry == said || visible(entry) == *said);
        let same = said
            .iter()
            .any(|said| *said == entries || (!replace && said.len() == 1 && has(&said[0])));
        let nothing_new =
            grows && linked.trim().is_empty() && !replace && note.kind != Kind::Session;
        if (same && Note::parse(&linked).is_listed_in(&old)) || nothing_new {
            let changed = merge_properties(draft, path, note)?;
            return Ok((path.clone(), if changed { Action::Updated } else { Action::Unchanged }));
        }
        target = target.or((grows || replace).then_some(path));
    }
    let Some(path) = target else { return Ok((create(draft, note)?, Action::Created)) };

    let (blank, untitled) =
        draft.note(path).map(|old| (old.card.blank, old.title().starts_with(session::UNTITLED)))?;
    let fills = replace || (blank && (untitled || note.kind != Kind::Session));
    if fills && untitled && note.kind == Kind::Session {
        draft.edit(path, |old| {
            Ok(old.spliced(
                old.title_heading()
                    .map(|title| {
                        Splice::new(
                            title.span.clone(),
                            format!("# {}\n", emit::inline(&note.title)),
                        )
                    })
                    .into_iter()
                    .collect(),
            ))
        })?;
    }
    if !fills {
        return append(draft, path, note).map(|action| (path.clone(), action));
    }
    let body = draft.link_titles(path, &note.body);
    draft.edit(path, |old| Ok(old.replace_text(&body)))?;
    merge_properties(draft, path, note)?;
    touch(draft, path)?;
    Ok((path.clone(), Action::Updated))
}

/// Adds the text of `note` to the note at `path`, as an update.
pub fn append(draft: &mut Draft, path: &VaultPath, note: &NewNote) -> Result<Action> {
    let (body, now) = (draft.link_titles(path, &note.body), draft.context.env.now());
    draft.edit(path, |old| Ok(old.append_update(now, &update_text(old, note, &body))))?;
    merge_properties(draft, path, note)?;
    touch(draft, path)?;
    Ok(Action::Appended)
}

/// The notes that `note` would repeat or continue, the newest first.
fn namesakes<'a>(vault: &'a Vault, note: &NewNote) -> Vec<&'a Entry> {
    let layout = &vault.scope.layout;
    if note.kind == Kind::Session {
        let found = vault
            .context
            .session()
            .map_or_else(|| session::todays(vault), |id| session::find(vault, id));
        if found.is_some() || !layout.has_pages() || vault.context.session().is_some() {
            return found.into_iter().collect();
        }
    }
    let folder = layout.folder(note.kind, note.agent.as_deref());
    let is_topic = |kind| matches!(kind, Some(Kind::Concept | Kind::Entity));
    let in_place = |other: &&Entry| match layout.traits().filing {
        Filing::AsPages => {
            path::below(&other.path, &folder).is_some()
                || (other.card.blank && is_topic(Some(note.kind)) && is_topic(other.kind()))
        }
        Filing::ByAgent => {
            same_name(other.path.parent(), &folder)
                && other.kind().is_none_or(|kind| kind == note.kind)
        }
        Filing::ByCategory => other.kind() == Some(note.kind),
    };
    let stem = slug(&note.title);
    let titled = |other: &&Entry| {
        same_name(other.title(), &note.title)
            || (other.summary().title.is_none()
                && same_name(date::without_leading(other.stem()), &stem))
    };
    let is_open_to_add = |other: &&Entry| {
        !other.card.standing.plan && !other.card.standing.archived && vault.applies_here(other)
    };
    let mut found: Vec<&Entry> =
        vault.own_notes().filter(in_place).filter(is_open_to_add).filter(titled).collect();
    found.sort_by_key(|other| std::cmp::Reverse((other.created(), other.path.len(), &other.path)));
    found
}

pub fn create(draft: &mut Draft, note: &NewNote) -> Result<VaultPathBuf> {
    let layout = &draft.context.scope.layout;
    let linked = |draft: &Draft, folder: &VaultPath| NewNote {
        body: draft.link_titles(&folder.join("new.md"), &note.body),
        tags: if note.derive_tags { derived(&draft.vault, note) } else { note.tags.clone() },
        ..note.clone()
    };
    let folder = layout.folder(note.kind, note.agent.as_deref());
    if let (Kind::Session, Some(id)) = (note.kind, draft.context.session()) {
        return draft.start_session(id, &linked(draft, &folder), Role::Note);
    }
    let path = draft.place_for(note)?;
    let note = linked(draft, &folder);
    match note.kind {
        Kind::Session => draft.create(&path, note.render(draft.context, None)?, Role::Note)?,
        _ => draft.create_note(&path, &note)?,
    }
    Ok(path)
}

/// The text of an update. In a session it keeps a title that is not the session's.
fn update_text(old: &Note, note: &NewNote, body: &str) -> String {
    let is_new_title = note.kind == Kind::Session
        && old.title().is_none_or(|title| !same_name(&title, &note.title));
    if is_new_title {
        format!("**{}**\n\n{body}", emit::inline(&note.title))
    } else {
        body.to_owned()
    }
}

/// Gives an existing note the tags and properties of `note`. Its other keys stay.
pub fn merge_properties(draft: &mut Draft, path: &VaultPath, note: &NewNote) -> Result<bool> {
    let mut changed =
        !note.tags.is_empty() && draft.edit(path, |old| old.add_items(keys::TAGS, &note.tags))?;
    for (key, field) in &note.properties {
        let old = draft.note(path)?;
        if key == keys::TTL
            && old.card.standing.expires.is_none()
            && Note::parse(&draft.text(path)?).entries().len() > 1
        {
            draft.context.env.warn(format!(
                "{} has permanent text too, so it gets no lifetime",
                draft.vault.describe(old)
            ));
            continue;
        }
        changed |= draft.edit(path, |old| old.set_property(key, field))?;
    }
    if note.written_properties.is_empty() {
        return Ok(changed);
    }
    let old = draft.text(path)?;
    let old = Note::parse(&old);
    let known: foldhash::HashSet<&str> =
        old.written_properties().map(|(_, source)| source).collect();
    for source in note.written_properties.iter().filter(|source| !known.contains(source.as_str())) {
        let text = format!("---\n{source}\n---\n");
        let new = Note::parse(&text);
        for (key, value) in &new.front.properties.0 {
            changed |= draft.edit(path, |old| match value {
                note::Value::List(items) => old.add_items(key, items),
                _ => old.copy_property(&new, key).ok_or_else(|| {
                    Error::new(ErrorKind::Invalid, format!("it cannot take the property {key:?}"))
                        .with_hint("mend its frontmatter, or leave that out of the body")
                }),
            })?;
        }
    }
    Ok(changed)
}

/// Sets `updated_at` on a wiki page whose frontmatter can be read.
pub fn touch(draft: &mut Draft, path: &VaultPath) -> Result<()> {
    if draft.context.scope.layout.has_pages() {
        let now = Field::bare(draft.context.env.now());
        draft.edit(path, |old| {
            Ok(old.set_property(keys::UPDATED_AT, &now).unwrap_or_else(|_| old.text.to_owned()))
        })?;
    }
    Ok(())
}
