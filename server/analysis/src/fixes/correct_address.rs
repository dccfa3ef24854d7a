use tfeach_eval::Item;
use tfeach_syntax::ExprKind;

use super::{Candidate, Context};
use crate::edit::{Edit, write};
use crate::rules;

fix! {
    /// Writes a fixed address as Terraform takes it: in a list for `depends_on`, and with its keys in quotes for `moved`.
    ///
    /// ```hcl before
    /// resource "terraform_data" "disk" {
    ///   count = 2
    /// }
    ///
    /// resource "terraform_data" "node" {
    ///   depends_on = terraform_data.disk
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "disk" {
    ///   count = 2
    /// }
    ///
    /// resource "terraform_data" "node" {
    ///   depends_on = [terraform_data.disk]
    /// }
    /// ```
    [computed_reference],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, argument) = (cx.expr()?, cx.around().attribute?);
    let mut steps = expr.steps();
    if cx.block()?.kind.name == "moved" {
        let quoted = steps.filter_map(|step| {
            let ExprKind::Index(index) = &step.kind else { return None };
            Some(Edit::replace(index.key.span, write::string(index.key.as_name()?)))
        });
        candidates.push(Candidate::new("Put the key in quotes", quoted));
    } else if argument.name.name == "depends_on" && argument.value.span == expr.span {
        steps.find(|it| matches!(cx.resolve(it), Some(Item::Resource(_) | Item::Call(_))))?;
        let candidate = Candidate::new("Put it in a list", write::wrap(expr, "[", "]"));
        candidates.push(candidate.safe().then_fixing(&rules::computed_reference::RULE));
    }
    Some(())
}
