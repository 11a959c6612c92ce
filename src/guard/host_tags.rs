//! The tags in which agent hosts speak to their model. In a note they would pass for the host's.

use std::borrow::Cow;

/// What stands for the `<` of such a tag.
pub const MARKER: char = '‹';

/// In lower case, and with `-` for `_`. A name that ends in `-` or `:` stands for all that start so.
const NAMES: &str = "system system-reminder system-prompt system-message assistant human developer \
    task-notification command-name command-message command-args local-command- bash-input \
    bash-stdout bash-stderr user-prompt-submit-hook session-start-hook persisted-output \
    function-calls function-results invoke tool-use tool-use-error tool-call tool-result \
    tool-response tool-output antml: hook-context session-context state-snapshot \
    environment-context user-instructions instructions permissions turn-aborted user-query \
    user-shell-command attached-files";
const LONGEST_NAME: usize = 40;

/// `text` with a [`MARKER`] for the `<` of each host's tag, and of tokens such as `<|im_start|>`.
pub fn defused(text: &str) -> Cow<'_, str> {
    let (mut shown, mut copied) = (String::new(), 0);
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        if opens_tag(&text[..at], &text[at + 1..]) {
            shown.push_str(&text[copied..at]);
            shown.push(MARKER);
            copied = at + 1;
        }
    }
    if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
}

fn opens_tag(before: &str, after: &str) -> bool {
    let after = &after[..after.floor_char_boundary(2 * LONGEST_NAME)];
    let start = after.trim_start_matches([' ', '\t', '/', '|']);
    let rest = start.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_:".contains(c));
    let name = start[..start.len() - rest.len()].to_ascii_lowercase().replace('_', "-");
    if after.starts_with('|') {
        return !name.is_empty() && rest.starts_with("|>");
    }
    // `Vec<System>` and `a < system` are code.
    let is_plain_word = !name.contains(['-', ':']) && !after.starts_with('/');
    if is_plain_word && (before.ends_with(char::is_alphanumeric) || after.starts_with(' ')) {
        return false;
    }
    let fits =
        |known: &str| known == name || (known.ends_with(['-', ':']) && name.starts_with(known));
    rest.chars().next().is_none_or(|c| c.is_whitespace() || matches!(c, '>' | '/'))
        && NAMES.split_whitespace().any(fits)
}
