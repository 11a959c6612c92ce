//! Keeps links true when notes change their place.

use super::draft::Draft;
use crate::error::Result;
use crate::note::{Form, Link, Note, Splice, name_key};
use crate::text::{path, same_name};
use crate::vault::{FileKind, Resolver, Vault, canvas};
use crate::vault_path::{VaultPath, VaultPathBuf};

/// Moves notes, and repairs every link in the vault that this would break or send elsewhere.
/// Links to the first of a pair in `redirects` go to its second instead. Returns the files that were edited.
pub fn relocate(
    draft: &mut Draft,
    moves: &[(VaultPathBuf, VaultPathBuf)],
    redirects: &[(VaultPathBuf, VaultPathBuf)],
) -> Result<Vec<VaultPathBuf>> {
    moves.iter().try_for_each(|(from, to)| draft.rename(from, to))?;
    mend(draft, moves, redirects, &|_| false)
}

/// Repairs the links to notes that the draft moves by other means, but in the files that are `settled`.
pub fn follow(
    draft: &mut Draft,
    moves: &[(VaultPathBuf, VaultPathBuf)],
    settled: &dyn Fn(&VaultPath) -> bool,
) -> Result<()> {
    if moves.is_empty() {
        return Ok(());
    }
    for file in mend(draft, moves, &[], settled)? {
        let file = draft.vault.absolute(&file);
        draft.context.env.warn(format!("a link in {} now follows a moved note", file.display()));
    }
    Ok(())
}

fn mend(
    draft: &mut Draft,
    moves: &[(VaultPathBuf, VaultPathBuf)],
    redirects: &[(VaultPathBuf, VaultPathBuf)],
    settled: &dyn Fn(&VaultPath) -> bool,
) -> Result<Vec<VaultPathBuf>> {
    let mut whole = Vault::open_whole(draft.context)?;
    let keys: foldhash::HashSet<u32> = moves
        .iter()
        .chain(redirects)
        .flat_map(|(from, to)| [from, to])
        .map(|path| name_key(&path.replace('\u{a0}', " ")))
        .collect();
    let moved: foldhash::HashMap<&VaultPath, &VaultPath> =
        moves.iter().map(|(from, to)| (from.as_path(), to.as_path())).collect();
    let affected = whole.notes.iter().filter(|note| {
        moved.contains_key(note.path.as_path())
            || note.card.linked.iter().any(|key| keys.contains(key))
    });
    let logs = whole.files_of(FileKind::Generated).filter(|file| path::name(file) == "log.md");
    let files: Vec<VaultPathBuf> = affected
        .map(|note| note.path.as_path())
        .chain(whole.canvases())
        .chain(logs)
        .filter(|file| !settled(file))
        .map(VaultPath::to_owned)
        .collect();

    let before = whole.take_resolver();
    for (from, to) in moves {
        whole.forget(from);
        whole.expect(to);
    }
    redirects.iter().for_each(|(_, to)| whole.expect(to));
    let mut destinations = moved.clone();
    destinations.extend(redirects.iter().map(|(from, to)| (from.as_path(), to.as_path())));

    let mut edited = Vec::new();
    for old_path in &files {
        let new_path = moved.get(old_path.as_path()).copied().unwrap_or(old_path);
        let repair = Repair {
            before: &before,
            after: whole.resolver(),
            destinations: &destinations,
            old_path,
            new_path,
        };
        if !draft.is_host_memory(new_path) {
            edited.extend(
                draft.edit(new_path, |note| Ok(repair.file(note)))?.then(|| new_path.to_owned()),
            );
        } else if draft.text(new_path).is_ok_and(|text| repair.file(&Note::parse(&text)) != text) {
            draft.context.env.warn(format!(
                "{} is Claude Code's own and links to the old name: mend it by hand",
                draft.vault.absolute(new_path).display()
            ));
        }
    }
    Ok(edited)
}

/// Repairs the links that files with these names would take from the user's notes.
/// For files whose names are not ours to choose.
pub fn protect(draft: &mut Draft, new: &[&VaultPath]) -> Result<()> {
    let mut capturing = Vec::new();
    for &path in new {
        if draft.vault.resolver().namesakes(path).iter().any(|other| *other != path)
            && draft.would_capture(path)?
        {
            capturing.push((path.to_owned(), path.to_owned()));
        }
    }
    for file in if capturing.is_empty() { Vec::new() } else { relocate(draft, &[], &capturing)? } {
        let file = draft.vault.absolute(&file);
        draft.context.env.warn(format!(
            "a link in {} now names its note by path, since a new file has that name too",
            file.display()
        ));
    }
    Ok(())
}

