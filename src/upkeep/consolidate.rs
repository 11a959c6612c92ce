//! `consolidate`: finds groups of fading or similar notes, and merges each into one note.

use std::path::PathBuf;

use serde::Serialize;

use super::merging::{self, Merge};
use super::{groups, merged_text};
use crate::config::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::search::strength::Strengths;
use crate::search::usage;
use crate::text::{count, date, one_line, path, slug};
use crate::vault::{Entry, Vault, lookup};
use crate::vault_path::VaultPathBuf;
use crate::write::redact::redacted;
use crate::write::{Done, Draft, transact};

pub const DEFAULT_SIMILARITY: f64 = 0.6;
pub const DEFAULT_MIN_GROUP: usize = 3;
/// What a merge adds to the strength of its strongest member.
const GAIN: f64 = 0.15;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A category, an agent, a type or a folder.
    pub scope: Option<String>,
    pub grouping: Grouping,
    /// Merge only this group, counted from 1.
    pub group: Option<usize>,
    /// For that group's note, instead of its anchor's.
    pub title: Option<String>,
    /// For that group's note. The statements that it lacks are added below it.
    pub body: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Grouping {
    /// Without a threshold, the setting's.
    Fading {
        threshold: Option<f64>,
    },
    Similar {
        similarity: f64,
        min_group: usize,
    },
}

impl Default for Grouping {
    fn default() -> Self {
        Self::Fading { threshold: None }
    }
}

#[derive(Serialize)]
pub struct Report {
    pub groups: Vec<Group>,
}

#[derive(Serialize)]
pub struct Group {
    pub number: usize,
    /// Of the merged note.
    pub path: PathBuf,
    pub title: String,
    pub anchor: PathBuf,
    /// Where they lie before the merge, the anchor first.
    pub members: Vec<PathBuf>,
    pub strength: f64,
    pub decay: f64,
    pub salience: f64,
}

/// The groups that [`run`] would merge. Nothing is written.
pub fn preview(context: &Context, request: &Request) -> Result<Report> {
    let mut draft = Draft::new(context)?;
    let merges = plan(&mut draft, &Strengths::load(context), &checked(context, request)?)?;
    Ok(report(&draft.vault, &merges))
}

/// Merges without asking. A dry run gives the groups, and no changes to single files.
pub fn run(context: &Context, request: &Request) -> Result<Done<Report>> {
    if context.flags.dry_run {
        return Ok(Done { report: preview(context, request)?, changes: None });
    }
    let (request, strengths) = (checked(context, request)?, Strengths::load(context));
    let Done { report: (report, used), changes } =
        transact(context, Some("consolidate"), |draft| {
            let merges = plan(draft, &strengths, &request)?;
            merging::apply(draft, &merges, request.body.as_deref())?;
            let used = merges.iter().filter(|merge| merge.was_used).map(|merge| merge.path.clone());
            Ok((report(&draft.vault, &merges), used.collect::<Vec<_>>()))
        })?;
    usage::record(context, &used.iter().map(VaultPathBuf::as_path).collect::<Vec<_>>());
    Ok(Done { report, changes })
}

/// How many groups a plain `consolidate` would merge.
pub fn count_groups(context: &Context) -> Result<usize> {
    let vault = Vault::open(context)?;
    Ok(find(&vault, &Strengths::load(context), &Request::default())?.len())
}

fn checked(context: &Context, request: &Request) -> Result<Request> {
    let fraction = match request.grouping {
        Grouping::Fading { threshold } => threshold,
        Grouping::Similar { similarity, .. } => Some(similarity),
    };
    if fraction.is_some_and(|number| !(0.0..=1.0).contains(&number)) {
        return Err(Error::usage("a threshold or a similarity goes from 0 to 1")
            .with_hint("leave it out for the default"));
    }
    if request.group.is_none() && (request.title.is_some() || request.body.is_some()) {
        return Err(Error::usage("a title or a body is for one group")
            .with_hint("name it with --group NUMBER; --dry-run lists them"));
    }
    let clean = |text: &str| redacted(context, text, false);
    let title = request.title.as_deref().map(|title| clean(&one_line(title)));
    title.as_deref().map(merged_text::check_title).transpose()?;
    Ok(Request { title, body: request.body.as_deref().map(clean), ..request.clone() })
}

