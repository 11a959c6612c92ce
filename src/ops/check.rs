//! `lint`: reports findings, and with `--fix` first applies the repairs that cannot change meaning.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use crate::config::{Context, Severity};
use crate::error::{Error, ErrorKind, Result};
use crate::guard;
use crate::lint::{self, Fix};
use crate::note::{Note, Splice, emit};
use crate::vault::Vault;
use crate::write::{Done, Draft, transact};

#[derive(Serialize)]
pub struct Report {
    pub findings: Vec<Diagnostic>,
    /// The number of notes that were checked.
    pub notes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed: Option<usize>,
}

#[derive(Serialize)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub severity: Severity,
    pub path: PathBuf,
    pub line: usize,
    pub message: String,
    pub help: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    pub fixable: bool,
    /// The line, and the bytes of it that the finding is about.
    #[serde(skip)]
    pub excerpt: Option<(String, Range<usize>)>,
}

pub fn run(context: &Context, rules: &[String], fix: bool, archive: bool) -> Result<Done<Report>> {
    let fixed = fix
        .then(|| transact(context, Some("lint --fix"), |draft| apply_fixes(draft, rules, archive)))
        .transpose()?;
    let vault = Vault::open(context)?;
    let found = lint::run(&vault, rules, archive)?;
    let describe = |same_file: &[(&'static str, Severity, lint::Finding)]| {
        let has_excerpt = |finding: &lint::Finding| finding.span.is_some() || finding.line > 1;
        let text = same_file
            .iter()
            .find(|(.., finding)| has_excerpt(finding))
            .and_then(|(.., finding)| vault.or_warn(vault.text(&finding.path)))
            .unwrap_or_default();
        let starts: Vec<usize> =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let each = same_file.iter().map(|(rule, severity, finding)| Diagnostic {
            rule,
            severity: *severity,
            path: vault.absolute(&finding.path),
            line: finding.line,
            message: finding.message.clone(),
            help: finding.help.clone(),
            target: finding.target.clone(),
            fixable: finding.fix.is_some(),
            excerpt: starts.get(finding.line - 1).filter(|_| has_excerpt(finding)).and_then(
                |&start| {
                    excerpt(
                        &text,
                        start..starts.get(finding.line).copied().unwrap_or(text.len()),
                        finding.span.clone(),
                    )
                },
            ),
        });
        each.collect::<Vec<_>>()
    };
    let findings =
        found.par_chunk_by(|(.., a), (.., b)| a.path == b.path).flat_map_iter(describe).collect();
    let report = Report {
        findings,
        notes: vault.own_notes().filter(|note| archive || !note.card.standing.archived).count(),
        fixed: fixed.as_ref().map(|done| done.report.fixed),
    };
    Ok(Done { report, changes: fixed.and_then(|done| done.changes) })
}

/// The part of a line around `span`.
fn excerpt(
    text: &str,
    line: Range<usize>,
    span: Option<Range<usize>>,
) -> Option<(String, Range<usize>)> {
    // Cut short, a secret would not be known for one on its way out.
    if matches!(guard::outgoing(text.get(line.clone())?), Cow::Owned(_)) {
        return None;
    }
    let span = span.unwrap_or(line.clone());
    let start = text.ceil_char_boundary(span.start.saturating_sub(40)).max(line.start);
    let shown =
        text.get(start..text.floor_char_boundary(span.start + 100).min(line.end))?.trim_end();
    let mark = span.start.checked_sub(start)?..(span.end - start).min(shown.len());
    shown.get(mark.clone()).map(|_| (shown.to_owned(), mark))
}

#[derive(Serialize)]
struct Fixed {
    fixed: usize,
}

fn apply_fixes(draft: &mut Draft, rules: &[String], archive: bool) -> Result<Fixed> {
    let found = lint::run(&draft.vault, rules, archive)?;
    let fixable: Vec<&lint::Finding> =
        found.iter().map(|(.., finding)| finding).filter(|finding| finding.fix.is_some()).collect();
    let mut fixed = 0;
    for findings in fixable.chunk_by(|a, b| a.path == b.path) {
        let path = &findings[0].path;
        let Some(note) = draft.vault.note(path) else {
            (draft.refresh_catalog, fixed) = (true, fixed + 1);
            continue;
        };
        // The findings point into the bytes that were checked.
        if crate::store::hash(&draft.bytes(path)?) != note.card.hash {
            return Err(Error::new(
                ErrorKind::Changed,
                format!("{} keeps changing", draft.vault.absolute(path).display()),
            )
            .with_hint("run the command again"));
        }
        let mut applied = 0;
        let edited = draft.edit(path, |note| {
            let splices: Vec<Splice> =
                findings.iter().filter_map(|finding| splice(note, finding)).collect();
            applied = splices.len();
            Ok(note.spliced(splices))
        });
        match edited {
            Err(error) if error.kind == ErrorKind::Invalid => {
                draft.context.env.warn(format!("not fixed: {error}"))
            }
            other => fixed += other.map(|_| applied)?,
        }
    }
    Ok(Fixed { fixed })
}

fn splice(note: &Note, finding: &lint::Finding) -> Option<Splice> {
    let span = finding.span.clone()?;
    let in_table = note.markup.in_table(span.start);
    match finding.fix.as_ref()? {
        Fix::Retarget(to) => {
            let link = &note.markup.links[note
                .markup
                .links
                .binary_search_by_key(&span.start, |link| link.span.start)
                .ok()?];
            let way = link.way(&finding.path, to)?;
            Some(link.retarget(
                note.text,
                &way,
                Some(&link.written().replace('#', " > ")),
                in_table,
            ))
        }
        Fix::Link(to) => Some(Splice::new(
            span.clone(),
            emit::link_in(&finding.path, to, &note.text[span], in_table),
        )),
        Fix::Catalog => None,
    }
}
