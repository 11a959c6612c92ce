//! With `AGENT_NOTES_LOG=debug`, says on stderr what a command or hook decided, and why. Without
//! it no logger is set, so that `log::debug!` costs one comparison and formats nothing.

use std::io::Write;

use log::{LevelFilter, Log, Metadata, Record};

use crate::env::Env;
use crate::guard;

struct Stderr;

pub fn start(env: &Env) {
    let Some(level) = env.var("AGENT_NOTES_LOG") else { return };
    match level.parse::<LevelFilter>() {
        Ok(level) if log::set_logger(&Stderr).is_ok() => log::set_max_level(level),
        Ok(_) => {}
        Err(_) => env.warn(format!("AGENT_NOTES_LOG is {level:?}; set it to debug or off")),
    }
}

impl Log for Stderr {
    /// Our dependencies' lines may hold addresses and headers.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let line = record.args().to_string().replace(['\r', '\n'], " ");
            let _ = writeln!(std::io::stderr(), "debug: {}", guard::outgoing(&line));
        }
    }

    fn flush(&self) {}
}
