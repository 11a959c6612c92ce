//! Spells a new link as its note spells the others. Where the note has none, Obsidian's settings
//! decide, then the other notes' links, and last our own habit.

use crate::config::obsidian::NewLinks;
use crate::note::{Form, Link, emit};
use crate::text::{path, same_name};
use crate::vault::{Entry, Vault};
use crate::vault_path::VaultPath;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// `Queue`.
    Name,
    /// `../ops/Queue`.
    Relative,
    /// `ops/Queue`.
    FromRoot,
    /// `/ops/Queue`.
    FromSlash,
}

/// How one link that opens a note is written.
struct Example {
    is_markdown: bool,
    way: Way,
    /// Whether it starts with `./`.
    is_dotted: bool,
    has_extension: bool,
    is_property: bool,
}

pub struct LinkStyle<'a> {
    vault: &'a Vault<'a>,
    settings: NewLinks,
    /// For wikilinks, and for markdown links.
    habits: [Option<Habit>; 2],
    prefers_markdown: Option<bool>,
}

/// How most of some links are written.
#[derive(Clone, Copy)]
struct Habit {
    way: Way,
    is_dotted: bool,
    has_extension: bool,
}

impl<'a> LinkStyle<'a> {
    pub fn of(vault: &'a Vault) -> Self {
        let all: Vec<Example> = vault.own_notes().flat_map(|note| examples(vault, note)).collect();
        Self {
            vault,
            settings: NewLinks::of(&vault.absolute(&vault.scope.link_root)),
            habits: [false, true].map(|is_markdown| habit(&all, is_markdown)),
            prefers_markdown: prefers_markdown(&all),
        }
    }

    /// The style of the links that are added to `note`.
    pub fn for_note(&self, note: &'a Entry) -> NoteStyle<'a> {
        let own = examples(self.vault, note);
        let is_markdown =
            prefers_markdown(&own).or(self.settings.are_markdown).or(self.prefers_markdown);
        let chosen =
            |is_markdown: bool| habit(&own, is_markdown).unwrap_or(self.usual(is_markdown));
        NoteStyle {
            vault: self.vault,
            from: &note.path,
            form: if is_markdown == Some(true) { Form::Markdown } else { Form::Wiki },
            wiki: chosen(false),
            markdown: chosen(true),
        }
    }

    fn usual(&self, is_markdown: bool) -> Habit {
        let ours =
            Habit { way: Way::Relative, is_dotted: !is_markdown, has_extension: is_markdown };
        let seen = self.habits[usize::from(is_markdown)].unwrap_or(ours);
        let way = match self.settings.format.as_deref() {
            Some("shortest") => Way::Name,
            Some("relative") => Way::Relative,
            Some("absolute") => Way::FromRoot,
            _ => seen.way,
        };
        Habit { way, ..seen }
    }
}

pub struct NoteStyle<'a> {
    vault: &'a Vault<'a>,
    from: &'a VaultPath,
    form: Form,
    wiki: Habit,
    markdown: Habit,
}

impl NoteStyle<'_> {
    /// A link to `to` that shows `shown`, which holds no brackets and no pipe.
    pub fn link(&self, to: &VaultPath, shown: &str, in_table: bool) -> String {
        match (self.form, self.target(self.form, to)) {
            (Form::Wiki, Some(target)) if target == shown => format!("[[{shown}]]"),
            (Form::Wiki, Some(target)) => {
                format!("[[{target}{}|{shown}]]", if in_table { "\\" } else { "" })
            }
            (form, Some(target)) => format!("[{shown}]({})", form.escape(&target, false)),
            (_, None) => emit::link_in(self.from, to, shown, in_table),
        }
    }

    /// What a link of this form says to reach `to`, and no other file.
    pub fn target(&self, form: Form, to: &VaultPath) -> Option<String> {
        let habit = if form == Form::Wiki { self.wiki } else { self.markdown };
        if form == Form::Wiki && emit::wiki_target(self.from, to).is_none() {
            return None;
        }
        let resolver = self.vault.resolver();
        let (relative, whole) =
            (path::relative(self.from.parent(), to), resolver.spelled_from_root(to));
        let wanted = match habit.way {
            Way::Name => vec![path::name(to).to_owned(), whole.to_owned()],
            Way::Relative if habit.is_dotted || form == Form::Wiki => Vec::new(),
            Way::Relative => vec![relative.trim_start_matches("./").to_owned()],
            Way::FromRoot => vec![whole.to_owned()],
            Way::FromSlash => vec![format!("/{whole}")],
        };
        let mut spellings = wanted.into_iter().chain([relative]).flat_map(|full| {
            // Without `.md`, a stem with a dot could name an attachment.
            let is_short = !habit.has_extension && !path::stem(&full).contains('.');
            is_short.then(|| path::without_md(&full).to_owned()).into_iter().chain([full])
        });
        let is_spellable =
            |target: &str| form != Form::Wiki || !target.contains(['#', '|', '[', ']']);
        spellings
            .find(|target| is_spellable(target) && resolver.candidates(self.from, target) == [to])
    }
}

fn examples(vault: &Vault, note: &Entry) -> Vec<Example> {
    let example = |link: &Link| {
        let opened = vault.resolver().resolve(&note.path, &link.target)?;
        if link.target.is_empty() || !path::is_markdown(opened) {
            return None;
        }
        let (target, is_markdown) = (link.target.as_str(), link.form != Form::Wiki);
        let beside = path::join(note.path.parent(), target);
        let way = if target.starts_with("./")
            || target.starts_with("../")
            || (is_markdown && same_name(path::without_md(&beside), path::without_md(opened)))
        {
            Way::Relative
        } else if target.starts_with('/') {
            Way::FromSlash
        } else if target.contains('/') {
            Way::FromRoot
        } else {
            Way::Name
        };
        Some(Example {
            is_markdown,
            way,
            is_dotted: target.starts_with("./"),
            has_extension: path::is_markdown(target),
            is_property: link.property.is_some(),
        })
    };
    note.outline().links.iter().filter_map(example).collect()
}

/// Properties hold wikilinks even where the text does not, so the text's links count first.
fn prefers_markdown(examples: &[Example]) -> Option<bool> {
    let in_text = examples.iter().filter(|example| !example.is_property);
    most(in_text.map(|example| example.is_markdown))
}

fn habit(examples: &[Example], is_markdown: bool) -> Option<Habit> {
    let alike = || examples.iter().filter(|example| example.is_markdown == is_markdown);
    let ways = [Way::FromSlash, Way::FromRoot, Way::Name, Way::Relative];
    Some(Habit {
        has_extension: most(alike().map(|example| example.has_extension))?,
        way: ways.into_iter().max_by_key(|way| alike().filter(|it| it.way == *way).count())?,
        is_dotted: alike().any(|example| example.is_dotted),
    })
}

/// Whether more than half are true. `None` if there are none.
fn most(votes: impl Iterator<Item = bool>) -> Option<bool> {
    let (mut all, mut yes) = (0, 0);
    for vote in votes {
        all += 1;
        yes += usize::from(vote);
    }
    (all > 0).then_some(yes * 2 > all)
}
