//! A value or a call fails at its first wrong part, and hides any others. A fix has to mend those too before its
//! finding goes.

use super::budget::Budget;
use crate::engine::{candidates, first_fixes};
use crate::prelude::*;

/// The file is parsed again for each further part, so a large one gets fewer.
const MOST_PARTS: usize = 200;
const MOST_BYTES_PARSED: usize = 5_000_000;

/// Whether `next`, a finding of the edited text, is `target` over again with another part at fault, for which some
/// candidate leaves the edits so far alone.
pub(crate) fn may_go_further(draft: &Draft, target: &Finding, next: &Finding) -> bool {
    let is_apart = |it: Candidate| it.edited_spans(draft.after()).is_some_and(|spans| is_elsewhere(draft, spans));
    target.is_failure
        && target.rule == next.rule
        && draft.forward(target.site) == next.site
        && target.title() != next.title()
        && candidates(draft.after(), next, draft.cancel).any(is_apart)
}

pub(crate) fn most_parts(draft: &Draft, target: &Finding) -> usize {
    let bytes = draft.before.workspace().source(target.site.file).map_or(0, |source| source.text.len());
    MOST_PARTS.min(MOST_BYTES_PARSED / bytes.max(1))
}

/// The repair that `model` makes, for the part that `next` is about.
pub(crate) fn likewise(draft: &Draft, model: &Candidate, next: &Finding) -> Option<Fix> {
    let context = Context::new(draft.after(), next, draft.cancel)?;
    let is_alike =
        |it: &Candidate| it.action.is_worded_like(&model.action) && it.effect.title("") == model.effect.title("");
    let alike = model.fixer?.candidates(&context).into_iter().filter(is_alike);
    alike
        .filter_map(|it| it.into_plain_fix(draft.after()))
        .find(|fix| is_elsewhere(draft, fix.edits.iter().map(|it| it.span)))
}

/// The preferred fix of a part that is wrong in another way. Both must stay inside the failing code: a change to a
/// type can move the fault to a part that was right.
pub(crate) fn otherwise(draft: &Draft, next: &Finding, budget: &Budget) -> Option<Fix> {
    if !draft.written().iter().all(|span| next.site.contains(*span)) {
        return None;
    }
    let is_apt = |fix: &Fix| {
        is_elsewhere(draft, fix.edits.iter().map(|it| it.span))
            && fix.edits.iter().all(|it| next.site.contains(it.span))
    };
    first_fixes(draft.after(), next, 1, budget, draft.cancel).pop().filter(is_apt)
}

/// A second edit to the same code would only make up for the first.
fn is_elsewhere(draft: &Draft, edited: impl IntoIterator<Item = Span>) -> bool {
    edited.into_iter().all(|span| draft.written().iter().all(|written| !written.touches(span)))
}

/// Tells the user that the fix edits more than its title says.
pub(crate) fn action(first: &Message, alike: usize, other: Option<&str>) -> Message {
    let alike = match alike {
        0 => String::new(),
        1 => ", and likewise in 1 more place".into(),
        count => format!(", and likewise in {count} more places"),
    };
    message!("{first}{alike}{}", other.map(|title| format!("; {title}")).unwrap_or_default())
}
