//! A kill at every step of the writers that are more than one command with one commit: `sync`, the
//! hooks and the MCP server. Each commit is whole or absent, and a second run doubles nothing.

use std::os::unix::fs::PermissionsExt;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::operations::{Stage, State};
use super::sample;
use super::strace::{self, Call};
use crate::harness::{NOW, World, finish, put, snapshot};

struct Service {
    name: &'static str,
    arguments: &'static [&'static str],
    /// Makes the machine ready, and gives what goes to stdin.
    prepare: fn(&World) -> String,
}

#[rustfmt::skip]
const SERVICES: &[Service] = &[
    Service { name: "sync", arguments: &["memory", "sync"], prepare: both_sides_changed },
    Service { name: "a capture", arguments: &["hook", "prompt"], prepare: prompt },
    Service { name: "an approved plan", arguments: &["hook", "tool"], prepare: plan },
    Service { name: "a compaction", arguments: &["hook", "pre-compact"], prepare: turn },
    Service { name: "a session's end", arguments: &["hook", "session-end"], prepare: turn },
    Service { name: "MCP's write", arguments: &["mcp"], prepare: write },
    Service { name: "MCP's checkpoint", arguments: &["mcp"], prepare: checkpoint },
];

fn hub(world: &World) -> String {
    world.top.join("notes.git").to_str().unwrap().to_owned()
}

/// A teammate has moved a note and added to two. This machine has the same lines to add, and a link to mend.
fn both_sides_changed(world: &World) -> String {
    world.git(&["init", "-q", "--bare", &hub(world)]);
    let teammate = World::new("obsidian");
    for title in ["Queue", "Plan"] {
        world.add(&[title, "- start"]);
    }
    for member in [world, &teammate] {
        put(member.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
        member.json(&["sync", "--remote", &hub(world), "--yes"]);
    }
    for (member, name) in [(world, "ours"), (&teammate, "theirs")] {
        member.json(&[
            "edit",
            "Queue",
            "--append",
            &format!("- {name}\n- checked"),
            "--tags",
            name,
        ]);
        member.json(&["edit", "Plan", "--append", "- checked"]);
    }
    world.add(&["Worker", "Reads the [[Queue]]."]);
    teammate.json(&["mv", "Queue", "Moved/Jobs"]);
    teammate.json(&["sync"]);
    String::new()
}

fn payload(world: &World, mut fields: Value) -> String {
    if !world.folder.exists() {
        world.json(&["init"]);
    }
    fields["session_id"] = "s1".into();
    fields.to_string()
}

fn prompt(world: &World) -> String {
    payload(world, json!({"prompt": "We decided to host the shop on Fly."}))
}

fn plan(world: &World) -> String {
    let plan = json!({"plan": "# Gift cards\n\n1. Add a table.\n"});
    payload(world, json!({"tool_name": "ExitPlanMode", "tool_response": plan}))
}

fn turn(world: &World) -> String {
    let edit =
        json!({"tool_name": "Edit", "tool_input": {"file_path": world.cwd.join("cards.rs")}});
    for (event, fields) in [
        ("prompt", json!({"prompt": "add gift cards to the checkout"})),
        ("tool", edit),
        ("stop", json!({"last_assistant_message": "The table is in; redemption is left."})),
    ] {
        world.pipe(&["hook", event], payload(world, fields)).ok();
    }
    payload(world, json!({}))
}

fn tool_call(world: &World, name: &str, arguments: Value) -> String {
    world.add(&["Cents", "Store cents."]);
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}}),
    ];
    messages.map(|message| format!("{message}\n")).concat()
}

fn write(world: &World) -> String {
    tool_call(world, "write", json!({"title": "Retry", "body": "Back off.", "related": ["Cents"]}))
}

fn checkpoint(world: &World) -> String {
    tool_call(
        world,
        "checkpoint",
        json!({"action": "save", "title": "Checkout", "progress": "Retries are in"}),
    )
}

/// A stage, with what goes to stdin and the files that the remote has afterwards.
struct Trial {
    stage: Stage,
    input: String,
    remote: String,
}

impl Trial {
    fn of(service: &Service) -> Self {
        let mut world = World::new("obsidian");
        // A commit's id reaches the undo history, which must be the same in every run.
        world.set("GIT_AUTHOR_DATE", NOW).set("GIT_COMMITTER_DATE", NOW);
        let (input, root) = ((service.prepare)(&world), world.vault.clone());
        let stage = Stage::new(world, root, [&["--no-cache"], service.arguments].concat(), &input);
        stage.world.pipe(&stage.arguments, &input).ok();
        let remote = remote_files(&stage.world);
        stage.rewind();
        Self { stage, input, remote }
    }

