//! The phrases that mark a lasting statement, and those that unmark one, as `words::phrase` reads
//! them. Contractions are spelled out.

/// Openings that add nothing.
pub const FILLER: &[&str] = &[
    "ok|okay|oh|also|and|but|so|btw|fyi|please|actually|well|right|alright|hey|hi|hello|yes|yeah|anyway|ah|plus|thanks|finally|honestly|personally|fwiw|lastly|ugh",
    "by the way",
    "for context|background",
    "just? so you know",
    "one more|other|last thing",
    "a? bit? about me",
];

/// Requests to keep what follows, which is then the whole statement.
pub const REMEMBER: &[&str] = &[
    "i want|need you to remember that|this?",
    "i would like you to remember that|this?",
    "remember|memorize|memorise|note this|that? for the? next|later|future time|sessions|reference? that?",
    "remember|memorize|memorise that|this?",
    "do not forget that|this?",
    "never forget that?",
    "make|take a? note that",
    "make|take a note",
    "note to self",
    "note|write|jot this|that|it? down that?",
    "save|add|store|put|commit|keep|record this|that|it? to|in|into your? memory|notes that?",
    "save|store|keep|record this|that for the? later|future|next time|reference|sessions?",
    "for future reference|sessions",
    "for next time",
    "for the record",
    "keep|bear this|that? in mind for the? future|later|next time|sessions? that?",
    "something|worth to? remember|remembering that?",
];

/// Requests that are as often about the moment, so what follows must sound like a standing fact.
pub const MIND: &[&str] = &["keep|bear in mind that?"];

/// What follows "remember" when it recalls the past or sets an errand.
pub const NOT_A_FACT: &str = "to when what how where why who which if whether me about of in";

pub const PERSON: &[&str] = &[
    "my first|full|preferred? name is _",
    "my pronouns are",
    "my long|overall|career|personal term? goal|aim|ambition is",
    "my main? goal|aim this|for the|this? year|quarter|month|project",
    "my main? goal|aim is to ship|launch|become|learn|build|release|publish|grow|land|finish",
    "my main? goal|aim is * by|before|within|year|quarter",
    "i am trying|hoping|aiming|planning|working|studying to|towards become|becoming|learn",
    "i am hoping|aiming|planning to launch",
    "i want to become",
    "i am not a native",
    "my role|job|title|timezone|background|stack|employer|specialty|speciality is",
    "my time zone is",
    "my day|tech|usual|main|job job|stack|language|editor|title is",
    "my native|first|second|mother language|tongue is",
    "_ is not? my native|first|second|mother language|tongue",
    "i go by",
    "i mostly|mainly|usually|only? work at|for|as|remotely|part|from|nights|weekends",
    "i mostly|mainly|usually? work on|in|with the|a|our * team|group|squad|department",
    "i mostly|mainly|usually work|write|code|program|develop",
    "i live in",
    "i am based|located|living in",
    "i am in|on * timezone|zone|team|utc|cet|est|pst|ist|gmt|jst",
    "i am the|a|an _? _? _? engineer|developer|dev|programmer|designer|scientist|student|manager|lead|founder|cofounder|cto|ceo|architect|researcher|analyst|maintainer|beginner|freelancer|contractor|consultant|teacher|intern|sre|dba|admin|newbie|speaker|hobbyist|owner|professor|writer",
    "i am colour|color blind",
    "i am colourblind|colorblind|dyslexic|blind|deaf|autistic",
    "i am pretty|fairly|very|still|quite|completely|totally|brand? new to",
    "i am still|currently learning|studying",
    "i have dyslexia|adhd|rsi",
    "i have * years of? experience",
    "i have been _ * for _? _? years|decade|decades",
    "i have never used|written|touched|worked",
    "i use a screen reader",
    "i lead|manage|maintain|own|run the|a|an|our * team|company|startup|agency|service|library|platform",
    "i come from a|an * background",
];

/// What people say of their work when they introduce themselves. Alone it is about the moment.
pub const INTRODUCTION: &[&str] =
    &["i|we am|are currently? building|making|writing|developing|using|working", "i|we use"];

/// Followed by a name, which must have a capital.
pub const NAMED: &[&str] = &["you? can? just? call me", "i am"];

pub const DECISION: &[&str] = &[
    "we|i have? all|finally|just|now|already? decided|settled|standardized|standardised|opted",
    "we have? all|finally|just? agreed|chose|chosen|picked|adopted|committed|voted",
    "i have? chose|chosen|picked _ * because|over|as",
    "the? team has? decided|agreed|chose|chosen|picked|settled|voted",
    "it is|was|has been? decided|settled|agreed",
    "the|our|my? final? decision is|was|made",
    "i have? made up my mind",
    "we have? made the|a decision|call",
    "we are|will be? officially? going|go|sticking|stick|staying|stay with",
    "we went with",
    "we are|will be? standardizing|standardising|standardize|standardise|adopting|deprecating|retiring|dropping|ditching",
    "we are|will|have? be? switching|moving|migrating|switch|migrate|switched|migrated * from|to|off",
    "we will not? use|keep|support|store|host|deploy * because|instead|since|going|from|across|all|everywhere",
    "we are not going to support|use|adopt",
    "let us go|stick with * because|since|across|everywhere|whole|project|good",
    "let us go|stick with * final|decided|settled",
    "final call|answer",
    "we are not|no longer? supporting",
    "after * we decided|settled|chose|agreed|picked",
    "let us standardize|standardise|settle on",
    "_ _? won over|out",
];

