//! A server on this machine that answers OpenAI's embeddings request, as Ollama, LM Studio and
//! llama.cpp do. Notes are sent to it, so no other address is accepted and no proxy is used.

use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use url::{Host, Url};

use super::linear::unit_length;
use crate::error::{Error, ErrorKind, Result};
use crate::source::http;
use crate::text::{one_line, shorten};
use crate::{guard, store};

/// A longer text is cut, since servers refuse what their model cannot take in.
const LONGEST_TEXT: usize = 1_200;
const LARGEST_ANSWER: u64 = 64 << 20;
const FORM: &str = "write the address and the model as http://localhost:11434/v1#MODEL";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Endpoint {
    /// Where the request goes.
    url: String,
    model: String,
}

impl Endpoint {
    /// Reads `ADDRESS#MODEL`, where a space may stand for the `#`.
    pub fn parse(text: &str) -> Result<Self> {
        let wrong = |why: &str| {
            Error::new(ErrorKind::Model, format!("the embeddings server {why}")).with_hint(FORM)
        };
        let (address, model) = text.trim().split_once(['#', ' ']).unwrap_or((text.trim(), ""));
        let mut url = Url::parse(address).map_err(|_| wrong("has no valid address"))?;
        let is_loopback = match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        if !is_loopback {
            return Err(wrong(
                "must be on this machine (loopback), since your notes are sent to it",
            ));
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(wrong("must have an address without a user, a password or a query"));
        }
        if model.trim().is_empty() {
            return Err(wrong("is named without its model"));
        }
        let base = url.path().trim_end_matches('/').trim_end_matches("/embeddings").to_owned();
        let is_bare = url.path() == "/";
        url.set_path(&format!("{}/embeddings", if is_bare { "/v1" } else { &base }));
        Ok(Self { url: url.into(), model: model.trim().to_owned() })
    }
}

pub struct Client {
    endpoint: Endpoint,
    agent: ureq::Agent,
    /// Of its first answer, which every later one must match.
    dimensions: OnceLock<usize>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedded>,
}

#[derive(Deserialize)]
struct Embedded {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Client {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, agent: http::loopback_agent(), dimensions: OnceLock::new() }
    }

    pub fn fingerprint(&self) -> u64 {
        store::hash(format!("{}#{}", self.endpoint.url, self.endpoint.model).as_bytes())
    }

    pub fn dimensions(&self, patience: Duration) -> Result<usize> {
        match self.dimensions.get() {
            Some(known) => Ok(*known),
            None => Ok(self.embed(&["a note"], patience)?.concat().len()),
        }
    }

    pub fn embed(&self, texts: &[&str], patience: Duration) -> Result<Vec<Vec<f32>>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = self.ask(texts, patience)?;
        let Answer { mut data } = serde_json::from_slice(&bytes)
            .map_err(|_| self.failed("gave an answer that holds no embeddings"))?;
        if data.len() != texts.len() {
            return Err(self.failed(&format!("gave {} vectors for {}", data.len(), texts.len())));
        }
        data.sort_by_key(|embedded| embedded.index);
        let checked = |embedded: Embedded| {
            let vector = unit_length(embedded.embedding)
                .ok_or_else(|| self.failed("gave a vector that is empty or all zeros"))?;
            if vector.len() != *self.dimensions.get_or_init(|| vector.len()) {
                return Err(self.failed("gave vectors of different lengths"));
            }
            Ok(vector)
        };
        data.into_iter().map(checked).collect()
    }

    fn ask(&self, texts: &[&str], patience: Duration) -> Result<Vec<u8>> {
        let guarded = |text: &&str| {
            let text = guard::outgoing(text);
            text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned()
        };
        let input: Vec<String> = texts.iter().map(guarded).collect();
        let body = json!({ "model": self.endpoint.model, "input": input }).to_string();
        let silent = |cause: ureq::Error| self.failed(&format!("does not answer ({cause})"));
        let request = self.agent.post(&self.endpoint.url).content_type("application/json");
        let request = request.config().timeout_global(Some(patience)).build();
        let mut response = request.send(&body).map_err(silent)?;
        let bytes = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec();
        let bytes = bytes.map_err(silent)?;
        if !response.status().is_success() {
            let said = one_line(&guard::outgoing(&String::from_utf8_lossy(&bytes)));
            let why = format!("answered {}: {}", response.status(), shorten(&said, 200));
            return Err(self.failed(&why));
        }
        Ok(bytes)
    }

    fn failed(&self, why: &str) -> Error {
        let Endpoint { url, model } = &self.endpoint;
        Error::new(ErrorKind::Model, format!("the embeddings server at {url} {why}"))
            .with_hint(format!("check that it runs, and that it has the model {model}"))
    }
}
