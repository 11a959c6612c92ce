//! What Obsidian's own settings say: the vaults that it knows, and what a vault hides.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::env::Env;
use crate::text::{fold_case, path};

pub const FOLDER: &str = ".obsidian";

/// The vaults that the app has opened on this machine, the latest first.
pub fn known_vaults(env: &Env) -> Vec<PathBuf> {
    let homes = [
        ".config/obsidian",
        "Library/Application Support/obsidian",
        ".var/app/md.obsidian.Obsidian/config/obsidian",
        "snap/obsidian/current/.config/obsidian",
    ];
    let named = ["XDG_CONFIG_HOME", "APPDATA"]
        .iter()
        .filter_map(|name| Some(Path::new(env.var(name)?).join("obsidian")));
    let mut vaults: Vec<(i64, PathBuf)> = Vec::new();
    for folder in named.chain(homes.iter().map(|folder| env.home.join(folder))) {
        let list = json(&folder.join("obsidian.json"));
        for vault in list["vaults"].as_object().into_iter().flat_map(|vaults| vaults.values()) {
            let path = PathBuf::from(vault["path"].as_str().unwrap_or_default());
            if path.is_dir() && vaults.iter().all(|(_, known)| *known != path) {
                vaults.push((-vault["ts"].as_i64().unwrap_or(0), path));
            }
        }
    }
    vaults.sort();
    vaults.into_iter().map(|(_, path)| path).collect()
}

/// The vault's "Excluded files": hidden from search and graph, though links to them resolve.
#[derive(Default)]
pub struct Excluded {
    prefixes: Vec<String>,
    patterns: Vec<Regex>,
}

impl Excluded {
    pub fn of(obsidian_root: &Path) -> Self {
        let app = json(&obsidian_root.join(FOLDER).join("app.json"));
        let mut excluded = Self::default();
        for filter in
            app["userIgnoreFilters"].as_array().into_iter().flatten().filter_map(Value::as_str)
        {
            match filter.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
                Some("") => {}
                Some(pattern) => excluded.patterns.extend(
                    RegexBuilder::new(&pattern.replace("\\/", "/")).case_insensitive(true).build(),
                ),
                None if filter.is_empty() => {}
                None => excluded.prefixes.push(fold_case(filter).into_owned()),
            }
        }
        excluded
    }

    pub fn hides(&self, path: &str) -> bool {
        self.prefixes.iter().any(|prefix| fold_case(path).starts_with(prefix))
            || self.patterns.iter().any(|pattern| pattern.is_match(path))
    }
}

/// The folders that the Templates and Templater plugins take their templates from.
pub fn template_folders(obsidian_root: &Path) -> Vec<String> {
    let settings = [
        ("templates.json", "folder"),
        ("plugins/templater-obsidian/data.json", "templates_folder"),
    ];
    let folder = |(file, key): &(&str, &str)| {
        path::follow("", json(&obsidian_root.join(FOLDER).join(file))[key].as_str()?)
    };
    settings.iter().filter_map(folder).filter(|folder| !folder.is_empty()).collect()
}

/// What the vault's settings say of new links. Obsidian writes down only what the user has chosen.
pub struct NewLinks {
    pub are_markdown: Option<bool>,
    /// `shortest`, `relative` or `absolute`.
    pub format: Option<String>,
}

impl NewLinks {
    pub fn of(obsidian_root: &Path) -> Self {
        let app = json(&obsidian_root.join(FOLDER).join("app.json"));
        Self {
            are_markdown: app["useMarkdownLinks"].as_bool(),
            format: app["newLinkFormat"].as_str().map(str::to_owned),
        }
    }
}

fn json(file: &Path) -> Value {
    let bytes = std::fs::read(file).unwrap_or_default();
    serde_json::from_str(&crate::text::decode(&bytes).0).unwrap_or_default()
}

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn address(file: &Path) -> String {
    format!("obsidian://open?path={}", utf8_percent_encode(&file.to_string_lossy(), ESCAPED))
}

/// An address that tells nothing of where the vault lies. Obsidian knows a vault by its folder's name.
pub fn address_in(obsidian_root: &Path, file: &str) -> String {
    let vault = obsidian_root.file_name().unwrap_or_default().to_string_lossy();
    let (vault, file) = (utf8_percent_encode(&vault, ESCAPED), utf8_percent_encode(file, ESCAPED));
    format!("obsidian://open?vault={vault}&file={file}")
}
