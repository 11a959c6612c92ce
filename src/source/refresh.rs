//! Follows a web page that only refreshes to another, under the guards that hold for any source.

use std::path::{Path, PathBuf};

use url::Url;

use super::format::Document;
use super::{Options, Source, Unreadable, download, http, one_file};
use crate::env::Env;
use crate::platform::canonical;
use crate::text::path::has_extension;

const REFRESH_LIMIT: usize = 5;

/// The document that `document`, which was read from `source`, finally leads to.
pub fn follow(
    env: &Env,
    source: &Source,
    mut document: Document,
    options: &Options,
) -> Result<Document, Unreadable> {
    // Only a saved page may lead to another file.
    let mut file = if let Source::File(path) = source { Some(path.clone()) } else { None };
    let mut followed = 0;
    while let Some(target) = document.refresh.take() {
        if followed == REFRESH_LIMIT {
            return Err(Unreadable::new(
                format!("more than {REFRESH_LIMIT} pages that only refresh"),
                "give the final page",
            ));
        }
        followed += 1;
        let label = http::label(&target);
        log::debug!("the page only refreshes to {label}");
        file = match file.filter(|_| Url::parse(&target).is_err()) {
            Some(from) => Some(neighbour(&from, &target, options).ok_or_else(|| {
                Unreadable::new(
                    format!("it refreshes to {label}, which is no page that may be read"),
                    "ingest that page",
                )
            })?),
            None => None,
        };
        let next = match &file {
            Some(path) => one_file::read(path, options, false),
            None if options.is_offline => {
                Err(Unreadable::new("it is not fetched", "ingest that page"))
            }
            None => download(env, &target, options),
        };
        document = next.map_err(|why| Unreadable {
            reason: format!("it refreshes to {label}: {}", why.reason),
            ..why
        })?;
    }
    Ok(document)
}

/// The saved page that a relative address names. A page from anywhere chose it, so it must be HTML.
fn neighbour(from: &Path, address: &str, options: &Options) -> Option<PathBuf> {
    let path =
        canonical(Url::from_file_path(from).ok()?.join(address).ok()?.to_file_path().ok()?).ok()?;
    let lies_in = |folder: &PathBuf| canonical(folder).is_ok_and(|folder| path.starts_with(folder));
    let is_page = ["html", "htm", "xhtml"]
        .iter()
        .any(|extension| has_extension(&path.to_string_lossy(), extension));
    let is_allowed =
        options.confine_to.as_ref().is_none_or(lies_in) && !options.exclude.iter().any(lies_in);
    (is_page && is_allowed).then_some(path)
}
