//! Takes credentials out of what is about to be stored, and says so.

use crate::config::Context;
use crate::secrets::Redacted;
use crate::text::count;

/// `text` without credentials. Says so if there were any.
pub fn redacted(context: &Context, text: &str, keep_secrets: bool) -> String {
    if keep_secrets {
        return text.to_owned();
    }
    told(context, text).text.into_owned()
}

/// The same, whatever the flags say.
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
