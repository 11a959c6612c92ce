//! Codex, Gemini CLI and OpenCode turn a custom command into its text, and pass that on as if it
//! had been typed. It is known again by the file that defines it.

use std::path::{Path, PathBuf};

use regex::Regex;

use super::rows::listing;
use crate::note::Frontmatter;
use crate::store::file;

/// A shorter piece of a command's text could be anybody's words.
const FEWEST_BYTES: usize = 16;
/// Commands may be sorted into folders this deep.
const DEPTH: usize = 3;
/// What a host fills in: arguments, a command's output, or a file.
const PLACEHOLDER: &str = r"(?s)\{\{.*?\}\}|[!@]\{.*?\}|\$\w+|!`.*?`|@\S+";

#[derive(Default)]
pub struct Expansions(Vec<Expansion>);

struct Expansion {
    name: String,
    /// The longest piece of its text that is always the same.
    fixed: String,
}

impl Expansions {
    /// Of the commands that are defined in `folders`.
    pub fn load(folders: &[PathBuf]) -> Self {
        let (mut files, mut level) = (Vec::new(), folders.to_vec());
        for _ in 0..DEPTH {
            level = level.iter().flat_map(|folder| listing(folder)).collect();
            files.extend(level.iter().filter(|path| path.is_file()).cloned());
        }
        let placeholder = (!files.is_empty()).then(|| Regex::new(PLACEHOLDER).ok()).flatten();
        Self(files.iter().filter_map(|file| Expansion::read(file, placeholder.as_ref()?)).collect())
    }

    /// The command, as `/name`, that `prompt` is the text of.
    pub fn command_of(&self, prompt: &str) -> Option<String> {
        let found = self.0.iter().find(|command| prompt.contains(&command.fixed))?;
        Some(format!("/{}", found.name))
    }
}

impl Expansion {
    fn read(path: &Path, placeholder: &Regex) -> Option<Self> {
        let source = || file::template(path).ok()?;
        let text = match path.extension()?.to_str()? {
            "toml" => {
                let table: toml_edit::DocumentMut = source()?.parse().ok()?;
                table.get("prompt")?.as_str()?.to_owned()
            }
            "md" => source().map(|source| source[Frontmatter::skip(&source)..].to_owned())?,
            _ => return None,
        };
        let fixed = placeholder.split(&text).map(str::trim).max_by_key(|piece| piece.len())?;
        let name = path.file_stem()?.to_string_lossy().into_owned();
        (fixed.len() >= FEWEST_BYTES).then(|| Self { name, fixed: fixed.to_owned() })
    }
}
