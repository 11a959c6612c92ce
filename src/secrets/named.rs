//! The name around a cue, and what it promises of its value.

use super::cue::Cued;
use super::is_among;
use super::looks::Written;
use super::verdict::{self, Holds};

/// A key, token or pass with one of these words before it opens nothing: `cache_key`, `second_pass`.
const HARMLESS: &str = "public pub publishable site host gpg pgp recv device s3 cache primary \
    foreign sort partition row range hash unique lookup group object map index routing dedup \
    idempotency idempotence request page next continuation pagination cursor starting forward \
    backward change update sync cancellation resume lock message translation storage project \
    issue socket websocket first second third last single max min by com ask render";
/// A name may go on with these and still mean the secret itself: `API_KEY_PROD`.
const SAME_THING: &str = "prod production staging stage dev test live local old new base value data \
    string str plain b64 base64 hex confirmation admin root";
/// A name that ends with one of these means something else: `PASSWORD_HASH`.
const OTHER_THING: &str = "id ids hash digest sha sha1 sha256 md5 fingerprint checksum name arn ref \
    salt file path url uri chars characters alphabet pattern regex pub public";

/// What must stand before the cue in a name.
#[derive(Clone, Copy)]
pub enum After {
    Anything,
    /// One of these words, as in `api_key`, `apiKey`, `APIKEY` or "the API key".
    OneOf(&'static str),
    /// Any word of the same identifier: `stripe_key`, but not "the key".
    AnyWord,
    /// A user's name, shortly before: `user: ann, pass: x`, but not the `PASS:` of a test.
    User,
}

/// Gives the names that the rules know in a short text, such as the title of a column.
pub type FindNames = for<'a> fn(&'a str) -> Vec<Name<'a>>;

pub struct Name<'a> {
    /// What stands before the identifier.
    pub before: &'a str,
    /// The identifier up to the cue: `db_` of `db_password`.
    pub head: &'a str,
    /// The word before the cue, in the identifier or in the sentence.
    word: &'a str,
    /// What stands after the identifier.
    pub after: &'a str,
    /// `after`, without the quote, bracket or stars that close the name.
    pub beyond: &'a str,
    /// Whether it is in capitals, as an environment variable is.
    pub is_shouted: bool,
    pub holds: Holds,
}

impl<'a> Name<'a> {
    /// `None` if the cue is part of another word, or the name is not that of a secret.
    pub fn at(place: Cued<'a>, needs: After, holds: Holds) -> Option<Self> {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if place.after().starts_with(|c: char| c.is_ascii_lowercase()) {
            return None;
        }
        let after = place.after().trim_start_matches(in_name);
        if after.starts_with(|c: char| c.is_ascii() && !" \t\r\n\"'`\\[]*:=(<>|?".contains(c)) {
            return None;
        }
        let tail = &place.after()[..place.after().len() - after.len()];
        let is_whole = place.cue().starts_with([' ', '\n', '?', '&']);
        let before =
            if is_whole { place.before() } else { place.before().trim_end_matches(in_name) };
        let head = &place.before()[before.len()..];
        let word =
            last_word(if head.is_empty() { before.strip_suffix(' ').unwrap_or("") } else { head });
        let fits = match needs {
            After::Anything => true,
            After::OneOf(words) => is_among(word, words),
            After::AnyWord => head.contains(char::is_alphanumeric),
            After::User => {
                let near = &before[before.ceil_char_boundary(before.len().saturating_sub(60))..];
                head.trim_matches('-').is_empty() && mentions_a_user(near)
            }
        };
        // `AWS::IAM::AccessKey` is a type.
        if !fits || before.ends_with("::") {
            return None;
        }
        let is_shouted =
            !head.contains(char::is_lowercase) && !place.cue().contains(char::is_lowercase);
        let holds = match last_word(tail.trim_end_matches(|c: char| c.is_ascii_digit())) {
            last if last.is_empty() || is_among(last, SAME_THING) => holds,
            last if is_among(last, OTHER_THING) || !tail.starts_with(['_', '-']) => return None,
            _ => Holds::Unknown,
        };
        let is_chosen = holds == Holds::Secret && is_shouted && !is_among(word, HARMLESS);
        let holds = if is_chosen { Holds::Password } else { holds };
        let beyond =
            after.trim_start_matches("[]").trim_start_matches(['"', '\'', '`', '\\', ']', '*']);
        Some(Self { before, head, word, after, beyond, is_shouted, holds })
    }

    /// Whether `value` is a secret under this name.
    pub fn hides(&self, value: &str, written: Written) -> bool {
        // Only a person's choice has spaces. `POSTGRES_PASSWORD=postgres` is the stock one.
        (self.holds == Holds::Password || !value.contains(' '))
            && verdict::is_secret(value, self.holds, written)
            && !self.is_harmless()
            && !self.head.split(['_', '-']).any(|word| word.eq_ignore_ascii_case(value))
    }

    pub fn is_harmless(&self) -> bool {
        self.holds != Holds::Password && is_among(self.word, HARMLESS)
    }

    pub fn is_option(&self) -> bool {
        self.head.starts_with('-')
    }

    /// Whether it is part of a note's name, as in `[[Wifi password 2ndFloor]]`.
    pub fn is_in_a_link(&self) -> bool {
        let opened = self.before.trim_end_matches(|c| !"[]|\n\"".contains(c));
        opened.ends_with("[[")
    }

    /// Whether only an indent, a bullet, `export` or a path such as `spring.datasource.` is before it.
    pub fn starts_its_line(&self) -> bool {
        let before =
            self.before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._-".contains(c));
        let before = before.strip_suffix("export ").unwrap_or(before);
        let before = before.trim_end_matches([' ', '\t', '-', '*']);
        before.is_empty() || before.ends_with('\n')
    }
}

pub fn mentions_a_user(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.any(|word| is_among(word, "user username login email"))
}

/// `Api` of `myApi`, and `db` of `app_db_`.
fn last_word(name: &str) -> &str {
    let name = name.trim_end_matches(['_', '-']);
    let rest = match name.trim_end_matches(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit()) {
        rest if name[rest.len()..].contains(char::is_lowercase) => {
            rest.strip_suffix(|c: char| c.is_ascii_uppercase()).unwrap_or(rest)
        }
        rest => rest.trim_end_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()),
    };
    &name[rest.len()..]
}
