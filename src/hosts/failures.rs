//! The log of failures, which hooks may not print. It keeps the latest few, without secrets.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use crate::env::Env;
use crate::secrets::redact;
use crate::store::{Lock, file};
use crate::text::date::DAY;
use crate::text::{one_line, shorten};

const KEPT: usize = 100;

pub fn failure_log(env: &Env) -> PathBuf {
    env.hooks_dir().join("failures.log")
}

fn entries(env: &Env) -> Vec<(Timestamp, String)> {
    let bytes = file::read(&failure_log(env)).ok().flatten().unwrap_or_default();
    let entry = |line: &str| {
        let (time, message) = line.split_once(' ')?;
        Some((time.parse().ok()?, message.to_owned()))
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(entry).collect()
}

/// Those of the last week, the oldest first. Each message starts with the hook's name.
pub fn recent_failures(env: &Env) -> Vec<(Timestamp, String)> {
    let since = env.now().as_second() - 7 * DAY;
    entries(env).into_iter().filter(|(time, _)| time.as_second() >= since).collect()
}

/// A failure to log has nowhere left to go.
pub fn log_failure(env: &Env, hook: &str, cause: &str) {
    log::debug!("hook: {hook} failed: {cause}");
    let _lock = Lock::acquire(&failure_log(env).with_extension("lock"), Duration::from_millis(200));
    let mut all = entries(env);
    all.push((env.now(), format!("{hook}: {}", shorten(&one_line(&redact(cause).text), 400))));
    let latest = &all[all.len().saturating_sub(KEPT)..];
    let text: String = latest.iter().map(|(time, message)| format!("{time} {message}\n")).collect();
    let _ = file::replace_private(&failure_log(env), &[text.as_bytes()]);
}
