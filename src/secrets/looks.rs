//! What can be told of a value from its characters and from how it is written.

/// How sure it is that a value stands for itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    /// In quotes, a tag, a URL, a command or an env file.
    Literally,
    /// In a sentence, a table or code, where it may be the next word or a variable.
    Loosely,
}

/// How much a value looks like a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Looks {
    /// Letters alone or digits alone: `swordfish`, `123456`.
    Word,
    /// Words with a digit or a symbol, or a jumble of letters: `hunter2`, `my-app-tls-2`.
    Chosen,
    /// Eight or more characters, with more than a small number among them: `tulip-4471`.
    Odd,
    /// Sixteen or more hexadecimal digits, or a UUID: a key, but just as well a digest or an id.
    Hash,
    /// Sixteen or more characters that do not read as words, or ten with symbols among them.
    Random,
}

const SYMBOLS: &str = "!@#$%^&*+?~";

pub fn of(value: &str) -> Looks {
    let count = |is: fn(&u8) -> bool| value.bytes().filter(is).count();
    let (letters, digits) = (count(u8::is_ascii_alphabetic), count(u8::is_ascii_digit));
    let hex = count(u8::is_ascii_hexdigit);
    let is_long = value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_graphic());
    if is_long && letters > 0 && hex + count(|byte| b"-:x".contains(byte)) == value.len() {
        return Looks::Hash;
    }
    let is_noise = || {
        let has_few_words = letters_in_words(value) * 5 < (letters + digits) * 3;
        (has_few_words && !is_abbreviated(value)) || is_jumbled(value)
    };
    if (is_long && letters * 4 >= value.len() && is_noise()) || is_scrambled(value) {
        return Looks::Random;
    }
    if digits == 0 && letters == value.len() && letters >= 10 && is_jumbled(value) {
        return Looks::Chosen;
    }
    // A sentence may end with `!`.
    let has_symbol = value
        .strip_suffix('!')
        .filter(|_| digits == 0)
        .unwrap_or(value)
        .contains(|c| SYMBOLS.contains(c));
    if value.len() < 6 || !value.contains(char::is_alphabetic) || (digits == 0 && !has_symbol) {
        return Looks::Word;
    }
    let digit_within = |three: &[u8]| {
        three[0].is_ascii_alphanumeric()
            && three[1].is_ascii_digit()
            && three[2].is_ascii_alphabetic()
    };
    let is_odd =
        digits >= 3 || (digits > 0 && has_symbol) || value.as_bytes().windows(3).any(digit_within);
    if value.len() >= 8 && is_odd { Looks::Odd } else { Looks::Chosen }
}

/// What a password generator makes when it may use all punctuation.
fn is_scrambled(value: &str) -> bool {
    let kinds_of_symbols =
        || "!@#$%^&*+?~=;,|<>()[]{}".chars().filter(|c| value.contains(*c)).count();
    value.len() >= 10
        && value.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && kinds_of_symbols() >= 2
        && letters_in_words(value) * 3 < value.len()
}

/// Whether capitals, small letters and digits take turns more often than in any name.
fn is_jumbled(value: &str) -> bool {
    let turns = |pair: &&[u8]| match **pair {
        [a, b] if a.is_ascii_lowercase() => b.is_ascii_uppercase() || b.is_ascii_digit(),
        [a, b] if a.is_ascii_uppercase() => b.is_ascii_digit(),
        [a, b] => a.is_ascii_digit() && b.is_ascii_alphabetic(),
        _ => false,
    };
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let has_both_cases = capitals * 3 >= value.len() && value.contains(char::is_lowercase);
    let count = value.as_bytes().windows(2).filter(turns).count();
    count * (if has_both_cases { 6 } else { 3 }) >= value.len() && !value.contains(['_', '.'])
}

/// How many letters are in runs that could be words: `Ed25519PrivateKey` has ten.
fn letters_in_words(value: &str) -> usize {
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let goes_on = |a: &u8, b: &u8| {
        (a.is_ascii_alphabetic() && b.is_ascii_lowercase())
            || (a.is_ascii_uppercase() && b.is_ascii_uppercase())
    };
    let mut letters = 0;
    for run in value.as_bytes().chunk_by(goes_on) {
        // `HTTPServer` is judged by `Server`, which must then be longer to be no accident.
        let capitals = run.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        let has_acronym = capitals > 1 && capitals < run.len();
        let (word, shortest) = if has_acronym { (&run[capitals - 1..], 5) } else { (run, 3) };
        if word.len() >= shortest
            && word.iter().filter(|byte| is_vowel(byte)).count() * 6 >= word.len()
            && word.split(is_vowel).all(|consonants| consonants.len() <= 4)
        {
            letters += run.len();
        }
    }
    letters
}

/// `gnutls_x509_crt_t`: abbreviations do not read as words, but they are short and have one case.
fn is_abbreviated(value: &str) -> bool {
    let has_one_case = !value.contains(char::is_uppercase) || !value.contains(char::is_lowercase);
    let is_short = |part: &str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        part.len() <= 10 && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    has_one_case && value.split(['_', '.', '/']).all(is_short)
}
