//! The blocks of markdown, as `pulldown-cmark` finds them. Nothing else tracks fences.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag};

/// What the parser finds in `markdown`, each with its bytes.
pub fn events(markdown: &str) -> OffsetIter<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES).into_offset_iter()
}

pub struct Line<'a> {
    /// Without its line break.
    pub text: &'a str,
    /// With its line break.
    pub span: Range<usize>,
    /// Whether it is a code fence, or lies between two.
    pub is_fenced: bool,
}

pub fn lines(markdown: &str) -> impl Iterator<Item = Line<'_>> {
    lines_of(markdown, false)
}

/// [`lines`] for a text that may be a program, all of which is as if it were fenced.
pub fn lines_of(markdown: &str, is_code: bool) -> impl Iterator<Item = Line<'_>> {
    let fenced = if is_code { Vec::from_iter(Some(0..markdown.len())) } else { fenced(markdown) };
    let mut fenced = fenced.into_iter().peekable();
    let mut at = 0;
    markdown.split_inclusive('\n').map(move |line| {
        let span = at..at + line.len();
        at = span.end;
        while fenced.next_if(|block| block.end <= span.start).is_some() {}
        let is_fenced = fenced.peek().is_some_and(|block| block.start < span.end);
        Line { text: line.trim_end_matches(['\r', '\n']), span, is_fenced }
    })
}

fn fenced(markdown: &str) -> Vec<Range<usize>> {
    // Most notes have no fence, and indexing them should not cost a second parse.
    let has = |mark: &str| memchr::memmem::find(markdown.as_bytes(), mark.as_bytes()).is_some();
    if !has("```") && !has("~~~") {
        return Vec::new();
    }
    let is_fence =
        |event: &Event| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    events(markdown).filter(|(event, _)| is_fence(event)).map(|(_, span)| span).collect()
}
