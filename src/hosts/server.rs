//! Our MCP server's entry in each host's settings. An entry is ours if it is one that we write.

use serde_json::{Value, json};

use super::Host;
use super::document::SettingsText;
use super::record::Added;

pub fn pointer(document: &SettingsText, host: Host) -> &'static str {
    // OpenCode 2 nests its servers one level deeper. In version 1, `servers` would be a server.
    let nested = || {
        document
            .get("/mcp/servers")
            .is_some_and(|servers| servers.is_object() && !servers["type"].is_string())
    };
    match host {
        Host::Claude | Host::Cursor | Host::Gemini => "/mcpServers/agent-notes",
        Host::Codex => "/mcp_servers/agent-notes",
        Host::Opencode if document.get("/mcp/agent-notes").is_none() && nested() => {
            "/mcp/servers/agent-notes"
        }
        Host::Opencode => "/mcp/agent-notes",
    }
}

pub fn entry(host: Host, binary: &str) -> Value {
    match host {
        Host::Claude => json!({"type": "stdio", "command": binary, "args": ["mcp"]}),
        Host::Codex | Host::Cursor | Host::Gemini => json!({"command": binary, "args": ["mcp"]}),
        Host::Opencode => json!({"type": "local", "command": [binary, "mcp"]}),
    }
}

/// The entry under our name, whoever wrote it.
pub fn find(document: &SettingsText, host: Host) -> Option<&Value> {
    document.get(pointer(document, host))
}

pub fn binary(entry: &Value) -> Option<&str> {
    entry["command"].as_str().or(entry["command"][0].as_str())
}

/// False once the user has changed it, say by giving it an environment.
pub fn is_ours(found: &Value, host: Host, added: &Added) -> bool {
    let mut found = found.clone();
    if let Some(keys) = found.as_object_mut() {
        // A host that rewrites its file may spell out this default.
        keys.retain(|key, value| key != "env" || *value != json!({}));
    }
    binary(&found).is_some_and(|binary| added.runs_us(binary) && found == entry(host, binary))
}
