//! A lock between processes. The system holds it, so a killed process leaves none behind.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::error::{At, Error, ErrorKind, Result};

pub struct Lock {
    _held: File,
}

impl Lock {
    /// How long a command waits for another.
    pub const PATIENCE: Duration = Duration::from_secs(30);

    pub fn acquire(path: &Path, patience: Duration) -> Result<Self> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).at("write in", folder.parent().unwrap_or(folder))?;
        }
        let file = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(path)
            .at("write", path)?;
        match file.try_lock() {
            Ok(()) => return Ok(Self { _held: file }),
            Err(TryLockError::Error(cause)) => return Err(Error::io("lock", path, &cause)),
            Err(TryLockError::WouldBlock) => {}
        }
        // Waiting in the system's queue is fair, where polling would starve one of many writers.
        let started = Instant::now();
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(file.lock().map(|()| file)));
        match receiver.recv_timeout(patience) {
            Ok(locked) => Ok(Self { _held: locked.at("lock", path)? }),
            Err(_) => {
                let message = format!(
                    "another process still holds the lock {} after {:.0?}",
                    path.display(),
                    started.elapsed()
                );
                Err(Error::new(ErrorKind::Locked, message).with_hint(
                    "nothing was written; try again when the other agent-notes command has ended",
                ))
            }
        }
    }
}
