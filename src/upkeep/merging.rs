//! Carries out merges: the new notes, the originals' move to the archive, and the history.

use foldhash::{HashMap, HashSet};

use super::archive;
use super::merged_text::{self, Member};
use crate::error::Result;
use crate::note::emit::{self, Field};
use crate::note::{Kind, Note, name_key};
use crate::search::strength::is_deliberate;
use crate::store::{Content, Role};
use crate::text::{count, date, distinct, path, same_name};
use crate::vault::fingerprint::Fingerprint;
use crate::vault::{Entry, Resolver, Vault};
use crate::write::linking::property_link;
use crate::write::relink::{Repair, relocate};
use crate::write::{Draft, NewNote};

pub const MERGED_INTO: &str = "merged_into";
/// The notes whose links were redirected, so that `restore` can take them back.
pub const WAS_LINKED_FROM: &str = "was_linked_from";
/// A member's keys that tell of it alone, and so do not pass to the merged note as they are.
const NOT_INHERITED: &str = "created_at updated_at reinforced_at type title agent project session \
    sequence tags auto ttl expires_at files fingerprints aliases entity verifications priority history \
    feedback feedback_score";
/// Keys of ours that say nothing to a reader of the merged note.
const UNREMARKABLE: &str = "strength decay salience supersedes";

pub struct Merge {
    pub number: usize,
    pub path: String,
    pub title: String,
    /// The anchor first.
    pub members: Vec<String>,
    pub strength: f64,
    pub decay: f64,
    pub salience: f64,
    pub was_used: bool,
}

/// `body` is an agent's text for the only merge.
pub fn apply(draft: &mut Draft, merges: &[Merge], body: Option<&str>) -> Result<()> {
    if merges.is_empty() {
        return Ok(());
    }
    let redirects: Vec<(String, String)> = merges
        .iter()
        .flat_map(|merge| merge.members.iter().map(|member| (member.clone(), merge.path.clone())))
        .collect();
    let merged: HashMap<&str, &str> = pairs(&redirects);
    let moves = archive::moves(draft, redirects.iter().map(|(member, _)| member.as_str()));
    let archived = pairs(&moves);
    let sources = sources(&draft.vault, &merged);

    // The resolver that planning left knows the merged notes already, and links were written without them.
    let after = draft.vault.take_resolver();
    let before = draft.vault.take_resolver();
    let notes = merges.iter().map(|merge| compose(draft, merge, body, [&before, &after], &merged));
    let notes: Vec<NewNote> = notes.collect::<Result<_>>()?;
    relocate(draft, &moves, &redirects)?;

    let mut taken = HashSet::default();
    for (merge, note) in merges.iter().zip(notes) {
        let folder = path::join(&archive::folder(draft), "History");
        let wanted = format!("{folder}/{}-merge.md", path::stem(&merge.path));
        let history = archive::vacant(draft, &wanted, &mut taken);
        let note = note.with("history", Field::text(property_link(&merge.path, &history)));
        create(draft, &merge.path, &note)?;
        let mut record = format!(
            "Merged {} into {}, the anchor first:\n",
            count(merge.members.len(), "note"),
            emit::link(&history, &merge.path, &merge.title)
        );
        for member in &merge.members {
            let place = archived[member.as_str()];
            record += &format!("\n- {}", emit::link(&history, place, draft.note(place)?.title()));
            draft.set(place, MERGED_INTO, &Field::text(property_link(place, &merge.path)))?;
            let from = sources.get(member).into_iter().flatten();
            let from = from
                .map(|from| property_link(place, archived.get(from.as_str()).unwrap_or(&&**from)));
            let from: Vec<String> = from.collect();
            draft.edit(place, |note| note.add_items(WAS_LINKED_FROM, &from))?;
        }
        let title = format!("Merge of {}", merge.title);
        // It names the members, so it stays on this machine if they do.
        let kind = if note.kind == Kind::Summary { Kind::Summary } else { Kind::Context };
        let mut record = NewNote::new(kind, &title, &record);
        record.properties.extend(note.properties.iter().find(|(key, _)| key == "auto").cloned());
        create(draft, &history, &record)?;
        draft.log("consolidate", &merge.title, &[("created", &merge.path)])?;
    }
    Ok(())
}

fn pairs(list: &[(String, String)]) -> HashMap<&str, &str> {
    list.iter().map(|(from, to)| (from.as_str(), to.as_str())).collect()
}

fn create(draft: &mut Draft, path: &str, note: &NewNote) -> Result<()> {
    let text = note.render(draft.context, None)?;
    draft.create(path, Content::Bytes(text.into_bytes()), Role::Note)
}

/// For each member, the active notes that link to it.
fn sources(vault: &Vault, members: &HashMap<&str, &str>) -> HashMap<String, Vec<String>> {
    let keys: HashSet<u32> = members.keys().map(|member| name_key(member)).collect();
    let mut sources: HashMap<String, Vec<String>> = HashMap::default();
    for note in &vault.notes {
        if !note.card.standing.archived && note.card.linked.iter().any(|key| keys.contains(key)) {
            for to in vault.linked_from(note).into_iter().map(|at| &vault.notes[at].path) {
                sources.entry(to.clone()).or_default().push(note.path.clone());
            }
        }
    }
    sources
}

