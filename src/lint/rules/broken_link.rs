//! A link that opens nothing in Obsidian. The usual causes are a rename outside the app, and a
//! link by title or alias, which Obsidian does not resolve. It is fixed if it can mean only one note.
//! With no near name it is a hint: in Obsidian, linking to a note before writing it is usual.

use std::borrow::Cow;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::lint::{Finding, Fix, Survey};
use crate::note::{Form, Link};
use crate::text::{Speller, closest, date, fold_case, path, slug};
use crate::vault::{Entry, FileKind, Vault};
use crate::vault_path::VaultPathBuf;

/// Looking for a slip takes a pass over all names, so only this many targets get one.
const MOST_GUESSES: usize = 500;
/// Of the files that Obsidian shows, and a few that people attach. `[[Node.js]]` is a note.
const ATTACHMENTS: &str = "3gp avif base bmp canvas csv docx epub flac gif jpeg jpg m4a mkv mov mp3 mp4 \
    ogg ogv pdf png pptx svg txt wav webm webp xlsx zip";

pub fn check(survey: &Survey) -> Vec<Finding> {
    let vault = survey.vault;
    let is_in_obsidian = survey.is_in_obsidian();
    // GitHub and editors open a link to a folder.
    let opens_folder = |note: &Entry, link: &Link| {
        let place = note.path.parent().follow(&link.target);
        !is_in_obsidian
            && link.form != Form::Wiki
            && place.is_some_and(|place| vault.absolute(&place).is_dir())
    };
    let (attachments, broken): (Vec<_>, Vec<_>) = survey
        .links()
        .filter(|(note, link, files)| files.is_empty() && !opens_folder(note, link))
        .partition(|(_, link, _)| is_attachment(link));
    let mut findings: Vec<Finding> = (attachments.iter().enumerate())
        .map(|(at, (note, link, _))| missing_attachment(vault, note, link, at < MOST_GUESSES))
        .collect();
    if broken.is_empty() {
        return findings;
    }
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
        .filter(|(target, near)| !self::names(near).any(|name| differ_in_digits(name, target)))
        .collect();

    let finding = |(note, link, _): (&Entry, &Link, _)| {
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
            is_hint: known.is_empty() && !guesses.contains_key(stem),
            ..Finding::at_link(note, link, format!("no file is called \"{}\"", link.target), help)
        }
    };
    findings.extend(broken.into_iter().map(finding));
    findings
}

fn is_attachment(link: &Link) -> bool {
    path::extension(&link.target).filter(|_| !path::is_markdown(&link.target)).is_some_and(|own| {
        link.form != Form::Wiki
            || ATTACHMENTS.split_whitespace().any(|known| known.eq_ignore_ascii_case(own))
    })
}

fn missing_attachment(vault: &Vault, note: &Entry, link: &Link, may_guess: bool) -> Finding {
    let files = vault.files_of(FileKind::Attachment).map(|file| (path::name(file), file));
    let help = match may_guess.then(|| closest(path::name(&link.target), files)).flatten() {
        Some(file) => format!("did you mean {}?", vault.scope.short(file)),
        None => "put the file into the vault, or correct or remove the link".into(),
    };
    Finding::at_link(note, link, format!("no file is called \"{}\"", link.target), help)
}

/// The note of another day, or another chapter, is no slip for this one.
fn differ_in_digits(a: &str, b: &str) -> bool {
    let rest = |name: &str| fold_case(name).replace(|c: char| c.is_ascii_digit(), "");
    rest(a) == rest(b)
}

fn names(note: &Entry) -> impl Iterator<Item = &str> {
    [note.title(), note.stem(), date::without_leading(note.stem())]
        .into_iter()
        .chain(note.summary().aliases().iter().map(String::as_str))
}
