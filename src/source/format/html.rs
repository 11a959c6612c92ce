//! HTML: the article of a page as markdown, without scripts, menus and images.

use dom_smoothie::{Config, Readability};
use encoding_rs::Encoding;
use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, Options};

use super::{Document, Unreadable};
use crate::note::blocks;
use crate::text::one_line;

const NEVER_TEXT: &str = "script, style, noscript, template, svg, img, iframe, nav, button, select, \
    [role=navigation], [hidden], body > footer, .navheader, .navfooter, a.headerlink, a.anchor";
const DEPTH_LIMIT: usize = 512;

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
    let config = Config { keep_classes: true, ..Config::default() };
    let mut reader = Readability::new(page, url, Some(config))
        .map_err(|cause| Unreadable::damaged("HTML", cause))?;
    let elements = reader.doc.select("*");
    if elements.nodes().iter().any(|node| node.ancestors_it(None).nth(DEPTH_LIMIT).is_some()) {
        return Err(Unreadable::damaged("HTML", "nested too deeply"));
    }
    reader.doc.select(NEVER_TEXT).remove();
    // Links within the page lead nowhere once it is text, and a link's title repeats its label.
    let own_name = url.map_or("", crate::text::path::name);
    for anchor in reader.doc.select("a").nodes() {
        anchor.remove_attr("title");
        let target = anchor.attr("href").unwrap_or_default();
        if target.split('#').next().is_some_and(|page| page.is_empty() || page == own_name) {
            anchor.rename("span");
        }
    }
    // Without `<code>` inside it, a `<pre>` would not become a fenced block.
    for block in reader.doc.select("pre").nodes() {
        let code = block.text().replace('&', "&amp;").replace('<', "&lt;");
        if !block.first_element_child().is_some_and(|child| child.has_name("code")) {
            block.set_html(format!("<code>{code}</code>"));
        }
    }
    let title = one_line(&reader.get_article_title());
    let main = reader.doc.select("main, [role=main]");
    let whole = if main.length() == 1 { main } else { reader.doc.select("body") };
    let paragraphs = |html: &str| html.matches("</p>").count() + html.matches("</pre>").count();
    let whole = whole.inner_html();
    // In a manual of many sections, the search for one article keeps only the longest.
    let article = reader.parse().ok().map(|article| article.content).filter(|article| {
        let headings = |html: &str| html.matches("</h2>").count() + html.matches("</h3>").count();
        headings(&whole) < 6 || paragraphs(article) * 2 >= paragraphs(&whole)
    });
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).build();
    let text = converter
        .convert(&*article.unwrap_or(whole))
        .map_err(|cause| Unreadable::damaged("HTML", cause))?;
    if text.trim().is_empty() {
        let hint = "if scripts build the page, save it from a browser and ingest that file";
        return Err(Unreadable::new("the page has no text", hint));
    }
    let text = tidy(&text);
    let headed = title.is_empty() || text.starts_with("# ");
    let text = if headed { text } else { format!("# {title}\n\n{text}") };
    Ok(Document::prose(text, Some(title)))
}

/// Without the padding of table cells and runs of blank lines, which only use up a reader's budget.
fn tidy(markdown: &str) -> String {
    let mut text = String::new();
    for line in blocks::lines(&markdown.replace('\u{a0}', " ")) {
        let (line, in_code) = (line.text.trim_end(), line.is_fenced);
        // An escaped underscore would hide a token from redaction, and a name from search.
        let line = &if in_code { line.to_owned() } else { line.replace("\\_", "_") };
        if in_code || !line.starts_with('|') {
            text.push_str(line);
        } else if line.contains("---") && line.chars().all(|c| "|- ".contains(c)) {
            text.push_str(&format!("|{}", " --- |".repeat(line.matches('|').count() - 1)));
        } else {
            text.push_str(&one_line(line));
        }
        if in_code || !text.ends_with("\n\n") {
            text.push('\n');
        }
    }
    text
}
