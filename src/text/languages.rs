//! The languages besides English: which of them a text is in, their stop words and their stems.
//!
//! A word is always known by its English term, and these stems come on top. So a wrong guess at a
//! note's language can cost an inflected form, and never the word as it is written.

use std::sync::LazyLock;

use foldhash::HashMap;
use pagefind_stem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use super::{fold, fold_case, is_stop_word};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Latin,
    Cyrillic,
    Greek,
    Armenian,
    Hebrew,
    Arabic,
    Devanagari,
    Tamil,
}

impl Script {
    fn of(word: &str) -> Option<Self> {
        Some(match word.chars().next()? {
            '\0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => Self::Latin,
            '\u{370}'..='\u{3ff}' | '\u{1f00}'..='\u{1fff}' => Self::Greek,
            '\u{400}'..='\u{52f}' => Self::Cyrillic,
            '\u{530}'..='\u{58f}' => Self::Armenian,
            '\u{590}'..='\u{5ff}' => Self::Hebrew,
            '\u{600}'..='\u{6ff}' => Self::Arabic,
            '\u{900}'..='\u{97f}' => Self::Devanagari,
            '\u{b80}'..='\u{bff}' => Self::Tamil,
            _ => return None,
        })
    }
}

struct Language {
    /// Of ISO 639. It names the list of stop words, and marks the language's stems in the index.
    code: &'static str,
    stemmer: Algorithm,
    script: Script,
    sign: Sign,
}

/// What shows that a text is in a language.
enum Sign {
    /// Its script: every word in that script is taken to be of it.
    Script,
    /// Its stop words, and words with these letters.
    Letters(&'static str),
}

const fn by_script(code: &'static str, stemmer: Algorithm, script: Script) -> Language {
    Language { code, stemmer, script, sign: Sign::Script }
}

const fn latin(code: &'static str, stemmer: Algorithm, letters: &'static str) -> Language {
    Language { code, stemmer, script: Script::Latin, sign: Sign::Letters(letters) }
}

const fn other(
    code: &'static str,
    stemmer: Algorithm,
    script: Script,
    own: &'static str,
) -> Language {
    Language { code, stemmer, script, sign: Sign::Letters(own) }
}

/// At most 32, since [`Languages`] has a bit for each.
const ALL: [Language; 31] = [
    by_script("ar", Algorithm::Arabic, Script::Arabic),
    by_script("el", Algorithm::Greek, Script::Greek),
    by_script("hi", Algorithm::Hindi, Script::Devanagari),
    by_script("hy", Algorithm::Armenian, Script::Armenian),
    by_script("ru", Algorithm::Russian, Script::Cyrillic),
    by_script("ta", Algorithm::Tamil, Script::Tamil),
    other("ne", Algorithm::Nepali, Script::Devanagari, ""),
    other("sr", Algorithm::Serbian, Script::Cyrillic, "ђјљњћџ"),
    other("yi", Algorithm::Yiddish, Script::Hebrew, "װױײ\u{5bf}"),
    // The more widely written come first, which settles a tie.
    latin("es", Algorithm::Spanish, "áéíóúñ"),
    latin("fr", Algorithm::French, "àâçéèêëîïôùûœ"),
    latin("de", Algorithm::German, "äöüß"),
    latin("pt", Algorithm::Portuguese, "áàâãçéêíóôõú"),
    latin("it", Algorithm::Italian, "àèéìòù"),
    latin("nl", Algorithm::Dutch, "ëï"),
    latin("pl", Algorithm::Polish, "ąćęłńóśźż"),
    latin("tr", Algorithm::Turkish, "çğıöşü"),
    latin("id", Algorithm::Indonesian, ""),
    latin("sv", Algorithm::Swedish, "åäö"),
    latin("da", Algorithm::Danish, "æøå"),
    latin("no", Algorithm::Norwegian, "æøå"),
    latin("fi", Algorithm::Finnish, "äö"),
    latin("ro", Algorithm::Romanian, "ăâîșțşţ"),
    latin("hu", Algorithm::Hungarian, "áéíóöőúüű"),
    latin("hr", Algorithm::Serbian, "čćđšž"),
    latin("ca", Algorithm::Catalan, "àçéèíïóòú"),
    latin("lt", Algorithm::Lithuanian, "ąčęėįšųūž"),
    latin("et", Algorithm::Estonian, "äöõüšž"),
    latin("eu", Algorithm::Basque, ""),
    latin("ga", Algorithm::Irish, "áéíóú"),
    latin("eo", Algorithm::Esperanto, "ĉĝĥĵŝŭ"),
];

/// A text is judged by this many words at its start.
const SAMPLE: usize = 300;
/// With this many more signs than any other language, a text is English, and the rest is not read.
const CLEAR_LEAD: u16 = 6;
/// A language needs a sign in every so many words.
const SPARSEST: usize = 10;
/// A short text may fit several languages equally well. It counts as this many of them.
const MOST_TIED: usize = 4;

/// A set of languages. English is never in it, and always implied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Languages(u32);

impl Languages {
    /// The languages that these words are most likely in. None, if that is English or unclear.
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut signs = [0_u16; ALL.len()];
        let (mut english, mut most, mut seen) = (0, 0, 0);
        for word in words.take(SAMPLE) {
            seen += 1;
            // Single letters and acronyms are words of every language.
            if word.len() < 2 || is_acronym(word) {
                continue;
            }
            let word = fold_case(word);
            english += u16::from(is_stop_word(&word));
            for at in Self::signalled_by(&word).positions() {
                signs[at] += 1;
                most = most.max(signs[at]);
            }
            if english >= most + CLEAR_LEAD {
                break;
            }
        }
        if most <= english || usize::from(most) * SPARSEST < seen {
            return Self::default();
        }
        let best = (0..ALL.len()).filter(|&at| signs[at] == most).take(MOST_TIED);
        Self(best.fold(0, |set, at| set | 1 << at))
    }

