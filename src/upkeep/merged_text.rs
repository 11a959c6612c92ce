//! The text of a merged note. Every distinct statement of every member is in it, whoever wrote its lead.

use foldhash::HashSet;

use super::claims::{Labels, claims};
use crate::english::{same_statement, statement_key, statements};
use crate::error::{Error, ErrorKind, Result};
use crate::note::{Note, RELATED, as_list, closed, emit, name_key};
use crate::text::{date, is_heading, path};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

pub struct Member<'a> {
    pub entry: &'a Entry,
    /// Its file's text, with links that hold from the merged note.
    pub text: String,
    /// Its properties that the merged note does not get, as `key: value`.
    pub remarks: Vec<String>,
}

/// The body of the note at `path`: `lead` or else the anchor's text, and then what each member adds.
pub fn compose(path: &VaultPath, title: &str, members: &[Member], lead: Option<&str>) -> String {
    let notes: Vec<Note> = members.iter().map(|member| Note::parse(&member.text)).collect();
    let supplied = lead.map(Note::parse);
    let mut labels = Labels::default();
    let mut text = closed(&labels.keep_apart(&said(supplied.as_ref().unwrap_or(&notes[0]))));
    let mut seen: HashSet<String> = claims(&text).into_iter().map(|claim| claim.key).collect();
    let mut titles: HashSet<String> = [statement_key(title)].into_iter().collect();
    for (member, note) in members.iter().zip(&notes) {
        let lead_in: String = member.remarks.iter().map(|it| emit::inline(it) + "\n\n").collect();
        let said = labels.keep_apart(&(lead_in + &said(note)));
        let mut adds_text = false;
        let mut kept = claims(&said);
        kept.retain(|claim| {
            let is_new = seen.insert(claim.key.clone());
            adds_text |= is_new;
            // A heading that recurs still says what the statements below it are about.
            is_new || is_heading(&claim.text)
        });
        let own = member.entry.title();
        if !(adds_text | (titles.insert(statement_key(own)) && lead.is_none())) {
            continue;
        }
        let day = date::day(date::from_seconds(member.entry.time()));
        text += &format!("\n\n## {} ({day})", emit::inline(own));
        let mut in_list = false;
        for claim in kept.into_iter().filter(|_| adds_text) {
            let is_item = claim.text.starts_with("- ");
            text += if in_list && is_item { "\n" } else { "\n\n" };
            text += &closed(&claim.text);
            in_list = is_item;
        }
    }
    let mut links: Vec<&str> = supplied.iter().chain(&notes).flat_map(Note::listed).collect();
    links.retain(|line| !is_link_to(line, path) && seen.insert(statement_key(line)));
    if !links.is_empty() {
        text += &format!("\n\n## {RELATED}\n\n{}", as_list(&links));
    }
    text
}

fn said(note: &Note) -> String {
    note.entries().join("\n\n")
}

/// Whether a list item is nothing but a link to `path`.
fn is_link_to(item: &str, path: &VaultPath) -> bool {
    matches!(&Note::parse(item).markup.links[..], [link]
        if link.span == (2..item.len()) && name_key(&link.target) == name_key(path))
}

fn rejected(cause: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("the merge is rejected: {cause}"))
        .with_hint("nothing was changed; send it again, or leave out --title and --body")
}

pub fn check_title(title: &str) -> Result<()> {
    let climbs = title.split(['/', '\\']).any(|part| part == "..");
    let is_file = title.starts_with(['/', '~']) && path::is_markdown(title);
    match title {
        "" => Err(rejected("the title is empty")),
        _ if climbs || is_file => Err(rejected("the title names a path outside the project")),
        _ => Ok(()),
    }
}

/// Checks the text that an agent wrote for `members`.
pub fn check_body(vault: &Vault, members: &[&Entry], body: &str) -> Result<()> {
    let note = Note::parse(body);
    if note.is_blank() {
        return Err(rejected("the text is empty"));
    }
    let originals: Vec<String> = members
        .iter()
        .map(|member| Ok(said(&Note::parse(&vault.text(&member.path)?))))
        .collect::<Result<_>>()?;
    if is_cut_off(body, &originals) {
        return Err(rejected("the text is cut off"));
    }
    let folder = members[0].path.parent();
    let leaves = |target: &str| {
        target.split('/').any(|part| part == "..")
            && folder
                .follow(target)
                .is_none_or(|to| !vault.scope.holds(&to) && !vault.is_global(&to))
    };
    let mut targets = note.markup.links.iter().map(|link| link.target.as_str());
    let known = || members.iter().flat_map(|member| &member.outline().links);
    match targets.find(|target| leaves(target) && known().all(|link| link.target != *target)) {
        Some(target) => Err(rejected(&format!("the text links to {target}, outside the project"))),
        None => Ok(()),
    }
}

/// Whether `body` ends inside a code block, a link, a clause, or one of the originals' statements.
fn is_cut_off(body: &str, originals: &[String]) -> bool {
    let last = statements(body).pop().unwrap_or_default();
    let known = || originals.iter().flat_map(|text| statements(text));
    if known().any(|statement| same_statement(statement, last)) {
        return false;
    }
    closed(body).lines().count() > body.trim().lines().count() && !last.ends_with("```")
        || last.rsplit_once("[[").is_some_and(|(_, rest)| !rest.contains(['`', ']']))
        || last.ends_with([',', '('])
        || (!last.ends_with(['.', '!', '?']) && known().any(|whole| whole.starts_with(last)))
}
