//! A BERT sentence-transformers model that runs in this process.
//! Its folder is untrusted: `load` checks every size and index that `embed` relies on.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use serde::Deserialize;

use super::bert::{Bert, Config};
use super::linear::unit_length;
use super::model_file::{CONFIG, JsonFile, POOLING, TOKENIZER, WEIGHTS, damaged, unsupported};
use super::weights::Weights;
use super::wordpiece::WordPiece;
use crate::error::Result;
use crate::store::{self, cache::Cache};

/// The longest input the MiniLM models are meant for, counting the start and end marks.
pub const MAX_TOKENS: usize = 256;

/// Any number of threads may share it.
pub struct LocalModel {
    pub tokenizer: WordPiece,
    bert: Bert,
    pooling: Pooling,
    folder: PathBuf,
    fingerprint: u64,
}

impl LocalModel {
    /// `cache` keeps the weights in 8 bits, so that only the first load converts them.
    pub fn load(folder: &Path, cache: &Cache, now: SystemTime) -> Result<Self> {
        let config_file = JsonFile::read(folder.join(CONFIG))?;
        let tokenizer_file = JsonFile::read(folder.join(TOKENIZER))?;
        let config = Config::parse(&config_file)?;
        let pooling = Pooling::of(folder)?;
        let vocab_size = config.vocab_size;
        let (tokenizer, bert) = rayon::join(
            || WordPiece::parse(&tokenizer_file, vocab_size),
            || Bert::load(config, Weights::open(folder.join(WEIGHTS))?, cache, now),
        );
        let (tokenizer, bert) = (tokenizer?, bert?);
        let identity = [
            store::hash(&config_file.bytes),
            store::hash(&tokenizer_file.bytes),
            bert.digest,
            pooling as u64,
        ];
        let fingerprint = store::hash(identity.map(u64::to_le_bytes).as_flattened());
        Ok(Self { tokenizer, bert, pooling, folder: folder.to_owned(), fingerprint })
    }

    /// Fails if the small files of `folder` show that its weights are not worth fetching.
    pub fn check_settings(folder: &Path) -> Result<()> {
        let config = Config::parse(&JsonFile::read(folder.join(CONFIG))?)?;
        WordPiece::parse(&JsonFile::read(folder.join(TOKENIZER))?, config.vocab_size)?;
        Pooling::of(folder).map(drop)
    }

    pub fn dimensions(&self) -> usize {
        self.bert.config.hidden_size
    }

    /// Follows the content of its files, wherever they lie.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The vector of the text's first 256 tokens.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        on_one_core(|| self.vector(text))
    }

    /// Each core takes one text after another.
    pub fn embed_all(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors: Vec<Result<Vec<f32>>> = vec![Ok(Vec::new()); texts.len()];
        let waiting = Mutex::new(texts.iter().zip(&mut vectors));
        let next = || waiting.lock().ok()?.next();
        let work = || {
            while let Some((text, vector)) = next() {
                *vector = self.vector(text);
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..rayon::current_num_threads().min(texts.len()) {
                scope.spawn(|| on_one_core(work));
            }
        });
        vectors.into_iter().collect()
    }

    fn vector(&self, text: &str) -> Result<Vec<f32>> {
        let limit = MAX_TOKENS.min(self.bert.config.max_position_embeddings);
        let states = self.bert.run(&self.tokenizer.encode(text, limit))?;
        unit_length(self.pooling.apply(&states, self.dimensions()))
            .ok_or_else(|| damaged(&self.folder.join(WEIGHTS), "its weights give no usable vector"))
    }
}

/// Left alone, `rten` spreads each product over all cores. Ours are so small that this takes a
/// third more processor time, and for a short text twice as much.
fn on_one_core<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

/// How the states of a text's tokens become one vector. The numbers are part of the fingerprint.
#[derive(Clone, Copy)]
enum Pooling {
    Mean = 0,
    FirstToken = 1,
    Largest = 2,
}

impl Pooling {
    fn of(folder: &Path) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Modes {
            pooling_mode_mean_tokens: Option<bool>,
            pooling_mode_mean_sqrt_len_tokens: bool,
            pooling_mode_cls_token: bool,
            pooling_mode_max_tokens: bool,
        }
        let path = folder.join(POOLING);
        if !path.is_file() {
            return Ok(Self::Mean);
        }
        let file = JsonFile::read(path)?;
        let modes: Modes = file.parse()?;
        match modes.pooling_mode_mean_tokens {
            Some(true) => Ok(Self::Mean),
            _ if modes.pooling_mode_cls_token => Ok(Self::FirstToken),
            _ if modes.pooling_mode_max_tokens => Ok(Self::Largest),
            Some(false) if !modes.pooling_mode_mean_sqrt_len_tokens => {
                Err(unsupported(&file.path, "it uses none of mean pooling, CLS and max pooling"))
            }
            _ => Ok(Self::Mean),
        }
    }

    /// `states` has a row of `width` numbers for each token. Only the result's direction counts.
    fn apply(self, states: &[f32], width: usize) -> Vec<f32> {
        let (first, others) = states.split_at(width);
        let mut pooled = first.to_vec();
        for row in others.chunks_exact(width) {
            let pairs = pooled.iter_mut().zip(row);
            match self {
                Self::Mean => pairs.for_each(|(sum, value)| *sum += value),
                Self::Largest => pairs.for_each(|(most, value)| *most = most.max(*value)),
                Self::FirstToken => break,
            }
        }
        pooled
    }
}
