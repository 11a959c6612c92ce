//! Takes credentials out of what is about to be stored, and says so.

use std::borrow::Cow;

use crate::config::Context;
use crate::error::{Error, Result};
use crate::secrets::Redacted;
use crate::text::private::{public, public_after};
use crate::text::{count, line_ends};

/// As [`redacted`], for a text so long that a `<private>` tag without its partner is refused.
pub fn storable(context: &Context, text: &str, keep_secrets: bool) -> Result<String> {
    let text = line_ends::unix(text);
    if keep_secrets {
        return Ok(text.into_owned());
    }
    Ok(redacted(context, &without_private(context, &text)?, false))
}

/// Says so if it leaves anything out. Where a tag has no partner, storing the rest could leak
/// something and dropping it could lose something, so that is an error.
pub fn without_private<'a>(context: &Context, text: &'a str) -> Result<Cow<'a, str>> {
    let left = public_after(0, text);
    if left.open > 0 || left.closes_earlier {
        return Err(Error::usage("the text has a <private> tag without its partner").with_hint(
            "nothing was stored; close it, or put the tag in backticks to talk about it",
        ));
    }
    Ok(public_part(context, text))
}

fn public_part<'a>(context: &Context, text: &'a str) -> Cow<'a, str> {
    let left = public(text);
    if left.len() < text.len() {
        context.env.warn("left out what is marked <private>");
    }
    left
}

/// What the user typed, with LF line ends, and without credentials or what is marked `<private>`.
/// Says so if there were any.
pub fn redacted(context: &Context, text: &str, keep_secrets: bool) -> String {
    let text = line_ends::unix(text);
    if keep_secrets {
        return text.into_owned();
    }
    told(context, &public_part(context, &text)).text.into_owned()
}

/// `text` without credentials, whatever the flags say.
pub fn told<'a>(context: &Context, text: &'a str) -> Redacted<'a> {
    let clean = crate::secrets::redact(text);
    if clean.count > 0 {
        tell(context, clean.count);
    }
    clean
}

/// Says that this many secrets were redacted.
pub fn tell(context: &Context, secrets: usize) {
    context.env.warn(format!(
        "redacted {}; `add`, `edit`, `ingest` and `compile` take --keep-secrets",
        count(secrets, "secret")
    ));
}

/// The value of a property, without credentials. A password is known by the key before it.
pub fn redacted_value(context: &Context, key: &str, value: &str, keep_secrets: bool) -> String {
    if !keep_secrets && crate::secrets::is_secret_value(key, value) {
        tell(context, 1);
        return crate::secrets::MARK.to_owned();
    }
    redacted(context, value, keep_secrets)
}
