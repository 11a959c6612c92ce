//! The ways in which a value follows its name.

use super::cue::Cued;
use super::looks::{self, Looks, Written};
use super::named::{After, Name};
use super::value::{self, BLANKS, Given, first_line, last_line};
use super::verdict::Holds;
use super::{MARK, is_among};

/// Each gives the value after a name, and how that is written.
type Way = for<'a> fn(&Name<'a>) -> Option<(Given<'a>, Written)>;
const WAYS: [Way; 7] = [assignment, argument, tag, next_field, next_word, sentence, next_cell];

/// The value of the name that ends with the cue, if it is a secret.
pub fn secret<'a>(place: Cued<'a>, after: After, holds: Holds) -> Option<&'a str> {
    let name = Name::at(place, after, holds)?;
    let mut values = WAYS.iter().filter_map(|way| way(&name));
    values.find(|(value, written)| name.hides(value.text, *written)).map(|(value, _)| value.text)
}

fn literal_if(is_literal: bool) -> Written {
    if is_literal { Written::Literally } else { Written::Loosely }
}

/// Whether nothing but a comment is left of the line.
fn ends_line(rest: &str) -> bool {
    let next = rest.trim_start_matches(BLANKS);
    next.is_empty() || next.starts_with(['\n', '\r']) || (next.starts_with('#') && next != rest)
}

/// `DB_PASSWORD=x`, `password: x`, `"password" => "x"`, `PASSWORD: &str = "x"`, `PASSWORD || "x"`.
fn assignment<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    const SIGNS: [&str; 16] = [
        "::", "===", "==", "!==", "!=", ":=", ":-", "=>", "?=", "||=", "||", "??", "<-", "=", ":",
        "：",
    ];
    let start = name.beyond.trim_start_matches(BLANKS);
    let is_env_line = name.is_shouted && name.after.starts_with('=') && name.starts_its_line();
    let sign =
        if is_env_line { "=" } else { SIGNS.into_iter().find(|it| start.starts_with(it))? };
    let rest = &start[sign.len()..];
    let is_tight = name.after.starts_with(sign) && !rest.starts_with(char::is_whitespace);
    let rest = rest.strip_prefix("** ").or(rest.strip_prefix("* ")).unwrap_or(rest);
    let value = match sign {
        "::" => return None,
        ":-" if !name.before.ends_with("${") => return None,
        // One of many parts, as in `arn:aws:secret:shop`, or the user in a URL.
        ":" if is_tight && name.before.ends_with([':', '/', '.']) => return None,
        ":" if value_below(rest).is_some() => return value_below(rest),
        ":" if after_type(rest).is_some() => after_type(rest)?,
        ":" | "=" if name.starts_its_line() => value::whole_word(rest, value::read(rest))?,
        // ODBC has braces for quotes.
        "=" if name.before.ends_with(';') && rest.starts_with('{') => {
            value::quoted(&rest[1..], "}")?
        }
        _ => value::read(rest)?,
    };
    let is_literal = match sign {
        "==" | "===" | "!=" | "!==" if value.is_quoted => false,
        // `ok ? "password" : "text"` has no name in it.
        _ if value.is_quoted => !name.before.trim_end_matches(['"', '\'']).ends_with("? "),
        "=" | ":-" if is_tight => is_shell_word(name, value),
        "=" | ":" | "：" => !is_tight && is_setting(name, sign, value),
        ":=" | "=>" | "?=" => false,
        _ => return None,
    };
    Some((value, literal_if(is_literal)))
}

/// Whether `name=value` is from an env file, a command, a URL or a connection string, and no argument in code.
fn is_shell_word(name: &Name, value: Given) -> bool {
    let is_argument = value.rest.starts_with([',', ')']) && looks::of(value.text) < Looks::Random;
    let may_be_code = !name.is_shouted && value.text.contains(['.', '(', '[', '_']);
    name.is_option() || name.before.ends_with([';', '?', '&']) || !(is_argument || may_be_code)
}

