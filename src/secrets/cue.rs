//! Finds the cues of all rules in one pass, by a table of their first three bytes.

/// A reader sees the text as far as this many more cues of its rule, on each side. So no byte is
/// read more than a fixed number of times, however many cues a text has.
const REACH: usize = 8;
const CODES: usize = 1 << 15;

/// One cue in the text, with as much text around it as its reader may see.
#[derive(Clone, Copy)]
pub struct Cued<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Cued<'a> {
    pub fn before(self) -> &'a str {
        &self.text[..self.start]
    }

    pub fn cue(self) -> &'a str {
        &self.text[self.start..self.end]
    }

    pub fn after(self) -> &'a str {
        &self.text[self.end..]
    }

    /// The cue and the `length` bytes after it.
    pub fn with_cue(self, length: usize) -> &'a str {
        &self.text[self.start..self.end + length]
    }

    /// Whether the cue goes on a word that began earlier. An escaped line end is no such word.
    pub fn is_inside_a_word(self) -> bool {
        match self.before().as_bytes() {
            [] | [.., b'\\', b'n' | b't'] => false,
            [.., last] => {
                last.is_ascii_alphanumeric() && self.cue().starts_with(char::is_alphabetic)
            }
        }
    }
}

/// A piece of text to look for.
pub struct Cue {
    pub text: &'static str,
    pub ignores_case: bool,
    /// The number of its rule.
    pub rule: usize,
}

struct Hit {
    rule: usize,
    start: usize,
    end: usize,
}

pub struct CueFinder {
    /// Each with the code of its first three bytes, and sorted by that.
    cues: Vec<(usize, Cue)>,
    /// For each code, one more than the place of its first cue, or 0 if it has none.
    first: Vec<u16>,
}

impl CueFinder {
    pub fn new(cues: impl Iterator<Item = Cue>) -> Self {
        let start = |cue: &Cue| {
            std::array::from_fn(|at| cue.text.as_bytes().get(at).map_or(0, |byte| *byte))
        };
        let mut cues: Vec<_> = cues.map(|cue| (code(start(&cue)), cue)).collect();
        cues.sort_unstable_by_key(|(code, _)| *code);
        let mut first = vec![0; CODES];
        for (at, (code, _)) in cues.iter().enumerate().rev() {
            first[*code] = at as u16 + 1;
        }
        Self { cues, first }
    }

    /// Calls `read` at each cue in `text`, with the number of its rule.
    pub fn visit<'a>(&self, text: &'a str, mut read: impl FnMut(usize, Cued<'a>)) {
        let mut hits = self.find(text.as_bytes());
        hits.sort_by_key(|hit| hit.rule);
        for hits in hits.chunk_by(|a, b| a.rule == b.rule) {
            for (at, hit) in hits.iter().enumerate() {
                let from = at.checked_sub(REACH).map_or(0, |far| hits[far].start);
                let to = hits.get(at + REACH).map_or(text.len(), |far| far.end.max(hit.end));
                let (start, end) = (hit.start - from, hit.end - from);
                read(hit.rule, Cued { text: &text[from..to], start, end });
            }
        }
    }

    fn find(&self, text: &[u8]) -> Vec<Hit> {
        let first = &self.first[..CODES];
        let mut hits = Vec::new();
        // Nearly all the time goes here, and four bytes are read faster than three.
        let may_start = |four: &[u8]| four.try_into().is_ok_and(|four| first[code(four)] != 0);
        let mut start = 0;
        while let Some(skipped) = text[start..].windows(4).position(may_start) {
            self.add_hits(text, start + skipped, &mut hits);
            start += skipped + 1;
        }
        if let Some(last) = text.len().checked_sub(3) {
            self.add_hits(text, last, &mut hits);
        }
        hits
    }

    /// Adds the cues that are at `start`, which has three bytes after it or more.
    fn add_hits(&self, text: &[u8], start: usize, hits: &mut Vec<Hit>) {
        let code = code([text[start], text[start + 1], text[start + 2], 0]);
        let Some(first) = self.first[code].checked_sub(1) else { return };
        let candidates = self.cues[usize::from(first)..].iter();
        for (_, cue) in candidates.take_while(|(its_code, _)| *its_code == code) {
            let (wanted, end) = (cue.text.as_bytes(), start + cue.text.len());
            let fits = |found: &[u8]| {
                found
                    .iter()
                    .zip(wanted)
                    .rev()
                    .all(|(a, b)| a == b || (cue.ignores_case && a.eq_ignore_ascii_case(b)))
            };
            if text.get(start..end).is_some_and(fits) {
                hits.push(Hit { rule: cue.rule, start, end });
            }
        }
    }
}

/// A hash of the first three bytes, which is the same for either case of a letter.
fn code(bytes: [u8; 4]) -> usize {
    let three = u32::from_le_bytes(bytes) & 0x00df_dfdf;
    (three.wrapping_mul(0x9e37_79b1) >> 17) as usize
}
