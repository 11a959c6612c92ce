//! The zip archive that a document's parts lie in.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::super::Unreadable;
use super::super::repack::pack;
use super::xml::Element;
use crate::source::SIZE_LIMIT;
use crate::text::{byte_size, decode, path};

/// Extensions of parts that hold no text, and may be large.
const MEDIA: &str = "png jpg jpeg gif tif tiff bmp emf wmf webp svg mp3 mp4 m4a mov wav wmv avi ttf otf \
    odttf woff woff2 fntdata";

pub struct Package {
    parts: BTreeMap<String, Vec<u8>>,
    pub left_out: Vec<String>,
}

impl Package {
    /// `format` names it in errors.
    pub fn open(bytes: &[u8], format: &str) -> Result<Self, Unreadable> {
        let mut archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|cause| Unreadable::damaged(format, cause))?;
        let mut package = Self { parts: BTreeMap::new(), left_out: Vec::new() };
        for at in 0..archive.len() {
            let file = archive.by_index(at).map_err(|cause| Unreadable::damaged(format, cause))?;
            let name = file.name().to_owned();
            if file.is_dir()
                || MEDIA.split(' ').any(|extension| path::has_extension(&name, extension))
            {
                continue;
            }
            // The size that the archive declares may be a lie.
            let (declared, mut content) = (file.size(), Vec::new());
            if declared <= SIZE_LIMIT
                && file.take(SIZE_LIMIT + 1).read_to_end(&mut content).is_err()
            {
                package.leave_out(format!("{name}, damaged"));
            } else if declared.max(content.len() as u64) > SIZE_LIMIT {
                let reason = format!("unpacks to more than {}: a zip bomb?", byte_size(SIZE_LIMIT));
                return Err(Unreadable::new(reason, "if it is a real document, split it"));
            } else {
                package.parts.insert(name, content);
            }
        }
        Ok(package)
    }

    pub fn leave_out(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.parts.get(name).map(|bytes| decode(bytes).0.into_owned())
    }

    /// The names of the XML parts whose root element has one of these names.
    pub fn with_root(&self, roots: &[&str]) -> Vec<String> {
        let root = |bytes: &[u8]| {
            let head = decode(&bytes[..bytes.len().min(1024)]).0;
            let tag = head.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!']))?;
            let name = tag.split(['>', '/', ' ', '\t', '\r', '\n']).next()?.rsplit(':').next()?;
            Some(roots.contains(&name))
        };
        let xml = self.parts.iter().filter(|(name, _)| path::has_extension(name, "xml"));
        xml.filter(|(_, bytes)| root(bytes) == Some(true)).map(|(name, _)| name.clone()).collect()
    }

    /// A part that is not well formed is left for `anydoc` to make of it what it can.
    pub fn xml(&mut self, name: &str) -> Option<Element> {
        let root = Element::parse(&self.text(name)?);
        if root.is_none() {
            self.leave_out(format!("what is damaged of {name}"));
        }
        root
    }

    /// The first part with this root element.
    pub fn first(&mut self, root: &str) -> Option<Element> {
        let names = self.with_root(&[root]);
        self.xml(names.iter().min_by_key(|name| name.len())?)
    }

    pub fn replace(&mut self, name: &str, root: &Element) {
        self.parts.insert(name.to_owned(), root.to_xml().into_bytes());
    }

    pub fn remove(&mut self, name: &str) {
        self.parts.remove(name);
    }

    pub fn packed(&self) -> zip::result::ZipResult<Vec<u8>> {
        pack(self.parts.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())))
    }
}