pub(super) fn find<'a>(
    vault: &'a Vault,
    strengths: &Strengths,
    request: &Request,
) -> Result<Vec<Vec<&'a Entry>>> {
    let notes = match request.scope.as_deref().filter(|name| !name.is_empty()) {
        Some(name) => in_scope(vault, name)?,
        None => vault.own_notes().collect(),
    };
    Ok(match request.grouping {
        Grouping::Fading { threshold } => {
            let usual = vault.context.settings.upkeep.consolidate_threshold;
            groups::fading(vault, strengths, notes, threshold.unwrap_or(usual))
        }
        Grouping::Similar { similarity, min_group } => {
            groups::similar(vault, strengths, notes, similarity, min_group)
        }
    })
}

fn in_scope<'a>(vault: &'a Vault, name: &str) -> Result<Vec<&'a Entry>> {
    let is_own =
        |folder: &VaultPathBuf| vault.scope.holds(folder) || *folder == vault.scope.layout.base;
    let folders = vault.paths_for(name);
    match folders.iter().find(|folder| is_own(folder) && vault.absolute(folder).is_dir()) {
        Some(folder) => {
            Ok(vault.own_notes().filter(|note| path::below(&note.path, folder).is_some()).collect())
        }
        None => lookup::group(vault, name),
    }
}

fn plan(draft: &mut Draft, strengths: &Strengths, request: &Request) -> Result<Vec<Merge>> {
    let groups = find(&draft.vault, strengths, request)?;
    if let Some(number) = request.group.filter(|number| !(1..=groups.len()).contains(number)) {
        let message = format!("there is no group {number}, of {}", count(groups.len(), "group"));
        return Err(Error::new(ErrorKind::NotFound, message)
            .with_hint("a merge renumbers the groups: list them again with --dry-run"));
    }
    let mut merges = Vec::new();
    for (number, members) in (1..).zip(&groups) {
        if request.group.is_some_and(|chosen| chosen != number) {
            continue;
        }
        if let Some(body) = &request.body {
            merged_text::check_body(&draft.vault, members, body)?;
        }
        let fadings = || members.iter().filter_map(|note| note.card.standing.fading);
        let strongest = members.iter().map(|note| strengths.today(note)).fold(0.0, f64::max);
        merges.push(Merge {
            number,
            path: VaultPathBuf::default(),
            title: request.title.clone().unwrap_or_else(|| members[0].title().to_owned()),
            members: members.iter().map(|note| note.path.clone()).collect(),
            strength: ((strongest + GAIN).min(1.0) * 1e4).round() / 1e4,
            decay: fadings().map(|fading| fading.decay).fold(0.0, f64::max),
            salience: fadings().map(|fading| fading.salience).fold(0.0, f64::max),
            was_used: members.iter().any(|note| strengths.was_used(note)),
        });
    }
    let today = date::day(draft.context.env.now());
    for merge in &mut merges {
        let stem = format!("{today}_{}", slug(date::without_leading(&merge.title)));
        merge.path = draft.free_path(merge.members[0].parent(), &stem)?;
        draft.vault.expect(&merge.path);
    }
    Ok(merges)
}

fn report(vault: &Vault, merges: &[Merge]) -> Report {
    let group = |merge: &Merge| Group {
        number: merge.number,
        path: vault.absolute(&merge.path),
        title: merge.title.clone(),
        anchor: vault.absolute(&merge.members[0]),
        members: merge.members.iter().map(|member| vault.absolute(member)).collect(),
        strength: merge.strength,
        decay: merge.decay,
        salience: merge.salience,
    };
    Report { groups: merges.iter().map(group).collect() }
}
