//! `remember` and `recall`: facts about the person in scope, a note for each. What a fact says is
//! in its note and nowhere else: not in a file name, the catalog, the log or a label.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{put_last, required, sections};
use crate::config::{Context, person};
use crate::error::{Error, ErrorKind, Result};
use crate::note::emit::{self, Field};
use crate::note::standing::{self, DEFAULT_PERSONA, USUAL};
use crate::note::{Kind, Note, keys};
use crate::store::Role;
use crate::text::{date, private, shorten};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPathBuf;
use crate::write::{Action, Done, Draft, NewNote, session, transact};
use crate::{english, llm, store};

const DEFAULT_KIND: &str = "context";
pub const MOST_EXTRACTED: usize = 3;
const EXTRACTED_CHARS: usize = 1_000;
const TITLE_CHARS: usize = 120;
const EXTRACT: &str = "The data is an exchange between a user and an assistant. Find at most three \
    lasting facts that the user stated about themselves, such as their name, goals, tools, \
    circumstances or preferences. Leave out passing requests, and what only the assistant said. \
    Reply with a JSON array of objects, each with \"content\" (one short sentence), \"kind\" (one \
    word, such as identity, goal, preference or context) and \"importance\" (a whole number from 1 \
    to 5, where 5 matters most). Reply with [] if there is no such fact.";

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Fact {
    pub content: String,
    pub kind: Option<String>,
    /// From 1 to 5.
    pub importance: Option<u8>,
}

#[derive(Serialize)]
pub struct KnownFact {
    pub path: PathBuf,
    pub content: String,
    pub kind: String,
    pub importance: u8,
}

#[derive(Serialize)]
pub struct Stored {
    #[serde(flatten)]
    pub memory: KnownFact,
    pub action: Action,
    /// Earlier facts that it clashes with or repeats in other words. They are kept too.
    pub conflicts: Vec<Clash>,
}

#[derive(Serialize)]
pub struct Clash {
    pub path: PathBuf,
    pub kind: english::Relation,
    pub content: String,
}

#[derive(Serialize)]
pub struct Remembered {
    pub memories: Vec<Stored>,
}

#[derive(Serialize)]
pub struct Recalled {
    pub memories: Vec<KnownFact>,
}

impl Recalled {
    /// The block for a prompt. Empty if there is nothing to say.
    pub fn block(&self) -> String {
        let lines: String =
            self.memories.iter().map(|memory| format!("- {}\n", memory.content)).collect();
        if lines.is_empty() {
            lines
        } else {
            format!("What you remember about this user:\n{lines}")
        }
    }
}

/// Stores one fact about the person that `context` is for.
pub fn remember(context: &Context, persona: Option<&str>, fact: &Fact) -> Result<Done<Stored>> {
    let (persona, fact) = (self::persona(context, persona)?, checked(context, fact)?);
    transact(context, Some("remember"), |draft| store(draft, &persona, &fact))
}

/// Stores the facts that the model command finds in `exchange`: all of them, or none if its answer is bad.
pub fn remember_from(
    context: &Context,
    persona: Option<&str>,
    exchange: &str,
) -> Result<Done<Remembered>> {
    context.scope.check()?;
    let persona = self::persona(context, persona)?;
    let exchange = private::public(exchange);
    let facts = if exchange.trim().is_empty() { Vec::new() } else { extract(context, &exchange)? };
    transact(context, Some("remember"), |draft| {
        let memories =
            facts.iter().map(|fact| store(draft, &persona, fact)).collect::<Result<_>>()?;
        Ok(Remembered { memories })
    })
}

/// The most important first, then the newest.
pub fn recall(context: &Context, persona: Option<&str>, limit: usize) -> Result<Recalled> {
    let context = &context.confined();
    let vault = Vault::open(context)?;
    let now = context.env.now().as_second();
    let notes = memories(&vault, &self::persona(context, persona)?);
    let read = |note: &Entry| {
        let text = vault.or_warn(vault.guarded(&note.path))?;
        Some(describe(&vault, note, &text)).filter(|memory| !memory.content.is_empty())
    };
    let shown = notes.into_iter().filter(|note| !note.card.standing.is_hidden(now));
    Ok(Recalled { memories: shown.filter_map(read).take(limit).collect() })
}

pub(super) fn persona(context: &Context, typed: Option<&str>) -> Result<String> {
    typed.map_or(Ok(DEFAULT_PERSONA.to_owned()), |name| required(context, "persona", name))
}

/// The facts in scope, in the order of `recall`. The vault holds no other person's.
pub(super) fn memories<'a>(vault: &'a Vault, persona: &str) -> Vec<&'a Entry> {
    let is_fact = |note: &&Entry| {
        matches!(note.kind(), None | Some(Kind::Memory))
            && person::owner(&note.path).is_some()
            && note.card.standing.has_persona(persona)
            && vault.is_of_project(note)
    };
    let mut notes: Vec<&Entry> = vault.notes.iter().filter(is_fact).collect();
    notes.sort_by_key(|note| Reverse((note.card.standing.importance, note.recency())));
    notes
}

pub fn content(note: &Note) -> String {
    let text = sections::plain(&note.entries().join(" "));
    // A person may write a fact as a heading alone.
    let title = || note.title().filter(|_| note.front.properties.get(keys::TYPE).is_none());
    if text.is_empty() { title().unwrap_or_default() } else { text }
}

