//! Checks a project against rules, one to a file. Nothing here writes: a finding may carry a fix.

mod link_style;
mod off_limits;
mod rules;

use std::ops::Range;

pub use link_style::{LinkStyle, NoteStyle};
use rayon::prelude::*;
pub use rules::RULES;

use crate::config::{Severity, obsidian};
use crate::error::{Error, Result};
use crate::note::Link;
use crate::text::{closest, is_in_field, path};
use crate::vault::{Entry, Vault};
use crate::vault_path::{VaultPath, VaultPathBuf};

pub struct Rule {
    pub name: &'static str,
    /// Unless the setting `lint.NAME` says otherwise.
    pub severity: Severity,
    check: fn(&Survey) -> Vec<Finding>,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub path: VaultPathBuf,
    pub line: usize,
    pub message: String,
    pub help: String,
    /// The bytes of the note to point at.
    pub span: Option<Range<usize>>,
    /// What a link names.
    pub target: Option<String>,
    pub fix: Option<Fix>,
    /// Whether it is only a hint, though its rule's other findings are more. A severity that the
    /// user has set for the rule still holds.
    is_hint: bool,
}

/// A repair. Only [`Fix::Link`] can change what a note means.
#[derive(Clone, Debug)]
pub enum Fix {
    /// Point the link at the finding's span to this note, keeping the text that it shows.
    Retarget(VaultPathBuf),
    /// Turn the text at the finding's span into a link to this note. Ordinary words may be
    /// spelled like a title, so this is offered only when its rule is asked for by name.
    Link(VaultPathBuf),
    Catalog,
}

impl Finding {
    fn at(
        path: &VaultPath,
        line: usize,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            path: path.to_owned(),
            line,
            message: message.into(),
            help: help.into(),
            ..Self::default()
        }
    }

    fn at_link(note: &Entry, link: &Link, message: String, help: impl Into<String>) -> Self {
        Self {
            span: Some(link.span.clone()),
            target: Some(link.target.clone()),
            ..Self::at(&note.path, link.line, message, help)
        }
    }
}

/// The texts that fixes have given to notes, which are not on disk yet.
pub type Drafted = foldhash::HashMap<VaultPathBuf, String>;

/// What several rules need, worked out once.
struct Survey<'a> {
    vault: &'a Vault<'a>,
    drafted: &'a Drafted,
    /// For each note of the vault and each of its links, the files that it could mean, best first.
    candidates: Vec<Vec<Vec<&'a VaultPath>>>,
    /// The positions of the notes to report on: the project's own, templates and conversations aside.
    checked: Vec<usize>,
}

impl<'a> Survey<'a> {
    fn of(vault: &'a Vault, drafted: &'a Drafted, archive: bool) -> Self {
        let scope = &vault.scope;
        let resolver = vault.resolver().prepare();
        let resolve = |note: &'a Entry| {
            let each = |link: &Link| {
                if link.target.is_empty() {
                    vec![note.path.as_path()]
                } else {
                    resolver.candidates(&note.path, &link.target)
                }
            };
            note.outline().links.iter().map(each).collect()
        };
        let templates = obsidian::template_folders(&scope.absolute(&scope.link_root));
        let is_template = |note: &VaultPath| {
            let named =
                |folder: &str| folder.trim_start_matches('_').eq_ignore_ascii_case("templates");
            path::parent(scope.short(note)).split('/').any(named)
                || templates
                    .iter()
                    .any(|folder| path::below(resolver.spelled_from_root(note), folder).is_some())
        };
        let is_checked = |note: &VaultPath| scope.holds(note) && !is_template(note);
        // Built here, since a rule that waited for it on one thread would hold up the others.
        vault.position(VaultPath::TOP);
        vault.raw_contents();
        Self {
            vault,
            drafted,
            candidates: vault.notes.par_iter().map(resolve).collect(),
            checked: (0..vault.notes.len())
                .filter(|&at| archive || !vault.notes[at].card.standing.archived)
                .filter(|&at| !vault.notes[at].is_conversation())
                .filter(|&at| is_checked(&vault.notes[at].path))
                .collect(),
        }
    }

    /// Whether the notes lie in a vault that Obsidian has opened.
    fn is_in_obsidian(&self) -> bool {
        self.vault.absolute(&self.vault.scope.link_root).join(obsidian::FOLDER).is_dir()
    }

    /// Empty, with a warning, if it cannot be read.
    fn text(&self, note: &VaultPath) -> String {
        let drafted = self.drafted.get(note).cloned();
        drafted.or_else(|| self.vault.or_warn(self.vault.text(note))).unwrap_or_default()
    }

    fn notes(&self) -> impl Iterator<Item = &'a Entry> {
        self.checked.iter().map(|&at| &self.vault.notes[at])
    }

    /// Each link of the checked notes, with the files that it could mean.
    fn links(&self) -> impl Iterator<Item = (&'a Entry, &'a Link, &[&'a VaultPath])> {
        self.checked.iter().flat_map(|&at| {
            let note = &self.vault.notes[at];
            note.outline()
                .links
                .iter()
                .zip(&self.candidates[at])
                .map(move |(link, files)| (note, link, files.as_slice()))
        })
    }
}

