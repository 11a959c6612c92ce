//! What is cached for each note lies in two files: a large base, and a small one for the notes that
//! have changed since. So one edit does not rewrite the whole cache.

use super::cache::{Cache, Sections};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Base,
    Recent,
}

/// How the notes of today stand to the base.
#[derive(Clone, Copy, Debug)]
pub struct Coverage {
    /// The entries in the base.
    pub stored: usize,
    /// Those of them that still count.
    pub live: usize,
    /// The notes that the base lacks.
    pub fresh: usize,
}

impl Coverage {
    /// The tier to write next: the base again, once too much of it is missing or out of date.
    pub fn tier_to_write(self) -> Tier {
        let is_worn = self.fresh + (self.stored - self.live) > (self.live / 16).min(2_000);
        if is_worn { Tier::Base } else { Tier::Recent }
    }
}

/// The two files that hold one kind of thing.
pub struct Tiers {
    cache: Cache,
    name: String,
}

impl Tiers {
    pub fn new(cache: &Cache, name: String) -> Self {
        Self { cache: cache.clone(), name }
    }

    pub fn load(&self, tier: Tier) -> Option<Sections> {
        self.cache.load(&self.file_name(tier))
    }

    /// A new base holds every note, so the recent file goes.
    pub fn save(&self, tier: Tier, sections: &[impl AsRef<[u8]>]) {
        self.cache.save(&self.file_name(tier), sections);
        if tier == Tier::Base {
            self.cache.remove(&self.file_name(Tier::Recent));
        }
    }

    fn file_name(&self, tier: Tier) -> String {
        match tier {
            Tier::Base => self.name.clone(),
            Tier::Recent => format!("{}-recent", self.name),
        }
    }
}
