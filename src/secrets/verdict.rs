//! Whether a value is a secret. The less its name and place promise, the more it must look like one.

use super::look_alikes;
use super::looks::{self, Looks, Written};

/// What a name promises of its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    /// `key`: maps have keys too.
    Unknown,
    /// `stripe_key`.
    MaybeKey,
    /// `api_key`, `token`: generated, so it is no plain word.
    Key,
    /// `secret`: a password if the name is in capitals, and else a key.
    Secret,
    /// Chosen by a person, so it may be any word.
    Password,
}

pub fn is_secret(value: &str, holds: Holds, written: Written) -> bool {
    let needed = match (holds, written) {
        (Holds::Password, Written::Literally) => Looks::Word,
        (Holds::Password, Written::Loosely) => Looks::Chosen,
        (Holds::Secret | Holds::Key, _) => Looks::Odd,
        (Holds::MaybeKey, _) => Looks::Hash,
        (Holds::Unknown, _) => Looks::Random,
    };
    let in_token = |c: char| c.is_ascii_alphanumeric() || "+/_-.~%".contains(c);
    if value.len() < 4 || (holds < Holds::Key && !value.trim_end_matches('=').chars().all(in_token))
    {
        return false;
    }
    let looks = looks::of(value);
    looks >= needed && look_alikes::find(value, looks, written).is_none()
}
