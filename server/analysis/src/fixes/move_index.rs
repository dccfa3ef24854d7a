use tfeach_syntax::{Expr, ExprKind, Span};
use tfeach_values::{Kind, access, shape};

use super::site::splat_marker;
use super::{Candidate, Context};
use crate::edit::Edit;

fix! {
    /// Moves an index that picks an instance or an element from after the attribute to before it.
    ///
    /// ```hcl before
    /// resource "terraform_data" "node" {
    ///   count = 2
    /// }
    ///
    /// output "result" {
    ///   value = terraform_data.node.id[0]
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "node" {
    ///   count = 2
    /// }
    ///
    /// output "result" {
    ///   value = terraform_data.node[0].id
    /// }
    /// ```
    [missing_instance_key, wrong_access],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (place, step) = misplaced(cx)?;
    let ExprKind::Index(index) = &step.kind else { return None };
    let edits = [
        Edit::replace(place, format!("[{}]", cx.code(&index.key))),
        Edit::delete(index.base.span.at_end().to(step.span)),
    ];
    candidates.push(Candidate::new("Move the index before the attribute", edits));
    Some(())
}

/// Where the index belongs, and the step that has it now.
pub(super) fn misplaced<'a>(cx: &'a Context) -> Option<(Span, &'a Expr)> {
    let expr = cx.expr()?;
    if matches!(expr.root().kind, ExprKind::SplatItem) {
        let splat = cx.around().expressions.into_iter().rev().find_map(|it| match &it.kind {
            ExprKind::Splat(splat) if splat.each.span.contains(expr.span) => Some(splat),
            _ => None,
        })?;
        let is_scalar = cx.failed_read()?.0.kind().is_primitive();
        return splat_marker(splat).filter(|_| is_scalar).map(|marker| (marker, expr));
    }
    let reference = expr.base().filter(|it| cx.repeat_of(it).is_some())?;
    let (mut step, mut value) = (expr, cx.peek(reference).first().map(shape::element));
    while let Some(attr) = step.as_attr() {
        value = value.and_then(|it| access::attribute(&it, &attr.name.name).ok());
        step = cx.parent(step).filter(|it| it.base().is_some_and(|base| base.span == step.span))?;
    }
    let ExprKind::Index(index) = &step.kind else { return None };
    // In `node.tags["Name"]`, the index is the attribute's own.
    let is_of_instance = match value.map_or(Kind::Any, |it| it.kind()) {
        Kind::Any => matches!(cx.code(&index.key).as_str(), "count.index" | "each.key"),
        kind => kind.is_primitive(),
    };
    (is_of_instance && step.span != expr.span).then_some((reference.span.at_end(), step))
}
