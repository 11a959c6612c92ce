//! Characters that a model reads and a person does not see, or that change what a terminal shows.

use std::borrow::Cow;

/// What stands for a run of invisible characters.
pub const MARKER: char = char::REPLACEMENT_CHARACTER;

/// The flags of England, Scotland and Wales, which are the only honest use of tag characters.
const FLAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];
/// A writing system needs at most this many joiners, selectors and direction marks in a row.
const LONGEST_HONEST_RUN: usize = 2;

/// Tag characters, direction overrides and isolates, and spaces and operators without width.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{e0000}'..='\u{e007f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
        | '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{180e}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
}

/// Invisible too, but Persian, Hebrew, Indic scripts and emoji are written with them.
fn is_part_of_writing(c: char) -> bool {
    matches!(c, '\u{200c}'..='\u{200f}' | '\u{61c}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// `text` with a [`MARKER`] for each run of characters that could hide a message or turn text around.
pub fn marked(text: &str) -> Cow<'_, str> {
    let is_unseen = |c: char| is_invisible(c) || is_part_of_writing(c);
    if text.is_ascii() {
        return text.into();
    }
    let (mut shown, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(start) = text[at..].find(is_unseen).map(|found| at + found) {
        at = text[start..].find(|c| !is_unseen(c)).map_or(text.len(), |length| start + length);
        let run = &text[start..at];
        let is_flag = text[..start].ends_with('🏴') && FLAGS.contains(&run);
        let is_writing = !run.contains(is_invisible) && run.chars().count() <= LONGEST_HONEST_RUN;
        if !is_flag && !is_writing {
            shown.push_str(&text[copied..start]);
            shown.push(MARKER);
            copied = at;
        }
    }
    if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
}

/// `text` with a picture, such as `␛`, for each control character but tabs and line ends.
pub fn control_pictures(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t');
    if !text.contains(is_hidden) {
        return text.into();
    }
    let picture = |c: char| match c {
        _ if !is_hidden(c) => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(MARKER),
        _ => MARKER,
    };
    text.chars().map(picture).collect()
}
