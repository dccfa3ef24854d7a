//! Where text went when edits were made.

use crate::prelude::*;

/// A piece of text that was replaced, and its replacement.
#[derive(Clone, Copy)]
pub(super) struct Hunk {
    pub old: Span,
    pub new: Span,
}

/// Whether text that was written at the edge of a span joins it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edges {
    Excluded,
    Included,
}

/// Hunks in order of file and place.
#[derive(Default)]
pub(super) struct SpanMap {
    pub hunks: Vec<Hunk>,
}

impl SpanMap {
    /// The edits are in order and apart.
    pub fn of(edits: &[Edit]) -> SpanMap {
        let mut map = SpanMap::default();
        for Edit { span, text } in edits {
            let start = shifted(map.hunks.last(), span.at_start()) as usize;
            map.hunks.push(Hunk { old: *span, new: Span::new(span.file, start, start + text.len()) });
        }
        map
    }

    pub fn reversed(&self) -> SpanMap {
        SpanMap { hunks: self.hunks.iter().map(|hunk| Hunk { old: hunk.new, new: hunk.old }).collect() }
    }

    /// An end of the span that lies in replaced text moves out to the end of the replacement.
    pub fn map(&self, span: Span, edges: Edges) -> Span {
        let hunks = &self.hunks[self.hunks.partition_point(|hunk| hunk.old.file < span.file)..];
        let hunks = &hunks[..hunks.partition_point(|hunk| hunk.old.file == span.file)];
        let is_wide = edges == Edges::Included;
        let passed = hunks.partition_point(|it| it.old.end < span.start || it.old.end == span.start && !is_wide);
        let start = match hunks.get(passed) {
            Some(hunk) if hunk.old.start <= span.start => hunk.new.start,
            _ => shifted(hunks[..passed].last(), span.at_start()),
        };
        let entered = hunks.partition_point(|it| it.old.start < span.end || it.old.start == span.end && is_wide);
        let end = match hunks[..entered].last() {
            Some(hunk) if span.end <= hunk.old.end => hunk.new.end,
            last => shifted(last, span.at_end()),
        };
        Span { file: span.file, start, end: end.max(start) }
    }

    /// Whether replaced text goes on at both sides of the span.
    pub fn surrounds(&self, span: Span) -> bool {
        let earlier = self.hunks.partition_point(|hunk| hunk.old.at_start() < span.at_start());
        self.hunks[..earlier].last().is_some_and(|hunk| hunk.old.file == span.file && span.end < hunk.old.end)
    }

    /// One map for this change and then the next. Hunks that meet become one.
    pub fn then(&self, next: &SpanMap) -> SpanMap {
        let mut between: Vec<Span> = self.hunks.iter().map(|it| it.new).collect();
        between.extend(next.hunks.iter().map(|it| it.old));
        join_touching(&mut between);
        let back = self.reversed();
        let hunk = |span| Hunk { old: back.map(span, Edges::Included), new: next.map(span, Edges::Included) };
        SpanMap { hunks: between.into_iter().map(hunk).collect() }
    }
}

/// Where a place went, given the last hunk before it.
fn shifted(last: Option<&Hunk>, place: Span) -> u32 {
    match last {
        Some(hunk) if hunk.old.file == place.file => hunk.new.end + place.start.saturating_sub(hunk.old.end),
        _ => place.start,
    }
}

/// Sorts the spans, and makes one of those that meet.
pub(crate) fn join_touching(spans: &mut Vec<Span>) {
    spans.sort();
    spans.dedup_by(|later, kept| {
        let joins = kept.touches(*later);
        if joins {
            kept.end = kept.end.max(later.end);
        }
        joins
    });
}
