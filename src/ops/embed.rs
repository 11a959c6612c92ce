//! `index --embed`: fetches the model if it is missing, and gives every note its vectors now.

use serde::Serialize;

use crate::config::Context;
use crate::embedding::Retry;
use crate::error::{Error, ErrorKind, Result};
use crate::search::meaning::{Embedded, Meaning};
use crate::store::cache::Cache;
use crate::vault::Vault;
use crate::write::{self, Done, Indexed};

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub catalog: Indexed,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vectors: Option<Embedded>,
}

/// Regenerates the catalog, and with `embed`, goes on to the vectors.
pub fn run(context: &Context, embed: bool) -> Result<Done<Report>> {
    let Done { report: catalog, changes } = write::index(context)?;
    let mut vectors = None;
    if embed && !context.flags.dry_run {
        if !Cache::of(&context.env, &context.scope.folder, !context.flags.no_cache).is_writable() {
            return Err(Error::new(
                ErrorKind::Io,
                "vectors are kept in the cache, which is off or cannot be written",
            )
            .with_hint("leave out --no-cache; `agent-notes doctor` checks the cache's folder"));
        }
        let meaning = Meaning::thorough(context, Retry::Now)?;
        vectors = Some(meaning.embed(&Vault::open_searched(context)?)?);
    }
    Ok(Done { report: Report { catalog, vectors }, changes })
}
