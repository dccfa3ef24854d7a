//! The readers of a block that has both `count` and `for_each`, which pick an instance by a key and a position.

use tfeach_eval::module::Target;
use tfeach_syntax::{Expr, ExprKind};

use super::{Context, nest};
use crate::edit::Edit;

/// Leaves each reader only its key, for a block that gets at most one instance for each entry.
pub(super) fn drop_positions(cx: &Context) -> Vec<Edit> {
    rewrite(cx, |key, position| position.is_zero().then(|| cx.code(key)))
}

/// Gives each reader the one index that `join` makes of its key and position.
pub(super) fn rewrite(cx: &Context, join: impl Fn(&Expr, &Expr) -> Option<String>) -> Vec<Edit> {
    let Some((module, item)) = nest::block_at(cx) else { return Vec::new() };
    let mut edits = Vec::new();
    nest::readers(&module, item, &mut |_, used| {
        if let Some((first, second)) = used.step.zip(used.next_step)
            && let (ExprKind::Index(outer), ExprKind::Index(inner)) = (&first.kind, &second.kind)
        {
            let is_position = matches!(outer.key.kind, ExprKind::Number(_))
                || matches!(Target::of(&outer.key), Some(Target::Count(_)));
            let index = if is_position { join(&inner.key, &outer.key) } else { join(&outer.key, &inner.key) };
            edits.extend(index.map(|it| Edit::replace(used.expr.span.at_end().to(second.span), format!("[{it}]"))));
        }
    });
    edits
}
