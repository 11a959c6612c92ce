//! `plan`: a decision note that mirrors a plan and collects its progress. A revision replaces the
//! plan's text and nothing else.

use std::path::PathBuf;

use serde::Serialize;

use super::{clean, of_kind, put_last, required, sections};
use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::note::emit::Field;
use crate::note::{Kind, Note, keys};
use crate::text::{date, path, same_name, shorten, slug};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPathBuf;
use crate::write::{Action, Done, Draft, NewNote, session, transact};

const PLAN: &str = "Plan";
const PROGRESS: &str = "Progress";

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Without one, the active plan is meant.
    pub title: Option<String>,
    /// The plan, new or revised.
    pub body: Option<String>,
    /// Progress to append.
    pub note: Option<String>,
    pub done: bool,
}

#[derive(Serialize)]
pub struct PlanSaved {
    #[serde(flatten)]
    pub plan: Plan,
    pub action: Action,
}

#[derive(Serialize)]
pub struct PlanShown {
    pub plan: Option<Plan>,
}

#[derive(Serialize)]
pub struct Plan {
    pub path: PathBuf,
    pub title: String,
    pub branch: Option<String>,
    pub done: bool,
    /// The plan and its progress, as markdown.
    pub text: String,
}

/// The plan with this title, or else the active one, if there is one.
pub fn show(context: &Context, title: Option<&str>) -> Result<PlanShown> {
    let vault = Vault::open(context)?;
    let entry = match title {
        Some(title) => Some(titled(&vault, title).ok_or_else(|| missing(context, Some(title)))?),
        None => active(&vault),
    };
    Ok(PlanShown {
        plan: entry
            .map(|entry| Ok::<_, Error>(describe(&vault, entry, &vault.text(&entry.path)?)))
            .transpose()?,
    })
}

pub fn save(context: &Context, request: &Request) -> Result<Done<PlanSaved>> {
    let title =
        request.title.as_deref().map(|title| required(context, "title", title)).transpose()?;
    let progress =
        request.note.as_deref().map(|note| required(context, "note", note)).transpose()?;
    let body = request.body.as_deref().map(|body| clean(context, body)).transpose()?;
    if body.as_deref() == Some("") {
        return Err(Error::usage("the plan is empty")
            .with_hint("give its text, or - to read it from stdin"));
    }
    let label = format!("plan {}", shorten(title.as_deref().unwrap_or_default(), 60));
    transact(context, Some(label.trim_end()), |draft| {
        let found = match &title {
            Some(title) => titled(&draft.vault, title),
            None => active(&draft.vault),
        };
        // A finished plan, or another branch's, is not what a new text revises. Nor does a hook
        // revise another session's: hosts give unrelated plans titles such as "Implementation plan".
        let is_own = |plan: &Entry| {
            let both = plan.property(keys::SESSION).zip(context.session());
            both.is_some_and(|(name, id)| session::names(name, &session::id_stem(id)))
        };
        let is_revisable = |plan: &&Entry| {
            !plan.card.standing.closed
                && (!context.flags.automatic || is_own(plan))
                && (plan.property(keys::BRANCH).is_none()
                    || is_on(plan, branch(context).as_deref()))
        };
        let found =
            found.filter(|plan| body.is_none() || is_revisable(plan)).map(|plan| plan.path.clone());
        let (path, mut action) = match (found, &title, &body) {
            (Some(path), ..) => (path, Action::Unchanged),
            (None, Some(title), Some(_)) => (create(draft, title)?, Action::Created),
            _ => return Err(missing(context, title.as_deref())),
        };
        let now = context.env.now();
        let mut changed = false;
        if let Some(body) = &body {
            let text = draft.link_titles(
                &path,
                &sections::nested(without_title(body, draft.note(&path)?.title())),
            );
            changed |= draft.edit(&path, |note| Ok(sections::replace(note, PLAN, &text)))?;
        }
        if let Some(progress) = &progress {
            let item = format!("{}: {}", date::day(now), draft.link_titles(&path, progress));
            changed |= draft.edit(&path, |note| Ok(sections::push(note, PROGRESS, &item)))?;
        }
        changed |= request.done && draft.set(&path, keys::STATUS, &Field::text("done"))?;
        if changed && action == Action::Unchanged {
            action = Action::Updated;
            draft.set(&path, keys::UPDATED_AT, &Field::bare(now))?;
        }
        let plan = describe(&draft.vault, draft.note(&path)?, &draft.text(&path)?);
        if changed {
            put_last(draft, &path)?;
            draft.link_from_session(&path)?;
            draft.log("plan", &plan.title, &[(action.name(), &path)])?;
        }
        Ok(PlanSaved { plan, action })
    })
}

