//! Whether a new note repeats, contradicts or replaces an older one.
//! Two notes conflict only if they have one subject: "staging" and "production" never do.

use foldhash::HashMap;
use serde::Serialize;

use super::reading::{Clause, ClauseWord, Key, Novelty, Polarity, Text, WordKind, WordRole};

/// How a new note bears on an older one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// It states the same fact again.
    Overlap,
    /// It gives the same subject another number, name or polarity.
    Contradiction,
    /// It says that the old fact was replaced or has ended.
    Supersession,
}

impl Relation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::Contradiction => "contradiction",
            Self::Supersession => "supersession",
        }
    }
}

/// Compares the openings of two notes, then the details of those that share a topic.
pub fn conflict(old: &Text, new: &Text) -> Option<Relation> {
    let leads = Pair::new(old, &old.lead, new, &new.lead);
    if leads.supersedes() {
        return Some(Relation::Supersession);
    }
    if leads.swaps_subject() {
        return None;
    }
    let shared = old.keys.intersection(&new.keys).count();
    let twins = shared >= 2 && share(shared, old.keys.len() + new.keys.len() - shared) >= 0.7;
    let titled = old.title.terms.iter().filter(|term| new.title.has(term.key)).count();
    let one_topic = twins || share(titled, old.title.terms.len().max(new.title.terms.len())) >= 0.6;
    if leads.contradicts() || (one_topic && details_contradict(old, new)) {
        let changed = new.lead.change.max(new.title.change) > old.lead.change;
        return Some(if changed { Relation::Supersession } else { Relation::Contradiction });
    }
    (twins || leads.overlaps()).then_some(Relation::Overlap)
}

/// Whether a sentence of `old` is gone, and `new` has it with another value or polarity.
fn details_contradict(old: &Text, new: &Text) -> bool {
    let (before, after) = (frames(old), frames(new));
    after.iter().any(|(frame, after)| match (before.get(frame), after) {
        (Some(Some(before)), Some(after)) => {
            let pair = Pair::new(old, before, new, after);
            !pair.swaps_subject() && pair.contradicts()
        }
        _ => false,
    })
}

/// Sentences by their terms other than values. `None` where several fit, as a table's rows do.
fn frames(text: &Text) -> HashMap<Key, Option<&Clause>> {
    let mut frames = HashMap::default();
    for sentence in &text.sentences {
        let keys = sentence.terms.iter().filter(|term| !term.is_value()).map(|term| term.key);
        if keys.clone().count() >= 2 {
            let frame = frames.entry(keys.fold(0, Key::wrapping_add));
            frame.and_modify(|known| *known = None).or_insert(Some(sentence));
        }
    }
    frames
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// One note's claim, with its distinct terms sorted by whether the other note's has them.
struct Side<'a> {
    title: &'a Clause,
    claim: &'a Clause,
    shared: Vec<ClauseWord>,
    own: Vec<ClauseWord>,
}

impl<'a> Side<'a> {
    fn new(title: &'a Clause, claim: &'a Clause, other: [&Clause; 2]) -> Self {
        let first = |&(at, term): &(usize, &ClauseWord)| {
            claim.terms[..at].iter().all(|t| t.key != term.key)
        };
        let distinct = claim.terms.iter().enumerate().filter(first).map(|(_, term)| *term);
        let (shared, own) =
            distinct.partition(|term| other.iter().any(|claim| claim.has(term.key)));
        Self { title, claim, shared, own }
    }

    fn coverage(&self) -> f64 {
        share(self.shared.len(), self.shared.len() + self.own.len())
    }

    fn owns(&self, kind: WordKind) -> bool {
        self.own.iter().any(|term| term.kind == kind)
    }

    fn own_words(&self) -> usize {
        self.own
            .iter()
            .filter(|term| {
                !term.is_value() && (term.role != WordRole::Means || term.kind == WordKind::Scope)
            })
            .count()
    }

    /// Whether the title, too, has a word that the other note lacks.
    fn has_own_topic(&self) -> bool {
        self.own.iter().any(|term| !term.is_value() && self.title.has(term.key))
    }

    /// The neighbours of each term that tells this note's subject from the other's.
    fn own_subjects(&self) -> impl Iterator<Item = [Option<Key>; 2]> {
        let terms = &self.claim.terms;
        let telling = move |&(_, term): &(usize, &ClauseWord)| {
            let titled = term.kind == WordKind::Plain
                && term.role != WordRole::Means
                && self.title.has(term.key);
            (titled || term.role == WordRole::Subject)
                && term.kind != WordKind::Number
                && self.own.iter().any(|own| own.key == term.key)
        };
        let key = |at: usize| terms.get(at).map(|term| term.key);
        terms
            .iter()
            .enumerate()
            .filter(telling)
            .map(move |(at, _)| [key(at.wrapping_sub(1)), key(at + 1)])
    }

