use tfeach_syntax::ExprKind;

use super::{Candidate, Context};
use crate::edit::Edit;
use crate::rules;

fix! {
    /// Removes the index from a block that is not repeated, or from an entry of `depends_on`.
    ///
    /// ```hcl before
    /// resource "terraform_data" "gateway" {}
    ///
    /// output "id" {
    ///   value = terraform_data.gateway[0].id
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "gateway" {}
    ///
    /// output "id" {
    ///   value = terraform_data.gateway.id
    /// }
    /// ```
    [needless_instance_key, computed_reference],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    // Without its key, a `moved` address would be that of another instance, or of them all.
    let is_moved = cx.finding.rule.name == rules::computed_reference::RULE.name && cx.block()?.kind.name == "moved";
    let expr = cx.expr().filter(|it| !is_moved || matches!(it.kind, ExprKind::Splat(_)))?;
    let reference = expr.steps().find(|it| cx.resolve(it).is_some())?;
    let edit = Edit::delete(reference.span.at_end().to(expr.span));
    candidates.push(match cx.around().attribute?.name.name.as_str() {
        "depends_on" => Candidate::new("Depend on the whole block", [edit]).safe(),
        _ => Candidate::new("Remove the index", [edit]),
    });
    Some(())
}