/// Whether the line is a whole setting, as in YAML or an INI file, and no field or statement in code.
fn is_setting(name: &Name, sign: &str, value: Given) -> bool {
    let has_only = |also: &str| value.text.chars().all(|c| c.is_alphanumeric() || also.contains(c));
    let is_plain = match sign {
        "=" => has_only("") && name.before.chars().next_back().is_none_or(|c| c == '\n'),
        _ => has_only("-=") || (name.is_shouted && !value.text.contains(['[', '{', '.'])),
    };
    let digits = value.text.matches(char::is_numeric).count();
    let is_chosen = sign != "="
        && name.holds == Holds::Password
        && digits >= 2
        && !value.text.starts_with(['[', '{']);
    (is_plain || is_chosen)
        && value.text.len() >= 6
        && name.starts_its_line()
        && ends_line(value.rest)
}

/// The string in `&str = "x"`.
fn after_type(text: &str) -> Option<Given<'_>> {
    let rest =
        text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "&'[]<>?| ".contains(c));
    let kind = text[..text.len() - rest.len()].trim();
    let is_type = !kind.contains(' ') || kind.starts_with('&') || kind.contains('|');
    value::read(rest.strip_prefix("= ")?).filter(|value| is_type && value.is_quoted)
}

/// A value that has the next line to itself: under YAML's `|`, or after a blank line or a fence.
fn value_below(text: &str) -> Option<(Given<'_>, Written)> {
    let marks = text.trim_start_matches(BLANKS);
    let rest = marks.trim_start_matches(['|', '>', '-']);
    if !rest.starts_with(['\n', '\r']) {
        return None;
    }
    let mut below = rest.trim_start();
    if below.starts_with("```") {
        below = below[first_line(below).len()..].trim_start();
    }
    let value = value::read(below).filter(|value| ends_line(value.rest))?;
    let is_next_setting = marks == rest && value.text.trim_end_matches('=').contains('=');
    (!is_next_setting).then_some((value, literal_if(marks != rest)))
}

/// `define("DB_PASSWORD", "x")`, `setPassword("x")`.
fn argument<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    let is_first = name.before.trim_end_matches(['"', '\'', ' ', '#']).ends_with('(')
        && name.after != name.beyond;
    let rest = match name.beyond.strip_prefix(',') {
        Some(rest) if is_first => rest,
        _ => name.after.strip_prefix('(')?,
    };
    let rest = rest.trim_start_matches(BLANKS);
    let value = value::read(rest.strip_prefix("default=").unwrap_or(rest))?;
    (value.is_quoted && value.rest.trim_start_matches(BLANKS).starts_with(')'))
        .then_some((value, literal_if(is_first && name.is_shouted)))
}

/// `<password>x</password>`, `<entry key="password">x</entry>`.
fn tag<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    let is_element =
        name.before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ':').ends_with('<');
    let inner =
        name.beyond.strip_prefix('>').filter(|_| is_element || name.after != name.beyond)?;
    let value =
        value::read(inner).filter(|it| it.rest.starts_with("</") && !it.text.starts_with('<'))?;
    let attribute = name.before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '.');
    let is_entry = attribute.ends_with("name=\"") || attribute.ends_with("key=\"");
    Some((value, literal_if(is_element || is_entry)))
}

/// `name: DB_PASSWORD` and then `value: x`, in YAML, JSON, XML or Terraform.
fn next_field<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    let rest = ["</name>", "</key>"].iter().find_map(|end| name.beyond.strip_prefix(end));
    let rest =
        rest.unwrap_or(name.beyond).trim_start_matches([' ', '\t', '\r', '\n', ',', '"', '<', '{']);
    let rest = ["value", "Value", "default", "string"]
        .iter()
        .find_map(|field| rest.strip_prefix(field))?;
    let value = value::read(rest.trim_start_matches(['"', ' ']).strip_prefix([':', '=', '>'])?)?;
    // A form's fields are named so too, and filled in by code.
    Some((value, literal_if(value.is_quoted || name.is_shouted || value.rest.starts_with("</"))))
}

