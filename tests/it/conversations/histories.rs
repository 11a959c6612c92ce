//! The histories of Codex 0.177, Gemini CLI 0.72 and OpenCode 1.19. Each holds the same session,
//! with the rows that these clients write around it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::turns;
use crate::harness::{World, put};
use crate::hooks::project;

const TIME: &str = "2027-01-05T14:05:55.821Z";
const ASKED: &str = "Fix the cart total rounding";
const ANSWERED: &str = "The total is rounded now.";
const ERROR: &str = "cat: missing.txt: No such file or directory";
const COMMIT: &str = "git commit -am \"Round the total\"";
const COMMITTED: &str = "[main 907369f] Round the total\n 1 file changed";

fn jsonl(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

#[track_caller]
fn assert_backfilled(world: &World, id: &str) {
    world.json(&["backfill", "--yes"]);
    let text = world.only("conversation");
    assert_eq!(
        turns(&text),
        format!(
            "## Turn 1 (user, 2027-01-05)\n\n{ASKED}\n\n## Turn 2 (agent, 2027-01-05)\n\n\
             Failed:\n```text\n$ cat missing.txt\n{ERROR}\n```\n\n{ANSWERED}\n"
        )
    );
    assert!(text.contains(id));
    let note = world.only("session");
    assert!(note.contains("- Files: total.py\n- Commits: 907369f Round the total\n"), "{note}");
    assert_eq!(world.json(&["backfill"])["new"], 0);
}

#[track_caller]
fn assert_ingested(file: &std::path::Path) {
    let world = project("wiki");
    world.memory(&["ingest", file.to_str().unwrap()]).ok();
    let raw = crate::harness::snapshot(&world.folder.join("raw")).into_values().next().unwrap();
    let raw = String::from_utf8(raw).unwrap();
    assert!(raw.contains(&format!("## User\n\n{ASKED}\n\n## Assistant\n\n{ANSWERED}\n")), "{raw}");
    assert!(!raw.contains("NOT-SAID"), "{raw}");
}

fn codex(world: &World, id: &str, source: Value) -> PathBuf {
    let row =
        |kind: &str, payload: Value| json!({"timestamp": TIME, "type": kind, "payload": payload});
    let message = |role: &str, kind: &str, text: &str| {
        let mut message = json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]});
        message["internal_chat_message_metadata_passthrough"] =
            json!({"content_item_kinds": [kind]});
        row("response_item", message)
    };
    let call = |id: &str, command: &str| {
        let arguments = json!({"cmd": command}).to_string();
        row(
            "response_item",
            json!({"type": "function_call", "name": "exec_command", "arguments": arguments, "call_id": id}),
        )
    };
    let output = |id: &str, code: u8, text: &str| {
        let output = format!(
            "Chunk ID: 9b\nProcess exited with code {code}\nOriginal token count: 11\nOutput:\n{text}\n"
        );
        row(
            "response_item",
            json!({"type": "function_call_output", "call_id": id, "output": output}),
        )
    };
    let ended =
        json!({"type": "CommandExecution", "id": "a", "aggregated_output": ERROR, "exit_code": 1});
    let patch = "*** Begin Patch\n*** Add File: total.py\n+NOT-SAID\n*** End Patch\n";
    let mut summary = message("assistant", "unknown", "NOT-SAID");
    summary["metadata"] = json!({"compaction_output": true});
    let path = world
        .home
        .join(format!(".codex/sessions/2027/01/05/rollout-2027-01-05T14-05-55-{id}.jsonl"));
    let rows = [
        row(
            "session_meta",
            json!({"id": id, "cwd": world.cwd, "source": source, "git": {"branch": "main"}}),
        ),
        message("developer", "hooks.additional_context", "NOT-SAID"),
        message("user", "agents_md.instructions", "NOT-SAID"),
        message("user", "user.text", ASKED),
        row(
            "event_msg",
            json!({"type": "item_completed", "item": {"type": "UserMessage", "content": [{"text": ASKED}]}}),
        ),
        call("a", "cat missing.txt"),
        row("event_msg", json!({"type": "item_completed", "item": ended})),
        output("a", 1, ERROR),
        row(
            "response_item",
            json!({"type": "custom_tool_call", "name": "apply_patch", "input": patch}),
        ),
        call("b", COMMIT),
        output("b", 0, COMMITTED),
        summary,
        row("compacted", json!({"message": "NOT-SAID"})),
        message("assistant", "unknown", ANSWERED),
    ];
    put(&path, jsonl(&rows));
    path
}

#[test]
fn codex_is_read_without_its_subagents() {
    let world = project("obsidian");
    let id = "01a2ad85-c87d-7343-9248-7b0292669575";
    let file = codex(&world, id, json!("exec"));
    codex(
        &world,
        "01a2ad85-d553-7ea2-b0db-e3fa46ef6b41",
        json!({"subagent": {"thread_spawn": {}}}),
    );
    assert_backfilled(&world, id);
    assert_ingested(&file);
}

