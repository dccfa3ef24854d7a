//! What an optimistic run does differently. Its values show what elements may look like, and prove nothing.

use tfeach_syntax::Span;
use tfeach_values::{Cause, Kind, Reason, Value, access, shape};

use super::Frame;

impl Frame<'_> {
    /// Drops the alternatives that say nothing of their attributes or elements, as long as another does.
    pub(super) fn keep_telling(&self, alternatives: &mut Vec<Value>) {
        if self.run.optimistic && alternatives.iter().any(|it| it.kind().is_collection() && is_telling(it)) {
            alternatives.retain(is_telling);
        }
    }

    /// A conditional's result with the attributes of both branches, which conversion to one type would lose.
    pub(super) fn either_branch(&self, condition: &Value, then: &Value, otherwise: &Value) -> Option<Value> {
        let chosen = condition.as_bool().map(|truth| if truth { then } else { otherwise });
        if !self.run.optimistic || chosen.is_some_and(is_telling) {
            return None;
        }
        let branches = [then, otherwise].into_iter().filter(|it| it.kind().is_collection() && is_telling(it));
        let joined = shape::join(branches, &Cause::new(Reason::Varies, "", Span::NONE))?;
        Some(joined.marked(condition.marks() | then.marks() | otherwise.marks()))
    }
}

fn is_telling(value: &Value) -> bool {
    match value.kind() {
        _ if value.is_null() => false,
        Kind::Any => false,
        Kind::Mapping if !access::names(value).is_empty() => true,
        kind if kind.is_collection() && value.is_known() => value.parts().any(is_telling),
        kind if kind.is_collection() => is_telling(&shape::element(value)),
        _ => true,
    }
}
