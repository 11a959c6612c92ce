//! What `read` says of a note's links, so that a model can follow them without a tool of its own.

use crate::ops::links;
use crate::text::distinct;

/// Each way. A hub may have thousands.
const MOST: usize = 30;

/// Empty for a note without links.
pub fn of(links: &links::Report) -> String {
    let outgoing = links.outgoing.iter().filter(|link| link.path.as_ref() != Some(&links.path));
    let outgoing = outgoing.map(|link| match &link.path {
        Some(path) => path.display().to_string(),
        None => format!("{} (no such note)", link.target),
    });
    let incoming = links.incoming.iter().filter(|link| link.path != links.path);
    let incoming = incoming.map(|link| link.path.display().to_string());
    list("links to", distinct(outgoing)) + &list("linked from", distinct(incoming))
}

fn list(label: &str, mut items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    if items.len() > MOST {
        let more = items.len() - MOST;
        items.truncate(MOST);
        items.push(format!("and {more} more"));
    }
    format!("--- {label} ---\n{}\n", items.join("\n"))
}
