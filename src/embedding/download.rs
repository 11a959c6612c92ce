//! Finds the embedding model: a folder that the user named, or a copy fetched once from Hugging Face.

use std::io::{Read, Write};
use std::path::Path;

use super::{Encoder, FILES};
use crate::config::Context;
use crate::env::Env;
use crate::error::{At, Error, ErrorKind, Result};
use crate::store::file;

const LARGEST_FILE: u64 = 2 << 30;

pub fn encoder(context: &Context) -> Result<Encoder> {
    let env = &context.env;
    let model = env.var("AGENT_NOTES_MODEL").unwrap_or(&context.settings.search.model);
    let is_name = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !model.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
        return Encoder::load(&env.absolute(model));
    }
    let folder = env.cache_dir.join("models").join(model.replace('/', "--"));
    for name in FILES.iter().filter(|name| !folder.join(name).exists()) {
        // A hook has no time to wait for a download.
        if context.flags.automatic || env.var("HF_HUB_OFFLINE").is_some_and(|value| value != "0") {
            return Err(Error::new(
                ErrorKind::Model,
                format!("the model {model} is not downloaded yet"),
            ));
        }
        let url = format!(
            "{}/{model}/resolve/main/{name}",
            env.var("HF_ENDPOINT").unwrap_or("https://huggingface.co").trim_end_matches('/')
        );
        download(env, &url, &folder.join(name))?;
    }
    // A damaged copy is fetched again next time.
    Encoder::load(&folder).inspect_err(|_| drop(std::fs::remove_dir_all(&folder)))
}

fn download(env: &Env, url: &str, to: &Path) -> Result<()> {
    let failed = |cause: String| {
        Error::new(ErrorKind::Model, format!("cannot fetch {url}: {cause}"))
            .with_hint("set search.model to a folder that holds the model")
    };
    let response = crate::source::http::agent(env, url)?
        .get(url)
        .call()
        .map_err(|error| failed(error.to_string()))?;
    if !response.status().is_success() {
        return Err(failed(response.status().to_string()));
    }
    let total = response.body().content_length().unwrap_or(0);
    let mut body = response.into_body().into_reader().take(LARGEST_FILE);
    let fill = |staged: &mut dyn Write| {
        let mut done = 0;
        loop {
            match std::io::copy(&mut body.by_ref().take(1 << 20), staged)? {
                0 => return Ok(()),
                length => done += length,
            }
            env.progress("fetching the model (MB)", done >> 20, total.max(done) >> 20);
        }
    };
    file::fill_private(to, fill).at("download", to)
}
