//! The languages and tools that a text names. A word that is also plain English needs evidence.

use std::cmp::Reverse;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::phrase::{self, Word};

/// A tag, then after `=` the other spellings that always mean it.
const UNMISTAKABLE: &str = "python=python3 javascript=js typescript=ts java kotlin scala php perl \
    haskell elixir erlang clojure ocaml lua zig cpp=c++ csharp=c# fsharp=f# dotnet=asp.net sql \
    html css bash zsh powershell graphql protobuf grpc wasm=webassembly yaml toml json \
    postgres=postgresql,psql mysql mariadb sqlite=sqlite3 redis mongodb=mongo dynamodb \
    elasticsearch clickhouse bigquery kafka rabbitmq docker=dockerfile kubernetes=k8s,kubectl \
    terraform ansible nginx aws gcp azure git github gitlab jenkins npm pnpm webpack vite eslint \
    deno vue=vue.js svelte nextjs=next.js django fastapi pytest numpy pytorch tensorflow sqlalchemy \
    laravel gradle maven cmake bazel tokio vitest cypress prometheus grafana linux macos ios \
    android xcode prisma mypy";

/// Tags that are English words too.
const AMBIGUOUS: &str = "go=golang rust=rustc,rustup,clippy react=reactjs,react.js,jsx swift=swiftui \
    ruby dart c node=nodejs,node.js angular flask rails spring express flutter spark helm cargo yarn \
    jest celery pandas tailwind=tailwindcss playwright sentry stripe ruff obsidian";

/// Words next to which an ambiguous one is the tool.
const TECHNICAL: &str = "code compiler module modules package packages crate crates component \
    components hook hooks app apps project service server version library binary toolchain mod fmt \
    vet struct trait native boot install api backend frontend dataframe chart webhook webhooks";

/// Tags for the languages and tools in `text`: the most mentioned first, then the earliest.
pub fn known_tags(text: &str) -> Vec<&'static str> {
    static SPELLINGS: LazyLock<HashMap<&str, (&str, bool)>> = LazyLock::new(|| {
        let mut spellings = HashMap::default();
        for (list, sure) in [(UNMISTAKABLE, true), (AMBIGUOUS, false)] {
            for entry in list.split(' ') {
                let (tag, others) = entry.split_once('=').unwrap_or((entry, ""));
                spellings.insert(tag, (tag, sure));
                spellings.extend(others.split_terminator(',').map(|other| (other, (tag, true))));
            }
        }
        spellings
    });
    let words = phrase::words(text);
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let Some(&(tag, sure)) = SPELLINGS.get(&*word.folded) else { continue };
        if sure || names_a_tool(&words, at) {
            match counts.iter_mut().find(|(known, _)| *known == tag) {
                Some((_, count)) => *count += 1,
                None => counts.push((tag, 1)),
            }
        }
    }
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.into_iter().map(|(tag, _)| tag).collect()
}

fn names_a_tool(words: &[Word], at: usize) -> bool {
    let word = &words[at];
    let before = words[..at].last().filter(|_| !word.gap.contains(['.', '!', '?', ':', '\n']));
    let after = words.get(at + 1).filter(|next| next.gap == " ");
    let next_is = |list| after.is_some_and(|next| next.is(list));
    let capital = word.written.starts_with(char::is_uppercase);
    let chosen = before.is_some_and(|before| before.is("use uses using with prefer"));
    let placed = before.is_some_and(|before| before.is("in on"));
    if word.gap.ends_with('`')
        || (next_is(TECHNICAL)
            && (capital || !word.is("go node express") || next_is("mod fmt vet module modules")))
    {
        return true;
    }
    if word.is("c") {
        return capital
            && (chosen || placed)
            && words.get(at + 1).is_none_or(|next| !next.gap.starts_with(':'));
    }
    let verb = word.is("go react express spring")
        && next_is("to home back ahead on through live with for away quickly into over");
    let everyday = word.is("go react express spring swift spark node dart");
    if chosen {
        !word.is("node") || capital
    } else if capital && before.is_some() {
        placed || !verb
    } else if capital {
        !everyday
            || next_is("is has uses needs does")
            || after.is_some_and(|next| next.folded.starts_with(char::is_numeric))
    } else {
        (placed && word.is("go rust react swift ruby"))
            || word.is("pandas jest ruff")
            || next_is("build test") && !everyday
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_mentioned_come_first() {
        let text =
            "A Rust service in C++ and Go talks to PostgreSQL. Postgres feeds the react app.";
        assert_eq!(known_tags(text), ["postgres", "rust", "cpp", "go", "react"]);
        assert_eq!(
            known_tags("Run `go test`, then cargo build. Rust is fast."),
            ["go", "cargo", "rust"]
        );
    }

    #[test]
    fn plain_english_names_no_tool() {
        for text in [
            "Go home, then go to bed. We trust how users react to a swift reply.",
            "React quickly when a node fails in spring. Plan C is off the rails.",
            "Where To Go Back",
        ] {
            assert_eq!(known_tags(text), [""; 0], "{text}");
        }
    }
}
