//! The files that a shell command has shown to the agent. Codex has no other way to read one.

use std::path::PathBuf;

use crate::env::Env;
use crate::text::path;

const VIEWERS: [&str; 8] = ["cat", "sed", "head", "tail", "nl", "bat", "less", "Get-Content"];
/// A longer command is a script, or writes a file.
const LONGEST: usize = 2_000;

/// The arguments of the viewers in `command` that are files. It is never run or expanded.
pub fn files(command: &str, env: &Env) -> Vec<PathBuf> {
    let (mut files, mut folder) = (Vec::new(), env.cwd.clone());
    let command = command.split("<<").next().filter(|start| start.len() <= LONGEST);
    for words in simple_commands(command.unwrap_or_default()) {
        let Some((program, arguments)) = words.split_first() else { continue };
        let edits_in_place = program == "sed" && arguments.iter().any(|it| it.starts_with("-i"));
        if let ("cd", [place]) = (program.as_str(), arguments) {
            folder = env.absolute(folder.join(place));
        } else if VIEWERS.contains(&path::name(program)) && !edits_in_place {
            let inputs = arguments.iter().take_while(|word| !word.starts_with('>'));
            files.extend(inputs.map(|word| folder.join(word)).filter(|place| place.is_file()));
        }
    }
    files
}

/// The words of each command in a list or a pipeline.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let (mut commands, mut start, mut quote) = (Vec::new(), 0, None);
    for (at, character) in line.char_indices().chain([(line.len(), '\n')]) {
        match character {
            '\'' | '"' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ';' | '|' | '&' | '\n' if quote.is_none() => {
                commands.extend(shell_words::split(&line[start..at]));
                start = at + 1;
            }
            _ => {}
        }
    }
    commands
}
