//! The files of a model's folder, and the errors that name them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use crate::error::{Error, ErrorKind, Result};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
/// Optional. Without it, a text's vector is the mean of its tokens' states.
pub const POOLING: &str = "1_Pooling/config.json";

/// The files that a model's folder must hold.
pub const FILES: &[&str] = &[CONFIG, TOKENIZER, WEIGHTS];

pub fn is_complete(folder: &Path) -> bool {
    FILES.iter().all(|name| folder.join(name).is_file())
}

/// A JSON file of the model, with the path that its errors name.
pub struct JsonFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl JsonFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&path).map_err(|cause| unreadable(&path, &cause))?;
        Ok(Self { path, bytes })
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_slice(&self.bytes).map_err(|cause| {
            if cause.is_eof() {
                cut_off(&self.path)
            } else if cause.is_data() {
                unsupported(&self.path, cause)
            } else {
                damaged(&self.path, cause)
            }
        })
    }
}

pub fn unreadable(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => {
            Error::new(ErrorKind::Model, format!("the model file {} is missing", path.display()))
                .with_hint(format!("a model folder holds {}", FILES.join(", ")))
        }
        io::ErrorKind::UnexpectedEof => cut_off(path),
        _ => Error::io("read", path, cause),
    }
}

pub fn cut_off(path: &Path) -> Error {
    damaged(path, "it is cut off")
}

pub fn damaged(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Model, format!("the model file {} is damaged: {why}", path.display()))
        .with_hint("`agent-notes memory index --embed` fetches a model that we downloaded again; any other needs a new copy")
}

pub fn unsupported(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Model, format!("the model in {} is not supported: {why}", path.display()))
        .with_hint("use a BERT sentence model, such as sentence-transformers/all-MiniLM-L6-v2")
}
