//! What the rules about blocks that `count` through a list share.

use tfeach_eval::Source;
use tfeach_syntax::{Block, Expr, ExprKind};

pub(super) fn is_count_index(expr: &Expr) -> bool {
    expr.as_attr().is_some_and(|attr| attr.name.name == "index" && attr.base.as_name().is_some_and(|it| it == "count"))
}

/// The list whose length is the block's `count`, and whose elements its body reads by `count.index`.
pub(super) fn counted_list<'a>(block: &'a Block, source: &Source) -> Option<&'a Expr> {
    let mut measured = Vec::new();
    block
        .body
        .value("count")?
        .walk(&mut |expr| measured.extend(expr.as_call_of("length").and_then(|it| it.args.first())));
    measured.first()?;
    let mut found = None;
    block.body.values(&mut |value| {
        value.walk(&mut |expr| {
            let (list, index) = match (&expr.kind, expr.as_call_of("element").map(|call| call.args.as_slice())) {
                (ExprKind::Index(it), _) => (&it.base, &it.key),
                (_, Some([list, index])) => (list, index),
                _ => return,
            };
            let is_same = |it: &&Expr| is_count_index(index) && source.slice(it.span) == source.slice(list.span);
            found = found.or_else(|| measured.iter().copied().find(is_same));
        });
    });
    found
}
