//! What happens between a crash and the next command, and between two steps of one commit.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use super::operations::{RECOVER, Stage, named, tree};
use super::strace::{self, Call};
use crate::harness::{World, put, snapshot};

fn calls(stage: &Stage) -> Vec<Call> {
    stage.rewind();
    let calls = strace::calls(&stage.world, &stage.arguments);
    stage.rewind();
    calls
}

fn commit(stage: &Stage) -> Call {
    calls(stage).into_iter().find(Call::is_commit).unwrap()
}

/// Leaves every step applied, and none committed.
fn crash(stage: &Stage) {
    strace::run(&stage.world, &stage.arguments, &commit(stage).inject("signal=KILL", false));
    assert!(snapshot(&stage.root) == stage.after.files);
}

fn trash(stage: &Stage) -> String {
    let files = snapshot(&stage.root.join(".agent-notes/trash"));
    String::from_utf8(files.into_values().flatten().collect()).unwrap()
}

fn cents(stage: &Stage) -> PathBuf {
    stage.world.folder.join("Decisions/2027-02-09_cents.md")
}

#[test]
#[ignore = "needs strace"]
fn recovery_works_by_another_path_another_home_and_dir() {
    // Obsidian's root is above the vault, which a symlink to the vault hides.
    let mut world = World::bare();
    put(world.top.join("vault/.obsidian/app.json"), "{}");
    world.vault = world.top.join("vault/memory");
    world.folder = world.vault.join("shop");
    fs::create_dir(&world.vault).unwrap();
    let vault = world.vault.to_str().unwrap().to_owned();
    world.set("AGENT_NOTES_MODE", "obsidian").set("AGENT_NOTES_VAULT", &vault);
    let stage = named("mv").stage_in(world);
    let links = tempfile::tempdir().unwrap();
    let link = |name: &str, target: &PathBuf| {
        symlink(target, links.path().join(name)).unwrap();
        links.path().join(name).to_str().unwrap().to_owned()
    };
    let folder = &stage.world.folder;
    for way in [
        ["--vault", &link("vault", &stage.root)],
        ["--dir", folder.to_str().unwrap()],
        ["--dir", folder.join("Decisions").to_str().unwrap()],
        ["--dir", &link("project", folder)],
    ] {
        crash(&stage);
        let mut command = stage.world.command(&[&way, RECOVER].concat());
        command.env("HOME", links.path().join("home"));
        crate::harness::finish(command, b"").fails(1, "rolled back");
        assert!(stage.state() == stage.before, "{way:?}");
    }
    crash(&stage);
    let moved = stage.world.top.join("moved");
    fs::rename(&stage.root, &moved).unwrap();
    let way = ["--vault", moved.to_str().unwrap()];
    stage.world.run(&[&way, RECOVER].concat()).fails(1, "rolled back");
    assert!(snapshot(&moved) == stage.before.files);
}

#[test]
#[ignore = "needs strace"]
fn an_edit_since_the_crash_stays_and_the_text_it_displaced_goes_to_the_trash() {
    let stage = named("edit").stage();
    crash(&stage);
    put(cents(&stage), "Typed since.");
    assert!(stage.recover().err.contains("its other version is in"));
    assert_eq!(stage.world.read(cents(&stage)), "Typed since.");
    assert!(trash(&stage).contains("Store cents."));
}

#[test]
#[ignore = "needs strace"]
fn a_move_is_taken_back_with_its_edit_even_if_its_folder_is_gone() {
    let stage = named("mv").stage();
    crash(&stage);
    stage.world.write("Moved/Jobs.md", "Typed since.");
    fs::remove_dir(stage.world.folder.join("Context")).unwrap();
    stage.recover();
    assert_eq!(stage.world.read("Context/2027-02-09_queue.md"), "Typed since.");
}

#[test]
#[ignore = "needs strace"]
fn a_half_made_project_folder_stays_the_projects() {
    let stage = named("first add").stage();
    crash(&stage);
    put(cents(&stage), "# Typed since\n");
    stage.world.add(&["Next", "Text."]);
    assert!(stage.world.titles().contains(&"Typed since".to_owned()));
}

