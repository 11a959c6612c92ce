//! Decides, file by file, what the folder and the remote should both hold. Whatever either side
//! wrote since the base is in the result, and what is skipped stays as it is on both sides.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::line_merge::pick;
use super::manifest::MANIFEST;
use super::repository::{Files, Id, SyncRepository, Tree};
use super::shared_folder::{self, Folder};
use super::{note_merge, policy, wiki_log};
use crate::config::Context;
use crate::error::Result;
use crate::text::{fold_case, path};
use crate::vault::without_archive;

/// Deleting this many files needs consent, however large the project.
const MANY: usize = 20;

#[derive(Default)]
pub struct Reconciled {
    /// What the folder gains, or with `None` loses.
    pub incoming: BTreeMap<String, Option<Vec<u8>>>,
    /// What the remote gains, or with `None` loses.
    pub outgoing: BTreeMap<String, Option<Id>>,
    /// The base once `incoming` is applied.
    pub base: Files,
    /// For each file whose two versions did not merge, the copy that holds ours.
    pub conflicts: BTreeMap<String, String>,
    pub skipped: BTreeMap<String, String>,
}

pub struct Sides<'a> {
    pub context: &'a Context,
    pub repository: &'a SyncRepository,
    /// The remote's version of each file when the folder last took it in.
    pub base: &'a Files,
    pub ours: &'a Folder,
    pub theirs: &'a Tree,
}

impl Sides<'_> {
    pub fn plan(&self) -> Result<Reconciled> {
        let mut plan = Reconciled { base: self.base.clone(), ..Reconciled::default() };
        plan.skipped = self.ours.skipped.clone();
        let mut names = self.names(&mut plan);
        let log = shared_folder::log_path(self.context).filter(|log| names.remove(log));
        let differing = names.iter().map(|name| self.ids(name)).filter(|[_, a, b]| a != b);
        let needed = differing.flat_map(|[base, ours, theirs]| match pick(base, ours, theirs) {
            Some(one) => [None, None, one.filter(|_| one == theirs)],
            None => [base, ours, theirs],
        });
        let log_ids = log.iter().flat_map(|log| self.ids(log));
        let blobs = self.repository.read(needed.chain(log_ids).flatten())?;
        let bytes = |id: Option<&Id>| id.and_then(|id| blobs.get(id)).map(Vec::as_slice);
        // Where case is ignored, two spellings of a name are one file.
        let their_spellings: HashMap<_, _> =
            self.theirs.keys().rev().map(|name| (fold_case(name), name)).collect();
        let mut new = BTreeMap::new();

        for name in &names {
            let [base, ours, theirs] = self.ids(name);
            if ours != theirs
                && bytes(theirs).is_some_and(|it| policy::is_personal_note(self.context, name, it))
            {
                continue;
            }
            if let Some(why) = bytes(theirs).and_then(|it| policy::excess(self.context, name, it)) {
                plan.skipped.insert(name.clone(), why);
                continue;
            }
            let twin = their_spellings.get(&fold_case(name)).filter(|twin| **twin != name);
            let twin = twin.filter(|twin| {
                let [base, ours, theirs] = self.ids(twin);
                ours.is_some() || base != theirs
            });
            if twin.is_some() && theirs.is_some() && ours.is_none() && base.is_none() {
                plan.skipped
                    .insert(name.clone(), "another name differs from it only in case".into());
                continue;
            }
            plan.rebase(name, theirs);
            // An edit beats a delete.
            let one = pick(base, ours, theirs)
                .or_else(|| (ours.is_none() || theirs.is_none()).then(|| ours.or(theirs)));
            let merged = match one {
                Some(one) if one == theirs => {
                    if ours != theirs {
                        plan.incoming.insert(name.clone(), bytes(theirs).map(Vec::from));
                    }
                    continue;
                }
                Some(one) if twin.is_none() || theirs.is_some() => {
                    plan.outgoing.insert(name.clone(), one.cloned());
                    continue;
                }
                Some(_) => None,
                None => bytes(ours).zip(bytes(theirs)).and_then(|(ours, theirs)| {
                    path::is_markdown(name).then(|| note_merge::note(bytes(base), ours, theirs))?
                }),
            };
            match (merged.filter(|it| policy::excess(self.context, name, it).is_none()), ours) {
                (Some(merged), _) => {
                    if Some(&*merged) != bytes(ours) {
                        plan.incoming.insert(name.clone(), Some(merged.clone()));
                    }
                    if Some(&*merged) != bytes(theirs) {
                        new.insert(name.clone(), merged);
                    }
                }
                (None, Some(ours)) => {
                    plan.incoming.insert(name.clone(), bytes(theirs).map(Vec::from));
                    plan.conflicts.insert(name.clone(), self.copy_name(name, ours));
                }
                (None, None) => {}
            }
        }

        let copies = self.repository.read(plan.conflicts.keys().map(|it| &self.ours.files[it]))?;
        for (name, copy) in &plan.conflicts {
            let id = &self.ours.files[name];
            plan.incoming.insert(copy.clone(), copies.get(id).cloned());
            plan.outgoing.insert(copy.clone(), Some(id.clone()));
        }
        if let Some(log) = log {
            let [base, _, theirs] = self.ids(&log);
            new.extend(
                self.merge_log(&mut plan, &log, bytes(base), bytes(theirs))
                    .map(|it| (log.clone(), it)),
            );
            plan.rebase(&log, theirs);
        }
        let ids = self.repository.store(new.values())?;
        plan.outgoing.extend(new.into_keys().zip(ids.into_iter().map(Some)));
        Ok(plan)
    }

    fn ids(&self, name: &str) -> [Option<&Id>; 3] {
        [self.base.get(name), self.ours.files.get(name), self.theirs.get(name).map(|item| &item.id)]
    }

    /// The paths that take part.
    fn names(&self, plan: &mut Reconciled) -> BTreeSet<String> {
        let context = self.context;
        let log = shared_folder::log_path(context).filter(|_| self.ours.log.is_some());
        let all = self.base.keys().chain(self.ours.files.keys()).chain(self.theirs.keys());
        let mut names: BTreeSet<String> = all.cloned().chain(log).collect();
        names.retain(|name| {
            if name == MANIFEST
                || policy::is_catalog(context, name)
                || policy::is_in_personal_folder(context, name)
            {
                return false;
            }
            let theirs = self.theirs.get(name);
            let why = match theirs.map(|item| item.size) {
                Some(None) => {
                    Some("it is a symlink, a submodule or a name that is not Unicode".into())
                }
                Some(Some(size)) if size > policy::MAX_BYTES => Some(policy::TOO_LARGE.into()),
                _ => policy::refusal(context, name),
            };
            let why = why.or_else(|| {
                self.is_obstructed(name).then(|| "a file and a folder have the same name".into())
            });
            let why = match why {
                Some(why) => why,
                None if self.ours.accounts_for(context, name) => return true,
                None if theirs.is_none() => return false,
                None => "what has this name here is personal, or cannot be read".into(),
            };
            plan.skipped.entry(name.clone()).or_insert(why);
            false
        });
        names
    }

    /// Whether the remote has a folder where this file goes, or a file where its folder goes.
    fn is_obstructed(&self, name: &str) -> bool {
        let is_in_the_way = |folder: &str| {
            self.theirs.contains_key(folder) || policy::is_catalog(self.context, folder)
        };
        let inner = format!("{name}/");
        name.match_indices('/').any(|(at, _)| is_in_the_way(&name[..at]))
            || self
                .theirs
                .range(inner.clone()..)
                .next()
                .is_some_and(|(it, _)| it.starts_with(&inner))
    }

    /// A free name beside `name` that `lint` knows for a conflict copy.
    fn copy_name(&self, name: &str, id: &str) -> String {
        let file = path::name(name);
        let dot = file.rfind('.').filter(|dot| file.len() - dot < 16).unwrap_or(file.len());
        let (stem, extension) = file.split_at(dot);
        let stem = &stem[..stem.floor_char_boundary(190)];
        let mut mark = crate::store::hash([name, id].concat().as_bytes()) >> 36;
        loop {
            let copy = format!("{stem} (conflicted copy {mark:07x}){extension}");
            let copy = path::join(path::parent(name), &copy);
            let is_here = shared_folder::place(self.context, &copy).symlink_metadata().is_ok();
            if !is_here && self.ids(&copy) == [None; 3] {
                return copy;
            }
            mark += 1;
        }
    }

    /// Plans the local log, and returns the shared one if it changes.
    fn merge_log(
        &self,
        plan: &mut Reconciled,
        name: &str,
        base: Option<&[u8]>,
        theirs: Option<&[u8]>,
    ) -> Option<Vec<u8>> {
        let [base, theirs] =
            [base, theirs].map(|it| String::from_utf8_lossy(it.unwrap_or_default()));
        let ours = self.ours.log.as_deref().unwrap_or("");
        let here = self.ours.files.keys();
        let gone = self.base.keys().filter(|file| self.ours.accounts_for(self.context, file));
        let audience = wiki_log::Audience::new(here.chain(gone), &self.ours.personal_names);
        let merged = wiki_log::merge(&base, ours, &theirs, &audience);
        if merged.local != ours {
            plan.incoming.insert(name.to_owned(), Some(merged.local.into_bytes()));
        }
        (merged.shared != theirs).then(|| merged.shared.into_bytes())
    }
}

