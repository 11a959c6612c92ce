//! A link that opens nothing in Obsidian. The usual causes are a rename outside the app, and a
//! link by title or alias, which Obsidian does not resolve. It is fixed if it can mean only one note.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::lint::{Finding, Fix, Survey};
use crate::text::{Speller, date, fold_case, path, slug};
use crate::vault::Entry;
use crate::vault_path::VaultPathBuf;

/// Looking for a slip takes a pass over all names, so only this many targets get one.
const MOST_GUESSES: usize = 500;

pub fn check(survey: &Survey) -> Vec<Finding> {
    let broken: Vec<_> = survey.links().filter(|(.., files)| files.is_empty()).collect();
    if broken.is_empty() {
        return Vec::new();
    }
    let vault = survey.vault;
    let names = |note| names(note).map(move |name| (name, note));
    let (named, speller) = rayon::join(
        || {
            let mut named: HashMap<Cow<str>, Vec<&Entry>> = HashMap::default();
            for (name, note) in survey.notes().flat_map(names) {
                let notes = named.entry(fold_case(name)).or_default();
                notes
                    .extend(notes.last().is_none_or(|last| last.path != note.path).then_some(note));
            }
            named
        },
        || Speller::new(survey.notes().flat_map(names)),
    );
    let mut targets: Vec<&str> =
        broken.iter().map(|(_, link, _)| path::stem(&link.target)).collect();
    targets.sort_unstable();
    targets.dedup();
    let guesses: HashMap<&str, &Entry> = targets
        .par_iter()
        .take(MOST_GUESSES)
        .filter_map(|target| Some((*target, speller.closest(target)?)))
        .collect();

    let finding = |(note, link, _): (&Entry, &crate::note::Link, _)| {
        let stem = path::stem(&link.target);
        let dashed = Some(stem)
            .filter(|stem| stem.contains(char::is_alphanumeric) && stem.len() < 50)
            .map(slug);
        let spellings =
            [Some(fold_case(&link.target)), Some(fold_case(stem)), dashed.map(Cow::from)];
        // A link that names a folder which we do not have was meant for a note elsewhere.
        let folder = path::parent(&link.target);
        let starts = [note.path.parent(), vault.scope.link_root.as_path()];
        let mut folders = starts.iter().filter_map(|start| start.follow(folder));
        let is_ours = |folder: VaultPathBuf| {
            (vault.scope.holds(&folder) || folder == vault.scope.layout.base)
                && vault.absolute(&folder).is_dir()
        };
        let elsewhere = !folder.is_empty()
            && !named.contains_key(&fold_case(&link.target))
            && !folders.any(is_ours);
        let known = spellings
            .iter()
            .flatten()
            .find_map(|name| named.get(name))
            .map_or(&[][..], Vec::as_slice);
        let help = match known.first().or(guesses.get(stem)) {
            Some(other) if known.len() > 1 => format!(
                "{} notes have that name, such as {}: link one by its path",
                known.len(),
                vault.describe(other)
            ),
            Some(other) => format!("did you mean {}?", vault.describe(other)),
            None => "write that note, or correct or remove the link".into(),
        };
        let fix = match known {
            [only] if !elsewhere && only.path != note.path => {
                Some(Fix::Retarget(only.path.clone()))
            }
            _ => None,
        };
        Finding {
            fix,
            ..Finding::at_link(note, link, format!("no file is called \"{}\"", link.target), help)
        }
    };
    broken.into_iter().map(finding).collect()
}

fn names(note: &Entry) -> impl Iterator<Item = &str> {
    [note.title(), note.stem(), date::without_leading(note.stem())]
        .into_iter()
        .chain(note.summary().aliases().iter().map(String::as_str))
}
