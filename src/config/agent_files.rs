//! The files that coding agents obey when they find them in a folder.

use crate::text::fold_case;

const NAMES: &str = "claude.md claude.local.md agents.md agents.override.md gemini.md \
    skill.md copilot-instructions.md opencode.json opencode.jsonc mcp.json settings.json \
    settings.local.json";

/// Whether a file of this name, in any case, holds an agent's instructions or settings.
pub fn is_agent_file(name: &str) -> bool {
    let name = fold_case(name);
    NAMES.split_whitespace().any(|known| known == name)
}
