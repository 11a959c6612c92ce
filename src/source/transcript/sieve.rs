//! Lets through only what the user and the agent themselves said, and nothing that is private.
//!
//! A `<private>` tag holds across the messages of its turn. If the turn ends with the tag open,
//! what follows is held back for a while: should a later turn close it, all between was private.

use super::expansions::Expansions;
use super::{Act, Moment, notices};
use crate::note::Speaker;
use crate::text::private::public_after;

/// After this many moments or bytes, a tag that was left open is taken to have ended with its turn.
const MOST_HELD: usize = 2_000;
const MOST_HELD_BYTES: usize = 4 << 20;

pub struct Sieve<'a> {
    expansions: &'a Expansions,
    /// Whose turn it is, and how many tags are open in it.
    pub speaker: Speaker,
    pub open_tags: usize,
    held: Option<Held>,
}

#[derive(Default)]
struct Held {
    moments: Vec<Moment>,
    bytes: usize,
}

impl<'a> Sieve<'a> {
    pub fn new(expansions: &'a Expansions, speaker: Speaker, open_tags: usize) -> Self {
        Self { expansions, speaker, open_tags, held: None }
    }

    pub fn pass(&mut self, mut moment: Moment, take: &mut dyn FnMut(Moment)) {
        let (speaker, text) = match &mut moment.act {
            Act::Said(speaker, text) => (*speaker, text),
            Act::Planned(text) => (Speaker::Agent, text),
            Act::OnBranch(_) => return self.hand_on(moment, take),
            _ => {
                self.turn_to(Speaker::Agent);
                if self.open_tags == 0 {
                    self.hand_on(moment, take);
                }
                return;
            }
        };
        let own = match speaker {
            Speaker::User => {
                let typed = notices::typed(text);
                self.expansions.command_of(&typed).unwrap_or(typed)
            }
            Speaker::Agent => notices::before_recalled(text).to_owned(),
        };
        if own.trim().is_empty() {
            return;
        }
        self.turn_to(speaker);
        let public = public_after(self.open_tags, &own);
        if public.closes_earlier {
            self.held = None;
        }
        self.open_tags = public.open;
        *text = public.text.trim().to_owned();
        if !text.is_empty() {
            self.hand_on(moment, take);
        }
    }

    /// Hands on what was held back.
    pub fn release(&mut self, take: &mut dyn FnMut(Moment)) {
        self.held.take().into_iter().flat_map(|held| held.moments).for_each(take);
    }

    fn turn_to(&mut self, speaker: Speaker) {
        if speaker != self.speaker && std::mem::take(&mut self.open_tags) > 0 {
            self.held.get_or_insert_default();
        }
        self.speaker = speaker;
    }

    fn hand_on(&mut self, moment: Moment, take: &mut dyn FnMut(Moment)) {
        let Some(held) = &mut self.held else { return take(moment) };
        held.bytes += moment.words().map_or(0, |(_, words)| words.len());
        held.moments.push(moment);
        if held.moments.len() > MOST_HELD || held.bytes > MOST_HELD_BYTES {
            self.release(take);
        }
    }
}
