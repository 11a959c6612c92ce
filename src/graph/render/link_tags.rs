//! The tags for links, images and embeds. `article.js` gives them their addresses and content.

use pulldown_cmark::{Event, LinkType, Tag};

use super::{Rendering, encoded, escaped, html};
use crate::note::{Form, Link};

/// Where a link leads.
pub enum Target {
    /// To the note at this position in the page.
    Drawn(usize),
    /// To the image at this position in the page.
    Image(usize),
    /// To a file that the page does not hold.
    Elsewhere,
    Missing,
}

pub(super) fn is_web_address(address: &str) -> bool {
    address.split_once(':').is_some_and(|(scheme, _)| {
        ["http", "https", "mailto"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
    })
}

/// The tag that opens a link to a web address.
pub(super) fn web_link(address: &str) -> String {
    let (dest_url, title, id) = (address.into(), "".into(), "".into());
    html([Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, id })])
}

impl Rendering<'_> {
    /// The whole of the wikilink that is written as `source`.
    pub(super) fn wikilink(&self, link: &Link, source: &str, is_in_link: bool) -> String {
        if let Some(image) = self.image(link, source) {
            return image;
        }
        // After the pipe of an embed comes its size.
        let label = match label_of(link, source) {
            label if !label.is_empty() && !link.embed => label.to_owned(),
            _ => link.written().trim_start_matches('#').replace('#', " › "),
        };
        let (open, close) = if is_in_link { (String::new(), "") } else { self.around_label(link) };
        format!("{open}{}{close}", escaped(&label))
    }

    /// The image that `link` embeds, if the page holds it.
    pub(super) fn image(&self, link: &Link, source: &str) -> Option<String> {
        let (true, Target::Image(at)) = (link.embed, (self.target)(link)) else {
            return None;
        };
        // `![[a.png|A cat|200]]` and `![A cat|200x100](a.png)` both give a width.
        let label = label_of(link, source);
        let (before, last) = label.rsplit_once('|').unwrap_or(("", label));
        let width = last.split('x').next().and_then(|width| width.trim().parse::<u32>().ok());
        let description = if width.is_some() { before } else { label };
        let description = if description.is_empty() { &link.target } else { description };
        let width = width.map(|width| format!(" width={width}")).unwrap_or_default();
        Some(format!("<img data-image={at} data-alt={}{width}>", encoded(description)))
    }

    pub(super) fn embeds_note(&self, link: &Link) -> bool {
        link.embed && matches!((self.target)(link), Target::Drawn(_))
    }

    /// What goes before and after the label of a link into the vault.
    pub(super) fn around_label(&self, link: &Link) -> (String, &'static str) {
        match (self.target)(link) {
            Target::Drawn(at) => {
                let open = if link.anchor.is_empty() {
                    format!("<a data-note={at}>")
                } else {
                    format!("<a data-note={at} data-anchor={}>", encoded(&link.anchor))
                };
                if link.embed && link.property.is_none() {
                    (format!("<span class=embed>{open}"), "</a></span>")
                } else {
                    (open, "</a>")
                }
            }
            Target::Image(_) | Target::Elsewhere => {
                ("<span class=elsewhere title='Not in this graph'>".into(), "</span>")
            }
            Target::Missing => ("<span class=missing title='No such note'>".into(), "</span>"),
        }
    }
}

/// The label as it is written, or nothing.
pub(super) fn label_of<'a>(link: &Link, source: &'a str) -> &'a str {
    let label = match link.form {
        Form::Wiki if !link.labelled => None,
        Form::Wiki => source.trim_end_matches(']').split_once('|').map(|(_, label)| label),
        Form::Markdown | Form::Angled => {
            source.trim_start_matches(['!', '[']).rsplit_once("](").map(|(label, _)| label)
        }
    };
    label.unwrap_or_default().trim()
}
