//! JSON that reads the same after it has passed the filter in front of the terminal.

use std::path::Path;

use serde::Serialize;

use crate::error::{Error, Result};

/// `value` on one line, with what a reader cannot see written as escapes.
pub fn json(value: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string(value)
        .map_err(|cause| Error::io("write", Path::new("JSON"), &cause.into()))?;
    // JSON leaves these raw. The filter would change some, and a path is not guarded from the rest.
    let is_filtered = |c: char| {
        c.is_control()
            || matches!(c, '\u{fdd0}'..='\u{fdd6}' | '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{e0000}'..='\u{e007f}')
    };
    if !text.contains(is_filtered) {
        return Ok(text);
    }
    let escaped = |c: char| {
        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>()
    };
    Ok(text.chars().map(|c| if is_filtered(c) { escaped(c) } else { c.to_string() }).collect())
}
