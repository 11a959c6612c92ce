//! A link whose name fits several files, or that lands in another project. Obsidian picks by folder
//! and path length, so the link may open the wrong note now, or after the next note is added.
//! A link that opens the file beside its note means just that, to Obsidian and to every other reader.

use crate::config::is_project_folder;
use crate::lint::{Finding, Survey};
use crate::note::emit;
use crate::text::{path, same_name};
use crate::vault_path::VaultPath;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let (vault, scope) = (survey.vault, &survey.vault.scope);
    let root = scope.root_path();
    let in_other_project = |file: &VaultPath| {
        let folder = path::below(file, &root)
            .and_then(|rest| rest.split_once('/'))
            .map(|(folder, _)| scope.root.join(folder));
        // In a root that Obsidian's own notes do not share, every folder is a project.
        folder.is_some_and(|folder| {
            !vault.is_global(file)
                && (is_project_folder(&folder)
                    || (!scope.is_plain() && root != scope.link_root)
                    || !survey.is_in_obsidian())
        })
    };
    let findings = survey.links().filter_map(|(note, link, files)| {
        let opened = *files.first()?;
        let beside = path::join(note.path.parent(), path::without_md(&link.target));
        if same_name(&beside, path::without_md(opened)) {
            return None;
        }
        let own: Vec<&VaultPath> = files.iter().copied().filter(|file| scope.holds(file)).collect();
        let short = |file| vault.resolver().spelled_from_root(file);
        let message = if scope.holds(opened) {
            format!(
                "\"{}\" could also mean {}; Obsidian opens {}",
                link.target,
                short(own.get(1)?),
                short(opened)
            )
        } else if !link.target.contains('/') && in_other_project(opened) {
            format!("\"{}\" opens {}, in another project", link.target, short(opened))
        } else {
            let rival = files.get(1).filter(|_| !own.is_empty() || !link.target.contains('/'))?;
            format!(
                "\"{}\" could also mean {}; Obsidian opens {}",
                link.target,
                short(rival),
                short(opened)
            )
        };
        let meant = own.first().copied().unwrap_or(opened);
        let help = format!(
            "name the one you mean by its path, as in {}",
            emit::link(&note.path, meant, path::stem(&link.target))
        );
        Some(Finding::at_link(note, link, message, help))
    });
    findings.collect()
}
