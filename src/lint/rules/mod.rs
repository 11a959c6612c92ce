//! The rules. Each file's opening comment says what it checks and why.

mod ambiguous_link;
mod bad_citation;
mod broken_anchor;
mod broken_link;
pub(super) mod changed_source;
mod duplicate_title;
mod edited_raw;
mod invalid_frontmatter;
mod missing_cross_reference;
mod orphan;
mod outdated_source;
mod stale_index;
mod stale_note;
mod stub;
mod sync_conflict;
mod unprocessed_source;
mod wrong_encoding;

use super::Rule;
use crate::config::Severity::{Error, Hint, Warning};

pub const RULES: &[Rule] = &[
    Rule { name: "broken-link", severity: Warning, check: broken_link::check },
    Rule { name: "broken-anchor", severity: Warning, check: broken_anchor::check },
    Rule { name: "ambiguous-link", severity: Warning, check: ambiguous_link::check },
    Rule { name: "orphan", severity: Warning, check: orphan::check },
    Rule { name: "stub", severity: Warning, check: stub::check },
    Rule { name: "missing-cross-reference", severity: Hint, check: missing_cross_reference::check },
    Rule { name: "invalid-frontmatter", severity: Warning, check: invalid_frontmatter::check },
    Rule { name: "encoding", severity: Warning, check: wrong_encoding::check },
    Rule { name: "duplicate-title", severity: Warning, check: duplicate_title::check },
    Rule { name: "stale-index", severity: Warning, check: stale_index::check },
    Rule { name: "unprocessed-source", severity: Warning, check: unprocessed_source::check },
    Rule { name: changed_source::NAME, severity: Warning, check: changed_source::check },
    Rule { name: "outdated-source", severity: Warning, check: outdated_source::check },
    Rule { name: "bad-citation", severity: Warning, check: bad_citation::check },
    Rule { name: "edited-raw", severity: Warning, check: edited_raw::check },
    Rule { name: "stale-note", severity: Warning, check: stale_note::check },
    Rule { name: "sync-conflict", severity: Error, check: sync_conflict::check },
];
