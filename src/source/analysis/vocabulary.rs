//! The English words that the extractor knows: those that cannot name a page, whatever the source.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::text::plural::singular;
use crate::text::{is_common_word, is_stop_word};

/// Words of the headings that manuals, READMEs, decision records, proposals and reports all have.
const TEMPLATE: &str = "introduction intro usage license licence licensing installation install \
    installing getting started quick quickstart content conclusion abstract appendix chapter \
    acknowledgement acknowledgment credit thank author contributing contribution contributor \
    changelog faq background motivation feature requirement prerequisite documentation doc \
    preface foreword disclaimer copyright bibliography tip warning caution important tutorial \
    basic advanced further reading resource support supported minimum rust msrv policy sponsor \
    assistant alternative description configuration option miscellaneous testing building \
    guide manual figure panic safety crate flag development community reminder prologue \
    approach challenge first step compatibility backward function return value index \
    chosen considered decision outcome driver consequence positive negative pro con statement \
    confirmation rationale decider proposal proposed solution drawback unresolved prior future \
    possibility non-goal scope purpose objective assumption risk mitigation trade-off tradeoff \
    impact timeline cause lesson learned agenda attendee discussion acceptance criterion criteria \
    expected actual behavior behaviour reproduce synopsis operand limitation known bug reporting \
    screenshot demo dedication glossary troubleshooting roadmap release highlight improved added \
    changed fixed removed deprecated unreleased breaking similar specific platform";
const CALENDAR: &str = "january february march april may june july august september october \
    november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday \
    thursday friday saturday sunday mon tue wed thu fri sat sun";
/// Names that turn up in any technical text.
const UBIQUITOUS: &str = "api url id ui os cli http https ascii github todo null true false mit \
    bsd gpl gnu linux unix window macos android ios english";
/// Words that neither start nor end a key phrase.
const FILLER: &str = "may might must shall cannot like via using used use uses see following \
    given many much several various well even still however usually often always never every \
    another within without either whether rather instead since etc eg ie e g get gets make makes \
    made need needs needed provide provides provided allow allows let lets one two new also \
    please don't doesn't it's can't you'll i'll i'm we'll isn't available different called \
    contain contains become becomes take takes way example able want per yes ok now already \
    returns large const int char unsigned void";
const BEFORE_NOUN: &str =
    "a an the each every any this these those its their your our no of for with in on by";
/// Names that every program has.
const SYMBOLS: &str = "builder iter intoiter iterator inner self config debug string str vec array \
    meta prop util foo arg command document duration expression environment folder instruction \
    match offset span timeout algorithm entry node token handle wrapper format element range \
    position request response";

fn set(words: &'static str) -> HashSet<&'static str> {
    words.split_whitespace().collect()
}

/// Whether a topic's key is a date, a common word, or a heading that any document could have.
pub fn is_generic(key: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| [TEMPLATE, CALENDAR, UBIQUITOUS].into_iter().flat_map(set).collect());
    let is_listed = |word: &str| WORDS.contains(word) || word.starts_with(char::is_numeric);
    let mut words = key.split(' ');
    // Two everyday words may well be a term, as "home page" is.
    words.clone().all(|word| is_listed(word) || is_common_word(word))
        && (!key.contains(' ') || words.any(|word| is_listed(word) || is_stop_word(word)))
}

/// Whether the name of a type or function is a single generic word.
pub fn is_generic_symbol(name: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| set(SYMBOLS));
    let word = singular(&name.to_lowercase());
    WORDS.contains(word.as_str()) || is_generic(&word)
}

pub fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| set(FILLER));
    WORDS.contains(word)
}

pub fn is_before_noun(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| set(BEFORE_NOUN));
    WORDS.contains(word)
}
