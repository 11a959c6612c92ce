//! A catalog that does not match the notes, because they were changed outside this tool.

use crate::catalog;
use crate::config::Catalog;
use crate::lint::{Finding, Fix, Survey};
use crate::note::Kind;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let (vault, layout) = (survey.vault, &survey.vault.scope.layout);
    if vault.scope.is_plain() {
        return Vec::new();
    }
    let text = vault.text(&layout.catalog()).ok();
    let message = match text.as_ref().map(|text| (text, Catalog::of(text.as_bytes()))) {
        None if vault.own_notes().next().is_some() => "there is no catalog",
        Some((text, Some(Catalog::Ours)))
            if text.replace("\r\n", "\n") != catalog::render(vault, layout) =>
        {
            "the catalog is out of date"
        }
        // The Python tool lists only the latest sessions.
        Some((text, Some(Catalog::Python)))
            if vault.own_notes().any(|note| {
                !matches!(note.kind(), Some(Kind::Session | Kind::Conversation))
                    && !note.card.standing.archived
                    && !text.contains(note.stem())
            }) =>
        {
            "the catalog is out of date"
        }
        _ => return Vec::new(),
    };
    vec![Finding {
        fix: Some(Fix::Catalog),
        ..Finding::at(&layout.catalog(), 1, message, "run `agent-notes memory index`")
    }]
}
