//! Every property that means something to us, declared once, with what search, `consolidate` and
//! `sync` do with it. Any other key is the user's, and has the policy [`PLAIN`].

#[derive(Clone, Copy)]
pub struct Policy {
    /// Whether its value is searched as text. Title, aliases, tags and date have a weight of their own.
    pub is_searched: bool,
    pub merging: Merging,
    pub syncing: Syncing,
    /// Whether it means the same in every note, so that a profile cannot use it for a fact.
    pub is_reserved: bool,
}

/// What becomes of a member's value when `consolidate` merges notes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merging {
    /// The merged note takes the anchor's, and quotes any other above that member's text.
    Inherited,
    /// The same, but no other is quoted: it would say nothing to a reader.
    InheritedQuietly,
    /// It tells of that member alone. The merged note gets a value of its own, or none.
    MembersOwn,
}

/// What `sync` does when both sides have changed it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syncing {
    /// Two lists are united, and any other two values are a conflict.
    MustAgree,
    /// It is a list even where it is written as one text.
    Unite,
    EarliestTime,
    LatestTime,
    /// Adding up both sides would count twice when a killed sync merges again.
    LowestNumber,
    HighestNumber,
}

const PLAIN: Policy = Policy {
    is_searched: true,
    merging: Merging::Inherited,
    syncing: Syncing::MustAgree,
    is_reserved: false,
};

impl Policy {
    const fn unsearched(self) -> Self {
        Self { is_searched: false, ..self }
    }

    const fn members_own(self) -> Self {
        Self { merging: Merging::MembersOwn, ..self }
    }

    const fn quiet(self) -> Self {
        Self { merging: Merging::InheritedQuietly, ..self }
    }

    const fn sync(self, syncing: Syncing) -> Self {
        Self { syncing, ..self }
    }

    const fn reserved(self) -> Self {
        Self { is_reserved: true, ..self }
    }
}

