//! Whether a search result is about a text that was not written as a query. A search always has a
//! best result, and a reminder that misses costs attention on every prompt, so doubt means no.

use crate::search::Match;
use crate::text::Stems;

/// Of a prompt's weight, the share that one passage must hold.
const COVERAGE: f32 = 0.5;

/// Words that the errors of every program share.
const USUAL_IN_ERRORS: &str = "error cannot open read write file directory found failed command \
    permission denied exit code status";

/// The prompt names the note's subject, or the note holds much of what is rare in the prompt.
pub fn fits_prompt(found: &Match, prompt: &Stems) -> bool {
    let title = Stems::of(found.note.title());
    let shown = Stems::of(&format!("{} {}", found.note.title(), found.snippet.text));
    let is_close = title.shared(prompt) >= 2 || shown.shared(prompt) >= 3;
    title.is_mostly_in(prompt, 2) || (found.coverage >= COVERAGE && is_close)
}

/// The note quotes a line of the output, or the output says what the title does.
pub fn fits_output(title: &str, text: &str, output: &str) -> bool {
    let note = Stems::of(text);
    let usual = Stems::of(USUAL_IN_ERRORS);
    let is_quoted = |line: &str| {
        let stems = Stems::of(line);
        // "No module named 'yaml'" is another error than "No module named 'requests'".
        let names = line.split(['\'', '"', '`']).skip(1).step_by(2);
        let mut names = names.filter(|name| !name.contains([' ', '/']));
        stems.is_mostly_in(&note, 3)
            && stems.without(&usual).shared(&note) > 0
            && names.all(|name| Stems::of(name).is_all_in(&note))
    };
    let named = Stems::of(title).is_mostly_in(&Stems::of(output), 2);
    named || output.lines().any(is_quoted)
}
