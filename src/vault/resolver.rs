//! The one link resolver: Obsidian's rules, over every file that Obsidian sees. The files outside
//! the scope are listed, by name only, when a link first needs them.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::names::{self, Name, Names};
use crate::config::Scope;
use crate::note::{Outline, heading_key, name_key};
use crate::store::Walk;
use crate::text::{fold_case, path};
use crate::vault_path::{VaultPath, VaultPathBuf};

pub struct Resolver {
    top: PathBuf,
    link_root: VaultPathBuf,
    /// The folders that `inside` covers.
    covered: Vec<VaultPathBuf>,
    inside: Names,
    outside: OnceLock<Names>,
}

impl Resolver {
    pub fn new<'a>(scope: &Scope, paths: impl Iterator<Item = &'a VaultPath>) -> Self {
        let covered = [scope.layout.base.clone()].into_iter().chain(scope.global.clone()).collect();
        // Folders that are only read count as outside, so that each file is known once.
        let is_covered = |path: &&VaultPath| {
            scope.beside.is_empty()
                || scope.holds(path)
                || scope.global.as_ref().is_some_and(|global| path::below(path, global).is_some())
        };
        Self {
            top: scope.top.clone(),
            link_root: scope.link_root.clone(),
            covered,
            inside: Names::of(paths.filter(is_covered)),
            outside: OnceLock::new(),
        }
    }

    pub(super) fn insert(&mut self, path: &VaultPath) {
        self.inside.insert(path);
    }

    pub(super) fn remove(&mut self, path: &VaultPath) {
        self.inside.remove(path);
    }

    /// Lists the rest of the vault now. Call it before resolving on several threads, since the
    /// listing needs those threads too.
    pub fn prepare(&self) -> &Self {
        self.outside();
        self
    }

    fn outside(&self) -> &Names {
        self.outside.get_or_init(|| {
            let skip = |folder: &VaultPath| self.covered.iter().any(|covered| covered == folder);
            if skip(VaultPath::TOP) {
                return Names::default();
            }
            let (found, _) =
                Walk { top: &self.top, stamps: false, skip: &skip }.run(VaultPath::TOP);
            Names::of(found.iter().map(|file| file.path.as_path()))
        })
    }

    fn everywhere(&self, key: u32) -> impl Iterator<Item = Name<'_>> + Clone {
        self.inside.get(key).chain(self.outside().get(key))
    }

    /// The file that a link to `target` in the note `from` opens.
    pub fn resolve<'a>(&'a self, from: &'a VaultPath, target: &str) -> Option<&'a VaultPath> {
        if target.is_empty() { Some(from) } else { self.candidates(from, target).first().copied() }
    }

    /// Every file that the link could mean, the one that it opens first.
    pub fn candidates(&self, from: &VaultPath, target: &str) -> Vec<&VaultPath> {
        let folded = fold_case(target);
        let key = name_key(&folded);
        if is_relative(target) {
            // Our own links are settled here, whatever the rest of the vault holds.
            let (exact, found) = self.rank(from, &folded, self.inside.get(key));
            let name = path::name(&folded);
            if exact
                && (!name.contains('.')
                    || found.iter().all(|path| fold_case(path::name(path)) == name))
            {
                return prefer_case(found, target);
            }
        }
        let (exact, found) = self.rank(from, &folded, self.everywhere(key));
        if exact { prefer_case(found, target) } else { found }
    }

    /// Whether a new file at `new` would take this link from the file that it opens now.
    pub fn would_capture(&self, new: &VaultPath, from: &VaultPath, target: &str) -> bool {
        let (folded, new) = (fold_case(target), Name { path: new, folded: &names::fold(new) });
        let all = self.everywhere(name_key(&folded)).chain([new]);
        let (exact, found) = self.rank(from, &folded, all);
        // Between paths of one length Obsidian's choice is unstable, so a tie may capture too.
        let wins = |path: &&VaultPath| {
            *path == new.path
                && (found[0] == new.path || (!exact && length(found[0]) == length(path)))
        };
        found.iter().any(wins) && self.resolve(from, target).is_some()
    }

    /// The files anywhere that have the last part of `path` as their name, in any case.
    pub fn namesakes(&self, path: &VaultPath) -> Vec<&VaultPath> {
        let wanted = names::fold(path::name(path));
        let all = self.everywhere(name_key(&wanted));
        let mut found: Vec<&VaultPath> =
            all.filter(|name| path::name(name.folded) == wanted).map(|name| name.path).collect();
        found.sort_unstable();
        found
    }

    /// `path` as a link from Obsidian's root would spell it.
    pub fn spelled_from_root<'p>(&self, path: &'p VaultPath) -> &'p str {
        path::below(path, &self.link_root).unwrap_or(path)
    }

    /// The matches among `names`, best first, and whether they match the whole path.
    fn rank<'n>(
        &self,
        from: &VaultPath,
        target: &str,
        names: impl Iterator<Item = Name<'n>> + Clone,
    ) -> (bool, Vec<&'n VaultPath>) {
        let root =
            if path::below(from, &self.link_root).is_some() { self.link_root.as_str() } else { "" };
        let folded_root = fold_case(root);
        let visible =
            names.filter_map(|name| Some((name.path, path::below(name.folded, &folded_root)?)));
        let last = path::name(target);
        let as_written =
            last.contains('.') && visible.clone().any(|(_, folded)| path::name(folded) == last);
        let mut wanted: Cow<str> =
            if as_written { target.into() } else { [target, ".md"].concat().into() };
        let folder = || {
            fold_case(path::parent(path::below(from, root).unwrap_or(from))).replace('\u{a0}', " ")
        };
        if is_relative(&wanted) {
            let (folder, mut rest) = (folder(), wanted.strip_prefix("./").unwrap_or(&wanted));
            let mut folder = folder.as_str();
            while let Some(after) = rest.strip_prefix("../") {
                (folder, rest) = (path::parent(folder), after);
            }
            wanted = path::join(folder, rest).into();
        }
        let named = visible.filter(|(_, folded)| path::name(folded) == path::name(&wanted));
        let whole = wanted.strip_prefix('/').unwrap_or(&wanted);
        let exact: Vec<&VaultPath> =
            named.clone().filter(|(_, folded)| *folded == whole).map(|(path, _)| path).collect();
        if !exact.is_empty() || wanted.starts_with('/') {
            return (!exact.is_empty(), exact);
        }
        // Both tests ignore `/` boundaries, as Obsidian's do.
        let mut ending: Vec<(&VaultPath, &str)> =
            named.filter(|(_, folded)| folded.ends_with(&*wanted)).collect();
        if ending.len() > 1 {
            let folder = folder();
            ending
                .sort_by_key(|(path, folded)| (!folded.starts_with(&folder), length(path), *path));
        }
        (false, ending.into_iter().map(|(path, _)| path).collect())
    }
}

