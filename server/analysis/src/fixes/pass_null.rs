use tfeach_syntax::{BinaryOp, Expr, ExprKind};

use super::{Candidate, Context};
use crate::edit::write;

fix! {
    /// Lets a value that is left out pass a `validation`.
    ///
    /// ```hcl before
    /// variable "zones" {
    ///   type    = list(string)
    ///   default = null
    ///
    ///   validation {
    ///     condition     = length(var.zones) > 0
    ///     error_message = "Name at least one zone."
    ///   }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "zones" {
    ///   type    = list(string)
    ///   default = null
    ///
    ///   validation {
    ///     condition     = var.zones == null ? true : length(var.zones) > 0
    ///     error_message = "Name at least one zone."
    ///   }
    /// }
    /// ```
    [null_value, evaluation_failure],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (test, (_, subject)) = (test_around(cx)?, cx.culprit().filter(|it| it.0.is_null())?);
    let (open, close) = if cx.is_operand(test) { ("(", ")") } else { ("", "") };
    // `||` evaluates both its operands in older releases.
    let edits = write::wrap(test, &format!("{open}{} == null ? true : ", cx.term(subject)), close);
    candidates.push(Candidate::new("Pass the validation when it is null", edits));
    Some(())
}

/// The smallest test around the site that a `validation` needs to be true. The other tests stay in force.
pub(super) fn test_around<'a>(cx: &'a Context) -> Option<&'a Expr> {
    let around = cx.around();
    around.attribute.filter(|it| it.name.name == "condition")?;
    around.blocks.last().filter(|it| it.kind.name == "validation")?;
    let (mut test, mut is_needed) = (*around.expressions.first()?, true);
    for pair in around.expressions.windows(2) {
        let (outer, inner) = (pair[0], pair[1]);
        is_needed &= match &outer.kind {
            ExprKind::Paren(_) | ExprKind::Tuple(_) => true,
            ExprKind::Binary(it) => it.op == BinaryOp::And,
            ExprKind::Call(it) => matches!(it.plain_name(), "alltrue" | "flatten"),
            ExprKind::Conditional(it) => it.condition.span != inner.span,
            ExprKind::For(it) if it.clause.span.contains(inner.span) => false,
            // A guard further out could not name the loop's variables.
            ExprKind::For(it) => (is_needed && it.value.span == inner.span).then_some(true)?,
            _ => false,
        };
        let is_list =
            matches!(inner.kind, ExprKind::For(_) | ExprKind::Tuple(_)) || inner.as_call_of("flatten").is_some();
        if is_needed && !is_list {
            test = inner;
        }
    }
    Some(test)
}
