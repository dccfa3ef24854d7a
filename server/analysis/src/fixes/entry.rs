//! Code that reads `each` where it has no meaning yet, or that is meant to read an entry of `for_each`.

use tfeach_eval::Item;
use tfeach_syntax::Expr;

use super::Context;
use super::nest::{is_each, readers};

/// The code of an expression, with other code for `each.key` and `each.value`. Nothing if it reads neither.
pub(super) fn read_as(cx: &Context, expr: &Expr, key: &str, value: &str) -> Option<String> {
    let mut reads = Vec::new();
    expr.free_names(&mut |_, name| {
        let parts = [("key", key), ("value", value)];
        let read = cx.parent(name).and_then(|it| Some((it.span, parts.iter().find(|part| is_each(it, part.0))?.1)));
        reads.extend(read.map(|(span, code)| (span, code.to_string())));
    });
    (!reads.is_empty()).then(|| cx.rewritten(expr.span, reads.into_iter()))?
}

/// The expression itself, or that of the local that it names, with whether other code reads that local too.
pub(super) fn written<'a>(cx: &'a Context, expr: &'a Expr) -> (&'a Expr, bool) {
    let Some((module, local @ Item::Local(position))) = cx.module().zip(cx.resolve(expr)) else { return (expr, false) };
    let mut count = 0;
    readers(module, local, &mut |_, _| count += 1);
    (module.locals[position].value(), count > 1)
}

/// The calls in the site's argument, and in the locals behind it.
pub(super) fn calls_behind<'a>(cx: &'a Context) -> Vec<&'a Expr> {
    /// Locals may form a very long chain.
    const MOST_FOLLOWED: usize = 16;
    let (mut values, mut calls) = (Vec::from_iter(cx.around().expressions.first().copied()), Vec::new());
    for position in 0..MOST_FOLLOWED {
        let Some(&value) = values.get(position) else { break };
        value.walk(&mut |part| {
            calls.extend(part.as_call().map(|_| part));
            let local = local_value(cx, part);
            values.extend(local.filter(|local| values.iter().all(|it| it.span != local.span)));
        });
    }
    calls
}

/// The expression of the local that a reference names.
pub(super) fn local_value<'a>(cx: &'a Context, reference: &Expr) -> Option<&'a Expr> {
    let Item::Local(position) = cx.resolve(reference)? else { return None };
    Some(cx.module()?.locals[position].value())
}
