//! The headings that divide a conversation into turns: `## Turn 12 (user, 2027-02-09)`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Heading;
use crate::text::date;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    #[default]
    User,
    Agent,
}

impl Speaker {
    pub fn named(name: &str) -> Option<Self> {
        [Self::User, Self::Agent].into_iter().find(|speaker| speaker.name() == name)
    }
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Agent => "agent",
        }
    }
}

/// What its heading says of a turn. It is displayed as that heading's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Turn {
    /// From 1, through all parts of a conversation.
    #[serde(rename = "turn")]
    pub number: u32,
    pub speaker: Speaker,
    pub date: String,
}

impl Turn {
    /// `None` unless `text` is the text of a turn's heading.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, rest) = text.strip_prefix("Turn ")?.split_once(" (")?;
        let (speaker, day) = rest.strip_suffix(')')?.split_once(", ")?;
        let speaker = Speaker::named(speaker)?;
        date::leading(day)?;
        Some(Self { number: number.parse().ok()?, speaker, date: day.to_owned() })
    }

    pub fn of(heading: &Heading) -> Option<Self> {
        Self::parse(&heading.text).filter(|_| heading.level == 2)
    }

    /// The turn that holds this line of a conversation's `text`.
    pub fn at_line(headings: &[Heading], text: &str, line: usize) -> Option<Self> {
        let lines_before = text.split_inclusive('\n').take(line.saturating_sub(1));
        let offset: usize = lines_before.map(str::len).sum();
        let above = headings.iter().rev().filter(|heading| heading.span.start <= offset);
        // The title speaks for the first turn.
        above.chain(headings).find_map(Self::of)
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Turn {} ({}, {})", self.number, self.speaker.name(), self.date)
    }
}
