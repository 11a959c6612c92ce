//! Finds secrets in text and replaces them. Redacting twice changes nothing more, and every line
//! keeps its number. Nothing is compiled or allocated until something looks like a secret.

mod assignment;
mod position;
mod token;

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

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
    let mut spans: Vec<Range<usize>> = Vec::new();
    token::find_private_keys(text, &mut spans);
    token::find(text, &mut spans);
    assignment::find(text, &mut spans);
    position::find(text, &mut spans);
    if spans.is_empty() {
        return Redacted { text: text.into(), count: 0 };
    }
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
    NAMES.split(' ').any(|known| known == name)
        || EXTENSIONS.split(' ').any(|known| known == extension)
        || name.starts_with(".env.")
        || (extension == "json" && name.starts_with("client_secret"))
        || matches!(
            (folder.as_str(), name.as_str()),
            (".ssh" | ".gnupg", _) | (".kube", "config") | (".docker", "config.json")
        )
}

/// Whether a value stands for a secret without being one.
fn is_placeholder(value: &str) -> bool {
    const WITHIN: &str = "redacted changeme change_me change-me changeit placeholder example your_ \
        your- xxx *** ... … ${ $( {{ #{ %( _here -here replace_me replace-me dummy";
    const WHOLE: &str = "password passwd pass pwd secret token apikey key none null nil true false \
        undefined todo tbd string required optional hidden empty unset test bearer basic include \
        omit same-origin read write inherit";
    let lower = value.to_ascii_lowercase();
    let wrapped = |open: char, close: char| value.starts_with(open) && value.ends_with(close);
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.bytes().all(|byte| is_word_byte(byte) || b":./".contains(&byte))
            || name.bytes().take(8).any(|byte| byte == b'$')
    });
    variable
        || value.starts_with('<')
        || [('{', '}'), ('[', ']'), ('%', '%'), ('(', ')')].iter().any(|&(a, b)| wrapped(a, b))
        || value.chars().all(|c| value.starts_with(c))
        || value.starts_with("%s")
        || value == "%v"
        || WITHIN.split(' ').any(|part| lower.contains(part))
        || WHOLE.split(' ').any(|word| word == lower)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[cfg(test)]
mod tests;
