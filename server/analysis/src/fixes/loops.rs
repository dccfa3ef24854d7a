//! The loops around a finding, and the reads of their variables.

use tfeach_syntax::{Bound, Expr, ExprKind, ForClause, Ident, Part};

use super::Context;
use crate::edit::template;

/// The clause of a `for` expression, or those of a template's directives.
pub(super) fn clauses(expr: &Expr) -> Vec<&ForClause> {
    match &expr.kind {
        ExprKind::For(it) => vec![&it.clause],
        ExprKind::Template(it) => template::parts(it)
            .into_iter()
            .filter_map(|it| if let Part::For(it) = it { Some(&it.clause) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}

/// The loop variable that a name at the site stands for, with its clause.
pub(super) fn binding<'a>(cx: &'a Context, name: &Expr) -> Option<(&'a ForClause, &'a Ident)> {
    name.as_name()?;
    let mut all = cx.around().expressions.into_iter().flat_map(clauses);
    all.find_map(|clause| {
        let is_read = |variable: &&Ident| reads(cx, variable).iter().any(|it| it.span == name.span);
        Some((clause, clause.variables.iter().find(is_read)?))
    })
}

/// Each name that stands for a variable of a loop around the site.
pub(super) fn reads<'a>(cx: &'a Context, variable: &Ident) -> Vec<&'a Expr> {
    let mut reads = Vec::new();
    if let Some(whole) = cx.around().expressions.first() {
        whole.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let bound_by = expr.as_name().and_then(|name| bound.find(name));
            reads.extend(bound_by.filter(|it| it.span == variable.span).map(|_| expr));
            true
        });
    }
    reads
}