#[test]
#[ignore = "needs strace"]
fn a_damaged_list_of_steps_costs_no_text() {
    let stage = named("edit").stage();
    crash(&stage);
    put(tree(&stage.root).into_iter().find(|file| file.ends_with("plan.json")).unwrap(), "noise");
    assert!(stage.recover().err.contains("damaged"));
    assert!(trash(&stage).contains("Store cents."));
}

#[test]
#[ignore = "needs strace"]
fn a_disk_that_stays_broken_is_rolled_back_once_it_is_mended() {
    let stage = named("mv").stage();
    let faults = ["-einject=renameat2:error=EROFS:when=3+".to_owned()];
    strace::run(&stage.world, &stage.arguments, &faults).fails(1, "the next command that writes");
    assert!(!stage.settle("read-only midway"));
}

#[test]
#[ignore = "needs strace"]
fn a_folder_on_another_file_system_is_refused_with_the_reason() {
    let stage = named("add").stage();
    let rename = calls(&stage).into_iter().rfind(|call| call.name == "renameat2").unwrap();
    strace::run(&stage.world, &stage.arguments, &rename.inject("error=EXDEV", true))
        .fails(1, "one file system");
    assert!(stage.state() == stage.before);
}

#[test]
#[ignore = "needs strace"]
fn a_killed_export_can_be_run_again() {
    let stage = named("add").stage();
    let export = ["--no-cache", "memory", "export", "../../backup"];
    let fault = ["-einject=?rename,?renameat,renameat2:signal=KILL".to_owned()];
    strace::run(&stage.world, &export, &fault);
    assert_eq!(snapshot(&stage.world.top.join("backup")).len(), 1);
    stage.world.run(&export).ok();
}

/// Holds `edit --append` still after each of its steps, while an editor saves the same note.
#[test]
#[ignore = "needs strace"]
fn a_save_at_any_step_of_a_commit_is_kept() {
    let mut stage = named("edit").stage();
    stage.arguments = vec!["--no-cache", "memory", "edit", "Cents", "--append", "Ours."];
    let (note, steps) = (cents(&stage), calls(&stage));
    let commit = steps.iter().position(Call::is_commit).unwrap();
    let ways = ["by a rename", "in place", "through a descriptor opened before the command"];
    let cases = (0..steps.len()).flat_map(|at| ways.map(|way| (at, way)));
    let cases = super::sample(cases.collect(), 9, "save");
    let (mut in_note, mut in_trash, mut later) = (0, 0, 0);
    for &(at, way) in &cases {
        stage.rewind();
        let mut early = File::options().append(true).open(&note).unwrap();
        let save = || {
            let text = fs::read_to_string(&note).unwrap() + "Theirs.\n";
            match way {
                "by a rename" => {
                    put(note.with_extension("tmp"), text);
                    fs::rename(note.with_extension("tmp"), &note).unwrap();
                }
                "in place" => put(&note, text),
                _ => early.write_all(b"Theirs.\n").unwrap(),
            }
        };
        let ran = strace::pause(&stage.world, &stage.arguments, &steps[at], save).ok();
        let (text, case) = (stage.world.read(&note), format!("{way} after {}", steps[at].line));
        assert_eq!(text.matches("Ours.").count(), 1, "{case}");
        if text.contains("Theirs.") {
            in_note += 1;
            continue;
        }
        assert!(way == ways[2] && at >= commit, "{case}: not in the note");
        if trash(&stage).contains("Theirs.") {
            assert!(ran.err.contains("its other version is in"), "{case}");
            in_trash += 1;
        } else {
            assert!(stage.recover().err.contains("its other version is in"), "{case}: lost");
            assert!(trash(&stage).contains("Theirs."), "{case}: lost");
            later += 1;
        }
    }
    println!(
        "saves at every step: {} cases, {in_note} in the note, {in_trash} in the trash at once, {later} after the next command",
        cases.len()
    );
}
