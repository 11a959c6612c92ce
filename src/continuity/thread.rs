//! `thread`: a topic across sessions. Its folder holds its own note and an entry for each session.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::Serialize;

use super::preference::{self, Stated};
use super::{clean, clean_all, of_kind, put_last, required, sections};
use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::note::emit::{self, Field};
use crate::note::{Kind, Note, RELATED, keys};
use crate::text::date::{self, DAY};
use crate::text::{closest, one_line, path, same_name, shorten, slug};
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};
use crate::write::{Done, Draft, NewNote, transact};

const DORMANT_AFTER: i64 = 14 * DAY;
const ENTRIES: &str = "Entries";

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub slug: String,
    /// Without one, no entry is written.
    pub summary: Option<String>,
    pub points: Vec<String>,
    /// Views that changed.
    pub shifts: Vec<String>,
    pub preferences: Vec<String>,
    /// The preference that the first of `preferences` supersedes.
    pub replaces: Option<String>,
    /// Notes or threads to link to.
    pub related: Vec<String>,
    pub topic: Option<String>,
    pub pinned: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Pinned,
    Active,
    Dormant,
}

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pinned => "pinned",
            Self::Active => "active",
            Self::Dormant => "dormant",
        }
    }

    /// By the clock: the `tier` in the note is only as fresh as the last write to any thread.
    pub(super) fn of(context: &Context, thread: &Entry) -> Self {
        match context.env.now().as_second() - thread.recency().0 {
            _ if thread.card.standing.pinned => Self::Pinned,
            ..DORMANT_AFTER => Self::Active,
            _ => Self::Dormant,
        }
    }
}

#[derive(Serialize)]
pub struct Thread {
    pub path: PathBuf,
    pub slug: String,
    pub topic: String,
    pub tier: Activity,
    pub started: String,
    pub last_active: String,
    pub sessions: usize,
}

#[derive(Serialize)]
pub struct ThreadSaved {
    /// Of the entry, or of the thread's own note if no entry was written.
    pub path: PathBuf,
    pub thread: Thread,
    pub preferences: Vec<Stated>,
}

#[derive(Serialize)]
pub struct ThreadShown {
    #[serde(flatten)]
    pub thread: Thread,
    /// The oldest first.
    pub entries: Vec<Said>,
}

#[derive(Serialize)]
pub struct Said {
    pub path: PathBuf,
    pub name: String,
    pub text: String,
}

#[derive(Serialize)]
pub struct Threads {
    pub threads: Vec<Thread>,
}

pub fn list(context: &Context) -> Result<Threads> {
    let vault = Vault::open(context)?;
    let mut all: Vec<&Entry> = threads(&vault).collect();
    all.sort_by_key(|thread| (Activity::of(context, thread), Reverse(thread.recency())));
    Ok(Threads { threads: all.into_iter().map(|thread| describe(&vault, thread)).collect() })
}

pub fn show(context: &Context, name: &str) -> Result<ThreadShown> {
    let vault = Vault::open(context)?;
    let thread = find(&vault, name).ok_or_else(|| missing(&vault, name))?;
    let said = |entry: &Entry| {
        let text = Note::parse(&vault.text(&entry.path)?).entries().join("\n\n");
        Ok(Said { path: vault.absolute(&entry.path), name: entry.stem().to_owned(), text })
    };
    let entries = entries(&vault, &thread.path).into_iter().map(said).collect::<Result<_>>()?;
    Ok(ThreadShown { thread: describe(&vault, thread), entries })
}

