//! Output for an agent has a size limit, in characters. It is kept by leaving out whole items.

/// What `text` costs.
pub fn size(text: &str) -> usize {
    text.chars().count()
}

/// The room that is left, for output that is built item by item.
pub struct Budget {
    left: usize,
}

impl Budget {
    pub fn new(characters: usize) -> Self {
        Self { left: characters }
    }

    /// Whether `text` fits. If it does, its room is taken.
    pub fn spend(&mut self, text: &str) -> bool {
        let Some(left) = self.left.checked_sub(size(text)) else { return false };
        self.left = left;
        true
    }
}

/// How many of its first `items` a report can keep, where `render` gives it with that many.
pub fn most_that_fit(
    items: usize,
    characters: usize,
    mut render: impl FnMut(usize) -> String,
) -> usize {
    let mut fits = |kept: usize| size(&render(kept)) <= characters;
    if fits(items) {
        return items;
    }
    let (mut enough, mut too_many) = (0, items);
    while too_many - enough > 1 {
        let middle = (enough + too_many) / 2;
        if fits(middle) { enough = middle } else { too_many = middle }
    }
    enough
}
