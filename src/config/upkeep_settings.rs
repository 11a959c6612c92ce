//! The settings of upkeep.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Upkeep {
    pub auto_consolidate: bool,
    pub consolidate_threshold: f64,
    pub category_limit: usize,
}

impl Default for Upkeep {
    fn default() -> Self {
        Self { auto_consolidate: true, consolidate_threshold: 0.3, category_limit: 40 }
    }
}

pub(super) const KEYS: &[(&str, &str)] = &[
    ("auto_consolidate", "suggest `consolidate` when a query finds several fading notes"),
    ("consolidate_threshold", "the strength, from 0 to 1, below which `consolidate` merges notes"),
    ("category_limit", "how many active notes a category holds before `stats` calls it crowded"),
];
