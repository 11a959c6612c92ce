//! Merging any texts.

use proptest::prelude::*;

use super::line_merge::Overlap;
use super::portrait::Portrait;
use super::{additions, late_edit, note_merge};
use crate::text::line_ends::unix;
use crate::text::tests::{odd_text, seeded};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_three_texts_merge_or_conflict(base in odd_text(), ours in odd_text(), theirs in odd_text()) {
        let [ours, theirs] = [format!("{ours}{base}"), format!("{base}{theirs}")];
        for overlap in [Overlap::Never, Overlap::Possible] {
            note_merge::note(Some(base.as_bytes()), ours.as_bytes(), theirs.as_bytes(), overlap);
            late_edit::carry(&unix(&ours), [&unix(&base), &unix(&theirs)], "T", overlap);
        }
        let portrait = Portrait::of(base.as_bytes());
        prop_assert_eq!(portrait.likeness(&portrait), 1000);
    }

    #[test]
    fn two_additions_keep_every_line_but_links(first in odd_text(), second in odd_text()) {
        let texts = [first, second].map(|text| format!("{}\n", unix(&text)));
        let [first, second] = texts.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let said = |mut lines: Vec<&str>| {
            let is_list = |line: &str| ["## Related", "## Sources"].contains(&line.trim_end());
            lines.retain(|line| !additions::is_blank(line) && !additions::is_link(line) && !is_list(line));
            lines.sort_unstable();
            lines.concat()
        };
        prop_assert_eq!(said(additions::joined(&first, &second)), said([first, second].concat()));
    }
}
