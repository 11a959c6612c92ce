//! Citations of raw text, written `raw/FILE:LINE` or `raw/FILE:FIRST-LAST`, and their check.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::Vault;
use crate::text::count;
use crate::vault_path::{VaultPath, VaultPathBuf};

pub struct Citation {
    pub span: Range<usize>,
    /// From the project's folder, as it is written.
    pub file: String,
    /// The first and the last.
    pub lines: Option<(usize, usize)>,
}

/// In backticks a name may have spaces, and a markdown file needs no line.
pub fn find(text: &str) -> Vec<Citation> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let lines = r":([0-9]+)(?:[-–]([0-9]+))?";
        let quoted = format!(r"`(raw/[^`\n<>*]+?){lines}`|`(raw/[^`\n<>*]+?\.md)()()`");
        let bare = format!(r"(?:^|[\s(\[`])(raw/[^\s`:<>*]+){lines}");
        Regex::new(&format!("{quoted}|{bare}")).expect("the pattern is fixed")
    });
    if !text.contains("raw/") {
        return Vec::new();
    }
    let citation = |found: regex::Captures| {
        let at = [1, 4, 7].into_iter().find(|&at| found.get(at).is_some())?;
        let digits = |at: usize| found.get(at).filter(|digits| !digits.is_empty());
        let number = |at: usize| Some(digits(at)?.as_str().parse().unwrap_or(usize::MAX));
        let file = found.get(at)?;
        Some(Citation {
            span: file.start()..digits(at + 2).or(digits(at + 1)).unwrap_or(file).end(),
            file: file.as_str().to_owned(),
            lines: number(at + 1).map(|first| (first, number(at + 2).unwrap_or(first))),
        })
    };
    PATTERN.captures_iter(text).filter_map(citation).collect()
}

impl Vault<'_> {
    /// For each citation, the vault path of its file, or what is wrong with it.
    pub fn check_citations(&self, citations: &[&Citation]) -> Vec<Result<VaultPathBuf, String>> {
        let present: HashSet<&VaultPath> = self.raw_files().collect();
        let place = |citation: &Citation| {
            present.get(self.scope.layout.base.follow(&citation.file)?.as_path()).copied()
        };
        let with_lines = citations.iter().filter(|citation| citation.lines.is_some());
        let cited: HashSet<&VaultPath> =
            with_lines.filter_map(|citation| place(citation)).collect();
        let facts = self.raw_facts("cited", &Vec::from_iter(cited));
        let check = |citation: &&Citation| {
            let name = &citation.file;
            let file = place(citation).ok_or_else(|| format!("{name} is not in raw/"))?;
            match (citation.lines, facts.get(file)) {
                (Some((first, last)), Some(facts))
                    if first == 0 || first > last || last > facts.lines =>
                {
                    let cited = if first == last { "" } else { &format!("-{last}") };
                    let has = count(facts.lines, "line");
                    Err(format!("{name} has {has}, so there is no line {first}{cited}"))
                }
                _ => Ok(file.to_owned()),
            }
        };
        citations.iter().map(check).collect()
    }
}
