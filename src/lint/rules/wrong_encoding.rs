//! A note that is not UTF-8. We read it, but Obsidian garbles it, and saving it there makes that permanent.

use crate::lint::{Finding, Survey};

pub fn check(survey: &Survey) -> Vec<Finding> {
    let others = survey.notes().filter_map(|note| Some((note, note.outline().encoding?.name())));
    others
        .map(|(note, name)| {
            Finding::at(
                &note.path,
                1,
                format!("the file is {name}, and Obsidian reads only UTF-8"),
                "save it as UTF-8",
            )
        })
        .collect()
}
