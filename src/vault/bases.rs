//! The files and folders that a `.base` file names in its filters and formulas. They are found by
//! their place in the text, so that an edit keeps every other byte.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{FileKind, Vault};
use crate::text::path;
use crate::vault_path::VaultPath;

pub struct BaseLink<'a> {
    /// Without the quotes or brackets around it.
    pub span: Range<usize>,
    /// A link's target, or a folder's path from Obsidian's root.
    pub value: &'a str,
    pub is_folder: bool,
}

pub fn is_base(file: &str) -> bool {
    path::has_extension(file, "base")
}

/// The first argument of each function that takes a file or a folder, and each wikilink.
pub fn links(yaml: &str) -> Vec<BaseLink<'_>> {
    // Inside a quoted YAML string, a quote is doubled or has a backslash before it.
    const PATTERN: &str = r#"(?x)
        \[\[ (?<wiki> [^\[\]|\n]+ ) [|\]]
        | \b (?<function> link | file | image | hasLink | linksTo | inFolder ) \( \s*
          (?: \\?" (?<double> [^"\\\[\n]+ ) \\?" | '{1,2} (?<single> [^'\[\n]+ ) '{1,2} ) \s* [,)]"#;
    static FINDER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PATTERN).ok());
    let found = FINDER.iter().flat_map(|finder| finder.captures_iter(yaml));
    let links = found.filter_map(|parts| {
        let value = ["wiki", "double", "single"].iter().find_map(|name| parts.name(name))?;
        let is_folder = parts.name("function").is_some_and(|name| name.as_str() == "inFolder");
        Some(BaseLink { span: value.range(), value: value.as_str(), is_folder })
    });
    links.collect()
}

impl BaseLink<'_> {
    /// Whether `new` can take its place, whichever quotes YAML and the formula have around it.
    pub fn can_become(&self, new: &str) -> bool {
        let signs = ["'", "\"", "\\", ": ", " #", ","];
        signs.iter().all(|sign| !new.contains(sign) || self.value.contains(sign))
    }
}

impl Vault<'_> {
    pub fn bases(&self) -> impl Iterator<Item = &VaultPath> {
        let files = self.files_of(FileKind::Attachment).chain(self.files_of(FileKind::Excluded));
        files.filter(|file| is_base(file))
    }
}