    /// Whether this side denies something that the other only affirms.
    fn denies(&self, other: &Self) -> bool {
        let denied = |term: &&ClauseWord| {
            !term.aside && matches!(term.polarity, Polarity::Denied | Polarity::Rejected)
        };
        self.claim.terms.iter().filter(denied).any(|term| {
            let mut theirs = other.claim.terms.iter().filter(|t| t.key == term.key).peekable();
            theirs.peek().is_some() && theirs.all(|t| t.polarity == Polarity::Affirmed)
        })
    }

    fn denials(&self) -> usize {
        self.claim.terms.iter().filter(|term| term.polarity == Polarity::Denied).count()
    }
}

struct Pair<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

impl<'a> Pair<'a> {
    fn new(old: &'a Text, before: &'a Clause, new: &'a Text, after: &'a Clause) -> Self {
        Self {
            old: Side::new(&old.title, before, [&new.title, after]),
            new: Side::new(&new.title, after, [&old.title, before]),
        }
    }

    fn both(&self, holds: impl Fn(&Side) -> bool) -> bool {
        holds(&self.old) && holds(&self.new)
    }

    fn shared(&self) -> usize {
        self.old.shared.len().max(self.new.shared.len())
    }

    /// Whether the same place holds another subject: "access tokens", "refresh tokens".
    fn swaps_subject(&self) -> bool {
        let parallel = |ours: [Option<Key>; 2]| {
            self.new
                .own_subjects()
                .any(|theirs| ours.iter().zip(theirs).any(|(a, b)| a.is_some() && *a == b))
        };
        let titled = |side: &Side| {
            side.own.iter().any(|term| {
                term.role == WordRole::Subject
                    && term.kind == WordKind::Plain
                    && side.title.has(term.key)
            })
        };
        self.both(|side| side.owns(WordKind::Scope))
            || self.both(titled)
            || (self.old.own_subjects().any(parallel) && !self.swaps_actor())
    }

    /// Whether only the first word differs, under titles that are about the rest: "Ann owns
    /// billing", "Bob owns billing".
    fn swaps_actor(&self) -> bool {
        self.old.title.terms.iter().any(|term| self.new.title.has(term.key))
            && self.both(|side| match (&side.own[..], side.claim.terms.first()) {
                ([only], Some(first)) => {
                    only.key == first.key
                        && !side.title.has(only.key)
                        && only.kind != WordKind::Scope
                }
                _ => false,
            })
    }

    fn opposed(&self) -> bool {
        let (ours, theirs) = (self.old.denies(&self.new), self.new.denies(&self.old));
        // "Never push before review" and "push after review" deny as much as each other, and agree.
        (ours && theirs)
            || ((ours || theirs)
                && (self.old.denials() == 0 || self.old.denials() != self.new.denials()))
    }

    fn values_differ(&self) -> bool {
        let chosen = |side: &Side| {
            side.own.iter().any(|term| term.kind == WordKind::Name || term.role == WordRole::Means)
        };
        self.both(|side| side.owns(WordKind::Number))
            || (self.both(chosen)
                && (self.old.owns(WordKind::Name)
                    || self.new.owns(WordKind::Name)
                    || self.both(|side| side.own.len() == 1)))
    }

    fn contradicts(&self) -> bool {
        let (old, new) = (self.old.own_words(), self.new.own_words());
        let one_frame = 2 * old.min(new) <= self.shared() && old.max(new) <= self.shared() + 1;
        // Another name or topic with another number is another thing: "Node 20", "Python 3.12".
        let other_thing = self.both(|side| {
            side.owns(WordKind::Number)
                && side.own.iter().any(|term| {
                    term.kind == WordKind::Name
                        || (term.kind == WordKind::Plain && side.title.has(term.key))
                })
        });
        let enough =
            self.shared() >= 2 || self.both(|side| side.own.len() <= 1 && side.shared.len() == 1);
        enough
            && one_frame
            && !other_thing
            && !self.both(|side| {
                side.has_own_topic() && side.own.iter().all(|term| term.role != WordRole::Means)
            })
            && (self.values_differ() || self.opposed() || self.swaps_actor())
    }

