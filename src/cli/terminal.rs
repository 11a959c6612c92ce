//! Where warnings and progress go when a person runs a command.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{Guarding, Style, printable, remark};
use crate::env::Notify;

/// Sends each warning to stderr once, and shows progress on a terminal when a task takes a while.
pub struct Terminal {
    said: Mutex<HashSet<String>>,
    bar: Mutex<Option<ProgressBar>>,
    started: Instant,
    last_line: Mutex<Instant>,
}

impl Terminal {
    pub fn new() -> Self {
        Self {
            said: Mutex::default(),
            bar: Mutex::default(),
            started: Instant::now(),
            last_line: Instant::now().into(),
        }
    }
}

impl Notify for Terminal {
    fn warn(&self, message: &str) {
        if self.said.lock().is_ok_and(|mut said| said.insert(message.to_owned())) {
            let say = || remark(format!("{} {message}", Style::Yellow.paint("warning:")));
            self.bar
                .lock()
                .ok()
                .and_then(|bar| bar.clone())
                .map_or_else(say, |bar| bar.suspend(say));
        }
    }

    fn progress(&self, task: &str, done: u64, total: u64) {
        let (Ok(mut bar), Ok(mut last_line)) = (self.bar.lock(), self.last_line.lock()) else {
            return;
        };
        if done >= total {
            bar.take().inspect(|bar| bar.finish_and_clear());
        } else if !std::io::stderr().is_terminal() {
            if last_line.elapsed() > Duration::from_secs(3) {
                *last_line = Instant::now();
                remark(format!("{task}: {done} of {total}"));
            }
        } else if self.started.elapsed() > Duration::from_millis(500) {
            let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = bar.get_or_insert_with(|| {
                ProgressBar::new(total).with_style(style.progress_chars("=> "))
            });
            bar.set_message(printable(task, Guarding::Full, false));
            bar.set_length(total);
            bar.set_position(done);
        }
    }
}
