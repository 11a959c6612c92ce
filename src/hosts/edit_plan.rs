//! A plan in the making: the files as they will be once its edits are applied.
//! Paths that lead to one file, through a symlink, share one edit.

use std::path::{Path, PathBuf};

use super::document::SettingsText;
use super::places::{Places, SettingsFile};
use super::record::{self, Record};
use super::settings_merge::SettingsMerge;
use super::{Edit, EditPlan};
use crate::error::{Error, ErrorKind, Result};
use crate::store::file::{read, real_path};

pub struct EditDraft {
    plan: EditPlan,
    record_path: PathBuf,
    record: Record,
}

impl EditDraft {
    pub fn new(places: &Places) -> Result<Self> {
        let record_path = places.config_dir.join(record::FILE_NAME);
        let record = match read(&record_path)? {
            None => Record::default(),
            Some(bytes) => serde_json::from_slice(&bytes).map_err(|cause| {
                Error::new(
                    ErrorKind::Config,
                    format!("cannot use {}: {cause}", record_path.display()),
                )
                .with_hint("delete it: it only records what `install` added to the hosts' settings")
            })?,
        };
        Ok(Self { plan: EditPlan::default(), record_path, record })
    }

    fn position(&self, path: &Path) -> Option<usize> {
        // A link that is being replaced no longer leads anywhere.
        self.plan.edits.iter().position(|edit| match &edit.replace_link {
            Some(_) => unfollowed(&edit.path) == unfollowed(path),
            None => real_path(&edit.path) == real_path(path),
        })
    }

    pub fn is_edited(&self, path: &Path) -> bool {
        self.position(path).is_some()
    }

    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        self.position(path).map_or_else(|| read(path), |at| Ok(self.plan.edits[at].new.clone()))
    }

    /// Plans for `path` to hold `new`, or to go.
    pub fn put(&mut self, path: &Path, new: Option<Vec<u8>>, what: String) -> Result<()> {
        match self.position(path) {
            Some(at) => self.plan.edits[at].new = new,
            None => {
                let old = read(path)?;
                self.plan.edits.push(Edit {
                    path: path.into(),
                    old,
                    new,
                    what,
                    replace_link: None,
                });
            }
        }
        Ok(())
    }

    pub fn replace_link(&mut self, link: &Path, path: &Path, new: Vec<u8>, what: String) {
        let replace_link = Some(link.to_owned());
        self.plan.edits.push(Edit {
            path: path.into(),
            old: None,
            new: Some(new),
            what,
            replace_link,
        });
    }

    pub fn notice(&mut self, notice: String) {
        if !self.plan.notices.contains(&notice) {
            self.plan.notices.push(notice);
        }
    }

    /// A missing file opens as a blank one.
    pub fn open<'a>(&self, file: &'a SettingsFile) -> Result<SettingsMerge<'a>> {
        let bytes = self.read(&file.path)?;
        let document = SettingsText::parse(&file.path, bytes.as_deref().unwrap_or_default())?;
        // A record outlives a file that was deleted, and says nothing about the next one.
        let added = self.record.files.get(&key(&file.path)).filter(|_| bytes.is_some());
        let mut merge = SettingsMerge::new(file, document, added.cloned());
        merge.added.file |= bytes.is_none();
        Ok(merge)
    }

    /// Plans the merged file, and records our share of it while it is `wired`.
    pub fn save(&mut self, file: &SettingsFile, merge: SettingsMerge, wired: bool) -> Result<()> {
        let blank = merge.document.text().trim().is_empty();
        let gone = blank && merge.added.file && !(file.path.is_symlink() && file.path.exists());
        let new = if gone { None } else { Some(merge.document.bytes()?) };
        if !gone && file.path.is_symlink() && !file.path.exists() {
            return Err(Error::new(
                ErrorKind::Config,
                format!("{} is a link to nothing", file.path.display()),
            )
            .with_hint("restore the file that it points to, or remove the link"));
        }
        // Hosts refuse a JSON file with nothing in it.
        let new = new.map(|bytes| match blank && merge.added.file && merge.document.is_json() {
            true => b"{}\n".to_vec(),
            false => bytes,
        });
        if wired && !gone {
            self.record.files.insert(key(&file.path), merge.added);
        } else {
            self.record.files.remove(&key(&file.path));
        }
        self.put(&file.path, new, file.describe())
    }

    pub fn finish(mut self) -> Result<EditPlan> {
        self.plan.edits.retain(|edit| edit.old != edit.new);
        let mut spare = Vec::new();
        for edit in &self.plan.edits {
            let folders = edit.path.ancestors().skip(1);
            if edit.new.is_some() {
                let replaced = |folder: &Path| edit.replace_link.as_deref() == Some(folder);
                let made = folders.take_while(|folder| replaced(folder) || !folder.exists());
                self.record.folders.extend(made.map(key));
            } else {
                let ours = folders.filter(|folder| self.record.folders.contains(&key(folder)));
                spare.extend(ours.map(Path::to_owned));
            }
        }
        spare.sort_by(|a, b| b.cmp(a));
        spare.dedup();
        self.plan.spare_folders = spare;

        let old = read(&self.record_path)?;
        let new = (!self.record.files.is_empty())
            .then(|| format!("{:#}\n", serde_json::json!(self.record)).into_bytes());
        if old != new {
            // If the plan is cut short, the record must still cover whatever is in the files.
            let adding = self
                .plan
                .edits
                .iter()
                .any(|edit| edit.new.as_ref().map(Vec::len) > edit.old.as_ref().map(Vec::len));
            let at = if adding { 0 } else { self.plan.edits.len() };
            let what = "the record of what install added".to_owned();
            self.plan
                .edits
                .insert(at, Edit { path: self.record_path, old, new, what, replace_link: None });
        }
        Ok(self.plan)
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Like [`real_path`], but the file and its folder are taken by name: either may be the link.
fn unfollowed(path: &Path) -> PathBuf {
    let above = path.ancestors().nth(2).unwrap_or(path);
    real_path(above).join(path.strip_prefix(above).unwrap_or(path))
}