fn compose(
    draft: &Draft,
    merge: &Merge,
    body: Option<&str>,
    [before, after]: [&Resolver; 2],
    destinations: &HashMap<&str, &str>,
) -> Result<NewNote> {
    let moved = |old_path: &str, text: &str| {
        Repair { before, after, destinations, old_path, new_path: &merge.path }
            .file(&Note::parse(text))
    };
    let read = |path: &String| {
        let (entry, anchor) = (draft.note(path)?, draft.note(&merge.members[0])?);
        Ok(Member { entry, text: moved(path, &draft.text(path)?), remarks: remarks(entry, anchor) })
    };
    let members: Vec<Member> = merge.members.iter().map(read).collect::<Result<_>>()?;
    let entries: Vec<&Entry> = members.iter().map(|member| member.entry).collect();
    let anchor = entries[0];
    let body = body.map(|body| moved(&anchor.path, &draft.link_titles(&anchor.path, body)));
    let text = merged_text::compose(&merge.path, &merge.title, &members, body.as_deref());

    // `prune` spares a deliberate decision or lesson, and must go on sparing what it says.
    let typed = entries.iter().find(|note| is_deliberate(note)).unwrap_or(&anchor);
    let kind = typed.card.kind.unwrap_or(Kind::Context);
    let mut note = NewNote::new(kind, &merge.title, &text)
        .with("strength", Field::bare(merge.strength))
        .with("decay", Field::bare(merge.decay))
        .with("salience", Field::bare(merge.salience));
    note.agent = anchor.property("agent").map(str::to_owned);
    note.project = anchor.property("project").map(str::to_owned);
    note.tags = distinct(entries.iter().flat_map(|note| note.summary().tags.iter().cloned()));
    note.properties.extend(shared_properties(draft, &entries, kind, &text, &merge.title));

    let own = note.properties.iter().map(|(key, _)| key.as_str());
    let mut taken: HashSet<String> = own.chain(NOT_INHERITED.split(' ')).map(Into::into).collect();
    for (key, written) in Note::parse(&members[0].text).written_properties() {
        if taken.insert(key.to_lowercase()) {
            note.written_properties.push(written.to_owned());
        }
    }
    Ok(note)
}

/// A member's own properties. On the merged note, `publish: true` would hold for the others' text too.
fn remarks(member: &Entry, anchor: &Entry) -> Vec<String> {
    let inherited: HashMap<_, _> =
        anchor.summary().properties.0.iter().map(|(key, value)| (key, value)).collect();
    let is_ours = |key: &str| {
        NOT_INHERITED
            .split(' ')
            .chain(UNREMARKABLE.split(' '))
            .any(|own| own.eq_ignore_ascii_case(key))
    };
    let own = member.summary().properties.0.iter().filter(|(key, value)| {
        !is_ours(key) && !value.items().is_empty() && inherited.get(key) != Some(&value)
    });
    own.map(|(key, value)| format!("{key}: {}", value.items().join(", "))).collect()
}

/// The properties to which every member adds.
fn shared_properties(
    draft: &Draft,
    members: &[&Entry],
    kind: Kind,
    text: &str,
    title: &str,
) -> Vec<(String, Field)> {
    let standings = || members.iter().map(|note| &note.card.standing);
    let listed = |key: &'static str| {
        members.iter().flat_map(move |note| note.summary().properties.list(key).iter().cloned())
    };
    let list = |items: Vec<String>| (!items.is_empty()).then_some(Field::List(items));
    // A title may be all that a note says.
    let titles = members.iter().map(|note| note.title().to_owned());
    let unsaid = titles.filter(|own| !same_name(own, title) && !text.contains(&emit::inline(own)));
    let verifications = standings().fold(0, |sum: u32, own| sum.saturating_add(own.verifications));
    let expires = standings().map(|own| own.expires).collect::<Option<Vec<i64>>>();
    let expires = expires.and_then(|times| times.into_iter().max());
    let priority = standings().map(|own| own.priority).max();
    let is_capture = standings().all(|own| own.automatic) && !draft.context.flags.automatic;
    let fields = [
        ("aliases", list(distinct(listed("aliases").chain(unsaid)))),
        ("entity", list(distinct(listed("entity")))),
        ("verifications", (verifications > 0).then(|| Field::bare(verifications))),
        ("priority", priority.filter(|own| *own != kind.priority()).map(Field::bare)),
        ("auto", is_capture.then(|| Field::bare(true))),
        ("expires_at", expires.map(|time| Field::bare(date::from_seconds(time)))),
        ("ttl", kind.lifetime().filter(|_| expires.is_none()).map(|_| Field::text("permanent"))),
    ];
    // The oldest fingerprint of a file counts, so that a merge never hides that a member is stale.
    let mut by_age = members.to_vec();
    by_age.sort_by_key(|note| note.card.standing.fading.map(|fading| fading.since));
    let mut seen = HashSet::default();
    let prints = by_age.iter().flat_map(|note| Fingerprint::recorded(&note.summary().properties));
    let prints: Vec<Fingerprint> = prints.filter(|print| seen.insert(print.path.clone())).collect();
    let fields = fields.into_iter().filter_map(|(key, field)| Some((key.to_owned(), field?)));
    fields.chain(Fingerprint::properties(&prints)).collect()
}