#[test]
fn gemini_is_read_though_it_repeats_its_rows() {
    let world = project("obsidian");
    let id = "92ccb37f-d2e7-40cf-85e9-7126c1dca002";
    let mut rows = vec![
        json!({"sessionId": id, "projectHash": "41a7", "startTime": TIME, "kind": "main"}),
        json!({"id": "0", "timestamp": TIME, "type": "user", "content": [{"text": "<session_context>\nNOT-SAID\n</session_context>"}]}),
        json!({"id": "1", "timestamp": TIME, "type": "user", "content": [{"text": "NOT-SAID"}],
            "displayContent": [{"text": format!("<hook_context># Memory brief\nNOT-SAID\n</hook_context>\n\n{ASKED}")}]}),
    ];
    let printed = |text: &str| {
        format!("<untrusted_context>\nOutput: {text}\nProcess Group PGID: 16\n</untrusted_context>")
    };
    for (name, args, output) in [
        (
            "run_shell_command",
            json!({"command": "cat missing.txt"}),
            printed(&format!("{ERROR}\nExit Code: 1")),
        ),
        ("write_file", json!({"file_path": "total.py", "content": "NOT-SAID"}), "NOT-SAID".into()),
        ("run_shell_command", json!({"command": COMMIT}), printed(COMMITTED)),
    ] {
        let mut call = json!({"id": rows.len().to_string() + "c", "name": name, "args": args, "status": "scheduled"});
        let row = |call: &Value| json!({"id": call["id"].to_string(), "timestamp": TIME, "type": "gemini", "content": "", "toolCalls": [call]});
        rows.push(row(&call));
        (call["status"], call["result"]) =
            (json!("success"), json!([{"functionResponse": {"response": {"output": output}}}]));
        rows.extend([row(&call), row(&call), json!({"type": "user", "content": call["result"]})]);
    }
    let answer = json!({"id": "9", "timestamp": TIME, "type": "gemini", "content": ANSWERED});
    rows.extend([answer.clone(), answer, json!({"$patch": {"updates": [], "removeIds": ["1"]}})]);
    let file = world.home.join(".gemini/tmp/shop/chats/session-2027-01-05T14-05-92ccb37f.jsonl");
    put(&file, jsonl(&rows));
    put(world.home.join(".gemini/tmp/shop/.project_root"), world.cwd.to_str().unwrap());
    assert_backfilled(&world, id);
    assert_ingested(&file);
}

/// The messages, as `opencode export` prints them.
fn opencode_messages(world: &World) -> Vec<Value> {
    let message = |role: &str, summary: Value, part: Value| json!({"info": {"role": role, "summary": summary, "time": {"created": 1_799_157_955_821_i64}}, "parts": [part]});
    let tool = |name: &str, input: Value, metadata: Value| {
        let state = json!({"status": "completed", "input": input, "output": "NOT-SAID", "metadata": metadata});
        message("assistant", Value::Null, json!({"type": "tool", "tool": name, "state": state}))
    };
    vec![
        message("user", json!({"diffs": []}), json!({"type": "text", "text": ASKED})),
        tool("bash", json!({"command": "cat missing.txt"}), json!({"output": ERROR, "exit": 1})),
        tool(
            "write",
            json!({"filePath": world.cwd.join("total.py"), "content": "NOT-SAID"}),
            json!({}),
        ),
        tool("bash", json!({"command": COMMIT}), json!({"output": COMMITTED, "exit": 0})),
        message("assistant", json!(true), json!({"type": "text", "text": "NOT-SAID"})),
        message(
            "user",
            Value::Null,
            json!({"type": "text", "text": "NOT-SAID", "synthetic": true}),
        ),
        message("assistant", Value::Null, json!({"type": "text", "text": ANSWERED})),
    ]
}

#[test]
fn an_export_of_opencode_is_ingested() {
    let world = World::bare();
    let info = json!({"id": "ses_d527", "projectID": "529c", "directory": world.cwd});
    let file = world.top.join("export.json");
    put(&file, format!("{:#}", json!({"info": info, "messages": opencode_messages(&world)})));
    assert_ingested(&file);
}

#[test]
fn a_database_that_nothing_can_read_is_named_and_passed_over() {
    let mut world = project("obsidian");
    put(world.home.join(".local/share/opencode/opencode.db"), "not a database");
    let said = world.set("PATH", "/nowhere").memory(&["backfill", "--yes"]).ok().err;
    assert!(said.contains("OpenCode is left out") && said.contains("opencode.db"), "{said}");
}

#[test]
#[ignore = "needs sqlite3"]
fn opencode_is_read_from_its_database() {
    let world = project("obsidian");
    let mut sql = format!(
        "CREATE TABLE session (id, parent_id, directory, time_created);
         CREATE TABLE message (id, session_id, time_created, data);
         CREATE TABLE part (id, message_id, session_id, data);
         INSERT INTO session VALUES ('ses_Main', NULL, '{0}', 1), ('ses_Child', 'ses_Main', '{0}', 2),
             ('ses_Other', NULL, '/elsewhere', 3);",
        world.cwd.display()
    );
    for id in ["ses_Main", "ses_Child", "ses_Other"] {
        for (at, message) in opencode_messages(&world).iter().enumerate() {
            let (info, part) = (&message["info"], &message["parts"][0]);
            let time = &info["time"]["created"];
            sql += &format!(
                "INSERT INTO message VALUES ('{id}{at}', '{id}', {time} + {at}, '{info}');
                 INSERT INTO part VALUES ('a', '{id}{at}', '{id}', '{part}'), ('b', '{id}{at}', '{id}', 'damaged');"
            );
        }
    }
    let database = world.home.join(".local/share/opencode/opencode.db");
    put(&database, "");
    assert!(world.program("sqlite3").arg(database).arg(sql).status().unwrap().success());
    assert_backfilled(&world, "ses_Main");
}
