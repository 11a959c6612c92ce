//! The operations under trial, and a machine that can be put back to just before one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::conversations::Transcript;
use crate::harness::{Ran, World, put, snapshot};

pub struct Operation {
    pub name: &'static str,
    mode: &'static str,
    prepare: fn(&World),
    /// After `memory`.
    arguments: &'static [&'static str],
}

const fn operation(
    name: &'static str,
    mode: &'static str,
    prepare: fn(&World),
    arguments: &'static [&'static str],
) -> Operation {
    Operation { name, mode, prepare, arguments }
}

/// A new command that writes gets a row here.
#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    operation("first add", "obsidian", |_| {}, &["add", "Cents", "Store cents.", "decision"]),
    operation("add", "obsidian", notes, &["add", "Retry", "Back off.", "pattern"]),
    operation("add, local", "local", notes, &["add", "Retry", "Back off.", "pattern", "coder"]),
    operation("add, wiki", "wiki", notes, &["add", "Retry", "Back off.", "concept"]),
    operation("edit", "obsidian", notes, &["edit", "Cents", "--body", "# Money\n\nIntegers."]),
    operation("mv", "obsidian", notes, &["mv", "Queue", "Moved/Jobs"]),
    operation("rm", "obsidian", notes, &["rm", "Queue"]),
    operation("reset", "obsidian", notes, &["reset", "--yes"]),
    operation("undo", "obsidian", moved, &["undo"]),
    operation("import", "obsidian", backed_up, &["import", "--replace"]),
    operation("backfill", "obsidian", past_session, &["backfill", "--yes"]),
    operation("lint --fix", "obsidian", mislinked, &["lint", "--fix"]),
    operation("ingest", "wiki", source, &["ingest", "Returns", "30 days.", "Refund", "Stripe", "policy", "--source", "returns.md"]),
    operation("compile", "wiki", ingested, &["compile", "Refund", "--body", "Money goes back to the card that paid.", "--confidence", "medium"]),
    operation("checkpoint", "obsidian", notes, &["checkpoint", "Checkout", "--progress", "Retries are in"]),
    operation("plan", "obsidian", notes, &["plan", "Move to Postgres", "Migrate the schema."]),
    operation("thread", "obsidian", notes, &["thread", "caching", "--summary", "Cache-aside won"]),
    operation("remember", "obsidian", notes, &["remember", "Is learning Rust", "--kind", "goal"]),
    operation("consolidate", "obsidian", fading, &["consolidate", "--yes"]),
    operation("prune", "obsidian", expired, &["prune"]),
    operation("restore", "obsidian", pruned, &["restore", "Alpha"]),
];

/// Notes that link to each other, so that a move rewrites the moved note too.
fn notes(world: &World) {
    world.add(&["Cents", "Store cents.", "decision"]);
    world.add(&["Queue", "Jobs wait in Postgres.", "context"]);
    world.write("Start.md", "# Start\n\nSee [[2027-02-09_queue]].\n");
    let queue = world.folder.join("Context/2027-02-09_queue.md");
    if let Ok(text) = fs::read_to_string(&queue) {
        put(queue, text + "\n[[./2027-02-09_queue#Queue]] and [[../Start]]\n");
    }
}

fn moved(world: &World) {
    notes(world);
    world.json(&["mv", "Queue", "Moved/Jobs"]);
}

fn backed_up(world: &World) {
    notes(world);
    world.write("img/cart.png", [0x89, 0, 0xff]);
    world.json(&["export"]);
    fs::remove_dir_all(world.folder.join("img")).unwrap();
    world.json(&["rm", "Queue"]);
    world.write("Start.md", "Edited since.\n");
}

fn past_session(world: &World) {
    notes(world);
    let mut session = Transcript::new(world, "past", "2027-02-01");
    session.user("Look at the refund webhook").agent("The key was rotated.");
}

fn mislinked(world: &World) {
    notes(world);
    world.write("One.md", "See [[Cents]].\n");
    world.write("Two.md", "See [[Queue]].\n");
}

/// Two notes with these properties, and one that links to both.
fn pair(world: &World, keys: &str) {
    for title in ["Alpha", "Beta"] {
        let text =
            format!("---\n{keys}\ntags: [db]\n---\n\n# {title}\n\n{title} pools are small.\n");
        world.write(format!("Context/{title}.md"), text);
    }
    world.write("Hub.md", "See [[./Context/Alpha]] and [[./Context/Beta]].\n");
    world.json(&["index", "--project", "shop"]);
}

fn fading(world: &World) {
    pair(world, "created_at: 2027-02-09\ntype: context\nstrength: 0.2");
}

fn expired(world: &World) {
    pair(world, "created_at: 2025-02-09\ntype: context");
}

fn pruned(world: &World) {
    expired(world);
    world.json(&["prune"]);
}

