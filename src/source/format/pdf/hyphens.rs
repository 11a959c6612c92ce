//! Mends words that were broken at the end of a line.

/// Adds a line after `joint`, or mends the word that was broken before it.
pub fn append_line(text: &mut String, line: &str, joint: &str) {
    let is_broken =
        text.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_alphabetic))
            && line.starts_with(char::is_lowercase);
    // A hyphen is real in a word that has another, such as an option's name.
    let has_another =
        |word: Option<&str>| word.is_some_and(|word| word.trim_end_matches('-').contains('-'));
    if !is_broken {
        text.push_str(joint);
    } else if !has_another(text.split_whitespace().next_back()) {
        text.pop();
    }
    text.push_str(line);
}
