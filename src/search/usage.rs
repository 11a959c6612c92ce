//! On how many days each note was shown. The counts lie outside the vault and may be lost, so
//! nothing here fails. A use counts from the next day on: reading never changes today's results.

use std::path::PathBuf;

use crate::config::Context;
use crate::store::{self, file};
use crate::text::date::DAY;
use crate::vault_path::VaultPath;

/// A path's hash, its number of days, the last of them, and the one before. Rows are sorted.
type Row = [u8; 20];

pub struct Usage {
    bytes: Vec<u8>,
    today: u32,
}

/// The uses of one note before today.
#[derive(Clone, Copy)]
pub struct Uses {
    pub days: u32,
    pub days_ago: u32,
}

impl Usage {
    pub fn load(context: &Context) -> Self {
        Self {
            bytes: file::read(&place(context)).ok().flatten().unwrap_or_default(),
            today: context.env.now().as_second().div_euclid(DAY) as u32,
        }
    }

    /// Whether the note was ever shown, today included.
    pub fn has(&self, path: &VaultPath) -> bool {
        self.find(path).is_ok()
    }

    pub fn of(&self, path: &VaultPath) -> Uses {
        let [days, last, before] = self.find(path).map_or([0; 3], |at| numbers(&self.rows()[at]));
        let (days, last) =
            if last < self.today { (days, last) } else { (days.saturating_sub(1), before) };
        Uses { days, days_ago: self.today.saturating_sub(last) }
    }

    fn rows(&self) -> &[Row] {
        self.bytes.as_chunks().0
    }

    fn find(&self, path: &VaultPath) -> Result<usize, usize> {
        let key = key(path);
        self.rows().binary_search_by(|row| row[..key.len()].cmp(&key))
    }

    /// Returns whether this is the note's first use today.
    fn count(&mut self, path: &VaultPath) -> bool {
        let found = self.find(path);
        let [days, last, _] = found.map_or([0; 3], |at| numbers(&self.rows()[at]));
        if found.is_ok() && last >= self.today {
            return false;
        }
        let start = found.unwrap_or_else(|at| at) * size_of::<Row>();
        let end = start + found.map_or(0, |_| size_of::<Row>());
        let numbers = [days.saturating_add(1), self.today, last].map(u32::to_le_bytes);
        self.bytes.splice(start..end, [&key(path), numbers.as_flattened()].concat());
        true
    }
}

/// Notes that these notes were shown. Of two commands that do so at one moment, one may go uncounted.
pub fn record(context: &Context, vault_paths: &[&VaultPath]) {
    if context.flags.dry_run || vault_paths.is_empty() {
        return;
    }
    let mut usage = Usage::load(context);
    let is_news = vault_paths.iter().filter(|path| usage.count(path)).count() > 0;
    if is_news && let Err(cause) = file::replace_private(&place(context), &[&usage.bytes]) {
        log::debug!("usage: the counts are not saved: {cause}");
    }
}

fn place(context: &Context) -> PathBuf {
    context.env.state_dir.join("usage").join(store::folder_key(&context.scope.top))
}

fn key(path: &VaultPath) -> [u8; 8] {
    store::hash(path.as_bytes()).to_be_bytes()
}

fn numbers(row: &Row) -> [u32; 3] {
    let words = row.as_chunks().0;
    [2, 3, 4].map(|at| u32::from_le_bytes(words[at]))
}
