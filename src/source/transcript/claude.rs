//! Claude Code: `projects/DIRECTORY/SESSION.jsonl`, with a row for each message.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::rows::{Rows, find_in_opening, items, jsonl_stem, listing, text_of};
use super::{Act, PastSession};
use crate::note::Speaker;

/// How the client opens a session that carries out an approved plan, and what it adds at the end.
const PLAN_OPENING: &str = "Implement the following plan:";
const PLAN_CLOSING: &str = "If you need specific details from before exiting plan mode";
/// The result of a call that the user refused, which may go on with what they typed instead.
const REFUSED: &str = "The user doesn't want to ";
const TYPED_INSTEAD: &str = "the user said:\n";

/// Other results that come from the client, which never ran the command or stopped it.
const NOT_RUN: [&str; 5] = [
    "<tool_use_error>",
    "[Request interrupted",
    "Claude requested permissions",
    "Permission to use",
    "This command requires approval",
];

/// The sessions in the client's `folder`. If one does not say where it ran, the name of its folder
/// may tell that it is one of `directories`.
pub fn sessions(folder: &Path, directories: &[PathBuf]) -> Vec<PastSession> {
    let mut found = Vec::new();
    for project in listing(&folder.join("projects")) {
        let named = directories.iter().find(|directory| project.ends_with(folder_name(directory)));
        for transcript in listing(&project) {
            let Some(id) = jsonl_stem(&transcript).filter(|id| !id.starts_with("agent-")) else {
                continue;
            };
            let said = find_in_opening(&transcript, |row| row["cwd"].as_str().map(PathBuf::from));
            if let Some(directory) = said.or_else(|| named.cloned()) {
                found.push(PastSession { id: id.to_owned(), directory, transcript });
            }
        }
    }
    found
}

fn folder_name(directory: &Path) -> String {
    directory.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

pub(super) fn read_row(row: &Value, rows: &mut Rows) {
    let speaker = match row["type"].as_str() {
        Some("user") => Speaker::User,
        Some("assistant") => Speaker::Agent,
        _ => return,
    };
    let is_hosts =
        ["isMeta", "isCompactSummary", "isApiErrorMessage"].iter().any(|mark| row[mark] == true)
            || row["message"]["model"] == "<synthetic>";
    let is_subagents = row["isSidechain"] == true && !rows.with_subagents;
    if is_hosts || is_subagents {
        return;
    }
    rows.locate(&row["timestamp"], &row["cwd"]);
    rows.on_branch(&row["gitBranch"]);
    let content = &row["message"]["content"];
    let has_text = content.is_string() || items(content).iter().any(|it| it["type"] == "text");
    if has_text && !rows.is_new(&row["uuid"]) {
        return;
    }
    if let Some(text) = content.as_str() {
        read_text(speaker, text, rows);
    }
    for block in items(content) {
        match block["type"].as_str() {
            Some("text") => read_text(speaker, block["text"].as_str().unwrap_or_default(), rows),
            Some("tool_use") => read_call(block, rows),
            Some("tool_result") => read_result(block, rows),
            _ => {}
        }
    }
}

fn read_text(speaker: Speaker, text: &str, rows: &mut Rows) {
    match text.strip_prefix(PLAN_OPENING).filter(|_| speaker == Speaker::User) {
        Some(plan) => rows.add(Act::Planned(plan.split(PLAN_CLOSING).take(1).collect())),
        None if speaker == Speaker::Agent && is_clients_reply(text) => {}
        None => rows.said(speaker, text),
    }
}

/// The client writes these in the agent's name, and does not mark them in every version.
fn is_clients_reply(text: &str) -> bool {
    text == "No response requested." || text.starts_with("API Error: ")
}

fn read_call(call: &Value, rows: &mut Rows) {
    let input = &call["input"];
    match (call["name"].as_str().unwrap_or_default(), input["command"].as_str()) {
        ("Bash" | "PowerShell", Some(command)) => rows.started(&call["id"], command),
        ("Edit" | "MultiEdit" | "Write", _) => rows.edited(&input["file_path"]),
        ("NotebookEdit", _) => rows.edited(&input["notebook_path"]),
        ("ExitPlanMode", _) if input["plan"].is_string() => {
            rows.add(Act::Planned(text_of(&input["plan"])));
        }
        _ => rows.add(Act::Worked),
    }
}

fn read_result(result: &Value, rows: &mut Rows) {
    let command = rows.ended(&result["tool_use_id"]);
    let has_failed = result["is_error"] == true;
    if command.is_none() && !has_failed {
        return;
    }
    let output = text_of(&result["content"]);
    if has_failed && output.starts_with(REFUSED) {
        if let Some((_, typed)) = output.split_once(TYPED_INSTEAD) {
            rows.said(Speaker::User, typed);
        }
    } else if let Some(command) = command
        && !NOT_RUN.iter().any(|notice| output.starts_with(notice))
    {
        rows.ran(&command, &output, has_failed);
    }
}
