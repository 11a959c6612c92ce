//! What the Python tool leaves behind in a host's folders. Its hooks are reported, never removed.

use std::path::{Path, PathBuf};

use super::document::SettingsText;
use super::places::Places;
use super::{Host, Reach, events};

/// The target of a symlink that leads nowhere, or into the Python package.
pub fn leftover_target(link: &Path) -> Option<PathBuf> {
    let target = link.read_link().ok()?;
    (!link.exists() || target.iter().any(|part| part == "agent_notes")).then_some(target)
}

/// A problem and its fix for each Claude Code settings file that still calls the credentials guard.
pub fn dead_guards(places: &Places) -> Vec<(String, String)> {
    let (user, project) =
        (places.folder(Host::Claude, Reach::User), places.folder(Host::Claude, Reach::Project));
    let mut files = vec![
        user.join("settings.json"),
        project.join("settings.json"),
        project.join("settings.local.json"),
    ];
    files.dedup();
    files.retain(|path| calls_guard(path));
    let report = |path: &PathBuf| {
        let problem = format!(
            "{} calls the Python tool's `guard-credentials` hook, which no longer keeps the agent from reading credentials",
            path.display()
        );
        let fix = "remove that hook, and add rules such as \"Read(**/.env)\" to `permissions.deny`";
        (problem, fix.to_owned())
    };
    files.iter().map(report).collect()
}

fn calls_guard(path: &Path) -> bool {
    let Ok(Some(bytes)) = crate::store::file::read(path) else { return false };
    SettingsText::parse(path, &bytes).is_ok_and(|document| {
        let commands = events::commands(&document, "/hooks/PreToolUse");
        commands.iter().any(|(_, command)| {
            command.contains("agent-notes") && command.contains("hook guard-credentials")
        })
    })
}
