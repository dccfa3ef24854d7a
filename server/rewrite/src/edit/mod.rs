//! Changing text: what fixes and refactorings write, where they put it, and how it is laid out.
//!
//! Write plain, unindented text with `\n`. A [`Draft`] gives it the file's line ending and its layout.

pub(crate) mod documents;
mod draft;
pub mod names;
pub(crate) mod native;
pub mod place;
pub(crate) mod span_map;
pub(crate) mod template;
pub mod write;

use crate::prelude::*;
pub use draft::Draft;
pub use tfeach_eval::Feature;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn replace(span: Span, text: impl Into<String>) -> Edit {
        Edit { span, text: text.into() }
    }

    pub fn delete(span: Span) -> Edit {
        Edit::replace(span, "")
    }

    pub fn before(span: Span, text: impl Into<String>) -> Edit {
        Edit::replace(span.at_start(), text)
    }

    pub fn after(span: Span, text: impl Into<String>) -> Edit {
        Edit::replace(span.at_end(), text)
    }

    /// For an expression that may end in a heredoc, use [`write::wrap`].
    pub fn wrap(span: Span, open: impl Into<String>, close: impl Into<String>) -> [Edit; 2] {
        [Edit::before(span, open), Edit::after(span, close)]
    }
}

/// The text of one file after its edits. Returns nothing unless they are in order, apart and on its characters.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> Option<String> {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        let range = edit.span.range();
        text.get(range.clone())?;
        result.push_str(text.get(copied..range.start)?);
        result.push_str(&edit.text);
        copied = range.end;
    }
    Some(result + text.get(copied..)?)
}

/// The text of a span after those of the edits, in any order, that lie inside it.
pub(crate) fn apply_within(workspace: &Workspace, span: Span, edits: impl IntoIterator<Item = Edit>) -> Option<String> {
    let shifted = |at: Span| Span { start: at.start - span.start, end: at.end - span.start, ..at };
    let inside = edits.into_iter().filter(|edit| span.contains(edit.span));
    let mut edits: Vec<Edit> = inside.map(|edit| Edit { span: shifted(edit.span), ..edit }).collect();
    edits.sort_by_key(|edit| edit.span);
    apply(&workspace.text(span), &edits)
}
