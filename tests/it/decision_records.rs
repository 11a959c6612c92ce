//! `import` of single files, and of architecture decision records.

use crate::harness::{World, column, put};

const NYGARD: &str = "# 2. Keep jobs in Postgres\n\nDate: 2024-03-05\n\n## Status\n\nAccepted\n\n\
    ## Context\n\nJobs were lost on restart.\n\n## Decision\n\nWe will keep jobs in a\n**Postgres** table.\n\n\
    ## Consequences\n\nOne server less.\n";
const MADR: &str = "---\nstatus: accepted\n---\n# Pick a host\n\n## Context and Problem Statement\n\n\
    The shop needs a home.\n\n## Decision Outcome\n\nChosen option: \"Fly\", because\n\n* it is near the users.\n\n\
    ### Consequences\n\n* Good, because cheap.\n";

#[test]
fn the_brief_shows_the_outcome_of_a_record_that_is_in_force() {
    let world = World::new("obsidian");
    let folder = world.cwd.join("docs/adr");
    put(folder.join("0002-jobs.md"), NYGARD);
    put(folder.join("0003-host.md"), MADR);
    put(folder.join("template.md"), MADR.replace("Fly", "{option}"));
    put(folder.join("README.md"), "# Records\n\n## Decision\n\nHow we write them.\n");
    let old = NYGARD
        .replace("Postgres", "Redis")
        .replace("Accepted", "Accepted\n\nSuperseded by [2](0002-jobs.md)");
    put(folder.join("0001-redis.md"), old);
    put(
        folder.join("0004-mongo.md"),
        "# Use Mongo\n\n* **Status:** Rejected\n\n## Decision\n\nWe move all to Mongo.\n",
    );
    world.json(&["import", "docs/adr"]);

    let brief = world.json(&["brief"]);
    assert_eq!(column(&brief["items"], "title"), ["Pick a host", "2. Keep jobs in Postgres"]);
    let text = brief["text"].as_str().unwrap();
    assert!(text.contains(": We will keep jobs in a Postgres table. ("), "{text}");
    assert!(
        text.contains(": Chosen option: \"Fly\", because") && text.contains("near the users"),
        "{text}"
    );
    assert_eq!((world.found(&["Redis"]).len(), world.found(&["Mongo"]).len()), (0, 1));
    let copy = world.read("Imported/adr/0002-jobs.md");
    assert!(
        copy.contains("status: accepted\ndate: 2024-03-05\n") && copy.ends_with(NYGARD),
        "{copy}"
    );
    assert_eq!(world.json(&["import", "docs/adr"])["unchanged"], 6);
}

#[test]
fn a_single_file_goes_where_its_folder_would_put_it() {
    let world = World::new("obsidian");
    put(world.cwd.join("adr/0002-jobs.md"), NYGARD);
    put(world.cwd.join("adr/notes.md"), "Plain notes.\n");
    put(world.cwd.join("adr/plan.pdf"), "%PDF");
    for file in ["adr/0002-jobs.md", "adr/notes.md"] {
        world.json(&["import", file]);
    }
    assert_eq!(world.read("Imported/adr/notes.md"), "Plain notes.\n");
    assert!(world.memory(&["brief"]).ok().out.contains("a Postgres table"));
    world.memory(&["import", "adr/plan.pdf"]).fails(2, "is not markdown");
    assert_eq!(world.json(&["import", "adr"])["unchanged"], 2);
    put(world.cwd.join("adr/notes.md"), "Other notes.\n");
    assert_eq!(world.json(&["import", "adr/notes.md"])["differing"].as_array().unwrap().len(), 1);
}
