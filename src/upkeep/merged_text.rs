//! The text of a merged note. A claim of a member is left out only where the note says the
//! same about the same subject already.

use foldhash::{HashMap, HashSet};

use super::claims::{Claim, claims};
use super::labels::Labels;
use crate::english::{same_statement, statement_key, statements};
use crate::error::{Error, ErrorKind, Result};
use crate::note::{Link, Note, RELATED, as_list, closed, emit, name_key};
use crate::text::{fold_case, path};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;
use crate::write::merged_note::{lowered, part_heading};

pub struct Member<'a> {
    pub entry: &'a Entry,
    /// Its file's text, with links that hold from the merged note.
    pub text: String,
    /// Its properties that the merged note does not get, as `key: value`.
    pub remarks: Vec<String>,
}

impl Member<'_> {
    /// Equal for members that speak of the same thing, as far as titles and properties tell.
    fn subject(&self) -> String {
        format!("{}\n{}", fold_case(self.entry.title()), self.remarks.join("\n"))
    }
}

/// The body of the note at `path`: `lead` or else the anchor's text, and then what each member adds.
pub fn compose(path: &VaultPath, title: &str, members: &[Member], lead: Option<&str>) -> String {
    let notes: Vec<Note> = members.iter().map(|member| Note::parse(&member.text)).collect();
    let supplied = lead.map(Note::parse);
    // Under another title, the anchor's text needs a heading like the others'.
    let anchor_leads = lead.is_none() && title == members[0].entry.title();
    let mut labels = Labels::default();
    let mut links = Vec::new();
    let mut own_text = |note| {
        let (text, items) = Note::text_and_items(note);
        links.extend(items);
        closed(&labels.keep_apart(&text))
    };
    let lead = supplied.as_ref().map(&mut own_text).unwrap_or_default();
    let mut texts: Vec<String> = notes.iter().map(own_text).collect();
    for text in texts.iter_mut().skip(usize::from(anchor_leads)) {
        *text = lowered(text);
    }
    let cut: Vec<Vec<Claim>> = texts.iter().map(|text| claims(text)).collect();
    let restated = Restated::by(&lead, members, &cut);

    let mut parts = vec![lead.clone()];
    let mut said: HashMap<String, HashSet<(&str, u64)>> = HashMap::default();
    for (at, (member, claims)) in members.iter().zip(&cut).enumerate() {
        let subject = member.subject();
        let is_new_subject = !said.contains_key(&subject);
        let known = said.entry(subject).or_default();
        let is_repeat = |claim: &Claim| {
            let is_known = known.contains(&(&*claim.key, claim.preceded_by));
            claim.may_go && (is_known || restated.has(member, claim))
        };
        let kept = without_repeats(claims, is_repeat);
        known.extend(claims.iter().map(|claim| (claim.key.as_str(), claim.preceded_by)));
        // A title may be all that a note says.
        let adds = !kept.is_empty()
            || (is_new_subject && (supplied.is_none() || !member.remarks.is_empty()));
        if at == 0 && anchor_leads {
            parts.push(texts[0].clone());
        } else if adds {
            let written = member.entry.created().unwrap_or(member.entry.modified);
            parts.push(part_heading(member.entry.title(), written));
            parts.extend(member.remarks.iter().map(|remark| emit::inline(remark)));
            parts.push(closed(&kept));
        }
    }
    let mut listed = HashSet::default();
    links.retain(|item| {
        !is_link_to(item, path)
            && (listed.insert(statement_key(item)) || !Link::is_whole_item(item))
    });
    if !links.is_empty() {
        parts.push(format!("## {RELATED}\n\n{}", as_list(&links)));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

/// The text of `claims` without the repeats. A heading stays while anything below it does.
fn without_repeats(claims: &[Claim], is_repeat: impl Fn(&Claim) -> bool) -> String {
    let mut kept = Vec::new();
    // Headings of a lower number than this have something below them that is kept.
    let mut needs = 0;
    for claim in claims.iter().rev() {
        let is_needed = claim.heading.is_some_and(|level| level < needs);
        if is_needed || !is_repeat(claim) {
            needs = claim.heading.unwrap_or(u8::MAX);
            kept.push(claim.text);
        }
    }
    kept.reverse();
    kept.concat().trim_end().to_owned()
}

/// What a lead that an agent wrote says of the members' claims.
struct Restated<'a> {
    /// Each claim of the lead, and each of its sentences that stands below no label, with its headings.
    made: HashSet<String>,
    subjects_by_claim: HashMap<&'a str, HashSet<String>>,
    subjects: usize,
}

impl<'a> Restated<'a> {
    fn by(lead: &str, members: &[Member], cut: &'a [Vec<Claim>]) -> Self {
        let mut made = HashSet::default();
        for claim in claims(lead) {
            made.extend(claim.sentences);
            made.insert(claim.key);
        }
        let mut subjects_by_claim: HashMap<&str, HashSet<String>> = HashMap::default();
        for (member, claims) in members.iter().zip(cut).filter(|_| !made.is_empty()) {
            for claim in claims {
                subjects_by_claim.entry(&claim.key).or_default().insert(member.subject());
            }
        }
        let subjects = members.iter().map(Member::subject).collect::<HashSet<_>>().len();
        Self { made, subjects_by_claim, subjects }
    }

    fn has(&self, member: &Member, claim: &Claim) -> bool {
        let is_made = |above: &str| {
            let has = |key: &String| self.made.contains(&format!("{above}{key}"));
            has(&claim.key) || (!claim.sentences.is_empty() && claim.sentences.iter().all(has))
        };
        // Of a claim that some subjects have and others lack, the lead does not say whose it is.
        let makers = self.subjects_by_claim.get(&*claim.key).map_or(0, HashSet::len);
        is_made(&Claim::heading_key(member.entry.title()))
            || ([1, self.subjects].contains(&makers) && is_made(""))
    }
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
