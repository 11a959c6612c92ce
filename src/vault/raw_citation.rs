//! Citations of raw text. One is a link to an original's heading, whose label has the original's
//! name and line: `[[raw/app-c32be7d9#models/order.rb|models/order.rb:12]]`. Release 3.0 wrote the
//! raw file's own line, `raw/app-c32be7d9.md:57`. Either may end in a range, `FIRST-LAST`.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::raw::{Keeping, Original};
use super::{FileKind, Vault};
use crate::note::{Form, Link, emit, heading_key};
use crate::text::{count, path};
use crate::vault_path::VaultPath;

pub type LineRange = RangeInclusive<usize>;

pub struct Citation<'v> {
    pub span: Range<usize>,
    /// Or what is wrong with it.
    pub cited: Result<Cited<'v>, String>,
}

/// What a citation points to.
#[derive(Clone)]
pub struct Cited<'v> {
    pub file: &'v VaultPath,
    /// `None` for a whole raw file that holds several, or none.
    pub original: Option<&'v Original>,
    /// Of the original, or without one, of the raw file.
    pub lines: Option<LineRange>,
}

/// `NAME:LINE` or `NAME:FIRST-LAST`, taken apart.
pub fn split_lines(text: &str) -> Option<(&str, LineRange)> {
    let (name, lines) = text.rsplit_once(':')?;
    let (first, last) = lines.split_once(['-', '–']).unwrap_or((lines, lines));
    let number = |digits: &str| {
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| digits.parse().unwrap_or(usize::MAX))
    };
    Some((name, number(first)?..=number(last)?))
}

/// `wanted`, if the text called `name` has all of these lines.
pub fn check_lines(name: &str, has: LineRange, wanted: LineRange) -> Result<LineRange, String> {
    let (first, last) = (*wanted.start(), *wanted.end());
    if first <= last && has.contains(&first) && has.contains(&last) {
        return Ok(wanted);
    }
    let rest = if first == last { "" } else { &format!("-{last}") };
    let has = match has.into_inner() {
        (1, lines) => count(lines, "line"),
        (from, to) => format!("its lines {from} to {to} in this chunk"),
    };
    Err(format!("{name} has {has}, so there is no line {first}{rest}"))
}

/// `text` with no citation in backticks, where a link opens nothing. 3.0 asked for them there.
pub fn without_backticks(text: &str) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`(\[\[[./]*raw/[^`\n\]]+:[0-9–-]+\]\])`").expect("the pattern is fixed")
    });
    QUOTED.replace_all(text, "$1").into_owned()
}

/// The citations in 3.0's form. In backticks a name may have spaces, and a markdown file needs no line.
fn plain_citations(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let lines = r":[0-9]+(?:[-–][0-9]+)?";
        let quoted = format!(r"`(raw/[^`\n<>*]+?(?:{lines}|\.md))`");
        let bare = format!(r"(?:^|[\s(\[`])(raw/[^\s`:<>*|]+{lines})");
        Regex::new(&format!("{quoted}|{bare}")).expect("the pattern is fixed")
    });
    let all = text.contains("raw/").then(|| PATTERN.captures_iter(text));
    all.into_iter().flatten().filter_map(|found| found.get(1).or(found.get(2)))
}

/// What a link in `text` shows.
fn label_of<'t>(link: &Link, text: &'t str) -> Option<&'t str> {
    let written = text.get(link.span.clone())?;
    match link.form {
        Form::Wiki => Some(written.split_once('|')?.1.trim_end_matches(']').trim()),
        _ => Some(written.split_once("](")?.0.trim_start_matches(['!', '['])),
    }
}

