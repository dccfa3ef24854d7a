//! A change in the making: edits applied in memory, in one step or several.

use std::cell::LazyCell;

use tfeach_syntax::format::Spacing;

use super::apply;
use super::span_map::{Edges, Hunk, SpanMap};
use crate::prelude::*;

pub struct Draft<'a> {
    pub before: &'a Analysis,
    pub cancel: &'a Cancel,
    after: Option<Analysis>,
    /// Each step's map, and its reverse. They are kept apart, since composing them blurs neighbouring edits.
    steps: Vec<(SpanMap, SpanMap)>,
    /// The text that the edits wrote, where it is now.
    written: Vec<Span>,
}

impl<'a> Draft<'a> {
    pub fn new(before: &'a Analysis, cancel: &'a Cancel) -> Draft<'a> {
        Draft { before, cancel, after: None, steps: Vec::new(), written: Vec::new() }
    }

    /// The workspace with the edits so far.
    pub fn after(&self) -> &Analysis {
        self.after.as_ref().unwrap_or(self.before)
    }

    /// Makes edits to [`Draft::after`], in any order, and lays them out. Insertions at one place keep their order.
    /// Returns nothing, and changes nothing, if they overlap or do not fit their files.
    pub fn apply(&mut self, mut edits: Vec<Edit>) -> Option<()> {
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|a, b| a == b && a.span.start < a.span.end);
        let (mut changes, mut spacing) = (Vec::new(), Vec::new());
        for edits in edits.chunk_by_mut(|a, b| a.span.file == b.span.file) {
            let source = self.after().workspace().source(edits[0].span.file).ok()?;
            edits.iter_mut().for_each(|edit| match_line_ending(&source, edit));
            let mut text = apply(&source.text, &*edits)?;
            if source.is_native() {
                let blanks = spacing_after_edit(source.id, &source.text, &text, &SpanMap::of(edits).reversed());
                text = apply(&text, &blanks)?;
                spacing.extend(blanks);
            }
            changes.push(Change::Text(source.path.to_path_buf(), text.into()));
        }
        self.after = Some(self.after().changed(&changes));
        let authored = SpanMap::of(&edits);
        let written: Vec<Span> = authored.hunks.iter().map(|hunk| hunk.new).collect();
        self.push_step(authored);
        self.written.extend(written);
        self.push_step(SpanMap::of(&spacing));
        Some(())
    }

    fn push_step(&mut self, step: SpanMap) {
        self.written.iter_mut().for_each(|span| *span = step.map(*span, Edges::Excluded));
        let back = step.reversed();
        self.steps.push((step, back));
    }

    /// Where a span of the original text is now, without what was inserted at its edges.
    pub fn forward(&self, span: Span) -> Span {
        self.steps.iter().fold(span, |span, (step, _)| step.map(span, Edges::Excluded))
    }

    /// The same with what was inserted at its edges, such as a call around it.
    pub fn forward_with_edges(&self, span: Span) -> Span {
        self.steps.iter().fold(span, |span, (step, _)| step.map(span, Edges::Included))
    }

    /// Where a span of the edited text came from.
    pub fn backward(&self, span: Span) -> Span {
        self.steps.iter().rev().fold(span, |span, (_, back)| back.map(span, Edges::Excluded))
    }

    /// Whether a span of the edited text starts in text that the edits wrote.
    pub fn wrote(&self, span: Span) -> bool {
        self.written.iter().any(|it| it.contains(span.at_start()) && span.start < it.end)
    }

    /// The text that the edits wrote, where it is now. A deletion leaves an empty span.
    pub fn written(&self) -> &[Span] {
        &self.written
    }

    /// The files that were edited.
    pub fn files(&self) -> Vec<FileId> {
        let mut files: Vec<FileId> = self.written.iter().map(|span| span.file).collect();
        files.sort();
        files.dedup();
        files
    }

    /// All steps as edits to the original text: minimal, apart, and in order of path and place.
    pub fn edits(&self) -> Vec<Edit> {
        let whole = self.steps.iter().fold(SpanMap::default(), |so_far, (step, _)| so_far.then(step));
        let mut edits: Vec<Edit> = whole.hunks.iter().filter_map(|hunk| self.trimmed(hunk)).collect();
        edits.sort_by_cached_key(|edit| (tfeach_eval::paths::path_of(edit.span.file), edit.span.start));
        edits
    }

    /// The hunk without the start and end that did not change.
    fn trimmed(&self, hunk: &Hunk) -> Option<Edit> {
        let (old, new) = (self.before.workspace().text(hunk.old), self.after().workspace().text(hunk.new));
        let (mut head, _) = tfeach_syntax::shared_ends(&old, &new);
        // No position in an editor lies between `\r` and `\n`.
        head -= usize::from(old[..head].ends_with('\r'));
        let (_, mut tail) = tfeach_syntax::shared_ends(&old[head..], &new[head..]);
        tail -= usize::from(old[..old.len() - tail].ends_with('\r') && old[old.len() - tail..].starts_with('\n'));
        let span = Span { start: hunk.old.start + head as u32, end: hunk.old.end - tail as u32, ..hunk.old };
        (old != new).then(|| Edit::replace(span, &new[head..new.len() - tail]))
    }
}

/// Gives the new text the ending of the line that it goes into. Text copied from the file has it already.
fn match_line_ending(source: &Source, edit: &mut Edit) {
    let (earlier, later) = source.text.split_at_checked(edit.span.start as usize).unwrap_or_default();
    let line_end = later.find('\n').map(|length| earlier.len() + length).or_else(|| earlier.rfind('\n'));
    if line_end.is_some_and(|at| source.text[..at].ends_with('\r')) {
        edit.text = edit.text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
}

/// The edits that lay out `new`, which was made from `old`. `back` leads from the one to the other.
///
/// Every gap gets its width, except those that were irregular already: they are the author's. So a formatted file
/// stays formatted, and in any other file only the new text and what lines up with it moves.
fn spacing_after_edit(file: FileId, old: &str, new: &str, back: &SpanMap) -> Vec<Edit> {
    let (before, after) = (Spacing::of(old), Spacing::of(new));
    let unit = before.indent_unit();
    let irregular = LazyCell::new(|| before.corrections(unit).map(|(gap, _)| (gap.start, gap.end)).collect::<Vec<_>>());
    let mut edits = Vec::new();
    for (gap, blanks) in after.corrections(unit) {
        let span = Span::new(file, gap.start, gap.end);
        let old_gap = back.map(span, Edges::Excluded).range();
        let is_authors =
            irregular.binary_search(&(old_gap.start, old_gap.end)).is_ok() && old.get(old_gap) == new.get(gap);
        if !is_authors || back.surrounds(span) {
            edits.push(Edit::replace(span, blanks));
        }
    }
    edits
}
