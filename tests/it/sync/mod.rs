//! `memory sync`, between machines that share a bare repository.

mod accidents;
mod guards;
mod lines;
mod merging;
mod moving;
mod recovery;
mod trial;

use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{World, put};

/// A bare repository, and a directory in which to work on it with plain git.
struct Hub {
    world: World,
    url: String,
}

impl Hub {
    fn new() -> Self {
        let world = World::bare();
        let url = world.top.join("notes.git").to_str().unwrap().to_owned();
        world.git(&["init", "-q", "--bare", &url]);
        Self { world, url }
    }

    /// A machine that has shared the project, or joined it.
    fn member(&self, mode: &str) -> World {
        let world = machine(mode);
        world.json(&["sync", "--remote", &self.url, "--yes"]);
        world
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.world.git(&[&["--git-dir", &self.url], arguments].concat())
    }

    fn files(&self) -> Vec<String> {
        let listed = self.git(&["ls-tree", "-r", "-z", "--name-only", "main"]);
        listed.split_terminator('\0').map(str::to_owned).collect()
    }

    /// Every line that was ever committed.
    fn history(&self) -> String {
        self.git(&["log", "-p", "--all"])
    }
}

fn machine(mode: &str) -> World {
    let world = World::new(mode);
    put(world.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
    world
}

/// Two members who both have `Plan.md` with this text.
fn pair(text: &str) -> (Hub, World, World) {
    let hub = Hub::new();
    let first = hub.member("obsidian");
    first.write("Plan.md", text);
    sync(&first);
    let second = hub.member("obsidian");
    (hub, first, second)
}

#[track_caller]
fn sync(world: &World) -> Value {
    world.json(&["sync"])
}

fn state(world: &World) -> PathBuf {
    world.home.join(".local/state/agent-notes/sync")
}

#[cfg(unix)]
fn script(path: impl AsRef<std::path::Path>, body: &str) {
    use std::os::unix::fs::PermissionsExt;
    put(&path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}