pub fn save(context: &Context, request: &Request) -> Result<Done<ThreadSaved>> {
    let name = required(context, "slug", &request.slug)?;
    let topic =
        request.topic.as_deref().map(|topic| required(context, "topic", topic)).transpose()?;
    let summary = request.summary.as_deref().map(|text| clean(context, text)).transpose()?;
    if summary.as_deref() == Some("") {
        return Err(Error::usage("the summary is empty").with_hint("say where the topic stands"));
    }
    let wishes = clean_all(context, &request.preferences)?;
    let parts = sections::body(&[
        ("Key points", sections::list(&clean_all(context, &request.points)?)),
        ("Shifts", sections::list(&clean_all(context, &request.shifts)?)),
    ]);
    transact(context, Some(&format!("thread {}", slug(&name))), |draft| {
        let related = |name: &String| {
            Ok(find(&draft.vault, name).map_or_else(|| draft.vault.find(name), Ok)?.path.clone())
        };
        let related: Vec<VaultPathBuf> =
            request.related.iter().map(related).collect::<Result<_>>()?;
        let own = match find(&draft.vault, &name) {
            Some(thread) => thread.path.clone(),
            None if summary.is_some() => start(draft, &name, topic.as_deref().unwrap_or(&name))?,
            None => return Err(missing(&draft.vault, &name)),
        };
        if let Some(topic) = &topic {
            draft.set(&own, keys::TOPIC, &Field::text(topic))?;
        }
        if let Some(pinned) = request.pinned {
            draft.set(
                &own,
                keys::TIER,
                &Field::text(if pinned { Activity::Pinned } else { Activity::Active }.name()),
            )?;
        }
        let (mut written, mut preferences) = (own.clone(), Vec::new());
        if let Some(summary) = &summary {
            written = add_entry(draft, &own, &format!("{}\n\n{parts}", sections::nested(summary)))?;
        }
        for (at, wish) in wishes.iter().map(|wish| one_line(wish)).enumerate() {
            let title = shorten(&wish, 120);
            let note =
                NewNote::new(Kind::Preference, &title, if title == wish { "" } else { &wish });
            let replaces = request.replaces.as_deref().filter(|_| at == 0);
            let (path, stated) = preference::state(draft, &note, Some(&written), replaces, false)?;
            let link = emit::link(&written, &path, &title);
            draft.edit(&written, |note| Ok(sections::push(note, "Preferences", &link)))?;
            draft.link_from_session(&path)?;
            preferences.push(stated);
        }
        for other in &related {
            draft.relate(&written, RELATED, other)?;
        }
        refresh_tiers(draft)?;
        let thread = describe(&draft.vault, draft.note(&own)?);
        Ok(ThreadSaved { path: draft.vault.absolute(&written), thread, preferences })
    })
}

fn start(draft: &mut Draft, name: &str, topic: &str) -> Result<VaultPathBuf> {
    let (scope, name) = (&draft.context.scope, slug(name));
    let home = scope.layout.folder(Kind::Thread, None);
    // In local mode, another project may have a thread of this name.
    let is_taken = |folder: &VaultPath| {
        draft
            .vault
            .notes
            .iter()
            .any(|note| note.path.parent() == folder && !draft.vault.applies_here(note))
    };
    let mut folder = home.join(&name);
    while is_taken(&folder) {
        folder = home.join(&format!("{}-{}", path::name(&folder), slug(&scope.project.name)));
    }
    let note = NewNote::new(Kind::Thread, topic, "")
        .with(keys::SLUG, Field::text(&name))
        .with(keys::TOPIC, Field::text(topic))
        .with(keys::TIER, Field::text(Activity::Active.name()));
    let path = draft.free_path(&folder, &name)?;
    draft.create_note(&path, &note).map(|()| path)
}

fn add_entry(draft: &mut Draft, thread: &VaultPath, body: &str) -> Result<VaultPathBuf> {
    let (folder, day) = (thread.parent(), date::day(draft.context.env.now()));
    let mut stems =
        (1..).map(|number| if number == 1 { day.clone() } else { format!("{day}-s{number}") });
    let stem =
        stems.find(|stem| !draft.exists(&folder.join(&format!("{stem}.md")))).unwrap_or_default();
    let path = draft.free_path(folder, &stem)?;
    let topic = topic(draft.note(thread)?).to_owned();
    let note =
        NewNote::new(Kind::Thread, &format!("{topic}, {stem}"), &draft.link_titles(&path, body))
            .with(keys::THREAD, Field::Text(emit::link(&path, thread, &topic)));
    draft.create_note(&path, &note)?;
    put_last(draft, &path)?;
    draft
        .edit(thread, |own| Ok(sections::push(own, ENTRIES, &emit::link(thread, &path, &stem))))?;
    recount(draft, thread).map(|()| path)
}

