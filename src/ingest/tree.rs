//! A folder's tree in a few lines: one for each folder, with the names of its files.

use std::collections::BTreeMap;

use crate::text::{count, path};

/// In bytes, so that the README still fits on the first page of a scan.
const LONGEST: usize = 4000;

/// A large tree names fewer files, and then sums up its deeper folders. A folder's files are named
/// in the order in which they are given.
pub fn outline<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.collect();
    let by_folder = grouped(&names, usize::MAX);
    let detailed = [usize::MAX, 20, 10, 5].into_iter().map(|named| lines(&by_folder, named));
    let summed_up = (0..=4).rev().map(|depth| lines(&grouped(&names, depth), 5));
    detailed.chain(summed_up).find(|text| text.len() <= LONGEST).unwrap_or_default()
}

/// The files of each folder, from that folder on. Those deeper than `depth` count to the folder above.
fn grouped<'a>(names: &[&'a str], depth: usize) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        let end = name.match_indices('/').take(depth).last().map_or(0, |(at, _)| at + 1);
        folders.entry(&name[..end]).or_default().push(&name[end..]);
    }
    folders
}

fn lines(folders: &BTreeMap<&str, Vec<&str>>, named: usize) -> String {
    let mut text = String::new();
    for (folder, files) in folders {
        let own = files.iter().copied().filter(|file| path::parent(file).is_empty());
        let mut listed: Vec<String> = own.take(named).map(str::to_owned).collect();
        match (listed.len(), files.len() - listed.len()) {
            (_, 0) => {}
            (0, all) => listed.push(count(all, "file")),
            (_, more) => listed.push(format!("and {more} more")),
        }
        text +=
            &format!("{}: {}\n", if folder.is_empty() { "./" } else { folder }, listed.join(", "));
    }
    text
}
