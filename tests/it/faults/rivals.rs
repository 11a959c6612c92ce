//! Many writers at once: our own processes, and an editor that takes no lock.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::{draw, is_full, size};
use crate::harness::{World, finish, put, snapshot};

fn all_text(folder: &Path) -> String {
    String::from_utf8(snapshot(folder).into_values().flatten().collect()).unwrap()
}

#[test]
fn twenty_adds_to_one_session_are_all_linked_though_one_is_killed() {
    let mut world = World::new("obsidian");
    world.set("AGENT_NOTES_SESSION", "s1");
    let start = |number| {
        let title = format!("Finding n{number}x");
        let mut add = world.command(&["memory", "add", &title, &format!("Body n{number}x.")]);
        add.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let mut children: Vec<_> = (0..20).map(start).collect();
    children[0].wait().unwrap();
    let running = (1..20).find(|&at| children[at].try_wait().unwrap().is_none());
    running.into_iter().for_each(|at| children[at].kill().unwrap());
    let ended: Vec<_> = children.iter_mut().map(|child| child.wait().unwrap()).collect();
    assert!(ended.iter().filter(|status| status.success()).count() >= 19, "{ended:?}");
    world.add(&["Last", "The lock is free."]);
    let (session, index) = (world.read("Sessions/2027-02-09_s1.md"), world.read("Index.md"));
    for (number, status) in ended.iter().enumerate() {
        let stem = format!("2027-02-09_finding-n{number}x");
        let note = fs::read_to_string(world.folder.join(format!("Context/{stem}.md")));
        let has_body =
            note.map(|text| assert!(text.contains(&format!("Body n{number}x.")))).is_ok();
        assert!(has_body || !status.success());
        assert_eq!([session.contains(&stem), index.contains(&stem)], [has_body; 2], "{stem}");
    }
    assert_eq!(fs::read_dir(&world.vault).unwrap().count(), 2, "one project, and our own folder");
}

/// Adds a line as a careful editor does: into a new file, which is renamed over the note if that is
/// unchanged. It has no lock either, so it returns what its rename overwrote unseen.
fn save(note: &Path, line: &str) -> Option<String> {
    let fresh = note.with_file_name(".editor.tmp");
    loop {
        let read = fs::read_to_string(note).unwrap();
        put(&fresh, format!("{read}\n{line}\n"));
        if fs::read_to_string(note).unwrap() == read {
            renameat_with(CWD, &fresh, CWD, note, RenameFlags::EXCHANGE).unwrap();
            let displaced = fs::read_to_string(&fresh).unwrap();
            fs::remove_file(&fresh).unwrap();
            return (displaced != read).then_some(displaced);
        }
    }
}

#[test]
fn many_writers_and_an_editor_lose_nothing() {
    let (writers, writes) = (size(6, 64), size(4, 20));
    let mut world = World::new("wiki");
    world.set("AGENT_NOTES_SESSION", "s1");
    let shared: Vec<PathBuf> = (0..4)
        .map(|number| world.add(&[&format!("Shared {number}"), "Text.", "concept"]))
        .collect();
    let (session, log) = ("wiki/sessions/2027-02-09_s1.md", "wiki/log.md");
    let edited =
        [shared.clone(), vec![world.folder.join(session), world.folder.join(log)]].concat();
    symlink(&world.vault, world.top.join("link")).unwrap();

    // Each write leaves its mark in a page and, if it is an `add`, in the log; a new page also in the session.
    let write = |writer: usize, turn: usize| {
        let (mark, page) = (format!("w{writer}t{turn}x"), format!("Shared {}", turn % 4));
        let kind = draw((writer, turn)) % 4;
        let arguments: &[&str] = match kind {
            0 => &["add", &mark, &mark, "entity"],
            1 => &["add", &page, &mark, "concept"],
            2 => &["edit", &page, "--append", &mark],
            _ => &["edit", &page, "--tags", &mark],
        };
        let mut command = world.command(&[&["memory"], arguments].concat());
        if writer % 2 == 1 {
            command.env("HOME", world.top.join("other-home"));
            command.args(["--mode", "wiki", "--project", "shop", "--vault", "../../link"]);
        }
        (mark, kind, finish(command, b""))
    };
    let (stop, started) = (AtomicBool::new(false), Instant::now());
    let (ran, (saves, overwritten)) = std::thread::scope(|scope| {
        let editor = scope.spawn(|| {
            let (mut saves, mut overwritten) = (0, Vec::new());
            while !stop.load(Relaxed) {
                overwritten.extend(save(&edited[saves % edited.len()], &format!("e{saves}x")));
                saves += 1;
                std::thread::sleep(Duration::from_millis(size(40, 200) as u64));
            }
            (saves, overwritten)
        });
        let turns =
            |writer| move || (0..writes).map(|turn| write(writer, turn)).collect::<Vec<_>>();
        let threads: Vec<_> = (0..writers).map(|writer| scope.spawn(turns(writer))).collect();
        let ran: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        stop.store(true, Relaxed);
        (ran, editor.join().unwrap())
    });

    let pages = ["wiki/concepts", "wiki/entities"].map(|pages| all_text(&world.folder.join(pages)));
    let (pages, session, log) = (pages.concat(), world.read(session), world.read(log));
    let (mut refused, mut adds, mut by_editor) = (0, shared.len(), 0);
    for (mark, kind, ran) in ran.into_iter().flat_map(Result::unwrap) {
        if ran.status != 0 {
            assert!(ran.err.contains("nothing was written"), "{mark}: {}", ran.err);
            refused += 1;
            continue;
        }
        adds += usize::from(kind <= 1);
        for text in [&pages, &session, &log].into_iter().take(if kind == 0 { 3 } else { 1 }) {
            let is_there = text.contains(&mark);
            assert!(
                is_there || overwritten.iter().any(|gone| gone.contains(&mark)),
                "{mark} is lost"
            );
            by_editor += usize::from(!is_there);
        }
    }
    let entries = log.lines().filter(|line| line.starts_with("## ")).count();
    assert!(entries + overwritten.len() >= adds, "{entries} log entries for {adds} adds");
    assert!(refused * 2 < writers * writes, "{refused} writes were refused");
    let (kept, trash) =
        (all_text(&world.folder), all_text(&world.vault.join(".agent-notes/trash")));
    let missing: Vec<_> =
        (0..saves).map(|save| format!("\ne{save}x")).filter(|mark| !kept.contains(mark)).collect();
    assert!(missing.iter().all(|mark| trash.contains(mark)), "saves are lost: {missing:?}");
    println!(
        "rivals: {} writes in {:.0?}, {refused} refused, {by_editor} overwritten by the editor, {entries} log entries for {adds} adds; {saves} saves, {} of them only in the trash",
        writers * writes,
        started.elapsed(),
        missing.len()
    );
}

#[test]
fn a_writer_waits_for_the_lock_until_its_deadline() {
    let world = World::new("obsidian");
    world.add(&["First", "Text."]);
    let lock = File::open(world.vault.join(".agent-notes/lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(world.titles(), ["First"], "reading takes no lock");
    if is_full() {
        world.memory(&["add", "Late", "Text."]).fails(1, "still holds the lock");
    }
    let mut add = world.command(&["memory", "add", "Second", "Text."]);
    let mut waiting = add.stdout(Stdio::null()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(world.titles(), ["First"]);
    drop(lock);
    assert!(waiting.wait().unwrap().success());
    assert_eq!(world.titles(), ["First", "Second"]);
}
