//! A page's formulas, as TeX.

use anydoc::model::{Block, Inline};
use dom_query::{NodeRef, Selection};

use super::super::repack::pack;
use super::name;
use crate::text::one_line;

/// The TeX of a `<math>` element: its author's own, if it carries that.
pub fn tex(math: &NodeRef) -> String {
    let source = Selection::from(*math).select_single("annotation[encoding*=tex i]").text();
    let own = [source, math.attr_or("alttext", "")].into_iter().find(|tex| !tex.trim().is_empty());
    let tex = own.map(String::from).or_else(|| converted(math));
    one_line(&tex.unwrap_or_else(|| math.text().into()))
}

/// `anydoc` turns MathML into TeX only within a document, so the formula gets one of its own.
fn converted(math: &NodeRef) -> Option<String> {
    let mut mathml = String::new();
    math.children_it(false).for_each(|child| write_xml(&child, &mut mathml));
    let space = "urn:oasis:names:tc:opendocument:xmlns";
    let content = format!(
        "<document-content xmlns='{space}:office:1.0'><body><text><p xmlns='{space}:text:1.0'>\
        <frame xmlns='{space}:drawing:1.0'><object><math xmlns='http://www.w3.org/1998/Math/MathML'>\
        {mathml}</math></object></frame></p></text></body></document-content>"
    );
    let packed = pack([("content.xml", content.as_bytes())]).ok()?;
    match anydoc::to_document(&packed, anydoc::Format::Odt).ok()?.blocks.pop()? {
        Block::Paragraph(mut inlines) => match inlines.pop()? {
            Inline::Math(tex) => Some(tex),
            _ => None,
        },
        _ => None,
    }
}

fn write_xml(node: &NodeRef, xml: &mut String) {
    use quick_xml::escape::escape;
    if node.is_text() {
        xml.push_str(&escape(&*node.text()));
    } else if node.is_element() {
        let name = name(node);
        *xml += &format!("<{name}");
        for attribute in node.attrs().iter().filter(|it| !it.name.local.starts_with("xmlns")) {
            *xml += &format!(" {}=\"{}\"", attribute.name.local, escape(&*attribute.value));
        }
        xml.push('>');
        node.children_it(false).for_each(|child| write_xml(&child, xml));
        *xml += &format!("</{name}>");
    }
}