    /// Git is not traced. A kill between two of its runs is a trial of its own.
    fn options(more: Vec<String>) -> Vec<String> {
        [vec!["--detach-on=execve".to_owned()], more].concat()
    }

    /// What the vault holds once a kill at `call` has been recovered from.
    fn kill_at(&self, call: &Call) -> State {
        let Self { stage, input, .. } = self;
        stage.rewind();
        let options = Self::options(call.inject("signal=KILL", false));
        let (ran, is_met) = strace::attempt_with(&stage.world, &stage.arguments, input, &options);
        assert!(is_met, "never reached: {}\n{}", call.line, ran.err);
        assert!(!stage.recover().err.contains("something else"), "{}", call.line);
        stage.state()
    }

    #[track_caller]
    fn run_again(&self, case: &str) {
        let Self { stage, input, remote } = self;
        stage.world.pipe(&stage.arguments, input).ok();
        let files = snapshot(&stage.root);
        // A hook marks its work as done before it writes, so it may leave it undone, but never does it twice.
        assert!(
            files.keys().all(|file| stage.after.files.contains_key(file)),
            "{case}: {:?}",
            files.keys()
        );
        assert!(stage.arguments.contains(&"hook") || files == stage.after.files, "{case}");
        assert_eq!(remote_files(&stage.world), *remote, "{case}");
    }
}

fn remote_files(world: &World) -> String {
    let is_shared = world.top.join("notes.git").exists();
    if is_shared {
        world.git(&["--git-dir", &hub(world), "ls-tree", "-r", "main"])
    } else {
        String::new()
    }
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_step_of_sync_a_hook_or_mcp_leaves_whole_commits() {
    let run = |service: &Service| {
        let trial = Trial::of(service);
        let Trial { stage, input, .. } = &trial;
        let calls =
            strace::calls_with(&stage.world, &stage.arguments, input, &Trial::options(Vec::new()));
        // The state before each commit, and after the last.
        let commits = calls.iter().filter(|call| call.is_commit());
        let states: Vec<State> = commits.map(|commit| trial.kill_at(commit)).collect();
        assert!(states[0] == stage.before, "{}", service.name);
        let cases = sample(calls.iter().enumerate().collect(), 2, service.name);
        for (at, call) in &cases {
            let case = format!("{}, killed at {}", service.name, call.line);
            let done = calls[..*at].iter().filter(|call| call.is_commit()).count();
            assert!(
                trial.kill_at(call) == *states.get(done).unwrap_or(&stage.after),
                "{case}: half done"
            );
            // After its last commit, the same call to MCP is a new request: a second checkpoint, say.
            if done < states.len() || service.arguments != ["mcp"] {
                trial.run_again(&case);
            }
        }
        cases.len()
    };
    let cases: usize = SERVICES.par_iter().map(run).sum();
    println!("kill at every step: {cases} cases in {} runs of sync, hooks and MCP", SERVICES.len());
}

#[test]
fn a_sync_that_is_killed_before_any_run_of_git_loses_and_doubles_nothing() {
    let trial = Trial::of(&SERVICES[0]);
    let (world, folder) = (&trial.stage.world, tempfile::tempdir().unwrap());
    let plan = &trial.stage.after.files["shop/Context/2027-02-09_plan.md"];
    assert!(str::from_utf8(plan).unwrap().contains("- start\n- checked\n- checked\n"));
    let (shim, count, path) =
        (folder.path().join("git"), folder.path().join("count"), &world.variables["PATH"]);
    let script = format!(
        "#!/bin/sh\nPATH='{path}'\necho >> {count:?}\n\
         [ $(wc -l < {count:?}) -eq $FATAL ] && {{ kill -9 $PPID; exit 1; }}\nexec git \"$@\"\n"
    );
    put(&shim, script);
    std::fs::set_permissions(&shim, std::fs::Permissions::from_mode(0o755)).unwrap();
    let run = |fatal: usize| {
        trial.stage.rewind();
        put(&count, "");
        let mut sync = world.command(&trial.stage.arguments);
        sync.env("PATH", format!("{}:{path}", folder.path().display()))
            .env("FATAL", fatal.to_string());
        finish(sync, b"").status
    };
    assert_eq!(run(0), 0);
    let all = std::fs::read_to_string(&count).unwrap().lines().count();
    // The last ones record the base and push.
    let cases: Vec<usize> = (1..=all).rev().take(super::size(5, all)).collect();
    for &fatal in &cases {
        assert_eq!(run(fatal), -1);
        trial.run_again(&format!("killed before git ran for the {fatal}th time"));
    }
    println!("sync killed before a run of git: {} cases", cases.len());
}
