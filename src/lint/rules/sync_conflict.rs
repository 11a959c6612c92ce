//! A sync client's conflict copy, or merge markers in a note. Either holds an edit that the note
//! itself may lack, and only a person can tell which to keep.

use crate::lint::{Finding, Survey};
use crate::text::path;
use crate::vault::{Entry, FileKind};
use crate::vault_path::VaultPath;

pub fn check(survey: &Survey) -> Vec<Finding> {
    // iCloud's `Plan 2.md` may be a real note. A copy has the title of its original.
    let is_numbered_copy = |note: &Entry| {
        let original = path::without_md(&note.path)
            .strip_suffix(" 2")
            .and_then(|stem| survey.vault.note(VaultPath::new(&format!("{stem}.md"))?));
        original.is_some_and(|original| {
            original.card.hash == note.card.hash
                || (original.summary().title.is_some() && original.title() == note.title())
        })
    };
    let copy = |path: &VaultPath| {
        let help = "move what it adds into the original, then remove it";
        Finding::at(path, 1, "this is a conflict copy", help)
    };
    let attachments = survey.vault.files_of(FileKind::Attachment);
    let is_copy =
        |file: &&VaultPath| survey.vault.scope.holds(file) && is_conflict_copy(path::name(file));
    let mut findings: Vec<Finding> = attachments.filter(is_copy).map(copy).collect();
    for note in survey.notes() {
        if is_conflict_copy(note.stem()) || is_numbered_copy(note) {
            findings.push(copy(&note.path));
        }
        if let Some(line) = note.outline().merge_marker {
            findings.push(Finding::at(
                &note.path,
                line,
                "a merge left both versions here",
                "keep the right lines, and delete the markers",
            ));
        }
    }
    findings
}

pub(super) fn is_conflict_copy(stem: &str) -> bool {
    let remark = stem.rsplit_once(" (").map(|(_, remark)| remark.to_ascii_lowercase());
    stem.contains(".sync-conflict-")
        || remark.is_some_and(|remark| remark.contains("conflicted copy"))
}
