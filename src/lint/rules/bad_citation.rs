//! A wiki page that cites a file or a line that is not in `raw/`, in its text or in `sources`, so
//! that its claim cannot be traced.

use rayon::prelude::*;

use crate::lint::{Finding, Survey};
use crate::note::{Lines, keys};
use crate::vault::raw_citation::{self, Citation};

pub fn check(survey: &Survey) -> Vec<Finding> {
    let vault = survey.vault;
    if vault.scope.layout.raw().is_none() {
        return Vec::new();
    }
    let cited_by = |&at: &usize| {
        let page = &vault.notes[at];
        let text = vault.or_warn(vault.text(&page.path)).unwrap_or_default();
        let mut citations = raw_citation::find(&text);
        let listed = page.summary().properties.list(keys::SOURCES).iter();
        citations.extend(listed.filter(|file| file.starts_with("raw/")).map(|file| {
            let span = text.find(file).map_or(0..0, |at| at..at + file.len());
            Citation { span, file: file.clone(), lines: None }
        }));
        let mut lines = Lines::new(&text);
        let placed = citations.into_iter().map(|cited| (page, lines.of(cited.span.start), cited));
        placed.collect::<Vec<_>>()
    };
    let all: Vec<_> = survey.checked.par_iter().flat_map_iter(cited_by).collect();
    let verdicts = vault.check_citations(&all.iter().map(|(.., cited)| cited).collect::<Vec<_>>());
    let help = "cite what `agent-notes memory compile PAGE` prints, or restore the file";
    let findings = all.iter().zip(verdicts).filter_map(|((page, line, cited), verdict)| {
        let finding = Finding::at(&page.path, *line, verdict.err()?, help);
        Some(Finding { span: Some(cited.span.clone()), ..finding })
    });
    findings.collect()
}