/// Rewrites one file's links from one arrangement of files to another.
pub struct Repair<'a> {
    pub before: &'a Resolver,
    pub after: &'a Resolver,
    pub destinations: &'a foldhash::HashMap<&'a VaultPath, &'a VaultPath>,
    /// Of the file that holds the links.
    pub old_path: &'a VaultPath,
    pub new_path: &'a VaultPath,
}

impl Repair<'_> {
    /// The text of the note or canvas, with its links mended.
    pub fn file(&self, file: &Note) -> String {
        if path::is_markdown(self.new_path) { self.note(file) } else { self.canvas(file) }
    }

    fn note(&self, note: &Note) -> String {
        let links = note.markup.links.iter().filter(|link| !link.target.is_empty());
        let splices = links.filter_map(|link| {
            let (target, opened) = self.new_target(link)?;
            // A bare name that becomes a path still shows as a name.
            let label =
                (!link.target.contains('/') && target.contains('/') && link.anchor.is_empty())
                    .then(|| path::stem(opened));
            Some(link.retarget(note.text, &target, label, note.markup.in_table(link.span.start)))
        });
        note.spliced(splices.collect())
    }

    fn canvas(&self, file: &Note) -> String {
        let splices = canvas::cards(file.text).into_iter().filter_map(|card| {
            let new = match card.is_file {
                true => {
                    self.after
                        .spelled_from_root(self.destinations.get(
                            self.before.resolve(self.old_path, &format!("/{}", card.value))?,
                        )?)
                        .to_owned()
                }
                false => self.note(&Note::parse(&card.value)),
            };
            (new != card.value)
                .then(|| Splice::new(card.span, serde_json::Value::from(new).to_string()))
        });
        file.spliced(splices.collect())
    }

    /// What the link must say now, in its own style, and the file that it opens. `None` if it is still right.
    fn new_target<'s>(&'s self, link: &Link) -> Option<(String, &'s VaultPath)> {
        let opened = self.before.resolve(self.old_path, &link.target)?;
        let wanted = self.destinations.get(opened).copied().unwrap_or(opened);
        // Among several files of one name Obsidian's choice may be unstable, so a new rival counts as a change.
        let rivals = |resolver: &Resolver, from: &VaultPath, target: &str| {
            resolver.candidates(from, target).len()
        };
        let reaches = |target: &str| self.after.resolve(self.new_path, target) == Some(wanted);
        let is_relative = link.target.starts_with("./") || link.target.starts_with("../");
        let relative = path::relative(self.new_path.parent(), wanted);
        // Other markdown readers take such a link from the note's folder, so it stays true for them too.
        let beside = path::join(self.old_path.parent(), &link.target);
        let is_below = link.form != Form::Wiki
            && same_name(path::without_md(&beside), path::without_md(opened));
        let same_way = !(is_relative || is_below)
            || self
                .new_path
                .parent()
                .follow(&link.target)
                .is_some_and(|way| same_name(path::without_md(&way), path::without_md(wanted)));
        let untouched = wanted == opened && self.old_path == self.new_path;
        if reaches(&link.target)
            && (same_way || untouched)
            && rivals(self.after, self.new_path, &link.target)
                <= rivals(self.before, self.old_path, &link.target)
        {
            return None;
        }
        let whole = self.after.spelled_from_root(wanted);
        let old_whole = self.before.spelled_from_root(opened);
        let is_whole = same_name(path::without_md(&link.target), path::without_md(old_whole));

        let styles = match link.target.as_str() {
            _ if is_relative => vec![],
            rooted if rooted.starts_with('/') => vec![format!("/{whole}")],
            _ if is_below => vec![relative.trim_start_matches("./").to_owned()],
            bare if !bare.contains('/') => vec![path::name(wanted).to_owned(), whole.to_owned()],
            _ if is_whole => vec![whole.to_owned()],
            _ => vec![relative.trim_start_matches("./").to_owned(), whole.to_owned()],
        };
        let spellings = styles.into_iter().chain([relative]).flat_map(|full| {
            let short = path::without_md(&full).to_owned();
            if path::is_markdown(&link.target) { [full.clone(), full] } else { [short, full] }
        });
        let mut fitting = spellings.filter(|target| reaches(target));
        let target = fitting
            .clone()
            .find(|target| rivals(self.after, self.new_path, target) == 1)
            .or_else(|| fitting.next())?;
        Some((target, wanted))
    }
}
