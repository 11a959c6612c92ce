//! Changes that nobody may have meant: files that were emptied or cut short, and files that were
//! put back from an earlier copy. What a command did is meant, so only what came before it counts.

use std::collections::{HashMap, HashSet};
use std::time::SystemTime;

use super::base::{Base, Footing, versions};
use super::moves;
use super::repository::{Blobs, History, Id};
use super::shared_folder::{self, Folder, place, vault_path};
use crate::config::{Context, RECORD};
use crate::error::Result;
use crate::note::{Frontmatter, Note};
use crate::platform::Stamp;
use crate::store::{Trail, hash};
use crate::text::{decode, has_lines_of, path};

/// How far back a file's earlier versions are looked for, in commits.
const RECENT_COMMITS: usize = 1_000;
/// A note may lose this much of its end without a question, in bytes, or else a third of its text.
const SMALL_TAIL: usize = 100;
/// This many files that have only lost their ends are no coincidence.
const MANY_TAILS: usize = 3;

#[derive(Default)]
pub struct Accidents {
    /// Emptied or cut short.
    cut: Vec<HandEdit>,
    /// Lacking what has come since some earlier day, if the folder seems to be from that day.
    put_back: Vec<HandEdit>,
    /// Missing here, in such a folder.
    missing: Vec<String>,
    history: History,
}

/// A file that has changed by other means than our commands.
struct HandEdit {
    /// In the base.
    name: String,
    /// Its bytes, before any command went on with them.
    id: Id,
    /// Whether it is back under a name that the team has moved it away from.
    has_former_name: bool,
}

impl HandEdit {
    fn new(name: String, id: Id) -> Self {
        Self { name, id, has_former_name: false }
    }
}

pub struct Inquiry<'a> {
    pub context: &'a Context,
    pub base: &'a Base,
    pub ours: &'a Folder,
    pub trail: &'a Trail,
    pub last_sync: Option<SystemTime>,
    /// Whether any earlier version counts, however it got here. For `--restore`.
    pub is_thorough: bool,
}

impl Accidents {
    pub fn cut_files(&self) -> Vec<&String> {
        self.cut.iter().map(|edit| &edit.name).collect()
    }

    pub fn put_back_files(&self) -> Vec<&String> {
        self.put_back.iter().map(|edit| &edit.name).chain(&self.missing).collect()
    }

    /// Makes these files count as behind, so that the remote's text comes back.
    pub fn take_back(&self, base: &mut Base, blobs: &mut Blobs) -> Result<()> {
        for edit in &self.cut {
            base.files.insert(edit.name.clone(), edit.id.clone());
        }
        for edit in &self.put_back {
            base.files.remove(&edit.name);
            base.trace_back(&edit.name, &edit.id, versions(&self.history, &edit.name), blobs)?;
        }
        Ok(())
    }
}

