//! Finished work leaves the brief, and one piece of work appears in it once.

use serde_json::json;

use super::{in_order, lacks};
use crate::harness::{World, put};
use crate::hooks::project;

/// On the branch `cards`, with a plan for it.
fn with_a_plan() -> World {
    let world = project("obsidian");
    world.git(&["checkout", "-qb", "cards"]);
    world.says("plan 'Gift cards' 'Add a table.'");
    world
}

fn commit(world: &World, file: &str) {
    put(world.cwd.join(file), "text");
    world.git(&["add", "."]);
    world.git(&["commit", "-qm", file]);
}

#[test]
fn a_plan_whose_branch_is_merged_or_gone_shrinks_and_then_goes() {
    let endings: [(&[&[&str]], &str); 4] = [
        (&[&["merge", "-q", "--ff-only", "cards"]], "merged"),
        (&[&["merge", "-q", "--no-ff", "-m", "Merge", "cards"]], "merged"),
        (&[&["merge", "-q", "--squash", "cards"], &["commit", "-qm", "Squash"]], "merged"),
        (&[&["branch", "-qD", "cards"]], "gone"),
    ];
    for (commands, word) in endings {
        let mut world = with_a_plan();
        // Commits carry the time of the product's clock.
        world.set("GIT_COMMITTER_DATE", crate::harness::NOW);
        commit(&world, "cards.rs");
        world.git(&["checkout", "-q", "main"]);
        in_order(&world.says("brief"), &["Active plan", "Add a table."]);
        commands.iter().for_each(|command| drop(world.git(command)));
        let text = world.on_day(2).says("brief");
        in_order(&text, &[&format!("- Gift cards (2 days ago, branch cards is {word}) (")]);
        lacks(&text, &["Active plan", "Add a table."]);
        assert_eq!(world.on_day(35).says("brief"), "", "{commands:?}");
        in_order(&world.says("brief --all"), &["Add a table."]);
    }
}

#[test]
fn a_branch_without_commits_and_a_trunk_are_not_finished() {
    let mut world = with_a_plan();
    world.git(&["checkout", "-q", "main"]);
    commit(&world, "other.rs");
    in_order(&world.on_day(60).says("brief"), &["Active plan", "Add a table."]);
    world.says("plan Upgrade 'Bump the compiler.'");
    world.git(&["checkout", "-qb", "later"]);
    in_order(&world.on_day(120).says("brief"), &["Active plan", "Bump the compiler."]);
}

#[test]
fn an_expired_checkpoint_shrinks_and_then_goes() {
    let mut world = project("obsidian");
    world.says("checkpoint Rework --next Decline");
    in_order(&world.on_day(6).says("brief"), &["Rework", "Decline"]);
    let text = world.on_day(8).says("brief");
    in_order(&text, &["- Rework (8 days ago, expired) (Checkpoints/"]);
    lacks(&text, &["Decline"]);
    assert_eq!(world.on_day(35).says("brief"), "");
}

fn compacted_in_mid_work() -> World {
    let world = project("obsidian");
    world.say("add gift cards to the checkout");
    world.edit_file("src/cards.rs");
    world.hook("pre-compact", json!({}));
    world
}

#[test]
fn an_automatic_checkpoint_closes_when_its_session_answers() {
    let world = compacted_in_mid_work();
    world.says("checkpoint 'Tax rules' --next Round --session one");
    let reply = |session: &str| {
        world.hook("stop", json!({"session_id": session, "last_assistant_message": "Cards work."}))
    };
    reply("another");
    assert_eq!(world.gives("resume compaction")["done"], false);
    reply("one");
    assert_eq!(world.gives("resume compaction")["done"], true);
    assert_eq!(world.gives("resume")["title"], "Tax rules");
    assert_eq!(world.failures(), "");
}

#[test]
fn a_session_that_ends_without_an_answer_leaves_its_checkpoint_and_appears_once() {
    let world = compacted_in_mid_work();
    world.hook("session-end", json!({}));
    assert_eq!(world.gives("resume")["done"], false);
    let text = world.says("brief");
    assert_eq!(text.lines().filter(|line| line.starts_with("- ")).count(), 1, "{text}");
    in_order(&text, &["Not answered", "(Checkpoints/", ", Sessions/"]);
}

#[test]
fn the_records_of_one_piece_of_work_share_one_item() {
    let world = project("obsidian");
    world.says("plan 'Gift cards' 'Add a table.'");
    world.says("thread gift-cards --topic 'Gift cards' --summary 'They never expire.'");
    world.says("checkpoint 'Gift card redemption' --next 'Redeem twice.'");
    world.says("add 'Gift cards' 'The table is in.' session");
    world.says("thread caching --summary Aside");
    let text = world.says("brief");
    assert_eq!(text.matches("Gift card").count(), 1, "{text}");
    let line = text.lines().find(|line| line.contains("Gift card")).unwrap();
    in_order(line, &["Redeem twice.", "Add a table.", "never expire.", "table is in."]);
    in_order(&text, &["## Threads\n- caching"]);
}

#[test]
fn records_of_one_branch_are_one_piece_of_work_whatever_they_are_called() {
    let world = with_a_plan();
    world.says("checkpoint 'Half way' --next Redeem");
    let text = world.says("brief");
    in_order(&text, &["- Half way", "Redeem | Its plan, Gift cards", "Add a table."]);
    lacks(&text, &["Active plan"]);
}
