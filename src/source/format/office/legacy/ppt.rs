//! Prepares a PowerPoint 97 presentation. Names and sizes are those of the specification, [MS-PPT].

use std::io;

use super::super::super::look::{Look, Script};
use super::{Storage, emphasis, overwrite, stream, u16_at, u32_at};

const STREAM: &str = "PowerPoint Document";
const TEXT_CHARS: usize = 0x0fa0;
const TEXT_BYTES: usize = 0x0fa8;
const TEXT_STYLE: usize = 0x0fa1;
const MASTER_STYLE: usize = 0x0fa3;

/// A style starts with a mask that says which fields follow. These are their bits and sizes.
const BEFORE_TAB_STOPS: [(usize, usize); 12] = [
    (0xf, 2),
    (0x80, 2),
    (0x10, 2),
    (0x40, 2),
    (0x20, 4),
    (0x800, 2),
    (0x1000, 2),
    (0x2000, 2),
    (0x4000, 2),
    (0x100, 2),
    (0x400, 2),
    (0x8000, 2),
];
const TAB_STOPS: usize = 0x10_0000;
const AFTER_TAB_STOPS: [(usize, usize); 3] = [(0x1_0000, 2), (0xe_0000, 2), (0x20_0000, 2)];
const FONT_STYLE: usize = 0xffff;
const POSITION: usize = 0x8_0000;
const CHARACTER_FIELDS: [(usize, usize); 8] = [
    (FONT_STYLE, 2),
    (0x1_0000, 2),
    (0x20_0000, 2),
    (0x40_0000, 2),
    (0x80_0000, 2),
    (0x2_0000, 2),
    (0x4_0000, 4),
    (POSITION, 2),
];

pub fn prepare(storage: &mut Storage) -> io::Result<Vec<String>> {
    let mut records = stream(storage, STREAM)?;
    let (mut at, mut characters) = (0, 0);
    while let (Some(head), Some(kind), Some(length)) =
        (u16_at(&records, at), u16_at(&records, at + 2), u32_at(&records, at + 4))
    {
        at += 8;
        // A container's records follow its header directly.
        if head & 0xf == 0xf {
            continue;
        }
        let Some(body) = records.get_mut(at..at.saturating_add(length)) else { break };
        match kind {
            TEXT_CHARS => characters = length / 2,
            TEXT_BYTES => characters = length,
            TEXT_STYLE => drop(text_style(body, characters)),
            MASTER_STYLE => drop(master_style(body, head >> 4)),
            _ => {}
        }
        at += length;
    }
    overwrite(storage, STREAM, &records)?;
    Ok(vec![
        "any list numbers, link addresses, formulas and table columns: PPTX keeps those".to_owned(),
    ])
}

fn size(mask: usize, fields: &[(usize, usize)]) -> usize {
    fields.iter().filter(|(bits, _)| mask & bits != 0).map(|(_, size)| size).sum()
}

/// Runs of paragraph styles and then of character styles, each after the number of its characters.
fn text_style(body: &mut [u8], characters: usize) -> Option<()> {
    let (mut at, mut covered) = (0, 0);
    while covered <= characters {
        covered += u32_at(body, at)?;
        at = after_paragraph_style(body, at + 6)?;
    }
    covered = 0;
    while covered <= characters {
        covered += u32_at(body, at)?;
        at = rewrite_character_style(body, at + 4)?;
    }
    Some(())
}

fn master_style(body: &mut [u8], text_type: usize) -> Option<()> {
    let mut at = 2;
    for _ in 0..u16_at(body, 0)? {
        let level_number = if text_type >= 5 { 2 } else { 0 };
        at = rewrite_character_style(body, after_paragraph_style(body, at + level_number)?)?;
    }
    Some(())
}

fn after_paragraph_style(body: &[u8], start: usize) -> Option<usize> {
    let mask = u32_at(body, start)?;
    let mut at = start + 4 + size(mask, &BEFORE_TAB_STOPS);
    if mask & TAB_STOPS != 0 {
        at += 2 + 4 * u16_at(body, at)?;
    }
    Some(at + size(mask, &AFTER_TAB_STOPS))
}

/// Returns where the style ends.
fn rewrite_character_style(body: &mut [u8], start: usize) -> Option<usize> {
    let mut mask = u32_at(body, start)?;
    let end = start + 4 + size(mask, &CHARACTER_FIELDS);
    let fields = body.get_mut(start + 4..end)?;
    let shift = if mask & POSITION == 0 { 0 } else { i16::from_le_bytes(*fields.last_chunk()?) };
    if mask & FONT_STYLE == 0 {
        if shift == 0 {
            return Some(end);
        }
        // The position, which comes last, makes room for the font style, which comes first.
        fields.rotate_right(2);
        mask &= !POSITION;
    }
    let (bold, italic) =
        emphasis(Look { script: Script::shifted_by(shift.into()), ..Look::default() });
    fields[..2].copy_from_slice(&[u8::from(bold) | u8::from(italic) << 1, 0]);
    body[start..start + 4].copy_from_slice(&(mask as u32 | 0b11).to_le_bytes());
    Some(end)
}
