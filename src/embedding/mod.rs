//! Turns texts into vectors: with a BERT sentence model on the CPU, or through a server on this
//! machine. [`ModelSource::at_hand`] finds the model and never downloads; [`fetch`] may.

mod bert;
mod download;
mod endpoint;
mod hub;
mod linear;
mod local;
mod model_file;
mod origin;
mod quantised;
#[cfg(test)]
mod tests;
mod weights;
mod wordpiece;

use std::time::Duration;

use self::endpoint::Client;
use self::local::LocalModel;
pub use self::origin::{ModelSource, Retry, check_setting, fetch};
use crate::config::Context;
use crate::error::Result;
use crate::store::cache::Cache;

/// How long a search waits for a server, which may have to load its model first.
const QUESTION_PATIENCE: Duration = Duration::from_secs(5);
const BATCH_PATIENCE: Duration = Duration::from_secs(120);

/// A model that is ready for use. Every vector that it gives has unit length.
pub struct Encoder {
    pub source: ModelSource,
    engine: Engine,
}

enum Engine {
    Local(Box<LocalModel>),
    Server(Client),
}

impl Encoder {
    pub fn open(context: &Context, source: ModelSource) -> Result<Self> {
        let engine = match &source {
            ModelSource::Folder(folder) => {
                let cache = Cache::of(&context.env, folder, !context.flags.no_cache);
                let model = LocalModel::load(folder, &cache, context.env.system_time())?;
                Engine::Local(Box::new(model))
            }
            ModelSource::Server(endpoint) => Engine::Server(Client::new(endpoint.clone())),
        };
        Ok(Self { source, engine })
    }

    /// The model of the settings, if it needs no download.
    pub fn at_hand(context: &Context) -> Result<Self> {
        Self::open(context, ModelSource::at_hand(context)?)
    }

    /// Tells models apart, and is the same in every release. Vectors compare only within one.
    pub fn fingerprint(&self) -> u64 {
        match &self.engine {
            Engine::Local(model) => model.fingerprint(),
            Engine::Server(client) => client.fingerprint(),
        }
    }

    /// The length of every vector. A server is asked, unless it has answered before.
    pub fn dimensions(&self) -> Result<usize> {
        match &self.engine {
            Engine::Local(model) => Ok(model.dimensions()),
            Engine::Server(client) => client.dimensions(BATCH_PATIENCE),
        }
    }

    /// The vector of a text that someone is waiting for.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        match &self.engine {
            Engine::Local(model) => model.embed(text),
            Engine::Server(client) => Ok(client.embed(&[text], QUESTION_PATIENCE)?.concat()),
        }
    }

    /// A vector for each text, in order.
    pub fn embed_all(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        match &self.engine {
            Engine::Local(model) => model.embed_all(texts),
            Engine::Server(client) => client.embed(texts, BATCH_PATIENCE),
        }
    }
}
