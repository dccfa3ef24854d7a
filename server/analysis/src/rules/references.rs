//! What stands around a reference, found from the text alone.

use tfeach_eval::module::Use;
use tfeach_syntax::{Block, Bound};

/// The `dynamic` blocks whose content holds the reference, innermost first.
pub(super) fn dynamics_around<'a>(used: &Use<'a, '_>) -> impl Iterator<Item = &'a Block> {
    used.nesting.iter().rev().skip(1).copied().filter(|block| block.kind.name == "dynamic")
}

/// Whether it is in a nested block that sets `for_each` as if it were `dynamic`, which is then the one mistake.
pub(super) fn is_in_plain_loop(used: &Use) -> bool {
    used.nesting.iter().any(|block| block.kind.name != "dynamic" && block.body.attribute("for_each").is_some())
}

/// Whether it is inside a call of one of these functions, at any depth.
pub(super) fn is_argument_of(used: &Use, functions: &[&str]) -> bool {
    let mut is_inside = false;
    used.attribute.value.walk_scoped(&Bound::NONE, &mut |part, _| {
        let is_around = part.span.contains(used.expr.span);
        is_inside |= is_around && part.as_call().is_some_and(|call| functions.contains(&call.name.name.as_str()));
        is_around
    });
    is_inside
}
