//! Turns a text into a vector, with a BERT sentence-transformers model on the CPU.
//! A model folder is untrusted: `load` checks every size and index that `embed` relies on.

mod bert;
pub mod download;
mod matrix;
#[cfg(test)]
mod tests;
mod weights;
mod wordpiece;

use std::fmt::Display;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bert::{Bert, Config};
use foldhash::quality::FixedState;
use serde::Deserialize;
use weights::Weights;
use wordpiece::WordPiece;

use crate::error::{Error, ErrorKind, Result};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// Optional, and read only to refuse a model that was trained for another pooling.
const POOLING: &str = "1_Pooling/config.json";

/// The files that a model folder must hold.
pub const FILES: &[&str] = &[CONFIG, TOKENIZER, WEIGHTS];

/// The longest input the MiniLM models are meant for, counting the start and end marks.
const MAX_TOKENS: usize = 256;

/// A loaded model. It starts no threads, and any number of threads may share it.
pub struct Encoder {
    tokenizer: WordPiece,
    bert: Bert,
    folder: PathBuf,
    fingerprint: u64,
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self> {
        let (config_file, tokenizer_file) =
            (JsonFile::read(folder.join(CONFIG))?, JsonFile::read(folder.join(TOKENIZER))?);
        let config = Config::parse(&config_file)?;
        check_pooling(folder)?;
        let tokenizer = WordPiece::parse(&tokenizer_file, config.vocab_size)?;
        let bert = Bert::load(config, Weights::open(folder.join(WEIGHTS))?)?;
        let identity = (&config_file.bytes, &tokenizer_file.bytes, bert.digest(), MAX_TOKENS);
        let fingerprint = FixedState::default().hash_one(identity);
        Ok(Self { tokenizer, bert, folder: folder.to_owned(), fingerprint })
    }

    /// The length of every vector.
    pub fn dimensions(&self) -> usize {
        self.bert.config.hidden_size
    }

    /// Tells models apart by their content, wherever they lie. Vectors compare only within one.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The mean of the states of the text's first 256 tokens, at unit length.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let limit = MAX_TOKENS.min(self.bert.config.max_position_embeddings);
        let tokens = self.tokenizer.encode(text, limit);
        let states = self.bert.run(&tokens)?;
        // The sum points the same way as the mean.
        let mut vector: Vec<f32> =
            states.rows().map(|feature| feature[..tokens.len()].iter().sum()).collect();
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err(damaged(&self.folder.join(WEIGHTS), "its weights give no usable vector"));
        }
        vector.iter_mut().for_each(|value| *value /= length);
        Ok(vector)
    }
}

fn check_pooling(folder: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Pooling {
        pooling_mode_mean_tokens: Option<bool>,
    }
    let path = folder.join(POOLING);
    if !path.is_file() {
        return Ok(());
    }
    let file = JsonFile::read(path)?;
    match file.parse::<Pooling>()?.pooling_mode_mean_tokens {
        Some(false) => Err(unsupported(&file.path, "it does not use mean pooling")),
        _ => Ok(()),
    }
}

/// A JSON file of the model, with the path that its errors name.
struct JsonFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl JsonFile {
    fn read(path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&path).map_err(|cause| unreadable(&path, &cause))?;
        Ok(Self { path, bytes })
    }

    fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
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

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => {
            Error::new(ErrorKind::Model, format!("the model file {} is missing", path.display()))
                .with_hint(format!("a model folder holds {}", FILES.join(", ")))
        }
        io::ErrorKind::UnexpectedEof => cut_off(path),
        _ => Error::io("read", path, cause),
    }
}

fn cut_off(path: &Path) -> Error {
    damaged(path, "it is cut off")
}

fn damaged(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Model, format!("the model file {} is damaged: {why}", path.display()))
        .with_hint("delete the model's files and download them again")
}

fn unsupported(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::Model, format!("the model in {} is not supported: {why}", path.display()))
        .with_hint("use a BERT sentence model, such as sentence-transformers/all-MiniLM-L6-v2")
}
