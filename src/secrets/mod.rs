//! Finds secrets in text and replaces them. Redacting twice changes nothing more, every line keeps
//! its number, and the work is linear in the text.
//!
//! Two tables decide. In `rulebook`, each row has *cues*: pieces of text, such as `password` or `ghp_`,
//! that a secret stands beside or starts with. One pass finds all cues, and the row's reader then
//! picks out the value. `look_alikes` lists the values that stay all the same. There is no regular
//! expression, because nearly every command redacts something and would have to compile it.

mod column;
mod command_line;
mod cue;
mod following;
mod look_alikes;
mod looks;
mod named;
mod rulebook;
mod sentence;
mod token;
mod value;
mod verdict;
mod web;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use self::cue::{Cue, CueFinder, Cued};
use self::looks::Written;
use self::named::Name;
use self::rulebook::{RULES, Reader, SecretRule};

/// A bare word: brackets could complete a link, and Obsidian hides `<...>` as HTML.
pub const MARK: &str = "REDACTED";

pub struct Redacted<'a> {
    /// Borrowed if `count` is 0.
    pub text: Cow<'a, str>,
    pub count: usize,
}

/// Text that may become a new note. Only redaction makes it, unless the user asks to keep secrets.
pub struct Clean {
    text: String,
    keeps_secrets: bool,
}

impl Clean {
    /// For `--keep-secrets`, and nothing else.
    pub fn keeping_secrets(text: String) -> Self {
        Self { text, keeps_secrets: true }
    }

    pub fn keeps_secrets(&self) -> bool {
        self.keeps_secrets
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.text.into_bytes()
    }
}

impl From<Redacted<'_>> for Clean {
    fn from(redacted: Redacted) -> Self {
        Self { text: redacted.text.into_owned(), keeps_secrets: false }
    }
}

pub fn redact(text: &str) -> Redacted<'_> {
    // A mark is shorter or longer than what it hid, which can bring a name within a reader's reach.
    const MOST_PASSES: usize = 4;
    let mut redacted = Redacted { text: text.into(), count: 0 };
    for _ in 0..MOST_PASSES {
        let spans = find(&redacted.text);
        if spans.is_empty() {
            break;
        }
        let replaced = replace(&redacted.text, spans);
        redacted = Redacted { text: replaced.text, count: redacted.count + replaced.count };
    }
    redacted
}

/// Whether the whole of `value` is a secret, since its `key` is `password` or the like.
pub fn is_secret_value(key: &str, value: &str) -> bool {
    names_in(key).iter().any(|name| name.after.is_empty() && name.hides(value, Written::Literally))
}

/// Calls `read` at each cue in `text`.
fn visit<'a>(text: &'a str, mut read: impl FnMut(&SecretRule, Cued<'a>)) {
    static FINDER: LazyLock<CueFinder> = LazyLock::new(|| {
        CueFinder::new(RULES.iter().enumerate().flat_map(|(rule, row)| {
            // A token's prefix has one spelling.
            let ignores_case = !matches!(row.reader, Reader::Token { .. });
            row.cues.iter().map(move |text| Cue { text, ignores_case, rule })
        }))
    });
    FINDER.visit(text, |rule, place| read(&RULES[rule], place));
}

fn names_in(text: &str) -> Vec<Name<'_>> {
    let mut names = Vec::new();
    visit(text, |rule, place| {
        if let Reader::Name { after, holds } = rule.reader {
            names.extend(Name::at(place, after, holds).filter(|name| !name.is_harmless()));
        }
    });
    names
}

fn find(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    visit(text, |rule, place| {
        for secret in read(rule, place) {
            let start = secret.as_ptr().addr() - text.as_ptr().addr();
            log::debug!("hides {} bytes, by the rule {}", secret.len(), rule.name);
            spans.push(start..start + secret.len());
        }
    });
    spans
}

/// The secrets that `rule` finds at one of its cues, as slices of the text.
fn read<'a>(rule: &SecretRule, place: Cued<'a>) -> Vec<&'a str> {
    let secret = match rule.reader {
        Reader::Token { also, length } => token::prefixed(place, also, length),
        Reader::Name { after, holds } => following::secret(place, after, holds),
        Reader::Option(flags) => command_line::option(place, flags),
        Reader::Argument(at) => command_line::argument(place, at),
        Reader::One(read) => read(place),
        Reader::NamedLater(read) => read(place, names_in),
        Reader::Several(read) => return read(place),
        Reader::Titled(read) => return read(place, names_in),
    };
    Vec::from_iter(secret)
}

/// Puts one mark for each span, or for spans that overlap, and keeps the line ends within them.
fn replace(text: &str, mut spans: Vec<Range<usize>>) -> Redacted<'static> {
    spans.sort_by_key(|span| span.start);
    let mut clean = String::with_capacity(text.len());
    let (mut done, mut count) = (0, 0);
    for span in spans {
        if span.start >= done {
            clean.push_str(&text[done..span.start]);
            clean.push_str(MARK);
            count += 1;
            done = span.start;
        }
        let end = span.end.max(done);
        clean.extend(text[done..end].matches(['\r', '\n']));
        done = end;
    }
    clean.push_str(&text[done..]);
    Redacted { text: clean.into(), count }
}

/// Whether a file exists to hold credentials, judged by its path alone.
pub fn is_credential_file(path: &Path) -> bool {
    const NAMES: &str = ".env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .my.cnf .s3cfg \
        .boto .git-credentials .vault-token .dockercfg credentials credentials.json \
        .credentials.json credentials.toml credentials.yml credentials.yaml secrets.json \
        secrets.toml secrets.yml secrets.yaml kubeconfig id_rsa id_dsa id_ecdsa id_ed25519 \
        id_ecdsa_sk id_ed25519_sk";
    const EXTENSIONS: &str = "env pem key p8 p12 pfx ppk jks keystore kdbx tfvars tfstate";
    let lower = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (name, folder) = (lower(path), path.parent().map(lower).unwrap_or_default());
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(extension, "example" | "sample" | "template" | "dist" | "pub" | "md") {
        return false;
    }
    is_among(&name, NAMES)
        || is_among(extension, EXTENSIONS)
        || name.starts_with(".env.")
        || (extension == "json" && name.starts_with("client_secret"))
        || matches!(
            (folder.as_str(), name.as_str()),
            (".ssh" | ".gnupg", _) | (".kube", "config") | (".docker", "config.json")
        )
}

/// Whether `word` is in `list`, whose words have spaces between them. Case does not matter.
fn is_among(word: &str, list: &str) -> bool {
    !word.is_empty()
        && list
            .as_bytes()
            .split(|byte| *byte == b' ')
            .any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

#[cfg(test)]
mod tests;
