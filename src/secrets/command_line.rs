//! Passwords that only their place in a command, a statement or a call gives away.

use super::cue::Cued;
use super::is_among;
use super::looks::{self, Looks, Written};
use super::value::{self, BLANKS, first_line};
use super::verdict::{self, Holds};

/// No command is read further than this.
const MOST_WORDS: usize = 24;

fn password(text: &str) -> Option<&str> {
    let is_option = text.starts_with('-');
    (!is_option && verdict::is_secret(text, Holds::Password, Written::Literally)).then_some(text)
}

/// For each argument of the command at `place`, the text from there on. The command ends with its
/// line, at a pipe, or where it turns into a sentence: at the third plain word in a row.
fn arguments(place: Cued<'_>) -> Vec<&str> {
    let mut all = Vec::new();
    if place.is_inside_a_word() {
        return all;
    }
    let mut rest = place.after();
    if !place.cue().ends_with(' ') {
        // `mysql` is the start of `mysqldump` too.
        rest = rest.trim_start_matches(|c: char| c.is_ascii_lowercase());
        if !rest.starts_with(' ') {
            return all;
        }
    }
    let mut plain_words = 0;
    while all.len() < MOST_WORDS {
        rest = rest.trim_start_matches(BLANKS);
        if let Some(next) = rest.strip_prefix("\\\n").or(rest.strip_prefix("\\\r\n")) {
            rest = next.trim_start_matches(BLANKS);
        }
        let Some(word) = value::read(rest).filter(|_| !rest.starts_with(['|', '&', ';', '`']))
        else {
            break;
        };
        all.push(rest);
        plain_words = if word.text.chars().all(char::is_alphabetic) { plain_words + 1 } else { 0 };
        // A word may go on past where a value would end, as a URL with a query does.
        rest = word.rest.trim_start_matches(|c: char| !c.is_whitespace() && !"`;|".contains(c));
        if plain_words == 3 {
            break;
        }
    }
    all
}

/// The value of one of `flags`, as in `-p x`, `-px` or `--body=x`.
fn option_value<'a>(place: Cued<'a>, flags: &str) -> Option<&'a str> {
    let after_flag =
        |argument: &'a str| flags.split(' ').find_map(|flag| argument.strip_prefix(flag));
    let rest = arguments(place).into_iter().find_map(after_flag)?;
    let value = value::read(rest.strip_prefix('=').unwrap_or(rest))?;
    // `-password` and `-path` are other options.
    let is_other = rest.starts_with(char::is_alphabetic) && looks::of(value.text) == Looks::Word;
    (!is_other).then_some(value.text)
}

pub fn option<'a>(place: Cued<'a>, flags: &str) -> Option<&'a str> {
    // `docker run --name mongo -p 27017` names a port.
    option_value(place, flags).filter(|it| it.parse::<u16>().is_err()).and_then(password)
}

/// `-px`. With a space after `-p`, these commands ask for the password.
pub fn joined_option(place: Cued<'_>) -> Option<&str> {
    let rest = arguments(place).into_iter().find_map(|argument| argument.strip_prefix("-p"))?;
    password(value::read(rest).filter(|_| !rest.starts_with(BLANKS))?.text)
}

/// `-u user:x`, or `-U user%x`. With no password, the user is a key.
pub fn user_option(place: Cued<'_>) -> Option<&str> {
    let account = option_value(place, "--user -u -U --proxy-user --auth -a")?;
    match account.split_once([':', '%']).unwrap_or((account, "")) {
        (key, "") => verdict::is_secret(key, Holds::MaybeKey, Written::Literally).then_some(key),
        (_, rest) => password(rest),
    }
}

/// `-u user -p x`, in any command. Since `-p` has other meanings too, a plain word stays.
pub fn after_user(place: Cued<'_>) -> Option<&str> {
    let value = value::read(value::read(place.after())?.rest.strip_prefix(" -p ")?)?;
    verdict::is_secret(value.text, Holds::Password, Written::Loosely).then_some(value.text)
}

/// What follows the cue without a space.
pub fn joined(place: Cued<'_>) -> Option<&str> {
    password(value::read(place.after()).filter(|_| !place.after().starts_with(BLANKS))?.text)
}

/// A sentence may name such a command too, so a plain word counts only in quotes.
pub fn argument(place: Cued<'_>, at: usize) -> Option<&str> {
    let all = arguments(place);
    let word = all.iter().filter(|word| !word.starts_with('-')).nth(at)?;
    let value = value::read(word)?;
    let is_sure = value.is_quoted || place.cue() == "htpasswd ";
    password(value.text).filter(|_| is_sure || looks::of(value.text) > Looks::Word)
}

/// `-b` puts the password after the file and the user, and `-n` leaves the file out.
pub fn htpasswd(place: Cued<'_>) -> Option<&str> {
    let options =
        place.after().strip_prefix('-')?.split(' ').next().filter(|it| it.contains('b'))?;
    argument(place, if options.contains('n') { 1 } else { 2 })
}

/// `echo x | sudo -S`, and the like.
pub fn piped(place: Cued<'_>) -> Option<&str> {
    const READERS: [&str; 6] = [
        "--password-stdin",
        "--with-token",
        "sudo -S",
        "chpasswd",
        "passwd --stdin",
        "secret create",
    ];
    let rest = place.after();
    let value = value::read(rest.strip_prefix("-n ").unwrap_or(rest))?;
    let reader = first_line(value.rest.trim_start_matches(BLANKS).strip_prefix('|')?);
    match READERS.into_iter().find(|it| reader.contains(it))? {
        "chpasswd" => password(value.text.split_once(':')?.1),
        _ => password(value.text),
    }
}

/// `CREATE USER … PASSWORD 'x'`, `IDENTIFIED BY 'x'`.
pub fn sql(place: Cued<'_>) -> Option<&str> {
    let mut rest = place.after();
    // "Each row is identified by 'id'" is no statement.
    if place.cue() == "identified " {
        let line = value::last_line(place.before());
        line.split(' ').find(|word| is_among(word, "create alter grant"))?;
    }
    for _ in 0..8 {
        let (word, after) = rest.trim_start().split_once(char::is_whitespace)?;
        if is_among(word, "password by") {
            let value = value::read(after)?;
            let is_value = value.is_quoted || value.rest.starts_with(';');
            return password(value.text).filter(|_| is_value);
        }
        rest = after;
    }
    None
}

/// `login("user", "x")`.
pub fn login_call(place: Cued<'_>) -> Option<&str> {
    let user = value::read(place.after()).filter(|user| user.is_quoted)?;
    let value = value::read(user.rest.strip_prefix(',')?).filter(|value| value.is_quoted)?;
    verdict::is_secret(value.text, Holds::Password, Written::Loosely).then_some(value.text)
}
