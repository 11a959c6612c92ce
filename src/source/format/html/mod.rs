//! HTML: the main content of a page, whole, as markdown.

mod css;
mod elements;
mod formula;
mod furniture;

use anydoc::model::Block;
use dom_query::NodeRef;
use encoding_rs::Encoding;
use url::Url;

use self::elements::Walker;
use super::{Document, Unreadable, model};
use crate::text::one_line;

const DEPTH_LIMIT: usize = 512;
/// A page that refreshes to another and says more than this is worth reading itself.
const LONGEST_REFRESH_NOTICE: usize = 60;

/// The encoding that a `<meta>` tag or an XML declaration names.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(super::HEAD)]).to_lowercase();
    let declared = head.split('<').find_map(|tag| match tag.split_once(char::is_whitespace)? {
        ("meta", attributes) => super::charset(attributes),
        ("?xml", attributes) => super::charset(&attributes.replace("encoding=", "charset=")),
        _ => None,
    });
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

pub fn read(page: &str, url: Option<&str>) -> Result<Document, Unreadable> {
    let page = parse(page)?;
    let url = url.and_then(|url| Url::parse(url).ok());
    let base =
        page.base_uri().and_then(|base| Url::options().base_url(url.as_ref()).parse(&base).ok());
    let mut walker = Walker::new(css::Sheet::of(&page, ""), base.or(url));
    let refresh = refresh_target(&page).map(|target| walker.absolute(&target));
    let title = one_line(&page.select_single("head > title").text());
    let blocks = walker.blocks(&furniture::main_content(&page));
    let mut document = model::document(&blocks, &[]);
    if refresh.is_some() && document.text.split_whitespace().nth(LONGEST_REFRESH_NOTICE).is_none() {
        document.refresh = refresh;
    } else if document.text.trim().is_empty() {
        let hint = "if scripts build the page, save it from a browser and ingest that file";
        return Err(Unreadable::new(
            format!("the page has no text{}", document.apart_from()),
            hint,
        ));
    } else if !title.is_empty() {
        // A page's title often ends with the name of its site, and its heading does not.
        let heading = document.title.take().filter(|heading| title.contains(heading));
        if heading.is_none() && !document.text.starts_with("# ") {
            document.text = format!("# {title}\n\n{}", document.text);
        }
        document.title = heading.or(Some(title));
    }
    Ok(document)
}

/// The body of a message, which has no furniture.
pub fn fragment(page: &str) -> Result<Document, Unreadable> {
    Ok(model::document(&chapter(page, "")?, &[]))
}

/// The whole body of a page, for which `styles` holds too.
pub fn chapter(page: &str, styles: &str) -> Result<Vec<Block>, Unreadable> {
    let page = parse(page)?;
    Ok(Walker::new(css::Sheet::of(&page, styles), None).blocks(page.select("body").nodes()))
}

fn parse(page: &str) -> Result<dom_query::Document, Unreadable> {
    let page = dom_query::Document::from(page);
    let mut level: Vec<NodeRef> = vec![page.root()];
    for _ in 0..DEPTH_LIMIT {
        level = level.iter().flat_map(NodeRef::element_children).collect();
    }
    if !level.is_empty() {
        return Err(Unreadable::damaged("HTML", "nested too deeply"));
    }
    Ok(page)
}

/// The address in `<meta http-equiv=refresh content="0; url=…">`.
fn refresh_target(page: &dom_query::Document) -> Option<String> {
    let content = page.select_single("meta[http-equiv=refresh i]").attr("content")?;
    let target = content.split_once([';', ','])?.1.trim();
    let named = target.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    let target = named.map_or(target, |(_, target)| target).trim().trim_matches(['\'', '"']);
    (!target.is_empty() && !target.starts_with('#')).then(|| target.to_owned())
}

/// An element's name, or nothing for other nodes.
fn name(node: &NodeRef) -> String {
    node.node_name().map(String::from).unwrap_or_default()
}

/// The words in an element's id and classes, in lower case.
fn labels(node: &NodeRef) -> Vec<String> {
    let all =
        format!("{} {}", node.id_attr().unwrap_or_default(), node.class().unwrap_or_default());
    let words = all.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
