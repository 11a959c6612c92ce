//! Bytes to text and back. Decoding never fails, and encoding unchanged text gives the same bytes.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

use super::line_ends;

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    Utf8 {
        bom: bool,
    },
    Utf16 {
        big_endian: bool,
        bom: bool,
    },
    /// Read as Windows-1252, which gives every byte a character.
    Latin1,
    /// UTF-8 with stray bytes, which are read as Latin-1.
    Mixed {
        bom: bool,
    },
}

/// The text, without its byte order mark. A CR alone is read as LF, so that every line ends in LF
/// or CRLF and no other code has to know of a third kind. [`Encoding::encode`] puts it back.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    let (text, encoding) = characters(bytes);
    (line_ends::without_lone_cr(text), encoding)
}

/// Like [`decode`], with every line end as it is.
pub fn characters(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    if let Some((big_endian, bom)) = utf16_form(bytes) {
        let decoder = if big_endian { UTF_16BE } else { UTF_16LE };
        let text = decoder.decode_without_bom_handling(&bytes[if bom { 2 } else { 0 }..]).0;
        return (text, Encoding::Utf16 { big_endian, bom });
    }
    let bom = bytes.starts_with(UTF8_BOM);
    let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes);
    match std::str::from_utf8(bytes) {
        Ok(text) => (text.into(), Encoding::Utf8 { bom }),
        Err(_) if !bom && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) => {
            (WINDOWS_1252.decode_without_bom_handling(bytes).0, Encoding::Latin1)
        }
        Err(_) => (decode_mixed(bytes).into(), Encoding::Mixed { bom }),
    }
}

/// `(big_endian, bom)`. Without a mark, UTF-16 shows as a zero beside most ASCII letters.
fn utf16_form(bytes: &[u8]) -> Option<(bool, bool)> {
    match bytes {
        [0xff, 0xfe, ..] => Some((false, true)),
        [0xfe, 0xff, ..] => Some((true, true)),
        [a, b, _, _, ..] if (*a == 0) != (*b == 0) && bytes.len().is_multiple_of(2) => {
            let high = usize::from(*a != 0);
            let sample = bytes.chunks_exact(2).take(256);
            let narrow = sample.clone().filter(|pair| pair[high] == 0 && pair[1 - high] >= 9);
            (narrow.count() * 4 >= sample.count() * 3).then_some((high == 0, false))
        }
        _ => None,
    }
}

fn decode_mixed(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

impl Encoding {
    /// Encodes an edit of `original`. `None` if that cannot be done without loss.
    pub fn encode(self, text: &str, original: &[u8]) -> Option<Vec<u8>> {
        let before = characters(original).0;
        if line_ends::has_lone_cr(&before) {
            self.encode_characters(&line_ends::like(text, &before), original)
        } else {
            self.encode_characters(text, original)
        }
    }

    /// Like [`Self::encode`], with every line end as it is.
    pub fn encode_characters(self, text: &str, original: &[u8]) -> Option<Vec<u8>> {
        let mark = |bom| if bom { UTF8_BOM } else { &[] };
        match self {
            Self::Utf8 { bom } => Some([mark(bom), text.as_bytes()].concat()),
            Self::Utf16 { big_endian, bom } => {
                let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                let encode = |text: &str| -> Vec<u8> {
                    bom.then_some(0xfeff)
                        .into_iter()
                        .chain(text.encode_utf16())
                        .flat_map(bytes)
                        .collect()
                };
                // Half a character in the original would not survive.
                (encode(&characters(original).0) == original).then(|| encode(text))
            }
            Self::Latin1 => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
            Self::Mixed { bom } => {
                // A word that the edit left alone gets its own bytes back.
                let words = original[mark(bom).len()..]
                    .split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
                let kept: HashMap<String, &[u8]> = words
                    .filter(|word| !word.is_ascii())
                    .map(|word| (decode_mixed(word), word))
                    .collect();
                let ends_word = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric();
                let encode = |text: &str| {
                    let mut bytes = mark(bom).to_vec();
                    for piece in text.split_inclusive(ends_word) {
                        let word = piece.strip_suffix(ends_word).unwrap_or(piece);
                        bytes.extend(kept.get(word).copied().unwrap_or(word.as_bytes()));
                        bytes.extend(piece[word.len()..].bytes());
                    }
                    bytes
                };
                // A word that the file spells both ways would come back in only one.
                (encode(&characters(original).0) == original).then(|| encode(text))
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 { .. } => "UTF-8",
            Self::Utf16 { .. } => "UTF-16",
            Self::Latin1 => "Latin-1",
            Self::Mixed { .. } => "UTF-8 with stray bytes",
        }
    }
}