/// Gives each key a constant for its name, and a row in [`policy`].
macro_rules! keys {
    ($($(#[$doc:meta])* $constant:ident = $name:literal, $policy:expr;)*) => {
        $($(#[$doc])* pub const $constant: &str = $name;)*

        fn declared(key: &str) -> Option<Policy> {
            use Syncing::{EarliestTime, HighestNumber, LatestTime, LowestNumber, Unite};
            match key {
                $($constant => Some($policy),)*
                _ => None,
            }
        }
    };
}

keys! {
    // Obsidian's own.
    TITLE = "title", PLAIN.unsearched().members_own().reserved();
    TAGS = "tags", PLAIN.unsearched().members_own().sync(Unite).reserved();
    ALIASES = "aliases", PLAIN.unsearched().members_own().sync(Unite).reserved();
    CSS_CLASSES = "cssclasses", PLAIN.unsearched().sync(Unite).reserved();
    /// Slips for `tags` and `aliases`, which `lint` reports.
    TAG = "tag", PLAIN.reserved();
    ALIAS = "alias", PLAIN.reserved();

    // Of any note.
    TYPE = "type", PLAIN.members_own().reserved();
    CREATED_AT = "created_at", PLAIN.unsearched().members_own().sync(EarliestTime).reserved();
    UPDATED_AT = "updated_at", PLAIN.unsearched().members_own().sync(LatestTime).reserved();
    PROJECT = "project", PLAIN.unsearched().members_own().reserved();
    SESSION = "session", PLAIN.unsearched().members_own().reserved();
    AGENT = "agent", PLAIN.members_own().reserved();
    /// Whether a hook wrote it.
    AUTO = "auto", PLAIN.members_own().reserved();
    /// Orders the notes that were written within one second.
    SEQUENCE = "sequence", PLAIN.members_own();
    DESCRIPTION = "description", PLAIN;
    ENTITY = "entity", PLAIN.members_own();
    CONFIDENCE = "confidence", PLAIN;
    FILES = "files", PLAIN.members_own();
    FINGERPRINTS = "fingerprints", PLAIN.members_own();
    /// What it is about in those files.
    LANDMARKS = "file_landmarks", PLAIN.unsearched().members_own();

    // What decides a note's standing.
    PRIORITY = "priority", PLAIN.members_own().reserved();
    TTL = "ttl", PLAIN.members_own().reserved();
    EXPIRES_AT = "expires_at", PLAIN.members_own().sync(LatestTime).reserved();
    SUPERSEDES = "supersedes", PLAIN.quiet();
    SUPERSEDED_BY = "superseded_by", PLAIN.reserved();
    FEEDBACK = "feedback", PLAIN.members_own();
    FEEDBACK_SCORE = "feedback_score", PLAIN.members_own().sync(LowestNumber);
    VERIFICATIONS = "verifications", PLAIN.members_own().sync(HighestNumber);
    REINFORCED_AT = "reinforced_at", PLAIN.members_own().sync(LatestTime);
    STRENGTH = "strength", PLAIN.quiet();
    DECAY = "decay", PLAIN.quiet();
    SALIENCE = "salience", PLAIN.quiet();

    // Of a merge.
    HISTORY = "history", PLAIN.members_own();
    MERGED_INTO = "merged_into", PLAIN;
    /// The notes whose links were redirected, so that `restore` can take them back.
    WAS_LINKED_FROM = "was_linked_from", PLAIN;

    // Of plans, checkpoints and threads.
    PLAN = "plan", PLAIN;
    STATUS = "status", PLAIN;
    BRANCH = "branch", PLAIN;
    THREAD = "thread", PLAIN;
    SLUG = "slug", PLAIN;
    TOPIC = "topic", PLAIN;
    TIER = "tier", PLAIN;
    SESSIONS = "sessions", PLAIN;
    LAST_ACTIVE = "last_active", PLAIN.sync(LatestTime);

    // Of preferences, and of facts about a person.
    ENTRIES = "entries", PLAIN;
    FIRST_SEEN = "first_seen", PLAIN;
    LAST_REINFORCED = "last_reinforced", PLAIN.sync(LatestTime);
    TIMES_SAID = "times_said", PLAIN.sync(HighestNumber);
    PERSONA = "persona", PLAIN;
    KIND = "kind", PLAIN;
    IMPORTANCE = "importance", PLAIN;

    // Of conversations, and of the notes that are distilled from them.
    /// How far the host's transcript has been read.
    READ_TO = "read_to", PLAIN.unsearched();
    /// The last turn that the model command has read.
    DISTILLED_TO = "distilled_to", PLAIN.unsearched().sync(HighestNumber);
    /// Whether the model command wrote it from a conversation.
    DISTILLED = "distilled", PLAIN.unsearched().members_own();

    // Of sources, and of the pages that are written from them.
    /// The raw files behind a page, from the project's folder.
    SOURCES = "sources", PLAIN.sync(Unite);
    /// The originals behind a page that its citations do not pin down.
    SOURCE_FILES = "source_files", PLAIN.unsearched().sync(Unite);
    /// The raw files and the originals that a source's current version has replaced.
    EARLIER_SOURCES = "earlier_sources", PLAIN.unsearched();
    /// A source's path or URL.
    ORIGIN = "origin", PLAIN;
    /// The hash of the text that was ingested.
    SOURCE_HASH = "source_hash", PLAIN;
    /// Stands for the text that an ingest or a session's end wrote, to tell whether it is still untouched.
    TEXT_HASH = "text_hash", PLAIN;

    // Other tools' keys, which are only read.
    CREATED = "created", PLAIN.sync(EarliestTime);
    DATE = "date", PLAIN;
    UPDATED = "updated", PLAIN.sync(LatestTime);
    MODIFIED = "modified", PLAIN.sync(LatestTime);
    /// With `description`, the title of one of Claude Code's memory files.
    NAME = "name", PLAIN;
    CONTENT_HASH = "content_hash", PLAIN.unsearched();
    EXCALIDRAW = "excalidraw-plugin", PLAIN;
}

/// The policy of any key, in any case.
pub fn policy(key: &str) -> Policy {
    let key = crate::text::fold_case(key);
    // Such a time records an event. Two different `due` dates are a real disagreement.
    let is_event = key.ends_with("_at") || key.starts_with("last_");
    declared(&key).unwrap_or(if is_event { PLAIN.sync(Syncing::LatestTime) } else { PLAIN })
}
