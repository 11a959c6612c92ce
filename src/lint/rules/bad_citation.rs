//! A wiki page that cites a file or a line that is not in `raw/`, in its text or in `sources`, so
//! that its claim cannot be traced.

use rayon::prelude::*;

use crate::lint::{Finding, Survey};
use crate::note::{Lines, keys};

pub fn check(survey: &Survey) -> Vec<Finding> {
    let vault = survey.vault;
    if vault.scope.layout.raw().is_none() {
        return Vec::new();
    }
    let help = "cite what `agent-notes memory compile PAGE` prints, or restore the file";
    let findings = |&at: &usize| {
        let page = &vault.notes[at];
        let text = survey.text(&page.path);
        let citations = vault.citations(&page.path, &text, &page.outline().links).into_iter();
        let mut faults: Vec<_> =
            citations.filter_map(|it| Some((it.span, it.cited.err()?))).collect();
        for file in page.summary().properties.list(keys::SOURCES) {
            if file.starts_with("raw/") && vault.raw_file_at(file).is_none() {
                let span = text.find(file).map_or(0..0, |at| at..at + file.len());
                faults.push((span, format!("{file} is not in raw/")));
            }
        }
        let mut lines = Lines::new(&text);
        let findings = faults.into_iter().map(|(span, fault)| {
            let finding = Finding::at(&page.path, lines.of(span.start), fault, help);
            Finding { span: Some(span), ..finding }
        });
        findings.collect::<Vec<_>>()
    };
    survey.checked.par_iter().flat_map_iter(findings).collect()
}
