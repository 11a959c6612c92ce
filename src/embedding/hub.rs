//! A model that has a name on Hugging Face: where its copies lie, and where it is fetched from.

use std::path::PathBuf;

use super::model_file::{CONFIG, POOLING, TOKENIZER, WEIGHTS, is_complete};
use crate::env::Env;

/// A model of which exactly one version is ever fetched.
struct Pinned {
    name: &'static str,
    revision: &'static str,
    /// Each file with its SHA-256.
    checksums: [(&'static str, &'static str); 4],
}

const DEFAULT: Pinned = Pinned {
    name: crate::config::DEFAULT_MODEL,
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    checksums: [
        (CONFIG, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        (TOKENIZER, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        (POOLING, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
        (WEIGHTS, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ],
};

pub struct HubModel<'a> {
    pub env: &'a Env,
    /// `OWNER/MODEL`.
    pub name: &'a str,
}

impl<'a> HubModel<'a> {
    /// `None` unless `name` has the form of a name there.
    pub fn named(env: &'a Env, name: &'a str) -> Option<Self> {
        let is_part = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let (owner, model) = name.split_once('/')?;
        (is_part(owner) && is_part(model)).then_some(Self { env, name })
    }

    /// Where we download it to.
    pub fn own_folder(&self) -> PathBuf {
        self.env.cache_dir.join("models").join(self.name.replace('/', "--"))
    }

    /// Our own copy, or else one that Hugging Face's libraries have fetched, which is only read.
    pub fn copy_at_hand(&self) -> Option<PathBuf> {
        Some(self.own_folder()).filter(|folder| is_complete(folder)).or_else(|| self.shared_copy())
    }

    fn shared_copy(&self) -> Option<PathBuf> {
        let folder = |variable: &str| self.env.var(variable).map(|path| self.env.absolute(path));
        let home = folder("HF_HOME").unwrap_or_else(|| {
            let caches = folder("XDG_CACHE_HOME").unwrap_or_else(|| self.env.home.join(".cache"));
            caches.join("huggingface")
        });
        let cache = folder("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub"));
        let model = cache.join(format!("models--{}", self.name.replace('/', "--")));
        let main = std::fs::read_to_string(model.join("refs/main")).ok();
        let revisions =
            self.pinned().map(|pinned| pinned.revision).into_iter().chain(main.as_deref());
        revisions
            .map(|revision| model.join("snapshots").join(revision.trim()))
            .find(|snapshot| is_complete(snapshot))
    }

    pub fn url(&self, file: &str) -> String {
        let hub = self.env.var("HF_ENDPOINT").unwrap_or("https://huggingface.co");
        let revision = self.pinned().map_or("main", |pinned| pinned.revision);
        format!("{}/{}/resolve/{revision}/{file}", hub.trim_end_matches('/'), self.name)
    }

    /// The SHA-256 that `file` must have, if the model is pinned.
    pub fn checksum(&self, file: &str) -> Option<&'static str> {
        let known = self.pinned()?.checksums.iter().find(|(name, _)| *name == file);
        known.map(|(_, checksum)| *checksum)
    }

    pub fn token(&self) -> Option<&str> {
        self.env.var("HF_TOKEN").map(str::trim)
    }

    /// Read as Hugging Face's libraries read it: `false` and `0` are not offline.
    pub fn is_offline(&self) -> bool {
        let value = self.env.var("HF_HUB_OFFLINE").unwrap_or_default().trim();
        ["1", "on", "yes", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes))
    }

    fn pinned(&self) -> Option<&'static Pinned> {
        Some(&DEFAULT).filter(|pinned| pinned.name == self.name)
    }
}