    fn supersedes(&self) -> bool {
        let change = self.new.claim.change.max(self.new.title.change);
        let told = self.old.claim.change.max(self.old.title.change);
        let news = self.new.own.iter().any(ClauseWord::is_value);
        if change == Novelty::None
            || (told >= change && !news)
            || self.both(|side| side.owns(WordKind::Scope))
        {
            return false;
        }
        let ended = |term: &ClauseWord| term.role == WordRole::Ended && term.kind == WordKind::Name;
        if self.new.shared.iter().any(ended)
            && self.new.own.iter().all(|term| term.role != WordRole::Subject)
        {
            return true;
        }
        let former = |term: &ClauseWord| term.role == WordRole::Former;
        let keeps_value = self.old.shared.iter().any(ClauseWord::is_value);
        let names_former = self.new.shared.iter().any(|term| former(term) && term.is_value());
        // "We moved from Yarn to pnpm" agrees with "We use pnpm".
        let leaves_another = self.new.own.iter().any(|term| former(term) && term.is_value());
        if leaves_another
            && !names_former
            && !self.old.own.iter().any(ClauseWord::is_value)
            && keeps_value
        {
            return false;
        }
        let coverage = self.old.coverage();
        // "Standup moved to 10:00" has no other subject that it could be about.
        let terse = self.shared() >= 1
            && self.new.own_words() <= 1
            && (names_former || self.values_differ());
        let about_it =
            terse || (self.shared() >= 2 && coverage >= if keeps_value { 0.4 } else { 0.5 });
        if names_former {
            return about_it || (self.shared() >= 2 && coverage >= 0.25);
        }
        let elsewhere = self.swaps_subject()
            || (self.old.has_own_topic() && self.new.has_own_topic() && coverage < 0.6);
        let differs = self.values_differ()
            || self.opposed()
            || (keeps_value && news)
            || self.new.shared.iter().any(former);
        about_it && !elsewhere && (change == Novelty::Stated || differs)
    }

    fn overlaps(&self) -> bool {
        let (old, new) = (self.old.coverage(), self.new.coverage());
        let needed = if self.both(|side| side.has_own_topic()) { 0.7 } else { 0.55 };
        (self.shared() >= 3 || (self.shared() == 2 && old.min(new) >= 0.6 && old.max(new) == 1.0))
            && old.max(new) >= needed
            && old.min(new) >= 0.3
            && !self.both(|side| side.owns(WordKind::Number))
            && !self.both(|side| side.owns(WordKind::Name) && side.coverage() < 0.6)
    }
}

#[cfg(test)]
mod tests {
    use super::Relation::*;
    use super::*;

    fn judge(old: &str, new: &str) -> Option<Relation> {
        conflict(&Text::new(old, old), &Text::new(new, new))
    }

    #[test]
    fn another_number_name_or_polarity_contradicts() {
        for (old, new) in [
            ("staging listens on 8081", "staging listens on 8082"),
            ("cache the token", "never cache the token"),
            ("Use Postgres for the job queue", "Use Redis for the job queue"),
            ("Indent with tabs", "Indent with spaces"),
            ("Use tabs, not spaces", "Use spaces, not tabs"),
            ("The offset is 1", "The offset is -1"),
        ] {
            assert_eq!(judge(old, new), Some(Contradiction), "{new}");
        }
    }

    #[test]
    fn another_subject_is_no_conflict() {
        for (old, new) in [
            ("staging listens on 8081", "production listens on 8082"),
            ("cache the token", "staging listens on 8081"),
            ("Use Redis for sessions", "Use Postgres for invoices"),
            ("The mailer retries 3 times", "The importer retries 5 times"),
            ("", ""),
        ] {
            assert_eq!(judge(old, new), None, "{new}");
        }
    }

    #[test]
    fn a_change_supersedes_what_it_leaves_and_not_what_it_adopts() {
        let change = "We moved the job queue from Redis to Postgres";
        assert_eq!(judge("The job queue is in Redis", change), Some(Supersession));
        assert_eq!(judge("The job queue is in Postgres", change), Some(Overlap));
        assert_eq!(judge(change, change), Some(Overlap));
    }

    #[test]
    fn a_detail_deep_in_a_long_note_can_contradict() {
        let filler: String = (0..80).map(|n| format!("Step s{n} feeds stage t{n}. ")).collect();
        let note =
            |days| Text::new("Backups", &format!("{filler}Snapshots expire in {days} days."));
        assert_eq!(conflict(&note(7), &note(30)), Some(Contradiction));
        assert_eq!(conflict(&note(7), &note(7)), Some(Overlap));
    }

    #[test]
    fn long_notes_that_share_a_few_words_do_not_conflict() {
        let note = |title, word: &str| {
            let filler: String = (0..80).map(|n| format!("{word}{n} feeds {word}x{n}. ")).collect();
            Text::new(title, &format!("{filler}The fix took {} hours.", word.len()))
        };
        assert_eq!(conflict(&note("Cache warm-up", "cache"), &note("Mail bounces", "mail")), None);
    }

    #[test]
    fn kinds_are_written_in_lower_case() {
        assert_eq!(serde_json::to_string(&Supersession).unwrap(), "\"supersession\"");
    }
}
