//! The one way out for text that goes to a model or a terminal. Notes and sources are written by
//! anyone, so on the way out they lose their secrets, what a reader cannot see, and what a model
//! would take for its host's own words. Each of these leaves a *marker* in its place.
//!
//! Every line keeps its number, and guarding twice changes nothing more.

mod host_tags;
mod invisible;
pub mod unmask;

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

pub use self::invisible::control_pictures;
use crate::secrets;

/// The keys of reports whose values are files that a program will open.
const PATH_KEYS: &str = "path from to folder root vault copy via anchor members trash removed kept \
    raw sources outdated pending relinked superseded imported differing pulled pushed waiting";

/// `text` as a model or a terminal may see it.
pub fn outgoing(text: &str) -> Cow<'_, str> {
    then(secrets::redact(text).text, neutralised)
}

/// [`outgoing`] without the redaction, for a user who has asked to keep secrets.
pub fn neutralised(text: &str) -> Cow<'_, str> {
    then(then(invisible::marked(text), control_pictures), host_tags::defused)
}

/// Guards every text in a report. A path keeps its spelling, so that it still opens.
pub fn report(value: &mut Value) {
    guard_value("", value);
}

fn guard_value(key: &str, value: &mut Value) {
    match value {
        Value::Object(all) => all.iter_mut().for_each(|(key, inner)| guard_value(key, inner)),
        Value::Array(all) => all.iter_mut().for_each(|inner| guard_value(key, inner)),
        Value::String(text) => {
            let is_path = Path::new(text).is_absolute() && PATH_KEYS.split(' ').any(|it| it == key);
            let guarded = if is_path { secrets::redact(text).text } else { outgoing(text) };
            if let Cow::Owned(guarded) = guarded {
                *text = guarded;
            }
        }
        _ => {}
    }
}

/// Applies one more step, and copies nothing if that step changes nothing.
fn then<'a>(text: Cow<'a, str>, step: impl for<'t> Fn(&'t str) -> Cow<'t, str>) -> Cow<'a, str> {
    match step(&text) {
        Cow::Owned(changed) => changed.into(),
        Cow::Borrowed(_) => text,
    }
}