    fn signalled_by(word: &str) -> Self {
        let stop = STOP_WORDS.get(word).copied().unwrap_or(0);
        if word.is_ascii() {
            return Self(stop);
        }
        let mut found = 0;
        for (at, language) in ALL.iter().enumerate() {
            let Sign::Letters(letters) = language.sign else { continue };
            let mut marked = word.chars().filter(|c| !c.is_ascii() && *c != '’').peekable();
            let has_letters = match language.script {
                Script::Latin => marked.peek().is_some() && marked.all(|c| letters.contains(c)),
                _ => marked.any(|c| letters.contains(c)),
            };
            found |= u32::from(has_letters || stop >> at & 1 == 1) << at;
        }
        Self(found)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// A number that differs from set to set, and is 0 for the empty one.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether `word` only carries grammar in one of these languages, or in that of its script.
    pub fn stops(self, word: &str) -> bool {
        let possible = self.for_word(word);
        !possible.is_empty()
            && !is_acronym(word)
            && STOP_WORDS.get(&*fold_case(word)).is_some_and(|stop| stop & possible.0 != 0)
    }

    /// The stem of `word` in each of these languages and in that of its script, as `de:preis`.
    pub fn stems(self, word: &str) -> impl Iterator<Item = String> {
        // An `Algorithm` cannot be copied, so each is taken from a table of its own.
        let languages = self.for_word(word).positions().filter_map(|at| ALL.into_iter().nth(at));
        languages.map(move |Language { code, stemmer, script, .. }| {
            // Stemmers need the accents, so only their result is folded.
            let plain = match script {
                Script::Arabic => without_article(&fold(word)).to_owned(),
                _ => fold_case(word).replace("i\u{307}", "i"),
            };
            format!("{code}:{}", fold(&Stemmer::create(stemmer).stem(&plain)))
        })
    }

    /// Those of these languages that are written in the script of `word`, and that script's own.
    fn for_word(self, word: &str) -> Self {
        let is_english = self.is_empty() && word.is_ascii();
        if is_english || !word.chars().all(|c| super::is_word_char(c) && !c.is_numeric()) {
            return Self::default();
        }
        let script = Script::of(word);
        let fits = |at: &usize| {
            let language = &ALL[*at];
            Some(language.script) == script
                && (matches!(language.sign, Sign::Script) || self.0 >> at & 1 == 1)
        };
        Self((0..ALL.len()).filter(fits).fold(0, |set, at| set | 1 << at))
    }

    fn positions(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let at = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(at)
        })
    }
}

/// For each stop word, the languages that have it. `build.rs` writes a line for each language:
/// its code, and then its words.
static STOP_WORDS: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let mut languages: HashMap<&str, u32> = HashMap::default();
    for line in include_str!(concat!(env!("OUT_DIR"), "/stop_words.txt")).lines() {
        let (code, words) = line.split_once(' ').unwrap_or_default();
        if let Some(at) = ALL.iter().position(|language| language.code == code) {
            words.split(' ').for_each(|word| *languages.entry(word).or_default() |= 1 << at);
        }
    }
    languages
});

/// Whether a word is a few capitals, as `LED` and `MIT` are. A longer one is more often shouted.
pub fn is_acronym(word: &str) -> bool {
    (2..=3).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// A folded Arabic word without its article, or the preposition that is joined to that.
/// A word may itself start with the article's letters, so they go as often as they come.
pub(super) fn without_article(mut word: &str) -> &str {
    const ARTICLES: [&str; 6] = ["ال", "وال", "بال", "كال", "فال", "لل"];
    while !word.is_ascii()
        && let Some(rest) = ARTICLES.iter().find_map(|article| word.strip_prefix(article))
        && rest.chars().count() >= 2
    {
        word = rest;
    }
    word
}
