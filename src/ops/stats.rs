//! `stats`: how many notes the project has of each type, agent and session, and its health.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use crate::config::Context;
use crate::error::Result;
use crate::note::keys;
use crate::text::fold_case;
use crate::upkeep::health::{self, Health};
use crate::vault::{Entry, Filter, Vault};

#[derive(Default, Serialize)]
pub struct Report {
    pub notes: usize,
    pub expired: usize,
    pub superseded: usize,
    pub by_type: BTreeMap<String, usize>,
    pub by_agent: BTreeMap<String, usize>,
    pub by_session: BTreeMap<String, usize>,
    /// Only if asked for. A tag counts under its first spelling, and for each tag above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_tag: Option<BTreeMap<String, usize>>,
    /// Of the whole project, whatever the filter.
    #[serde(flatten)]
    pub health: Health,
}

pub fn run(context: &Context, filter: &Filter, with_tags: bool) -> Result<Report> {
    let vault = Vault::open(context)?;
    let wanted = filter.matcher(&vault)?;
    let mut report = Report { health: health::check(&vault)?, ..Report::default() };
    let notes: Vec<&Entry> = vault.own_notes().filter(|note| wanted(note)).collect();
    report.by_tag = with_tags.then(|| count_tags(&notes));
    for note in notes {
        report.notes += 1;
        report.expired += usize::from(note.card.standing.is_expired(context.env.now().as_second()));
        report.superseded += usize::from(note.card.standing.superseded);
        for (counts, name) in [
            (&mut report.by_type, note.type_name().or(Some("untyped"))),
            (
                &mut report.by_agent,
                note.property(keys::AGENT).or(vault.scope.layout.agent_of(&note.path)),
            ),
            // A conversation spells its session as the host does, which would list it twice.
            (
                &mut report.by_session,
                note.property(keys::SESSION).filter(|_| !note.is_conversation()),
            ),
        ] {
            if let Some(name) = name {
                *counts.entry(name.to_owned()).or_default() += 1;
            }
        }
    }
    Ok(report)
}

/// How many notes `--tag` would find for each tag.
fn count_tags(notes: &[&Entry]) -> BTreeMap<String, usize> {
    let mut spellings = HashMap::new();
    let mut counts = BTreeMap::new();
    for note in notes {
        let mut own = HashSet::new();
        for tag in &note.summary().tags {
            let above = tag.match_indices('/').map(|(at, _)| &tag[..at]);
            for tag in above.chain([tag.as_str()]).filter(|tag| !tag.is_empty()) {
                own.insert(*spellings.entry(fold_case(tag)).or_insert(tag));
            }
        }
        for tag in own {
            *counts.entry(tag.to_owned()).or_default() += 1;
        }
    }
    counts
}