/// `--password x`, `ENV DB_PASSWORD x`, `aws configure set aws_secret_access_key x`, a `.netrc`.
fn next_word<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    let value = value::read(name.beyond.strip_prefix(BLANKS)?)
        .filter(|it| !it.text.starts_with(['-', '=', ':']))?;
    let looks = looks::of(value.text);
    let is_literal = match name.head {
        "" if name.before.ends_with(' ') && is_netrc(name) => true,
        // Help texts and sentences name options too: "pass --password instead".
        _ if name.is_option() => value.is_quoted || looks > Looks::Word,
        _ if name.before.ends_with("ENV ") => true,
        head => {
            !head.is_empty()
                && value.is_quoted
                && name.after == name.beyond
                && ends_statement(value.rest)
        }
    };
    let least = match name.holds {
        Holds::Password => Looks::Chosen,
        _ if name.head.is_empty() => Looks::Random,
        _ => Looks::Hash,
    };
    ((is_literal || looks >= least) && !name.is_in_a_link())
        .then_some((value, literal_if(is_literal)))
}

fn is_netrc(name: &Name) -> bool {
    name.before.rsplit(' ').nth(2) == Some("login")
        && last_line(name.before).starts_with("machine ")
}

fn ends_statement(rest: &str) -> bool {
    ends_line(rest) || rest.trim_start_matches(BLANKS).starts_with([';', '}'])
}

/// "the password for the VPN is now x", "set the token to x", "password (staging): x".
fn sentence<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    const ASIDES: &str = "for of to on in at from we i you";
    const VERBS: &str = "is was to be ist est es = - – — -> →";
    const FILLERS: &str = "should will has now still just currently set changed reset to been";
    const MOST_WORDS: usize = 8;
    let mut rest = name.beyond.strip_prefix(' ')?;
    // An aside, such as "for the VPN", may have any words.
    let (mut in_aside, mut has_verb) = (false, false);
    for at in 0..MOST_WORDS {
        let word = rest.split([' ', '\n', '\r']).next()?;
        let bare = word.trim_end_matches(['*', ':']);
        in_aside |= at == 0 && (is_among(word, ASIDES) || word.starts_with('('));
        if has_verb && !is_among(bare, FILLERS) {
            let value = value_below(rest).map_or_else(|| value::read(rest), |(it, _)| Some(it))?;
            let looks = looks::of(value.text);
            // In "the password to the VPN is x", the verb is still to come.
            if !in_aside || looks > Looks::Word || value.is_quoted || value.text == MARK {
                // "The key is" goes on with an id or a commit as often as not.
                let is_vague = name.holds < Holds::Key && looks < Looks::Random;
                let is_literal = value.is_quoted && !rest.starts_with(['*', '`']);
                return (!is_vague && !name.is_in_a_link())
                    .then_some((value, literal_if(is_literal)));
            }
            has_verb = false;
        }
        if is_among(bare, VERBS) || (in_aside && word.trim_end_matches('*').ends_with(':')) {
            has_verb = true;
        } else if !(in_aside || is_among(bare, FILLERS)) || word.ends_with(['.', ',', ';', '|']) {
            return None;
        }
        rest = rest[word.len()..].trim_start_matches(' ');
    }
    None
}

/// `| password | x |`, `<td>password</td><td>x</td>`.
fn next_cell<'a>(name: &Name<'a>) -> Option<(Given<'a>, Written)> {
    let rest = name.beyond.trim_start_matches(' ');
    let rest = if rest.starts_with('(') { first_line(rest).split_once(") ")?.1 } else { rest };
    let cell = ["|", "</td><td>", "</th><td>"].iter().find_map(|edge| rest.strip_prefix(edge))?;
    let value = value::read(cell)?;
    value.rest.trim_start_matches(' ').starts_with(['|', '<']).then_some((value, Written::Loosely))
}