impl Reconciled {
    fn rebase(&mut self, name: &str, id: Option<&Id>) {
        match id {
            Some(id) => self.base.insert(name.to_owned(), id.clone()),
            None => self.base.remove(name),
        };
    }

    /// The base once `outgoing` is pushed too.
    pub fn pushed_base(&self) -> Files {
        let mut pushed = Self { base: self.base.clone(), ..Self::default() };
        for (name, id) in self.outgoing.iter().filter(|(name, _)| *name != MANIFEST) {
            pushed.rebase(name, id.as_ref());
        }
        pushed.base
    }

    /// The files that the push would delete, if that looks more like an accident than tidying up.
    pub fn mass_deletion(&self, context: &Context, base: &Files) -> Option<Vec<&String>> {
        let moved: BTreeSet<&Id> = self.outgoing.values().flatten().collect();
        let written = self.outgoing.iter().filter(|(_, id)| id.is_some());
        let archived: BTreeSet<_> = written.map(|(name, _)| without_archive(name)).collect();
        let gone = self.outgoing.iter().filter(|(name, id)| {
            id.is_none()
                && !archived.contains(&without_archive(name))
                && base.get(*name).is_some_and(|old| !moved.contains(old))
        });
        let gone: Vec<&String> = gone.map(|(name, _)| name).collect();
        let log = shared_folder::log_path(context);
        let is_note = |name: &&String| {
            path::is_markdown(name) && Some(*name) != log.as_ref() && !name.starts_with("raw/")
        };
        let notes = gone.iter().copied().filter(is_note).count();
        let all = base.keys().filter(is_note).count();
        let is_mass = gone.len() >= MANY
            || (notes == all && (notes > 0 || gone.len() * 2 >= base.len().max(1)))
            || (notes >= 3 && notes * 2 > all);
        is_mass.then_some(gone)
    }
}