pub const LESSON: &[&str] = &[
    "as? it? turns|turned out that?",
    "the? real|actual|underlying? root cause * was|is|turned",
    "the real|actual|underlying? mistake|culprit|cause|catch|gotcha|trick|takeaway|lesson was|is",
    "the real|actual|underlying? problem|bug|issue|fix was",
    "our|my mistake was",
    "we|i have? just? learned|learnt|discovered",
    "we|i just? found|figured out that|why",
    "lesson|lessons learned|learnt",
    "til that?",
    "watch out",
    "beware that",
    "figured it out _ _",
    "the outage|incident|crash|leak|regression|slowdown happened|occurred|came because|from",
    "the _ _? _? only? breaks|fails|broke|failed|crashed|hung only? on|in|when * because",
    "we|i got bitten|burned|burnt|bit",
    "the reason * was|failed|broke * that|because",
    "* bit|burned|bitten us",
    "* was|were caused by",
];

/// Openings of a lesson that are no part of it.
pub const LESSON_LEAD: &[&str] = &[
    "as? it? turns|turned out that?",
    "lesson|lessons learned|learnt",
    "watch out",
    "til that?",
    "figured it out",
];

/// One-word labels before a colon.
pub const DECISION_LABELS: &str = "decision decided";
pub const LESSON_LABELS: &str = "lesson gotcha takeaway pitfall";
pub const PREFERENCE_LABELS: &str = "preference rule convention";

pub const PREFERENCE: &[&str] = &[
    "i|we really|generally|usually|always|much|strongly|do? prefer",
    "my preference is",
    "i|we always|never use|want|write|put|run|commit|push|merge|keep|store|deploy|allow|like|squash|name|ship|need",
    "i really? like|love my|all",
    "i want my|all * to? be? always|never|every|short|small|concise|documented",
    "i really? like|hate it when",
    "i really? hate|dislike _",
    "i can not stand",
    "i am not a fan of",
    "you? should|must? always|never _ _",
    "do not ever",
    "prefer * over|to",
    "from now|here on",
    "going forward",
    "in the? future",
    "as a general? rule",
    "whenever|every|any|each time? you add|change|write|edit|touch|create|make|commit|finish|modify|update|open|push|fix|need|rename|remove|delete|give|show|suggest",
    "i like|love * better|more than",
    "i like * over",
    "i do not like * in _ _? names|messages|code|comments|docs|tests",
    "in this|our|my codebase|repo|repository|project|team we",
    "no * ever",
    "our|the|my team|house? convention|rule|policy|style is",
];

/// Openings of a wish, which is a preference if it is also said to last.
pub const WISH: &[&str] = &[
    "i would? rather|like|want|prefer",
    "i do not like|want|need",
    "do not",
    "use|keep|stop|avoid|write|put|prefer|answer|reply|respond|ask|no|default|be|give|stick|run",
    "we use|do|follow",
];

pub const LASTING: &[&str] = &[
    "in general",
    "as a rule",
    "from now on",
    "going forward",
    "in the? future",
    "every time",
    "at all times",
    "i always|never",
];

/// Where a wish holds. That makes it last, unless it opens with one of [`ERRANDS`].
pub const EVERYWHERE: &[&str] = &[
    "in|for all|every _? docs|code|files|commits|answers|replies|messages|projects",
    "in this|our|my|any|every|all codebase|repo|repos|repository|projects",
];

/// Verbs that are done once, wherever they are done.
pub const ERRANDS: &str = "run put give";

/// Opens a later clause of a bug report: "My role is undefined after login, debug it."
pub const REPAIR: &[&str] = &[
    "please? fix|debug|find|investigate|diagnose|retry",
    "please? try again",
    "please? look into",
];

/// Marks of a bug report.
pub const TROUBLE: &[&str] = &[
    "but it|that|they|nothing crashes|crashed|fails|failed|hangs|breaks|broke|errors|happens",
    "but it? should be",
    "is undefined|null|nan|blank",
    "a|some failing|broken|flaky",
    "somewhere",
];

/// Marks of a standing fact.
pub const HABITUAL: &[&str] = &["always|never|every|only|whenever|must|requires|needs|limited"];

/// Marks of the moment.
pub const MOMENT: &[&str] = &[
    "for now|today",
    "right now",
    "for the moment",
    "this time|once|one|session|task|pr|run|case",
];

/// Marks of doubt, and of someone else's words.
pub const UNSURE: &[&str] = &[
    "maybe|perhaps|might|probably|possibly|temporarily|yesterday|yet|tonight|apparently",
    "i think|guess|suspect|wonder|bet",
    "not sure",
    "and see",
    "never mind",
    "says|said|wrote|claims|writes|suggests|suggested",
];

/// Words that point at something in the conversation, which a later reader cannot see.
pub const POINTING: &[&str] = &[
    "this|these|those file|files|function|test|tests|line|lines|method|loop|variable|error|bug|change|version|approach|branch|commit|way|part|helper|class|component|block",
    "the|your first|second|third|other|last|previous|latter|former one|option|version|approach|suggestion|idea",
    "prefer|like|want|with|on|chose|picked the _ one",
    "option|approach a|b|c|1|2|3",
    "i was|am wrong|mistaken",
    "you were|are right",
    "my fault|bad|end",
    "a typo",
];
