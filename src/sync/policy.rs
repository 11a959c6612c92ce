//! Which files travel. The same rules hold on the way out and on the way in.

use crate::config::{Context, GLOBAL, Personal, is_agent_file};
use crate::note::{Frontmatter, Kind, keys};

use crate::text::{check_name, decode, fold_case, path, same_name};
use crate::vault_path::VaultPath;

pub const MAX_BYTES: u64 = 64 << 20;
pub const TOO_LARGE: &str = "it is larger than 64 MB";

/// Of two that hold a file, the first counts.
const FOLDERS: &[(&str, Personal)] = &[
    ("sessions/conversations", Personal::Conversations),
    ("wiki/sessions/conversations", Personal::Conversations),
    ("sessions", Personal::Sessions),
    ("wiki/sessions", Personal::Sessions),
    ("checkpoints", Personal::Checkpoints),
    ("threads", Personal::Threads),
    ("people", Personal::People),
    ("preferences", Personal::Preferences),
];

/// Why no file of this name is ever sent or received.
pub fn refusal(context: &Context, file: &str) -> Option<String> {
    // macOS passes over these characters when it compares names.
    let is_ignored = |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let plain = file.replace(is_ignored, "");
    for part in plain.split('/') {
        if part.starts_with('.') {
            return Some("it is hidden, or leads out of the folder".into());
        }
        // These spoil a link, but every system can hold them.
        if let Err(why) = check_name(&part.replace(['#', '^', '[', ']', '%'], "_")) {
            return Some(format!("its name {why}"));
        }
        let stem = part.split('.').next().unwrap_or(part);
        if stem.len() <= 8 && stem.split_once('~').is_some_and(|(_, n)| n.parse::<u32>().is_ok()) {
            return Some("on Windows its name may stand for another file".into());
        }
    }
    if file.len() > 768 || file.split('/').any(|part| part.len() > 255) {
        return Some("its path is too long".into());
    }
    let name = fold_case(path::name(&plain));
    let is_host_memory = !context.scope.layout.has_project_folders() && name == "memory.md";
    (is_host_memory || is_agent_file(&name))
        .then(|| "a coding agent would take it for its instructions or settings".into())
}

/// Catalogs are regenerated on each machine.
pub fn is_catalog(context: &Context, file: &str) -> bool {
    [VaultPath::TOP, &VaultPath::TOP.join(GLOBAL)]
        .iter()
        .any(|base| same_name(&context.scope.layout.at(base).catalog(), file))
}

/// Whether the folder that holds `file` keeps it on this machine.
pub fn is_in_personal_folder(context: &Context, file: &str) -> bool {
    let withheld = |kind: &Personal| !context.settings.sync.share.contains(kind);
    let lower = file.to_lowercase();
    let own = fold_case(&context.scope.project.name);
    let mut rest = lower.as_str();
    loop {
        if let Some((_, kind)) = FOLDERS.iter().find(|(name, _)| path::below(rest, name).is_some())
        {
            return withheld(kind);
        }
        match rest.split_once('/') {
            Some((GLOBAL, _)) if withheld(&Personal::Global) => return true,
            // The Python tool may nest a project's folders under its name once more.
            Some((first, inner)) if [GLOBAL, "_archived", "wiki", &own].contains(&first) => {
                rest = inner
            }
            _ => return false,
        }
    }
}

/// Why a note is past the limits that every command keeps to.
pub fn excess(context: &Context, file: &str, bytes: &[u8]) -> Option<String> {
    let excess = is_note(context, file).then(|| crate::note::excess(bytes))??;
    Some(format!("it is {excess}"))
}

fn is_note(context: &Context, file: &str) -> bool {
    path::is_markdown(file) && !(context.scope.layout.keeps_sources() && file.starts_with("raw/"))
}

/// Whether a note's properties keep it on this machine.
pub fn is_personal_note(context: &Context, file: &str, bytes: &[u8]) -> bool {
    if !is_note(context, file) {
        return false;
    }
    let text = decode(bytes).0;
    let front = Frontmatter::parse(&text);
    let values = |key: &str| match front.broken {
        None => front.properties.list(key).to_vec(),
        // A slip in the YAML must not publish a private note.
        Some(_) => text
            .lines()
            .take(100)
            .filter_map(|line| line.strip_prefix(key)?.strip_prefix(':'))
            .map(|value| value.trim().trim_matches(['"', '\'']).to_owned())
            .collect(),
    };
    let has_session = !values(keys::SESSION).is_empty();
    let kind = |name: &str| Kind::of_note(Some(name.trim()), has_session, "");
    let by_type = values(keys::TYPE).into_iter().filter_map(|name| match kind(&name) {
        Some(Kind::Conversation) => Some(Personal::Conversations),
        Some(Kind::Session | Kind::Summary) => Some(Personal::Sessions),
        Some(Kind::Checkpoint) => Some(Personal::Checkpoints),
        Some(Kind::Thread) => Some(Personal::Threads),
        Some(Kind::Preference) => Some(Personal::Preferences),
        Some(Kind::Memory | Kind::Profile) => Some(Personal::People),
        _ => same_name(name.trim(), "person").then_some(Personal::People),
    });
    let is_capture = values(keys::AUTO).iter().any(|value| value.eq_ignore_ascii_case("true"));
    by_type
        .chain(is_capture.then_some(Personal::Captures))
        .any(|kind| !context.settings.sync.share.contains(&kind))
}
