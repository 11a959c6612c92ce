//! The real Claude Code client, against the mock, with nothing but what `install` set up.
//! The client is started only in a network namespace whose one interface is loopback.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::mock::Mock;
use super::project;
use crate::harness::{World, column, finish, put};

const CLIENT: &str = "AGENT_NOTES_TEST_CLAUDE";
const INSIDE: &str = "AGENT_NOTES_TEST_IN_NAMESPACE";

struct Client {
    world: World,
    mock: Mock,
}

impl Client {
    fn installed() -> Self {
        let devices = std::fs::read_to_string("/proc/self/net/dev").unwrap();
        let names: Vec<&str> =
            devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect();
        assert_eq!(names, ["lo"], "the client must not reach a network");
        assert!(Command::new("ip").args(["link", "set", "lo", "up"]).status().unwrap().success());

        let (mut world, mock) = (project("obsidian"), Mock::start());
        let folder = Path::new(crate::harness::binary()).parent().unwrap();
        let temporary = world.top.join("tmp");
        std::fs::create_dir(&temporary).unwrap();
        world
            .set("PATH", &format!("{}:/usr/local/bin:/usr/bin:/bin", folder.display()))
            .set("TMPDIR", temporary.to_str().unwrap())
            .set("SHELL", "/bin/bash")
            .set("ANTHROPIC_API_KEY", "made-up")
            .set("ANTHROPIC_BASE_URL", &mock.url)
            .set("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        world.run(&["install", "--host", "claude", "--yes"]).ok();
        Self { world, mock }
    }

    /// A new conversation in which the model makes `calls`. Returns what the model had seen by its
    /// last turn, and the calls that would have needed the user's approval.
    fn converse(&self, prompt: &str, calls: &[(&str, Value)]) -> (String, Vec<String>) {
        self.mock.will_call(calls);
        let mut command = self.world.program("timeout");
        command.arg("120").arg(std::env::var_os(CLIENT).unwrap());
        command.args(["-p", "--output-format", "json", "--permission-mode", "default"]);
        let result = finish(command, prompt.as_bytes()).ok().json();
        let seen = self.mock.requests().last().unwrap()["messages"].to_string();
        (seen, column(&result["permission_denials"], "tool_input"))
    }
}

fn bash(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

#[test]
#[ignore = "needs the client named by AGENT_NOTES_TEST_CLAUDE, `unshare` and `ip`"]
fn claude_code_has_a_memory_after_install() {
    assert!(std::env::var_os(CLIENT).is_some(), "{CLIENT} names the client's binary");
    if std::env::var_os(INSIDE).is_none() {
        let mut again = Command::new("unshare");
        again.arg(if rustix::process::geteuid().is_root() { "-n" } else { "-rn" });
        again.arg(std::env::current_exe().unwrap()).env(INSIDE, "1");
        again.args([
            "--ignored",
            "--exact",
            "hooks::client::claude_code_has_a_memory_after_install",
        ]);
        assert!(finish(again, b"").ok().out.contains("1 passed"));
        return;
    }
    let client = Client::installed();
    the_brief_and_a_name_reach_the_model(&client);
    ingest_leaves_linked_pages_unasked(&client);
    a_files_note_arrives_before_the_edit(&client);
    a_subagent_gets_a_short_brief(&client);
    a_search_works_over_mcp(&client);
    a_reset_needs_approval(&client);
    the_conversation_is_kept_and_a_backfill_needs_approval(&client);
    assert_eq!(client.world.failures(), "");
}

fn the_brief_and_a_name_reach_the_model(client: &Client) {
    client.world.add(&["Prices are integer cents", "Floats drifted by a cent.", "decision"]);
    let (seen, _) =
        client.converse("My name is Ottilie and my goal is to ship the beta by March.", &[]);
    assert!(seen.contains("# Memory brief") && seen.contains("Floats drifted"), "{seen}");
    let (seen, _) = client.converse("hello", &[]);
    assert!(seen.contains("Ottilie") && seen.contains("ship the beta by March"), "{seen}");
}

fn ingest_leaves_linked_pages_unasked(client: &Client) {
    let world = &client.world;
    put(
        world.cwd.join("refunds.md"),
        "# Refunds\n\nA refund goes back through Paylane within 14 days.\n",
    );
    let store = "agent-notes memory ingest --analysis - --source 'refunds.md' <<'EOF'
title: |-
  Refund policy
summary: |
  How money goes back.
tags: [refunds]
concepts:
  - name: Refund window
    kind: pattern
    body: |
      A refund is made within 14 days.
entities:
  - name: Paylane
    kind: context
    body: |
      The payment provider.
EOF";
    let calls = [
        "agent-notes memory vault",
        "agent-notes memory ingest --scan 'refunds.md' --budget 20000 --page 1",
        "agent-notes memory query 'Refund policy'",
        store,
        "agent-notes memory lint",
    ];
    let (seen, denied) = client.converse("/ingest refunds.md", &calls.map(bash));
    assert_eq!(denied, [""; 0]);
    assert!(seen.contains("# Ingest a source") && seen.contains("back through Paylane"), "{seen}");
    let linked = column(&world.json(&["links", "Refund policy"])["outgoing"], "path").join(" ");
    assert!(linked.contains("refund-window.md") && linked.contains("paylane.md"), "{linked}");
    assert_eq!(world.findings("broken-link"), [""; 0]);
}

fn a_files_note_arrives_before_the_edit(client: &Client) {
    let file = client.world.cwd.join("tax.py");
    put(&file, "RATE = 19\n");
    client.world.git(&["add", "tax.py"]);
    client.world.git(&["commit", "-qm", "Add the rate"]);
    client.world.add(&["Tax rate", "Ask Finance first.", "context", "--files", "tax.py"]);
    let edit = json!({"file_path": file, "old_string": "19", "new_string": "7"});
    let (_, denied) =
        client.converse("hello", &[("Read", json!({"file_path": file})), ("Edit", edit)]);
    // The second request is the one that the model answers with its edit.
    let times = |request: &Value| request["messages"].to_string().matches("Finance first").count();
    assert_eq!(client.mock.requests().iter().map(times).collect::<Vec<_>>(), [0, 1, 1]);
    assert!(denied.len() == 1 && denied[0].contains("old_string"), "no hook approves: {denied:?}");
}

fn a_subagent_gets_a_short_brief(client: &Client) {
    let task =
        json!({"description": "Count", "prompt": "Count the wombats.", "run_in_background": false});
    client.converse("hello", &[("Agent", task)]);
    let seen: Vec<_> = client.mock.requests().iter().map(|it| it["messages"].to_string()).collect();
    let own =
        seen.iter().find(|it| it.contains("the wombats") && !it.contains("tool_use")).unwrap();
    assert!(own.contains("# Memory brief") && own.contains("Prices are integer cents"), "{own}");
    assert!(!own.contains("Ottilie"), "{own}");
}

fn a_search_works_over_mcp(client: &Client) {
    client.world.add(&["Courier", "Parcels leave from dock nineteen.", "context"]);
    let (seen, _) = client.converse("hello", &[]);
    assert!(!seen.contains("dock nineteen"));
    let search = ("mcp__agent-notes__search", json!({"query": "courier"}));
    let (seen, denied) = client.converse("hello", &[search]);
    assert!(denied.is_empty() && seen.contains("dock nineteen"), "{seen}");
}

fn a_reset_needs_approval(client: &Client) {
    let before = client.world.titles();
    let (_, denied) = client.converse("hello", &[bash("agent-notes memory reset --yes")]);
    assert!(denied.len() == 1 && denied[0].contains("reset"));
    assert_eq!(client.world.titles(), before);
}

fn the_conversation_is_kept_and_a_backfill_needs_approval(client: &Client) {
    let world = &client.world;
    world.set_up("hooks.conversation", "true");
    let calls = ["agent-notes memory show okapi", "agent-notes memory backfill --yes"].map(bash);
    let (_, denied) = client.converse("Find the okapi. <private>Zorblat</private>", &calls);
    assert!(denied.len() == 1 && denied[0].contains("backfill"), "{denied:?}");
    let kept = column(&world.json(&["list", "--type", "conversation"])["notes"], "path");
    let [text] = &kept.iter().map(|path| world.read(path)).collect::<Vec<_>>()[..] else {
        panic!("{kept:?}")
    };
    assert!(text.contains("Find the okapi.\n") && text.contains("no note called"), "{text}");
    assert!(!text.contains("Zorblat") && !text.contains("Memory brief"), "{text}");
    assert_eq!(text.matches("\n## Turn").count(), 2, "{text}");
    assert!(!text.contains("backfill"), "a command that never ran did not fail: {text}");
}