fn is_relative(target: &str) -> bool {
    target.starts_with("./") || target.starts_with("../")
}

fn length(path: &VaultPath) -> usize {
    fold_case(path).chars().count()
}

/// Of files whose paths differ only in case, puts first the one that is spelt like the link.
fn prefer_case<'a>(mut found: Vec<&'a VaultPath>, target: &str) -> Vec<&'a VaultPath> {
    found.sort_by_key(|file| (path::stem(file) != path::stem(target), *file));
    found
}

/// What a link can name within one note.
pub struct Anchors<'a> {
    /// The position and level of each heading of a name.
    headings: HashMap<String, Vec<(usize, u8)>>,
    blocks: foldhash::HashSet<&'a str>,
}

impl<'a> Anchors<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let mut headings: HashMap<_, Vec<_>> = HashMap::default();
        for (at, heading) in outline.headings.iter().enumerate() {
            let name = heading_key(heading.written());
            headings.entry(name).or_default().push((at, heading.level));
        }
        Self { headings, blocks: outline.block_ids.iter().map(String::as_str).collect() }
    }

    /// Whether the note has the heading, chain of headings or block that `anchor` names.
    pub fn has(&self, anchor: &str) -> bool {
        if let Some(id) = anchor.strip_prefix('^') {
            return self.blocks.contains(id.to_ascii_lowercase().as_str());
        }
        self.after_heading(anchor).is_some()
    }

    /// The position, among the note's headings, of the one that `anchor` opens.
    pub fn heading(&self, anchor: &str) -> Option<usize> {
        self.after_heading(anchor)?.checked_sub(1)
    }

    fn after_heading(&self, anchor: &str) -> Option<usize> {
        let mut parts = anchor.split('#').filter(|part| !part.trim().is_empty());
        let step = |(from, above): (usize, u8), part| {
            let named = self.headings.get(&heading_key(part))?;
            let later = &named[named.partition_point(|(at, _)| *at < from)..];
            later.iter().find(|(_, level)| *level > above).map(|(at, level)| (at + 1, *level))
        };
        parts.try_fold((0, 0), step).map(|(after, _)| after)
    }
}
