//! The singular and plural of English nouns, by their endings. Words are in lower case.

struct Ending {
    one: &'static str,
    many: &'static str,
}

/// The last one fits most words.
const ENDINGS: [Ending; 9] = [
    Ending { one: "y", many: "ies" },
    Ending { one: "s", many: "ses" },
    Ending { one: "x", many: "xes" },
    Ending { one: "ch", many: "ches" },
    Ending { one: "sh", many: "shes" },
    Ending { one: "sis", many: "ses" },
    Ending { one: "dex", many: "dices" },
    Ending { one: "child", many: "children" },
    Ending { one: "", many: "s" },
];

/// What `word` may be the plural of. Without a dictionary, `caches` gives both `cach` and `cache`.
pub fn singulars(word: &str) -> impl Iterator<Item = String> {
    let may_be_plural = word.len() > 3 && !word.ends_with("ss");
    let endings = ENDINGS.iter().filter(move |_| may_be_plural);
    endings.filter_map(|ending| Some([word.strip_suffix(ending.many)?, ending.one].concat()))
}

/// What the plural of `word` may be.
pub fn plurals(word: &str) -> impl Iterator<Item = String> {
    let endings = ENDINGS.iter().filter(|_| word.len() > 2);
    endings.filter_map(|ending| Some([word.strip_suffix(ending.one)?, ending.many].concat()))
}

/// The likeliest of [`singulars`], or `word` itself.
pub fn singular(word: &str) -> String {
    let mut all = singulars(word).filter(|_| !word.ends_with("us") && !word.ends_with("is"));
    let likeliest = if word.ends_with("ies") { all.next() } else { all.last() };
    likeliest.unwrap_or_else(|| word.to_owned())
}
