//! One link in a note: reading it, and pointing it elsewhere in its own style.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::{Splice, emit};
use crate::text::{fold_case, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Wiki,
    Markdown,
    /// `[x](<My note.md>)`.
    Angled,
}

impl Form {
    /// A target or an anchor, as a link of this form holds it.
    pub fn escape(self, text: &str, non_ascii_too: bool) -> String {
        match self {
            Self::Wiki => text.to_owned(),
            Self::Angled => escape_url(text, "%<>#", false),
            Self::Markdown => escape_url(text, "%<># ()&", non_ascii_too),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// The file, decoded. Empty for a link within the note.
    pub target: String,
    /// What follows the first `#`.
    pub anchor: String,
    pub form: Form,
    pub embed: bool,
    pub labelled: bool,
    pub line: usize,
    /// The whole link, or the definition of a reference link. In a property, the value with its quotes.
    pub span: Range<usize>,
    /// The target as written: in the note, or in `property`.
    pub(super) target_span: Range<usize>,
    /// The value of the property that is this link.
    pub property: Option<String>,
}

impl Link {
    /// The link whose brackets enclose `text[inner]`.
    pub(super) fn wiki(text: &str, inner: Range<usize>) -> Option<Self> {
        let written = &text[inner.clone()];
        // A leading pipe belongs to the target.
        let pipe = written.char_indices().skip(1).find(|(_, c)| *c == '|').map(|(at, _)| at);
        let whole =
            pipe.map_or(written, |at| written[..at].strip_suffix('\\').unwrap_or(&written[..at]));
        if whole.trim().is_empty() {
            return None;
        }
        let (file, anchor) = whole.split_once('#').unwrap_or((whole, ""));
        let start = inner.start + file.len() - file.trim_start().len();
        let embed = text[..inner.start - 2].ends_with('!');
        Some(Self {
            target: file.trim().replace('\u{a0}', " "),
            anchor: anchor.trim().to_owned(),
            form: Form::Wiki,
            embed,
            labelled: pipe.is_some(),
            line: 0,
            span: inner.start - 2 - usize::from(embed)..inner.end + 2,
            target_span: start..start + file.trim().len(),
            property: None,
        })
    }

    /// The markdown link at `span`, whose label ends at or after `label_end`. `None` if it leaves the vault.
    pub(super) fn markdown(
        text: &str,
        span: Range<usize>,
        label_end: usize,
        url: &str,
    ) -> Option<Self> {
        let after_label = text.get(label_end..span.end)?.split_once("](")?.1;
        let address = span.end - after_label.len()..span.end - ")".len();
        let embed = text[span.start..].starts_with('!');
        Self::addressed(text, span, address, url).map(|link| Self { embed, ..link })
    }

    /// The line `[label]: address` at `span`. It stands for every `[text][label]` of the note.
    pub(super) fn definition(text: &str, span: Range<usize>, url: &str) -> Option<Self> {
        let after_label = text.get(span.clone())?.split_once("]:")?.1;
        // In a quote, an address on the next line has the quote's mark before it.
        let address = after_label.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
        let link = Self::addressed(text, span.clone(), span.end - address.len()..span.end, url)?;
        // `[//]: # (a remark)` is how markdown hides a comment.
        Some(link).filter(|link| !link.written().is_empty())
    }

    /// The link at `span`, whose address and title are written at `address`.
    fn addressed(text: &str, span: Range<usize>, address: Range<usize>, url: &str) -> Option<Self> {
        let scheme = url.split_once(':').is_some_and(|(scheme, _)| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        });
        if url.is_empty() || scheme || url.starts_with("//") {
            return None;
        }
        let rest = text.get(address.clone())?.trim_start();
        let angled = rest.starts_with('<');
        let written = &rest[usize::from(angled)..];
        let ends = |c: char| c == '#' || if angled { c == '>' } else { c.is_ascii_whitespace() };
        let start = address.end - written.len();
        let (file, anchor) = url.split_once('#').unwrap_or((url, ""));
        let decoded =
            |part| percent_decode_str(part).decode_utf8_lossy().trim().replace('\u{a0}', " ");
        Some(Self {
            target: decoded(file),
            anchor: decoded(anchor),
            form: if angled { Form::Angled } else { Form::Markdown },
            embed: false,
            labelled: true,
            line: 0,
            span,
            target_span: start..start + written.find(ends).unwrap_or(written.len()),
            property: None,
        })
    }

    /// The target with its anchor.
    pub fn written(&self) -> String {
        if self.anchor.is_empty() {
            self.target.clone()
        } else {
            format!("{}#{}", self.target, self.anchor)
        }
    }

    /// The relative target by which a link of this form in the note `from` reaches `to`.
    pub fn way(&self, from: &str, to: &str) -> Option<String> {
        match self.form {
            Form::Wiki => super::emit::wiki_target(from, to),
            _ => Some(path::relative(path::parent(from), to)),
        }
    }

    /// Points the link at `target`. A wikilink that has no label gets `label`, if one is given.
    pub fn retarget(
        &self,
        text: &str,
        target: &str,
        label: Option<&str>,
        in_table: bool,
    ) -> Splice {
        self.rewrite(text, target, None, label, in_table)
    }

    /// Like [`Self::retarget`]. With `anchor`, that takes the place of the link's own.
    pub fn rewrite(
        &self,
        text: &str,
        target: &str,
        anchor: Option<&str>,
        label: Option<&str>,
        in_table: bool,
    ) -> Splice {
        let (source, whole) = match &self.property {
            Some(value) => (value.as_str(), 0..value.len()),
            None => (text, self.span.clone()),
        };
        let was_encoded = source[self.target_span.clone()].contains("%C3");
        let mut target = self.form.escape(target, was_encoded);
        let mut replaced = self.target_span.clone();
        if let Some(anchor) = anchor {
            for part in anchor.split('#') {
                target.extend(["#", &self.form.escape(part, was_encoded)]);
            }
            replaced.end += self.anchor_length(&source[replaced.end..whole.end]);
        }
        // A label may hold an image, whose own link must stay free to change.
        if self.form != Form::Wiki && self.property.is_none() {
            return Splice::new(replaced, target);
        }
        let before = &source[whole.start..replaced.start];
        let mut new = [before, &target, &source[replaced.end..whole.end]].concat();
        if let (Some(label), false, false, Some(end)) =
            (label, self.labelled, self.embed, new.rfind("]]"))
        {
            new.insert_str(
                end,
                &format!("{}|{}", if in_table { "\\" } else { "" }, emit::label(label)),
            );
        }
        let new = match &self.property {
            Some(_) if text[self.span.start..].starts_with('\'') => {
                format!("'{}'", new.replace('\'', "''"))
            }
            Some(_) => emit::quoted(&new),
            None => new,
        };
        Splice::new(self.span.clone(), new)
    }

    /// How much of `rest`, the link from the end of its target on, is the anchor with its `#`.
    fn anchor_length(&self, rest: &str) -> usize {
        let end = match self.form {
            Form::Wiki => rest.find("\\|").or(rest.find('|')).or(rest.rfind("]]")),
            Form::Angled => rest.find('>'),
            // A definition has no closing bracket.
            Form::Markdown => rest
                .find(char::is_whitespace)
                .or(Some(rest.strip_suffix(')').unwrap_or(rest).len())),
        };
        end.unwrap_or(0)
    }

    /// Whether `line` is an item of a list that holds one link and says nothing else.
    pub fn is_whole_item(line: &str) -> bool {
        let line = line.trim_end();
        crate::text::is_bullet(line)
            && line[2..].starts_with('[')
            && matches!(&super::Note::parse(line).markup.taken[..], [link] if *link == (2..line.len()))
    }
}

fn escape_url(target: &str, unsafe_chars: &str, non_ascii: bool) -> String {
    let escape = |c: char| {
        if unsafe_chars.contains(c) || (non_ascii && !c.is_ascii()) {
            c.to_string().bytes().map(percent_encoding::percent_encode_byte).collect()
        } else {
            c.to_string()
        }
    };
    target.chars().map(escape).collect()
}

/// A hash that a file shares with every link target that could resolve to it.
pub fn name_key(path_or_target: &str) -> u32 {
    let mut name = path::name(path_or_target);
    while path::is_markdown(name) {
        name = path::without_md(name);
    }
    xxhash_rust::xxh3::xxh3_64(fold_case(name).as_bytes()) as u32
}

/// What a heading shares with every anchor that names it in Obsidian.
pub fn heading_key(text: &str) -> String {
    let spaced = text.replace(|c: char| c.is_ascii_punctuation() && !"'-_".contains(c), " ");
    fold_case(&crate::text::one_line(&spaced)).into_owned()
}

/// `text` with each labelled wikilink reduced to its label, as a reader sees it.
pub fn visible(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains('|') {
        return text.into();
    }
    let mut parts = text.split("[[");
    let mut shown = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let link = part.split_once("]]").filter(|(inner, _)| !inner.contains('\n'));
        match link.and_then(|(inner, rest)| Some((inner.split_once('|')?.1, rest))) {
            Some((label, rest)) => shown.extend([label, rest]),
            None => shown.extend(["[[", part]),
        }
    }
    shown.into()
}
