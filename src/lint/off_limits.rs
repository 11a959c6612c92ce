//! What no fix may change, because another program reads it.

use crate::config::is_agent_file;
use crate::text::{fold_case, path};
use crate::vault::Vault;
use crate::vault_path::VaultPath;

/// Whether an agent takes the note at `note` for its instructions.
pub fn is_instructions(note: &VaultPath) -> bool {
    const MORE_NAMES: [&str; 5] = ["memory.md", "agent.md", "qwen.md", "warp.md", "conventions.md"];
    const ENDINGS: [&str; 4] = [".instructions.md", ".prompt.md", ".agent.md", ".chatmode.md"];
    let (name, folded) = (path::name(note), fold_case(path::name(note)));
    // In lower case, `memory.md` is a page about memory.
    let is_shouted = !path::stem(name).contains(char::is_lowercase);
    is_agent_file(name)
        || (is_shouted && MORE_NAMES.contains(&&*folded))
        || ENDINGS.iter().any(|ending| folded.ends_with(ending))
}

/// Instructions, and sources in a folder called `raw`, whichever tool keeps it.
pub fn is_file(vault: &Vault, note: &VaultPath) -> bool {
    let scope = &vault.scope;
    let mut folders =
        path::parent(if scope.is_plain() { note } else { scope.short(note) }).split('/');
    let is_all_raw = scope.is_plain() && scope.folder.ends_with("raw");
    is_instructions(note) || is_all_raw || folders.any(|folder| folder.eq_ignore_ascii_case("raw"))
}
