//! BERT's tokenizer: clean the text, split it into words, and cover each word with known pieces.
//! It stops reading at the token limit, and `[SEP]` in a text is only text.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::model_file::{JsonFile, damaged, unsupported};
use crate::error::Result;

/// The stages that a `tokenizer.json` names. Their settings have other shapes for other kinds.
#[derive(Deserialize)]
struct Stages {
    normalizer: Option<Stage>,
    pre_tokenizer: Option<Stage>,
    model: Option<Stage>,
}

#[derive(Deserialize)]
struct Stage {
    r#type: Option<String>,
}

impl Stages {
    fn check(self, file: &JsonFile) -> Result<()> {
        // Older files leave the model's type to be told from its fields.
        let model = self.model.map(|stage| stage.r#type.unwrap_or_else(|| "WordPiece".into()));
        for (found, wanted) in [
            (model, "WordPiece"),
            (self.normalizer.and_then(|stage| stage.r#type), "BertNormalizer"),
            (self.pre_tokenizer.and_then(|stage| stage.r#type), "BertPreTokenizer"),
        ] {
            let found = found.as_deref().unwrap_or("nothing");
            if found != wanted {
                let why = format!("its tokenizer has {found} in place of {wanted}");
                return Err(unsupported(&file.path, why));
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Settings {
    normalizer: Normalizer,
    model: Pieces,
}

#[derive(Deserialize)]
struct Normalizer {
    clean_text: bool,
    handle_chinese_chars: bool,
    /// Follows `lowercase` when absent.
    strip_accents: Option<bool>,
    lowercase: bool,
}

#[derive(Deserialize)]
struct Pieces {
    vocab: HashMap<Piece, u32>,
    unk_token: String,
    continuing_subword_prefix: String,
    max_input_chars_per_word: usize,
}

/// A piece of a word, by its hash. Each search reads the whole vocabulary, and this needs no copy.
#[derive(PartialEq, Eq, Hash)]
struct Piece(u64);

impl Piece {
    fn of(text: &str) -> Self {
        Self(crate::store::hash(text.as_bytes()))
    }
}

impl<'de> Deserialize<'de> for Piece {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        Ok(Self::of(&Text::deserialize(from)?.0))
    }
}

pub struct WordPiece {
    normalizer: Normalizer,
    pieces: Pieces,
    start: u32,
    end: u32,
    unknown: u32,
}

impl WordPiece {
    /// Every token of the result is below `vocab_size`.
    pub fn parse(file: &JsonFile, vocab_size: usize) -> Result<Self> {
        file.parse::<Stages>()?.check(file)?;
        let Settings { normalizer, model: pieces } = file.parse()?;
        if pieces.vocab.values().any(|&token| token as usize >= vocab_size) {
            return Err(damaged(&file.path, "it has more tokens than the model"));
        }
        let token = |name: &str| {
            let found = pieces.vocab.get(&Piece::of(name)).copied();
            found.ok_or_else(|| unsupported(&file.path, format!("it has no token {name}")))
        };
        let (start, end, unknown) = (token("[CLS]")?, token("[SEP]")?, token(&pieces.unk_token)?);
        Ok(Self { normalizer, pieces, start, end, unknown })
    }

    /// The tokens of `text` between the start and end marks: at most `limit`, which is 2 or more.
    pub fn encode(&self, text: &str, limit: usize) -> Vec<u32> {
        let mut tokens = vec![self.start];
        let mut word = String::new();
        for c in self.normalizer.apply(text).chain([' ']) {
            let alone = is_punctuation(c) || (self.normalizer.handle_chinese_chars && is_han(c));
            if !alone && !c.is_whitespace() {
                word.push(c);
                continue;
            }
            self.push_word(&word, &mut tokens);
            word.clear();
            if alone {
                self.push_word(c.encode_utf8(&mut [0; 4]), &mut tokens);
            }
            if tokens.len() >= limit {
                break;
            }
        }
        tokens.truncate(limit - 1);
        tokens.push(self.end);
        tokens
    }

    fn push_word(&self, word: &str, tokens: &mut Vec<u32>) {
        match self.pieces.cover(word) {
            Some(pieces) => tokens.extend(pieces),
            None => tokens.push(self.unknown),
        }
    }
}

impl Pieces {
    /// Takes the longest known piece again and again. A word with any part left over is unknown.
    fn cover(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().nth(self.max_input_chars_per_word).is_some() {
            return None;
        }
        let mut tokens = Vec::new();
        let (mut rest, mut prefix) = (word, "");
        while !rest.is_empty() {
            let marked = [prefix, rest].concat();
            let mut ends = rest.char_indices().rev().map(|(at, c)| at + c.len_utf8());
            let (end, token) = ends.find_map(|end| {
                Some((end, *self.vocab.get(&Piece::of(&marked[..prefix.len() + end]))?))
            })?;
            tokens.push(token);
            (rest, prefix) = (&rest[end..], &self.continuing_subword_prefix);
        }
        Some(tokens)
    }
}

impl Normalizer {
    /// Not `text::fold`: a model understands only the spelling that it was trained on.
    fn apply<'a>(&'a self, text: &'a str) -> Box<dyn Iterator<Item = char> + 'a> {
        let mut chars: Box<dyn Iterator<Item = char>> =
            Box::new(text.chars().filter(|&c| !(self.clean_text && is_unprintable(c))));
        if self.strip_accents.unwrap_or(self.lowercase) {
            let is_accent = |c: char| c.general_category() == GeneralCategory::NonspacingMark;
            chars = Box::new(chars.nfd().filter(move |&c| c.is_ascii() || !is_accent(c)));
        }
        if self.lowercase {
            chars = Box::new(chars.flat_map(char::to_lowercase));
        }
        chars
    }
}

fn is_unprintable(c: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    match c {
        '\t' | '\n' | '\r' | ' '..='~' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(c.general_category(), Control | Format | PrivateUse),
    }
}

fn is_punctuation(c: char) -> bool {
    c.is_ascii_punctuation()
        || (!c.is_ascii() && c.general_category_group() == GeneralCategoryGroup::Punctuation)
}

/// The ideographs that BERT reads as one word each. Kana and hangul are not among them.
fn is_han(c: char) -> bool {
    matches!(c,
        '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{2a6df}' | '\u{2a700}'..='\u{2b81f}' | '\u{2b920}'..='\u{2ceaf}'
        | '\u{2f800}'..='\u{2fa1f}')
}