fn source(world: &World) {
    world.add(&["Cents", "Store cents.", "concept"]);
    put(world.cwd.join("returns.md"), "# Returns\n\nA refund goes through Stripe.\n");
}

fn ingested(world: &World) {
    source(world);
    world.memory(named("ingest").arguments).ok();
}

pub fn named(name: &str) -> &'static Operation {
    OPERATIONS.iter().find(|operation| operation.name == name).unwrap()
}

/// All that a user can see of a vault.
#[derive(PartialEq)]
pub struct State {
    pub files: BTreeMap<String, Vec<u8>>,
    folders: BTreeSet<PathBuf>,
    /// The operations that `undo` knows.
    history: BTreeSet<PathBuf>,
}

pub struct Stage {
    pub world: World,
    pub arguments: Vec<&'static str>,
    pub root: PathBuf,
    pub before: State,
    pub after: State,
    saved: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Operation {
    pub fn stage(&self) -> Stage {
        self.stage_in(World::new(self.mode))
    }

    pub fn stage_in(&self, mut world: World) -> Stage {
        world.set("AGENT_NOTES_SESSION", "s1");
        (self.prepare)(&world);
        let root = if self.mode == "local" { &world.folder } else { &world.vault }.clone();
        Stage::new(world, root, [&["--no-cache", "memory"], self.arguments].concat(), "")
    }
}

impl Stage {
    /// Runs the command once, with `input` on stdin, to learn what it does to the vault at `root`.
    pub fn new(mut world: World, root: PathBuf, arguments: Vec<&'static str>, input: &str) -> Self {
        // One worker, so that a run makes the same calls in the same threads every time.
        world.set("RAYON_NUM_THREADS", "1");
        let saved = tree(&world.top).into_iter().map(|path| (path.clone(), fs::read(path).ok()));
        let saved = saved.collect();
        let before = state(&world, &root);
        world.pipe(&arguments, input).ok();
        let after = state(&world, &root);
        let changed = after.files.iter().filter(|(path, new)| before.files.get(*path) != Some(new));
        let gone = before.files.keys().filter(|path| !after.files.contains_key(*path));
        assert!(changed.count() + gone.count() > 1, "{arguments:?} spans files");
        let stage = Stage { world, arguments, root, before, after, saved };
        stage.rewind();
        stage
    }

    pub fn rewind(&self) {
        for entry in fs::read_dir(&self.world.top).unwrap() {
            fs::remove_dir_all(entry.unwrap().path()).unwrap();
        }
        for (path, bytes) in &self.saved {
            match bytes {
                Some(bytes) => fs::write(path, bytes).unwrap(),
                None => fs::create_dir(path).unwrap(),
            }
        }
    }

    pub fn state(&self) -> State {
        state(&self.world, &self.root)
    }

    /// Runs a command that takes the lock and changes nothing of its own.
    #[track_caller]
    pub fn recover(&self) -> Ran {
        self.world.run(RECOVER).fails(1, "no operation 999")
    }

    /// Asserts that each file has bytes that some file has before or after, and that no name is new.
    #[track_caller]
    pub fn assert_untorn(&self, case: &str) {
        let sides = [&self.before.files, &self.after.files];
        for (path, bytes) in snapshot(&self.root) {
            assert!(sides.iter().any(|side| side.contains_key(&path)), "{case}: litter {path}");
            let is_whole = sides.iter().any(|side| side.values().any(|known| *known == bytes));
            assert!(is_whole, "{case}: {path} is torn");
        }
    }

    /// Recovers, asserts that the operation is there whole or not at all, and says which.
    #[track_caller]
    pub fn settle(&self, case: &str) -> bool {
        self.assert_untorn(case);
        let said = self.recover().err;
        assert!(!said.contains("something else"), "{case}: {said}");
        let now = self.state();
        let shown = (now.files.keys(), &now.folders, &now.history);
        assert!(now == self.before || now == self.after, "{case}: half done: {shown:#?}");
        let litter = tree(&self.root).into_iter().find(|path| {
            path.parent().is_some_and(|folder| folder.to_string_lossy().contains("/pending-"))
        });
        assert_eq!(litter, None, "{case}");
        now == self.after
    }
}

pub const RECOVER: &[&str] = &["--no-cache", "memory", "undo", "999"];

fn state(world: &World, root: &Path) -> State {
    let is_shown =
        |path: &PathBuf| path.is_dir() && !path.iter().any(|part| part == ".agent-notes");
    let is_entry =
        |path: &PathBuf| path.ends_with("operation.json") && !path.ends_with("new/operation.json");
    State {
        files: snapshot(root),
        folders: tree(root).into_iter().filter(is_shown).collect(),
        history: tree(&world.home).into_iter().filter(is_entry).collect(),
    }
}

/// Every file and folder below `folder`, each folder before what it holds.
pub fn tree(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| [vec![path.clone()], tree(&path)].concat()).collect()
}
