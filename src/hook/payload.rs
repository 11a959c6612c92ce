//! What a host sends a hook, in one shape for all hosts. Parsing is pure, and takes any bytes.

use std::path::PathBuf;

use serde_json::Value;

use crate::automation::{Start, Tool};

const EDITORS: [&str; 7] =
    ["Edit", "Write", "MultiEdit", "NotebookEdit", "StrReplace", "write_file", "replace"];
const PATCHED: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Move to: "];

#[derive(Debug, Default, PartialEq)]
pub struct Payload {
    pub session: Option<String>,
    /// The subagent that the event is about.
    pub agent: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Cursor runs Claude Code's hooks too, and reads their answers in its own way.
    pub is_from_cursor: bool,
    pub start: Start,
    pub prompt: String,
    pub tool: Tool,
    pub reply: String,
    /// Whether the turn that ends was itself forced by a hook.
    pub is_repeated_stop: bool,
}

/// `None` unless `bytes` are one JSON object. A key that is missing or of another type counts as not set.
pub fn parse(bytes: &[u8]) -> Option<Payload> {
    let source = String::from_utf8_lossy(bytes);
    let all: Value = serde_json::from_str(source.trim_start_matches('\u{feff}')).ok()?;
    all.is_object().then(|| Payload {
        session: text(&all, &["/conversation_id", "/session_id"]),
        agent: text(&all, &["/agent_id"]),
        cwd: text(&all, &["/cwd", "/workspace_roots/0"]).map(PathBuf::from),
        transcript: text(&all, &["/transcript_path"]).map(PathBuf::from),
        is_from_cursor: all.get("cursor_version").is_some(),
        start: match all["source"].as_str() {
            Some("resume") => Start::Resumed,
            Some("compact") => Start::Compacted,
            _ => Start::Fresh,
        },
        prompt: text(&all, &["/prompt"]).unwrap_or_default(),
        tool: tool(&all).unwrap_or_default(),
        reply: text(&all, &["/last_assistant_message", "/prompt_response"]).unwrap_or_default(),
        is_repeated_stop: all["stop_hook_active"] == true || all["loop_count"].as_u64() > Some(0),
    })
}

/// The first of these values that is a text and not blank.
fn text(all: &Value, pointers: &[&str]) -> Option<String> {
    let mut texts = pointers.iter().filter_map(|pointer| all.pointer(pointer)?.as_str());
    texts.find(|text| !text.trim().is_empty()).map(str::to_owned)
}

fn tool(all: &Value) -> Option<Tool> {
    if let Some(output) = text(all, &["/error"]) {
        return (all["is_interrupt"] != true).then_some(Tool::Failed(output));
    }
    match all["tool_name"].as_str()? {
        "ExitPlanMode" => {
            text(all, &["/tool_response/plan", "/tool_input/plan"]).map(Tool::Planned)
        }
        "apply_patch" => {
            let patch = text(all, &["/tool_input/command", "/tool_input/input", "/tool_input"])?;
            let file = |line: &str| {
                PATCHED.iter().find_map(|mark| Some(line.strip_prefix(mark)?.trim().into()))
            };
            Some(Tool::Edited(patch.lines().filter_map(file).collect()))
        }
        "Shell" => {
            let result: Value = serde_json::from_str(all["tool_output"].as_str()?).ok()?;
            let output = text(&result, &["/stderr", "/stdout", "/output"])?;
            (result["exitCode"].as_i64()? != 0).then_some(Tool::Failed(output))
        }
        name if EDITORS.contains(&name) => {
            let keys = ["/tool_input/file_path", "/tool_input/notebook_path", "/tool_input/path"];
            Some(Tool::Edited(vec![text(all, &keys)?.into()]))
        }
        _ => None,
    }
}