pub fn rule(name: &str) -> Result<&'static Rule> {
    RULES.iter().find(|rule| rule.name == name).ok_or_else(|| {
        let names: Vec<&str> = RULES.iter().map(|rule| rule.name).collect();
        let guess = closest(name, names.iter().map(|name| (name, name)))
            .map(|name| format!("did you mean {name}? "));
        Error::usage(format!("there is no lint rule {name:?}")).with_hint(format!(
            "{}the rules are {}",
            guess.unwrap_or_default(),
            names.join(", ")
        ))
    })
}

/// The findings of the rules named in `only`, or else of all that are on, by file and line.
/// With `archive`, archived notes are checked too.
pub fn run(
    vault: &Vault,
    drafted: &Drafted,
    only: &[String],
    archive: bool,
) -> Result<Vec<(&'static str, Severity, Finding)>> {
    let settings = &vault.context.settings.lint;
    for unknown in settings.keys().filter_map(|name| rule(name).err()) {
        vault.context.env.warn(format!("in the settings: {unknown}"));
    }
    only.iter().try_for_each(|name| rule(name).map(drop))?;
    let severity = |rule: &Rule| match settings.get(rule.name).copied().unwrap_or(rule.severity) {
        _ if !only.is_empty() && !only.iter().any(|name| name == rule.name) => Severity::Off,
        Severity::Off if !only.is_empty() => rule.severity,
        severity => severity,
    };
    let survey = Survey::of(vault, drafted, archive);
    let check = |rule: &'static Rule| {
        (rule.check)(&survey)
            .into_iter()
            .map(|finding| {
                let is_set = settings.get(rule.name).is_some_and(|set| *set != Severity::Off);
                let is_hint = finding.is_hint && !is_set;
                (rule.name, if is_hint { Severity::Hint } else { severity(rule) }, finding)
            })
            .collect::<Vec<_>>()
    };
    // Reading a source waits for the threads that the other rules run on, so it takes none of them.
    let (alone, together): (Vec<&Rule>, Vec<&Rule>) = RULES
        .iter()
        .filter(|rule| severity(rule) != Severity::Off)
        .partition(|rule| rule.name == rules::changed_source::NAME);
    let mut findings: Vec<_> = together.into_par_iter().flat_map_iter(check).collect();
    findings.extend(alone.into_iter().flat_map(check));
    findings.sort_by(|(.., a), (.., b)| (&a.path, a.line).cmp(&(&b.path, b.line)));
    for same_file in findings.chunk_by_mut(|(.., a), (.., b)| a.path == b.path) {
        let findings = same_file.iter_mut().map(|(.., finding)| finding);
        withdraw_unsafe_fixes(&survey, findings, !only.is_empty());
    }
    Ok(findings)
}

/// `findings` are those of one file. `are_named` if their rules were asked for by name.
fn withdraw_unsafe_fixes<'a>(
    survey: &Survey,
    findings: impl Iterator<Item = &'a mut Finding>,
    are_named: bool,
) {
    let mut text = None;
    for finding in findings {
        let is_safe = match (&finding.fix, &finding.span) {
            (Some(Fix::Link(_)), _) if !are_named => false,
            (Some(_), Some(span)) => {
                !off_limits::is_file(survey.vault, &finding.path) && {
                    let text = text.get_or_insert_with(|| survey.text(&finding.path));
                    text.is_char_boundary(span.start) && !is_in_field(text, span.start)
                }
            }
            _ => true,
        };
        if !is_safe {
            finding.fix = None;
        }
    }
}