fn describe(vault: &Vault, entry: &Entry, text: &str) -> KnownFact {
    KnownFact {
        path: vault.absolute(&entry.path),
        content: content(&Note::parse(text)),
        kind: entry.property(keys::KIND).unwrap_or(DEFAULT_KIND).to_owned(),
        importance: entry.card.standing.importance,
    }
}

fn checked(context: &Context, fact: &Fact) -> Result<Fact> {
    Ok(Fact {
        content: required(context, "fact", &fact.content)?,
        kind: fact.kind.as_deref().map(|kind| required(context, "kind", kind)).transpose()?,
        importance: fact
            .importance
            .map(|number| standing::one_to_five("importance", &number.to_string()))
            .transpose()?,
    })
}

fn extract(context: &Context, exchange: &str) -> Result<Vec<Fact>> {
    let answer = llm::ask(context, EXTRACT, exchange)?;
    let bad = |cause: String| {
        Error::new(ErrorKind::Model, format!("the model's answer is not a list of facts: {cause}"))
            .with_hint("nothing was stored; try again, or give the fact as text")
    };
    let facts: Vec<Fact> = serde_json::from_str(llm::unfence(&answer)).map_err(|cause| {
        bad(format!(
            "expected a JSON array of {{content, kind, importance}}, and line {} is not",
            cause.line()
        ))
    })?;
    let check = |fact: &Fact| match fact.content.chars().count() {
        ..=EXTRACTED_CHARS => checked(context, fact).map_err(|error| bad(error.to_string())),
        _ => Err(bad(format!("a fact is longer than {EXTRACTED_CHARS} characters"))),
    };
    let mut facts: Vec<Fact> = facts.iter().map(check).collect::<Result<_>>()?;
    facts.sort_by_key(|fact| Reverse(fact.importance.unwrap_or(USUAL)));
    facts.truncate(MOST_EXTRACTED);
    Ok(facts)
}

fn store(draft: &mut Draft, persona: &str, fact: &Fact) -> Result<Stored> {
    let now = draft.context.env.now().as_second();
    let new = english::Text::new(&fact.content, "");
    let (mut repeated, mut conflicts) = (None, Vec::new());
    for note in memories(&draft.vault, persona)
        .into_iter()
        .filter(|note| !note.card.standing.is_hidden(now))
    {
        let content = content(&Note::parse(&draft.text(&note.path)?));
        if content == fact.content {
            repeated = Some(note.path.clone());
        } else if let Some(kind) = english::conflict(&english::Text::new(&content, ""), &new) {
            conflicts.push(Clash { path: draft.vault.absolute(&note.path), kind, content });
        }
    }
    let (path, action) = match repeated {
        Some(path) => {
            // A repeat can raise a fact's importance, and never lowers it.
            let known = draft.note(&path)?.card.standing.importance;
            match fact.importance.filter(|importance| *importance > known) {
                Some(importance) => draft
                    .set(&path, keys::IMPORTANCE, &Field::bare(importance))
                    .map(|_| (path, Action::Updated))?,
                None => (path, Action::Unchanged),
            }
        }
        None => (create(draft, persona, fact)?, Action::Created),
    };
    let memory = describe(&draft.vault, draft.note(&path)?, &draft.text(&path)?);
    Ok(Stored { memory, action, conflicts })
}

fn create(draft: &mut Draft, persona: &str, fact: &Fact) -> Result<VaultPathBuf> {
    let context = draft.context;
    let (path, note) = compose(draft, persona, fact)?;
    let text = note.render(context, context.session().map(session::id_stem).as_deref())?;
    draft.create(&path, text, Role::Note)?;
    put_last(draft, &path).map(|()| path)
}

/// The note for a new fact, and where it goes.
pub fn compose(draft: &mut Draft, persona: &str, fact: &Fact) -> Result<(VaultPathBuf, NewNote)> {
    let context = draft.context;
    let (person, now) = (context.person(), context.env.now());
    // Two machines that remember different things on one day must not pick one name.
    let id =
        format!("{:08x}", store::hash(format!("{person} {now} {}", fact.content).as_bytes()) >> 32);
    let text = emit::inline(&fact.content);
    // At the start of a line, these would open a heading or a fence.
    let guard = if text.starts_with(['#', '`', '~']) { "\\" } else { "" };
    // Nobody typed a command for what a hook keeps, so they must be able to tell it at a glance.
    let title = match context.flags.automatic {
        true => shorten(fact.content.trim_end_matches('.'), TITLE_CHARS).into_owned(),
        false => format!("Memory {id}"),
    };
    let note = NewNote::new(Kind::Memory, &title, &format!("{guard}{text}"))
        .with(keys::PERSONA, Field::text(persona))
        .with(keys::KIND, Field::text(fact.kind.as_deref().unwrap_or(DEFAULT_KIND)))
        .with(keys::IMPORTANCE, Field::bare(fact.importance.unwrap_or(USUAL)));
    let folder = context.scope.layout.folder(Kind::Memory, None).join(&person);
    Ok((draft.free_path(&folder, &format!("{}_{id}", date::day(now)))?, note))
}
