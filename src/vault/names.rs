//! Vault paths by their [`name_key`], for the resolver. Many commands build this for every file and
//! then ask for a handful, so it allocates nothing for a path until a link has its name.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::note::name_key;
use crate::text::fold_case;
use crate::vault_path::VaultPath;

#[derive(Default)]
pub(super) struct Names {
    /// Every path, end to end.
    text: String,
    slots: Vec<Slot>,
    /// The newest slot of each key.
    newest: HashMap<u32, u32>,
}

struct Slot {
    /// In `text`. Empty once the path is removed.
    span: Range<usize>,
    /// The slot before it that has the same key.
    earlier: Option<u32>,
    folded: OnceLock<Box<str>>,
}

#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub path: &'a VaultPath,
    /// As [`fold`] gives it.
    pub folded: &'a str,
}

impl Names {
    pub fn of<'a>(paths: impl Iterator<Item = &'a VaultPath>) -> Self {
        let mut names = Self::default();
        names.slots.reserve(paths.size_hint().0);
        names.newest.reserve(paths.size_hint().0);
        paths.for_each(|path| names.push(path));
        names
    }

    pub fn insert(&mut self, path: &VaultPath) {
        if self.position(path).is_none() {
            self.push(path);
        }
    }

    pub fn remove(&mut self, path: &VaultPath) {
        if let Some(at) = self.position(path) {
            self.slots[at].span = 0..0;
        }
    }

    pub fn get(&self, key: u32) -> impl Iterator<Item = Name<'_>> + Clone {
        self.chain(key).map(|(at, path)| Name {
            path,
            folded: self.slots[at].folded.get_or_init(|| fold(path).into()),
        })
    }

    fn push(&mut self, path: &VaultPath) {
        let earlier = self.newest.insert(key(path), self.slots.len() as u32);
        let span = self.text.len()..self.text.len() + path.len();
        self.text.push_str(path);
        self.slots.push(Slot { span, earlier, folded: OnceLock::new() });
    }

    fn position(&self, path: &VaultPath) -> Option<usize> {
        self.chain(key(path)).find(|(_, known)| *known == path).map(|(at, _)| at)
    }

    fn chain(&self, key: u32) -> impl Iterator<Item = (usize, &VaultPath)> + Clone {
        let newest = self.newest.get(&key).copied();
        std::iter::successors(newest, |&at| self.slots[at as usize].earlier)
            .filter_map(|at| {
                let path = VaultPath::new(&self.text[self.slots[at as usize].span.clone()])?;
                Some((at as usize, path))
            })
            .filter(|(_, path)| !path.is_empty())
    }
}

/// A path in the form in which Obsidian compares it with a link.
pub(super) fn fold(path: &str) -> String {
    fold_case(&path.replace('\u{a0}', " ")).into_owned()
}

fn key(path: &VaultPath) -> u32 {
    if path.is_ascii() { name_key(path) } else { name_key(&fold(path)) }
}
