//! Files that stay out of a push, each by itself, because of what they would bring to everyone.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use super::repository::{Blobs, Tree};
use super::round_plan::RoundPlan;
use crate::error::Result;
use crate::note::digest;
use crate::secrets;
use crate::text::{decode, path};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Suspicion {
    Secret,
    ConflictMarkers,
}

pub struct Suspect {
    pub name: String,
    pub line: usize,
    pub suspicion: Suspicion,
}

/// What is suspect in the files that `plan` would push. A line that the remote has already is not:
/// someone has let it through, and holding it back would hide nothing.
pub fn suspects(plan: &RoundPlan, theirs: &Tree, blobs: &mut Blobs) -> Result<Vec<Suspect>> {
    let outgoing = || plan.outgoing.iter().filter_map(|(name, id)| Some((name, id.as_ref()?)));
    blobs.load(outgoing().map(|(_, id)| id))?;
    let found = outgoing().flat_map(|(name, id)| doubtful_lines(name, blobs.get(id)));
    let mut found: Vec<(Suspect, String)> = found.collect();
    if found.is_empty() {
        return Ok(Vec::new());
    }
    // A line may have come from a file that was moved, merged or copied in a conflict.
    let sources = plan.outgoing.keys().chain(plan.conflicts.iter().map(|conflict| &conflict.name));
    let sources: Vec<_> = sources.filter_map(|name| Some((name, &theirs.get(name)?.id))).collect();
    blobs.load(sources.iter().map(|(_, id)| *id))?;
    let shared = sources.iter().flat_map(|(name, id)| doubtful_lines(name, blobs.get(id)));
    let shared: HashSet<String> = shared.map(|(_, text)| text).collect();
    found.retain(|(_, text)| !shared.contains(text));
    found.dedup_by(|(a, _), (b, _)| a.name == b.name && a.suspicion == b.suspicion);
    Ok(found.into_iter().map(|(suspect, _)| suspect).collect())
}

/// Each with a text by which it is known in another version.
fn doubtful_lines(name: &str, bytes: &[u8]) -> Vec<(Suspect, String)> {
    let suspect = |line, suspicion| Suspect { name: name.to_owned(), line, suspicion };
    if secrets::is_credential_file(Path::new(name)) {
        return vec![(suspect(1, Suspicion::Secret), crate::store::hash(bytes).to_string())];
    }
    let text = decode(bytes).0;
    if !path::is_markdown(name) && text.contains('\0') {
        return Vec::new();
    }
    let mut found = Vec::new();
    let clean = secrets::redact(&text);
    if clean.count > 0 {
        let lines = (1..).zip(text.lines().zip(clean.text.lines()));
        for (number, (line, _)) in lines.filter(|(_, (line, clean))| line != clean) {
            found.push((suspect(number, Suspicion::Secret), line.to_owned()));
        }
    }
    if path::is_markdown(name) && text.contains("<<<<<<<") {
        let marker = digest("", bytes).outline.merge_marker;
        found.extend(
            marker.map(|line| {
                (suspect(line, Suspicion::ConflictMarkers), format!("markers in {name}"))
            }),
        );
    }
    found
}
