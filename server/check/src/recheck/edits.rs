//! What was edited since an outcome was made.

use std::ops::Range;

use crate::prelude::*;

/// An outcome that edits have made stale, with the last snapshot in which it held.
#[derive(Clone)]
pub(crate) struct Overtaken {
    pub outcome: Arc<Outcome>,
    pub workspace: Arc<Workspace>,
}

/// From the first byte in which two versions of a file differ to the last, in each.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub before: Span,
    pub after: Span,
}

impl Edit {
    pub fn between(before: &Workspace, after: &Workspace, file: FileId) -> Option<Edit> {
        let text = |workspace: &Workspace| {
            // A link has no text of its own. If its target's were kept under its name, no change would renew it.
            let is_link = workspace.resolve(&path_of(file)) != file;
            if is_link { Str::new() } else { workspace.source(file).map(|it| it.text.clone()).unwrap_or_default() }
        };
        let (before, after) = (text(before), text(after));
        if before == after {
            return None;
        }
        let (start, same_end) = tfeach_syntax::shared_ends(&before, &after);
        let differing = |text: &str| Span::new(file, start, text.len() - same_end);
        Some(Edit { before: differing(&before), after: differing(&after) })
    }

    pub fn reversed(self) -> Edit {
        Edit { before: self.after, after: self.before }
    }

    /// Where a span of the earlier text lies now. An end that was edited takes in the whole edit.
    pub fn moved(self, span: Span) -> Span {
        if span.file != self.before.file {
            return span;
        }
        let Range { start, end } = self.before.range();
        let moved = |offset: usize, if_edited: usize| match offset {
            _ if offset >= end && span.end as usize > start => offset - end + self.after.end as usize,
            _ if offset <= start => offset,
            _ => if_edited,
        };
        Span::new(span.file, moved(span.start as usize, start), moved(span.end as usize, self.after.end as usize))
    }

    /// The declarations of a module that the edit touches, and those that read one which is gone.
    pub fn declarations(self, old: &Module, new: &Module) -> Vec<Item> {
        let mut items = new.items_at(self.after);
        let kept: FxHashSet<Str> = items.iter().map(|item| new.address(*item)).collect();
        let gone = old.items_at(self.before).into_iter().filter(|item| !kept.contains(&old.address(*item)));
        let readers: FxHashSet<Str> = gone.flat_map(|item| old.users(item)).map(|user| old.address(*user)).collect();
        if !readers.is_empty() {
            items.extend(new.items().filter(|item| readers.contains(&new.address(*item))));
        }
        items
    }
}
