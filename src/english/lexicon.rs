//! What single English words do in a statement. A word that is not listed stands for its stem.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// Says nothing about the subject: "must", "use", "always".
    Light,
    Negation,
    /// Means the same as this word.
    Same(&'static str),
    /// Means the opposite of this word.
    Opposite(&'static str),
    Number(&'static str),
    /// Part of the value after a number.
    Unit(&'static str),
    /// Narrows where a statement holds, so that two with different ones are compatible.
    Scope(&'static str),
    /// One of a closed set of values, which a name or a number would be elsewhere.
    Choice,
}

const LIGHT: &str = "use uses used using must may might shall always ever every per via please get \
    gets got make makes made sure within whenever really still currently simply let \
    put puts happen happens eg etc instead rather";

const NEGATION: &str =
    "not no never none nobody nothing neither nor without avoid avoids avoiding dislike hate";

/// Each group is one meaning, named by its first word. After `/` come its opposites.
const MEANINGS: &[&str] = &[
    "enable activate / disable deactivate off",
    "allow permit accept / disallow forbid forbidden block deny prohibit ban reject refuse",
    "require need mandatory / optional unnecessary",
    "include / exclude omit",
    "sensitive / insensitive",
    "synchronous synchronously / asynchronous asynchronously async",
    "public / private",
    "true / false",
    "safe / unsafe",
    "mutable / immutable",
    "support / unsupported",
    "encrypt / unencrypted plaintext",
    "sign / unsigned",
    "visible shown / hidden invisible",
    "automatic automatically / manual manually",
    "inclusive / exclusive",
    "ascending / descending",
    "stateful / stateless",
    "before / after",
    "short brief concise terse succinct shorter / long verbose lengthy longer",
    "store keep kept live held hold save retain stay",
    "delete remove erase purge",
    "answer response reply",
    "small tiny smaller",
    "large big huge larger",
    "fast quick",
    "database db",
    "config configuration",
    "repository repo",
    "directory folder dir",
    "postgres postgresql",
    "kubernetes k8s",
    "documentation docs",
    "application app",
    "limit cap",
    "write written wrote",
    "send sent",
    "build built",
    "run ran",
    "break broke broken",
];

const UNITS: &[&str] = &[
    "ms millisecond milliseconds",
    "second seconds sec secs",
    "minute minutes min mins",
    "hour hours",
    "day days",
    "week weeks",
    "month months",
    "year years",
    "kb",
    "mb",
    "gb",
    "tb",
];

const SCOPES: &[&str] = &[
    "production prod",
    "staging",
    "development dev",
    "local locally",
    "ci",
    "sandbox",
    "linux",
    "windows",
    "macos",
    "ios",
    "android",
    "mobile",
    "desktop",
    "frontend",
    "backend",
    "internal",
    "external",
    "inbound incoming",
    "outbound outgoing",
    "minimum least",
    "maximum most max",
    "default",
    "eu",
    "read",
    "primary",
    "replica",
];

const CHOICES: &str = "monday tuesday wednesday thursday friday saturday sunday january february \
    march april june july august september october november december hourly daily nightly weekly \
    monthly quarterly yearly";

const NUMBERS: &str = "zero=0 two=2 twice=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 \
    ten=10 eleven=11 twelve=12 fifteen=15 twenty=20 thirty=30 forty=40 fifty=50 sixty=60 ninety=90";

/// The sense of a folded word that is listed in this very form.
pub fn of_word(word: &str) -> Option<Sense> {
    static WORDS: LazyLock<HashMap<&str, Sense>> = LazyLock::new(|| {
        let mut senses = HashMap::default();
        for (list, sense) in
            [(LIGHT, Sense::Light), (NEGATION, Sense::Negation), (CHOICES, Sense::Choice)]
        {
            senses.extend(list.split(' ').map(|word| (word, sense)));
        }
        let numbers = NUMBERS.split(' ').filter_map(|pair| pair.split_once('='));
        senses.extend(numbers.map(|(word, digits)| (word, Sense::Number(digits))));
        for group in SCOPES {
            senses.extend(group.split(' ').map(|word| (word, Sense::Scope(head(group)))));
        }
        for group in UNITS {
            senses.extend(group.split(' ').map(|word| (word, Sense::Unit(head(group)))));
        }
        senses.extend(meanings());
        senses
    });
    WORDS.get(word).copied()
}

/// The sense that every form of a word shares.
pub fn of_stem(stem: &str) -> Option<Sense> {
    static STEMS: LazyLock<HashMap<String, Sense>> = LazyLock::new(|| {
        meanings().map(|(word, sense)| (text::stem(word).into_owned(), sense)).collect()
    });
    STEMS.get(stem).copied()
}

fn meanings() -> impl Iterator<Item = (&'static str, Sense)> {
    MEANINGS.iter().flat_map(|group| {
        let (same, opposite) = group.split_once('/').unwrap_or((group, ""));
        let same = same.split_whitespace().map(|word| (word, Sense::Same(head(group))));
        same.chain(opposite.split_whitespace().map(|word| (word, Sense::Opposite(head(group)))))
    })
}

fn head(group: &str) -> &str {
    group.split_once(' ').map_or(group, |(head, _)| head)
}