/// Brings the thread's own note up to date with its entries.
pub fn recount(draft: &mut Draft, thread: &VaultPath) -> Result<()> {
    let times: Vec<i64> = entries(&draft.vault, thread).into_iter().map(Entry::time).collect();
    if let Some(last) = times.last() {
        draft.set(thread, keys::LAST_ACTIVE, &Field::bare(date::from_seconds(*last)))?;
    }
    draft.set(thread, keys::SESSIONS, &Field::bare(times.len())).map(drop)
}

fn refresh_tiers(draft: &mut Draft) -> Result<()> {
    let tiers =
        threads(&draft.vault).map(|thread| (thread, Activity::of(draft.context, thread).name()));
    let stale: Vec<(VaultPathBuf, &str)> = tiers
        .filter(|(thread, tier)| {
            thread.property(keys::SLUG).is_some() && thread.property(keys::TIER) != Some(tier)
        })
        .map(|(thread, tier)| (thread.path.clone(), tier))
        .collect();
    stale
        .into_iter()
        .try_for_each(|(path, tier)| draft.set(&path, keys::TIER, &Field::text(tier)).map(drop))
}

/// The own note of each thread.
pub fn threads<'a>(vault: &'a Vault) -> impl Iterator<Item = &'a Entry> {
    of_kind(vault, Kind::Thread).filter(|note| !note.card.standing.thread_entry)
}

/// The entries beside the note at `thread`, the oldest first.
pub fn entries<'a>(vault: &'a Vault, thread: &VaultPath) -> Vec<&'a Entry> {
    let beside =
        |note: &&Entry| note.card.standing.thread_entry && note.path.parent() == thread.parent();
    let mut entries: Vec<&Entry> = vault.notes.iter().filter(beside).collect();
    entries.sort_by_key(|entry| (entry.time(), entry.card.standing.sequence));
    entries
}

fn slug_of(thread: &Entry) -> &str {
    thread.property(keys::SLUG).unwrap_or_else(|| thread.stem())
}

pub(super) fn topic(thread: &Entry) -> &str {
    thread.property(keys::TOPIC).unwrap_or_else(|| thread.title())
}

fn find<'a>(vault: &'a Vault, name: &str) -> Option<&'a Entry> {
    let wanted = slug(name);
    let fitting = threads(vault).filter(|thread| same_name(slug_of(thread), &wanted));
    fitting.min_by_key(|thread| vault.is_global(&thread.path))
}

fn missing(vault: &Vault, name: &str) -> Error {
    let guess = closest(name, threads(vault).map(|thread| (slug_of(thread), slug_of(thread))));
    let guess = guess.map(|slug| format!("did you mean {slug}? ")).unwrap_or_default();
    Error::new(
        ErrorKind::NotFound,
        format!("there is no thread {name:?} in project {}", vault.scope.project.name),
    )
    .with_hint(format!(
        "{guess}--summary TEXT starts one, and `agent-notes memory thread` lists them"
    ))
}

fn describe(vault: &Vault, thread: &Entry) -> Thread {
    let day = |time| date::day(date::from_seconds(time));
    Thread {
        path: vault.absolute(&thread.path),
        slug: slug_of(thread).to_owned(),
        topic: topic(thread).to_owned(),
        tier: Activity::of(vault.context, thread),
        started: day(thread.time()),
        last_active: day(thread.recency().0),
        sessions: entries(vault, &thread.path).len(),
    }
}