impl Inquiry<'_> {
    pub fn run(&self, blobs: &mut Blobs) -> Result<Accidents> {
        let Some(commit) = &self.base.commit else { return Ok(Accidents::default()) };
        let (base, is_copied) =
            (&self.base.files, self.trail.follows_an_import || self.is_copied());
        let mut edits = self.hand_edits(blobs)?;
        let mut found = Accidents::default();
        if edits.iter().any(|it| is_copied || base.contains_key(&it.name)) {
            found.history = blobs.repository.history(commit, Some(RECENT_COMMITS))?;
            self.follow_moves(&mut edits, &mut found.history, is_copied, blobs)?;
        }
        let (mut changed, mut new): (Vec<_>, Vec<_>) =
            edits.into_iter().partition(|it| base.contains_key(&it.name));
        blobs.load(changed.iter().flat_map(|it| [&base[&it.name], &it.id]))?;
        let loss_of = |it: &HandEdit| loss(&it.name, blobs.get(&base[&it.name]), blobs.get(&it.id));
        let tails = changed.iter().filter(|it| loss_of(it) != Loss::Other).count();
        let is_earlier = |it: &HandEdit| versions(&found.history, &it.name).contains(&it.id);
        found.cut = changed
            .extract_if(.., |it| match loss_of(it) {
                Loss::Cut => true,
                Loss::Tail => tails >= MANY_TAILS && !is_earlier(it),
                Loss::Other => false,
            })
            .collect();

        let reverted: Vec<HandEdit> = changed.extract_if(.., |it| is_earlier(it)).collect();
        new.retain(|it| it.has_former_name || is_earlier(it));
        changed.retain(|it| {
            let [old, new] = [&base[&it.name], &it.id].map(|id| decode(blobs.get(id)).0);
            is_copied && !has_lines_of(&new, &old)
        });
        let missing = self.missing();
        // One note may well be edited back to what it was, and any may be deleted.
        let is_put_back = is_copied
            || reverted.len() >= if missing.is_empty() && !self.is_thorough { 2 } else { 1 }
            || reverted.iter().any(|it| self.is_older_than_last_sync(&it.name));
        // Where the watermark has told the vault's age, the base is from that day already.
        if is_put_back && self.base.footing != Footing::PutBack {
            found.put_back = reverted.into_iter().chain(new).chain(changed).collect();
            found.missing = missing;
        }
        log::debug!(
            "sync: cut short: {:?}; put back: {:?}",
            found.cut_files(),
            found.put_back_files()
        );
        Ok(found)
    }

    /// Judges a file that was moved as the note that it is, and not by its new name.
    fn follow_moves(
        &self,
        edits: &mut Vec<HandEdit>,
        history: &mut History,
        is_copied: bool,
        blobs: &mut Blobs,
    ) -> Result<()> {
        let base = &self.base.files;
        let fates = moves::trace(base, &self.ours.files, blobs)?;
        let moved = fates.left.iter().filter_map(|(old, new)| Some((new.as_ref()?, old)));
        let old_names: HashMap<&String, &String> = moved.collect();
        let shared: HashSet<Id> = history.values().flatten().cloned().collect();
        for edit in edits.iter_mut().filter(|it| self.ours.files.get(&it.name) == Some(&it.id)) {
            let Some(&old) = old_names.get(&edit.name) else { continue };
            // An earlier version under any name is from a copy, and so is its move.
            if shared.contains(&edit.id) && (is_copied || base[old] != edit.id) {
                history.entry(edit.name.clone()).or_default().push(edit.id.clone());
            } else if is_copied && history.contains_key(&edit.name) {
                // The copy is from before the move, and has edits that were pushed only after it.
                let later = versions(history, old).to_vec();
                history.entry(edit.name.clone()).or_default().splice(0..0, later);
                edit.has_former_name = true;
            } else {
                edit.name.clone_from(old);
            }
        }
        edits.retain(|it| base.get(&it.name) != Some(&it.id));
        Ok(())
    }

    fn hand_edits(&self, blobs: &mut Blobs) -> Result<Vec<HandEdit>> {
        let base = &self.base.files;
        let changed = self.ours.files.iter().filter(|(name, id)| base.get(*name) != Some(id));
        let names: HashMap<_, _> =
            base.keys().map(|name| (vault_path(self.context, name), name)).collect();
        let (mut edits, mut runs) = (Vec::new(), Vec::new());
        for (name, id) in changed {
            match self.ours.run(self.context, self.trail, name) {
                None => edits.push(HandEdit::new(name.clone(), id.clone())),
                Some(run) => {
                    runs.extend(run.origin().and_then(|it| names.get(it)).map(|it| (*it, id, run)))
                }
            }
        }
        blobs.load(runs.iter().map(|(name, ..)| &base[*name]))?;
        let (mut started, mut starts) = (Vec::new(), Vec::new());
        for (name, id, run) in runs {
            let is_undone =
                self.is_thorough && self.trail.was_undone(&vault_path(self.context, name));
            if !run.has_written() || is_undone {
                edits.push(HandEdit::new(name.clone(), id.clone()));
            } else if let Some(bytes) = run.start_unless_through(hash(blobs.get(&base[name]))) {
                started.push(name.clone());
                starts.push(bytes);
            }
        }
        edits.extend(
            started.into_iter().zip(blobs.store(starts)?).map(|(name, id)| HandEdit::new(name, id)),
        );
        edits.retain(|it| base.get(&it.name) != Some(&it.id));

        Ok(edits)
    }

    /// The files of the base that no command has taken away, and whose bytes no new name has.
    fn missing(&self) -> Vec<String> {
        let (context, base, ours) = (self.context, &self.base.files, &self.ours.files);
        let log = shared_folder::log_path(context);
        let new = ours.iter().filter(|(name, _)| !base.contains_key(*name));
        let moved: HashSet<&Id> = new.map(|(_, id)| id).collect();
        let is_missing = |(name, id): &(&String, &Id)| {
            !ours.contains_key(*name)
                && Some(*name) != log.as_ref()
                && !moved.contains(id)
                && !self.trail.has_taken_away(&vault_path(context, name))
                && self.ours.accounts_for(context, name)
        };
        base.iter().filter(is_missing).map(|(name, _)| name.clone()).collect()
    }

    fn stamp(&self, name: &str) -> Option<Stamp> {
        Some(Stamp::of(&place(self.context, name).metadata().ok()?))
    }

    /// Whether the whole folder has been written anew since the last sync, the unchanged files too.
    fn is_copied(&self) -> bool {
        let Some(last_sync) = self.last_sync else { return false };
        let unchanged =
            self.ours.files.iter().filter(|(name, id)| self.base.files.get(*name) == Some(id));
        let names = unchanged.map(|(name, _)| name.as_str()).chain([RECORD]);
        let mut stamps = names.filter_map(|name| self.stamp(name)).peekable();
        stamps.peek().is_some() && stamps.all(|stamp| stamp.changed > last_sync)
    }

    /// An editor sets a file's time to now. A backup gives it the time that it had.
    fn is_older_than_last_sync(&self, name: &str) -> bool {
        self.stamp(name).zip(self.last_sync).is_some_and(|(stamp, last)| stamp.modified < last)
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Loss {
    /// It ends where nobody would end it, or much of it is gone.
    Cut,
    /// A few whole lines at its end are gone, and nothing else has changed.
    Tail,
    Other,
}

fn loss(name: &str, old: &[u8], new: &[u8]) -> Loss {
    let is_void = |bytes: &[u8]| bytes.iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace());
    if is_void(new) {
        return if is_void(old) { Loss::Other } else { Loss::Cut };
    }
    // A crash can leave zeros in place of what was never written.
    if new.ends_with(&[0; 4]) && !old.ends_with(&[0; 4]) && path::is_markdown(name) {
        return Loss::Cut;
    }
    let (old_text, new_text) = (decode(old).0, decode(new).0);
    if old_text.contains('\0') {
        return if old.starts_with(new) { Loss::Cut } else { Loss::Other };
    }
    let (old_start, new_start) = (Frontmatter::skip(&old_text), Frontmatter::skip(&new_text));
    let lost = match old_text[old_start..].strip_prefix(&new_text[new_start..]) {
        Some(lost) => lost,
        None if new.len() < old.len() && ends_in_a_line_of(old, new) => return Loss::Cut,
        None if old.starts_with(new) && new_text.len() < old_start => return Loss::Cut,
        None => return Loss::Other,
    };
    if lost.trim().is_empty() {
        return Loss::Other;
    }
    let says_nothing = |text: &str| path::is_markdown(name) && Note::parse(text).is_blank();
    let is_cut = ends_in_a_line_of(old, new)
        || (says_nothing(&new_text) && !says_nothing(&old_text))
        || lost.len() > SMALL_TAIL.max((new_text.len() - new_start) / 2);
    if is_cut { Loss::Cut } else { Loss::Tail }
}