impl Vault<'_> {
    /// The citation of these lines of an original. It opens from any note of the project, and
    /// becomes a relative link when we save it in one.
    pub fn citation(&self, file: &VaultPath, original: &Original, lines: LineRange) -> String {
        let span = |first: usize, last: usize| {
            if first == last { first.to_string() } else { format!("{first}-{last}") }
        };
        let (first, last) = lines.into_inner();
        let scope = &self.context.scope;
        let Some(way) = emit::wiki_target(&scope.layout.base.join("page"), file) else {
            let lines = span(original.to_raw_line(first), original.to_raw_line(last));
            return format!("`{}:{lines}`", scope.short(file));
        };
        let way = way.trim_start_matches("./").trim_start_matches("../");
        let has_heading = original.keeping == Keeping::UnderHeading;
        let anchor = if has_heading { &format!("#{}", original.id) } else { "" };
        format!("[[{way}{anchor}|{}:{}]]", emit::label(&original.name), span(first, last))
    }

    /// The raw file that `way` names from the project's folder, with or without its `.md`. A way
    /// that is copied from a page may climb to that folder first, and one from a report is absolute.
    pub fn raw_file_at(&self, way: &str) -> Option<&VaultPath> {
        let scope = &self.context.scope;
        let inner = way.trim_start_matches("./").trim_start_matches("../");
        let wanted = if inner.starts_with("raw/") {
            scope.layout.base.follow(inner)?
        } else if Path::new(way).is_absolute() {
            VaultPath::within(&scope.top, Path::new(way))?
        } else {
            // That of an enclosing project starts with that project's folder.
            scope.layout.base.parent().follow(inner).filter(|_| inner.contains("/raw/"))?
        };
        let named = |spelt: fn(&str) -> &str| {
            self.files_of(FileKind::Raw).find(|file| spelt(file) == wanted.as_str())
        };
        named(|file| file).or_else(|| named(path::without_md))
    }

    /// The citations in `text`, which has these `links` and is that of the note `from`.
    pub fn citations(&self, from: &VaultPath, text: &str, links: &[Link]) -> Vec<Citation<'_>> {
        let mut all = Vec::new();
        for link in links.iter().filter(|link| !link.target.is_empty()) {
            let label = label_of(link, text).and_then(split_lines);
            let opened = || self.resolver().resolve(from, &link.target);
            let known = || Some(self.raw_contents().get_key_value(opened()?)?.0.as_path());
            let cited = match self.raw_file_at(&link.target).or_else(known) {
                Some(file) => self.cited_by_link(file, &link.anchor, label),
                None if label.is_some() && link.target.contains("raw/") && opened().is_none() => {
                    Err(format!("{} is not in raw/", link.target))
                }
                None => continue,
            };
            all.push(Citation { span: link.span.clone(), cited });
        }
        let is_link = |at: usize| links.iter().any(|link| link.span.contains(&at));
        for found in plain_citations(text).filter(|found| !is_link(found.start())) {
            let (name, lines) = split_lines(found.as_str()).unzip();
            let name = name.unwrap_or(found.as_str());
            let cited = match self.raw_file_at(name) {
                Some(file) => self.cited_by_raw_lines(file, lines),
                None => Err(format!("{name} is not in raw/")),
            };
            all.push(Citation { span: found.range(), cited });
        }
        all
    }

    /// What a link to `file` points to, given its anchor, and its label's name and lines.
    pub fn cited_by_link<'v>(
        &'v self,
        file: &'v VaultPath,
        anchor: &str,
        label: Option<(&str, LineRange)>,
    ) -> Result<Cited<'v>, String> {
        let (originals, short) = (self.originals_in(file), self.context.scope.short(file));
        // A label may have been cut down to the file's own name. "Call at 10:30" has no line.
        let is_named = |original: &Original, name: &str| {
            emit::label(&original.name)
                .strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let original = match (originals, &label) {
            ([only], _) if only.is_dropped() => Some(only),
            ([], _) | (_, None) if anchor.is_empty() => None,
            ([], _) => None,
            (_, Some((name, _))) if anchor.is_empty() => {
                let exact = originals.iter().find(|it| emit::label(&it.name) == *name);
                let found = exact.or_else(|| originals.iter().find(|it| is_named(it, name)));
                Some(found.ok_or_else(|| format!("{short} holds no file {name}"))?)
            }
            _ => {
                let key = heading_key(anchor);
                let exact = originals.iter().find(|it| it.id == anchor);
                let found =
                    exact.or_else(|| originals.iter().find(|it| heading_key(&it.id) == key));
                Some(found.ok_or_else(|| format!("{short} holds no file {anchor}"))?)
            }
        };
        let lines = match (original, label) {
            (Some(it), Some((name, lines))) if is_named(it, name) => {
                Some(check_lines(&it.name, it.first_line..=it.last_line(), lines)?)
            }
            _ => None,
        };
        Ok(Cited { file, original, lines })
    }

    /// What these lines of the raw file itself are.
    pub fn cited_by_raw_lines<'v>(
        &'v self,
        file: &'v VaultPath,
        lines: Option<LineRange>,
    ) -> Result<Cited<'v>, String> {
        let contents = self.raw_contents().get(file).filter(|contents| contents.lines > 0);
        let (Some(contents), Some(lines)) = (contents, lines) else {
            return self.cited_by_link(file, "", None);
        };
        let lines = check_lines(self.context.scope.short(file), 1..=contents.lines, lines)?;
        let within = |original: &'v Original| {
            let first = original.line_at(*lines.start())?;
            let last = original.line_at(*lines.end()).unwrap_or(original.last_line());
            Some(Cited { file, original: Some(original), lines: Some(first..=last) })
        };
        let found = contents.originals.iter().find_map(within);
        Ok(found.unwrap_or(Cited { file, original: None, lines: Some(lines) }))
    }
}
