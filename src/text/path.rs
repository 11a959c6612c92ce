//! Text with `/` between its parts: a vault path, a link's target, or a file of a repository.

use std::path::Path;

/// Every command asks this of every path, and `rsplit_once` takes several times as long.
fn last(path: &str, mark: u8) -> Option<usize> {
    path.bytes().rposition(|byte| byte == mark)
}

/// The last part.
pub fn name(path: &str) -> &str {
    last(path, b'/').map_or(path, |at| &path[at + 1..])
}

/// All but the last part. Empty in the root.
pub fn parent(path: &str) -> &str {
    last(path, b'/').map_or("", |at| &path[..at])
}

pub fn has_extension(path: &str, extension: &str) -> bool {
    last(path, b'.').is_some_and(|at| path[at + 1..].eq_ignore_ascii_case(extension))
}

/// What follows the last dot, if it is like a file's extension: `png` or `mp4`, but not the `2` of `v1.2`.
pub fn extension(path: &str) -> Option<&str> {
    let (_, end) = name(path).rsplit_once('.')?;
    let is_like = end.len() <= 10
        && end.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && end.bytes().any(|byte| byte.is_ascii_alphabetic());
    is_like.then_some(end)
}

pub fn is_markdown(path: &str) -> bool {
    has_extension(path, "md")
}

pub fn without_md(path: &str) -> &str {
    if is_markdown(path) { &path[..path.len() - 3] } else { path }
}

/// The last part, without `.md`.
pub fn stem(path: &str) -> &str {
    without_md(name(path))
}

pub fn join(folder: &str, rest: &str) -> String {
    if folder.is_empty() || rest.is_empty() {
        [folder, rest].concat()
    } else {
        [folder, "/", rest].concat()
    }
}

/// The rest of `path`, if it lies below `folder`.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Follows `relative`, with its `.` and `..`, from `folder`. `None` if it climbs above the root.
pub fn follow(folder: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The way from `folder` to `path`. It starts with `./` or `../`.
pub fn relative(mut folder: &str, path: &str) -> String {
    let mut up = String::new();
    loop {
        if let Some(rest) = below(path, folder) {
            return [if up.is_empty() { "./" } else { &up }, rest].concat();
        }
        folder = parent(folder);
        up.push_str("../");
    }
}

/// The way from `root` to `path`, if that lies at or below it and is Unicode.
pub fn within(root: &Path, path: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> =
        path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}