/// Whether `new` breaks off in the middle of a line that `old` has whole, with its line end.
fn ends_in_a_line_of(old: &[u8], new: &[u8]) -> bool {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let last = new.rsplit(is_end).next().unwrap_or_default();
    let mut whole = old.split_inclusive(is_end).filter(|line| line.last().is_some_and(is_end));
    !last.is_empty()
        && !old.split(is_end).any(|line| line == last)
        && whole.any(|line| line.starts_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_is_told_from_an_edit() {
        let old = "---\ntags: [a]\n---\n# Café\n\nOne é two.\n\nThree.\n";
        let judge = |new: &[u8]| loss("a.md", old.as_bytes(), new);
        let ends_line = |at: usize| old.as_bytes()[at - 1] == b'\n' || old.as_bytes()[at] == b'\n';
        let last_lines = old.find("\n\nThree").unwrap();
        for at in (0..old.len() - 1).filter(|&at| at < last_lines || !ends_line(at)) {
            assert_eq!(judge(&old.as_bytes()[..at]), Loss::Cut, "{at}");
        }
        assert_eq!(judge(&old.as_bytes()[..=last_lines]), Loss::Tail);
        assert_eq!(judge(old.replace("[a]", "[b]").replace("ee.\n", "").as_bytes()), Loss::Cut);
        assert_eq!(judge(old.replace("Three.\n", "\0\0\0\0\0\0\0").as_bytes()), Loss::Cut);
        for edit in [old.trim_end(), &old.replace("One é two.\n\n", ""), "Another text.\n"] {
            assert_eq!(judge(edit.as_bytes()), Loss::Other, "{edit}");
        }
        let lines = |count: usize| "A line of the note.\n".repeat(count).into_bytes();
        assert_eq!(loss("a.md", &lines(20), &lines(12)), Loss::Cut);
        assert_eq!(loss("a.md", &lines(20), &lines(14)), Loss::Tail);
        assert_eq!(loss("a.md", b"One two three", b"One two"), Loss::Tail);
        assert_eq!(loss("a.png", b"\x89PNG\0\0\x01\x02\x03", b"\x89PNG\0\0\x01"), Loss::Cut);
    }
}
