//! Runs a parser that may panic, overflow its stack, fill the memory or never finish, so that only
//! its file is lost. The parser works on a thread, which another watches. Both run in a child
//! process, which is this same program with [`ARGUMENT`]. Where the code runs as a library there is no
//! such program, and a parser that overruns its limits is abandoned until the process ends.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Document, ParseJob, Unreadable, pdf};
use crate::config::IngestSettings;
use crate::platform;
use crate::text::byte_size;

/// The only argument of the child process.
pub const ARGUMENT: &str = "__parse";
/// Address space only: a page is not backed until it is used.
const STACK: usize = 256 << 20;
const WATCH_EVERY: Duration = Duration::from_millis(10);
/// What a child gets beyond its time limit to hand over the pages that it has read.
const GRACE: Duration = Duration::from_secs(20);
const RAISE_LIMITS: &str = "split it, or raise the settings ingest.timeout and ingest.memory";

type Outcome = Result<Document, Unreadable>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    time: Duration,
    /// In bytes.
    memory: u64,
}

impl From<&IngestSettings> for Limits {
    fn from(settings: &IngestSettings) -> Self {
        let time = Duration::from_secs(settings.timeout.into());
        Self { time, memory: u64::from(settings.memory) << 20 }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::from(&IngestSettings::default())
    }
}

static PROGRAM: OnceLock<Option<PathBuf>> = OnceLock::new();

/// Says that this program calls [`serve`] when it is given [`ARGUMENT`].
pub fn use_child_processes() {
    PROGRAM.get_or_init(platform::own_program);
}

pub(super) fn run(job: ParseJob, bytes: Vec<u8>, limits: Limits) -> Outcome {
    match PROGRAM.get() {
        Some(Some(program)) => in_child(program, &job, limits, &bytes),
        _ => watch(job, limits, bytes),
    }
}

/// The child's `main`: reads a job and then the file from stdin, and writes the outcome to `parent`.
pub fn serve(mut parent: impl Write) -> ExitCode {
    let mut answer = || -> Option<()> {
        let mut input = Vec::new();
        io::stdin().read_to_end(&mut input).ok()?;
        let ((job, limits), file) = postcard::take_from_bytes(&input).ok()?;
        input.drain(..input.len() - file.len());
        let outcome = postcard::to_stdvec(&watch(job, limits, input)).ok()?;
        parent.write_all(&outcome).and_then(|()| parent.flush()).ok()
    };
    answer().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn in_child(program: &Path, job: &ParseJob, limits: Limits, bytes: &[u8]) -> Outcome {
    let mut command = Command::new(program);
    command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    platform::without_window(&mut command);
    let header = postcard::to_stdvec(&(job, limits)).map_err(cannot_start)?;
    let mut child = command.spawn().map_err(cannot_start)?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let answer = thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        scope.spawn(move || -> Option<()> {
            let (mut stdin, mut stdout) = pipes?;
            stdin.write_all(&header).and_then(|()| stdin.write_all(bytes)).ok()?;
            drop(stdin);
            let mut answer = Vec::new();
            stdout.read_to_end(&mut answer).ok()?;
            sender.send(answer).ok()
        });
        let answer = receiver.recv_timeout(limits.time + GRACE);
        let _ = child.kill();
        answer
    });
    log::debug!("the {} reader ended: {:?}", job.format(), child.wait());
    match answer.map(|answer| postcard::from_bytes(&answer)) {
        Ok(Ok(outcome)) => outcome,
        Err(RecvTimeoutError::Timeout) => Err(overran(job.format(), &time_limit(limits))),
        _ => Err(crashed(job.format())),
    }
}

fn watch(job: ParseJob, limits: Limits, bytes: Vec<u8>) -> Outcome {
    let (format, started) = (&job.format().to_owned(), Instant::now());
    // What a program that uses the library holds already is not the parser's.
    let most_memory = platform::resident_memory().saturating_add(limits.memory);
    let pages = Arc::new(Mutex::new(pdf::Book::default()));
    let (sender, receiver) = mpsc::channel();
    let parse = {
        let pages = pages.clone();
        move || drop(sender.send(job.parse(bytes, &pages)))
    };
    thread::Builder::new().stack_size(STACK).spawn(parse).map_err(cannot_start)?;
    let limit = loop {
        match receiver.recv_timeout(WATCH_EVERY) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(crashed(format)),
            Err(_) if started.elapsed() > limits.time => break time_limit(limits),
            Err(_) if platform::resident_memory() > most_memory => {
                break format!("the memory limit of {}", byte_size(limits.memory));
            }
            Err(_) => {}
        }
    };
    // While this lock is held, the parser gets no further than its current page.
    let mut pages = pages.lock().map_err(|_| crashed(format))?;
    std::mem::take(&mut *pages).cut_short(&limit).ok_or_else(|| overran(format, &limit))
}

fn time_limit(limits: Limits) -> String {
    format!("the time limit of {} s", limits.time.as_secs())
}

fn overran(format: &str, limit: &str) -> Unreadable {
    Unreadable::new(format!("reading this {format} went over {limit}"), RAISE_LIMITS)
}

fn crashed(format: &str) -> Unreadable {
    Unreadable::damaged(format, "it cannot be parsed")
}

fn cannot_start(cause: impl std::fmt::Display) -> Unreadable {
    Unreadable::new(format!("cannot start the reader: {cause}"), "free some memory, and try again")
}