fn create(draft: &mut Draft, title: &str) -> Result<VaultPathBuf> {
    let context = draft.context;
    let mut note = NewNote::new(Kind::Decision, title, "")
        .with(keys::PLAN, Field::bare(true))
        .with(keys::STATUS, Field::text("open"));
    note.properties.extend(branch(context).map(|name| (keys::BRANCH.into(), Field::Text(name))));
    let stem = format!("{}_{}", date::day(context.env.now()), slug(title));
    let path = draft.free_path(&context.scope.layout.plans(), &stem)?;
    draft.create_note(&path, &note).map(|()| path)
}

/// A host's plan opens with its title, which the note has already.
fn without_title<'a>(body: &'a str, title: &str) -> &'a str {
    let note = Note::parse(body);
    let repeated = note
        .title_heading()
        .filter(|heading| note.front.end == 0 && same_name(&heading.text, title));
    repeated.map_or(body, |heading| &body[heading.span.end..])
}

pub(super) fn branch(context: &Context) -> Option<String> {
    context.scope.repository.as_ref()?.branch()
}

fn is_on(plan: &Entry, branch: Option<&str>) -> bool {
    plan.property(keys::BRANCH) == branch
}

fn plans<'a>(vault: &'a Vault) -> impl Iterator<Item = &'a Entry> {
    of_kind(vault, Kind::Decision).filter(|note| {
        note.card.standing.plan && path::below(&note.path, &vault.scope.layout.base).is_some()
    })
}

pub(super) fn open<'a>(vault: &'a Vault) -> impl Iterator<Item = &'a Entry> {
    plans(vault).filter(|plan| !plan.card.standing.closed && !plan.card.standing.superseded)
}

/// Of the open plans, the latest of this branch, else the latest.
fn active<'a>(vault: &'a Vault) -> Option<&'a Entry> {
    let branch = branch(vault.context);
    open(vault)
        .max_by_key(|plan| (branch.is_some() && is_on(plan, branch.as_deref()), plan.recency()))
}

fn titled<'a>(vault: &'a Vault, title: &str) -> Option<&'a Entry> {
    let branch = branch(vault.context);
    let fitting = plans(vault).filter(|plan| same_name(plan.title(), title));
    fitting.max_by_key(|plan| {
        (!plan.card.standing.closed, is_on(plan, branch.as_deref()), plan.recency())
    })
}

fn missing(context: &Context, title: Option<&str>) -> Error {
    let what = title.map_or("no open plan".into(), |title| format!("no plan called {title:?}"));
    Error::new(
        ErrorKind::NotFound,
        format!("there is {what} in project {}", context.scope.project.name),
    )
    .with_hint("`agent-notes memory plan TITLE BODY` starts one")
}

fn describe(vault: &Vault, entry: &Entry, text: &str) -> Plan {
    Plan {
        path: vault.absolute(&entry.path),
        title: entry.title().to_owned(),
        branch: entry.property(keys::BRANCH).map(str::to_owned),
        done: entry.card.standing.closed,
        text: Note::parse(text).entries().join("\n\n"),
    }
}

/// What the brief says of a plan.
pub(super) fn gist(note: &Note) -> String {
    let plan = sections::read(note, PLAN).map(|text| shorten(&text, 400).into_owned());
    let latest = sections::items(note, PROGRESS)
        .pop()
        .map(|item| format!("Latest: {}", shorten(&item, 200)));
    plan.into_iter().chain(latest).collect::<Vec<_>>().join(" | ")
}
