//! Staleness, conflicts, ratings, merging and archiving.

mod archive;
mod change_of_mind;
mod merging;
mod staleness;
mod truth;
mod year;

use crate::harness::World;

/// Sets the clock to `days` after the usual time.
fn travel(world: &mut World, days: i64) {
    let start: jiff::Timestamp = crate::harness::NOW.parse().unwrap();
    world
        .set("AGENT_NOTES_NOW", &(start + jiff::SignedDuration::from_hours(24 * days)).to_string());
}

/// Writes a note of today at `FOLDER/TITLE.md`, with more `keys` in its frontmatter.
fn note(world: &World, place: &str, kind: &str, keys: &str, body: &str) {
    // Without our catalog, a folder that holds notes is not taken for the project's.
    if !world.folder.exists() {
        world.memory(&["index"]).ok();
    }
    let (now, title) = (crate::harness::NOW, place.rsplit('/').next().unwrap());
    let text =
        format!("---\ncreated_at: {now}\ntype: {kind}\n{keys}\n---\n\n# {title}\n\n{body}\n");
    world.write(format!("{place}.md"), text);
}

/// The files that the links of a note open.
fn outgoing(world: &World, name: &str) -> Vec<String> {
    let links = world.json(&["links", name]);
    links["outgoing"].as_array().unwrap().iter().map(|link| world.short(&link["path"])).collect()
}
