//! Types and lifetimes, checkpoints, plans, threads, people and the brief.

mod brief;
pub mod coverage;
mod finished;
mod library;
mod looking_back;
mod people;
mod threads;
mod types;
mod work;

use crate::harness::World;

const MODES: [&str; 3] = ["local", "obsidian", "wiki"];

impl World {
    /// The stdout of a `memory` command that must succeed, written as in a shell.
    #[track_caller]
    fn says(&self, line: &str) -> String {
        self.tries(line).ok().out
    }

    fn tries(&self, line: &str) -> crate::harness::Ran {
        let words = shell_words::split(line).unwrap();
        self.memory(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[track_caller]
    fn gives(&self, line: &str) -> serde_json::Value {
        self.tries(&format!("--json {line}")).ok().json()
    }

    /// Sets the clock to this many days after its start.
    fn on_day(&mut self, day: i64) -> &mut Self {
        let start: jiff::Timestamp = crate::harness::NOW.parse().unwrap();
        let time = jiff::Timestamp::from_second(start.as_second() + day * 86_400).unwrap();
        self.set("AGENT_NOTES_NOW", &time.to_string())
    }
}

/// Asserts that `text` holds each of `parts`, in this order.
#[track_caller]
fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} at its place in:\n{text}")).1
    });
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in:\n{text}"));
}

const EVERY_COMMAND: [&str; 17] = [
    "add 'Pool size' 'Ten is enough.' lesson",
    "add 'Socket hang up' 'Retry it.' error",
    "add 'Ship it' 'Done.' task",
    "add 'Ship it' 'A good day.' summary",
    "add 'Use tabs' '' preference",
    "checkpoint 'Checkout rework' --plan 'Mind the pool size' --file 'a.rs=new' --next 'Test it'",
    "checkpoint 'Checkout rework' --progress '```open fence' --next 'Ship it'",
    "plan 'Checkout rework' 'Change the pool size.'",
    "plan --note 'Checkout rework is half done'",
    "thread caching --summary 'About caching' --preference 'Never use tabs' --related 'Pool size'",
    "thread caching --summary 'More' --point 'One' --shift 'Two'",
    "thread search --summary 'Postgres is enough' --related caching",
    "remember 'Likes [[wikilinks]] and the pool size'",
    "remember 'Is called Bob' --user bob",
    "profile --set name=Ann",
    "plan --done",
    "checkpoint checkout --done",
];

#[test]
fn a_vault_written_by_every_command_passes_lint() {
    for mode in MODES {
        for session in ["", "abc123"] {
            let mut world = World::new(mode);
            world.set("AGENT_NOTES_SESSION", session);
            EVERY_COMMAND.iter().for_each(|line| drop(world.says(line)));
            assert_eq!(world.findings(""), [""; 0], "{mode} {session}");
            for folder in ["Checkpoints", "Threads", "Preferences", "People"] {
                assert!(world.folder.join(folder).is_dir(), "{mode} {folder}");
            }
        }
    }
}

#[test]
fn no_command_stores_a_secret() {
    let world = World::new("wiki");
    for line in [
        "checkpoint 'S' --plan 'S' --progress 'S' --file 'a=S' --decision 'S' --context 'S' --next 'S'",
        "plan 'S' 'S' --note 'S'",
        "thread t --topic 'S' --summary 'S' --point 'S' --shift 'S' --preference 'S'",
        "remember 'S' --kind 'S' --persona 'S'",
        "profile --set 'role=S' --set 'S'",
        "add T B lesson --entity 'S'",
    ] {
        let ran = world.tries(&line.replace("S'", "DB_PASSWORD=tulip-4471'")).ok();
        assert!(ran.err.contains("redacted"), "{line}");
    }
    for (path, bytes) in crate::harness::snapshot(&world.top) {
        lacks(&(path + &String::from_utf8_lossy(&bytes)), &["tulip"]);
    }
}

#[test]
fn local_mode_keeps_work_and_people_to_their_project() {
    let mut world = World::bare();
    EVERY_COMMAND[..15].iter().for_each(|line| drop(world.says(line)));
    world.cd("code/blog");
    assert_eq!([world.says("recall"), world.says("plan"), world.says("thread")], ["", "", ""]);
    world.tries("resume checkout").fails(1, "no checkpoint");
    lacks(&(world.says("brief") + &world.says("list")), &["Checkout", "caching", "wikilinks"]);
    in_order(&world.says("brief"), &["name: Ann", "Never use tabs", "Pool size"]);
    world.says("thread caching --summary 'For the blog'");
    assert_eq!(world.gives("thread caching")["sessions"], 1);
    assert_eq!(world.cd("code/shop").gives("thread caching")["sessions"], 2);
}
