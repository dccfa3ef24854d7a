use crate::prelude::*;

fix! {
    /// Writes an address as Terraform takes it: in a list, with its keys in quotes, and with no key where none belongs.
    ///
    /// ```diff
    ///  resource "terraform_data" "disk" {
    ///    count = 2
    ///  }
    ///
    ///  resource "terraform_data" "node" {
    /// -  depends_on = terraform_data.disk
    /// +  depends_on = [terraform_data.disk]
    ///  }
    /// ```
    ///
    /// ```diff
    ///  resource "terraform_data" "gateway" {}
    ///
    ///  output "id" {
    /// -  value = terraform_data.gateway[0].id
    /// +  value = terraform_data.gateway.id
    ///  }
    /// ```
    [computed_reference] => correct_address,
    [needless_instance_key, computed_reference] => drop_instance_key,
}

/// Writes a fixed address as Terraform takes it: in a list for `depends_on`, and with its keys in quotes for `moved`.
fn correct_address(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, argument) = (cx.expr()?, cx.around().attribute?);
    let mut steps = expr.steps();
    if cx.block()?.kind.name == "moved" {
        let quoted = steps.filter_map(|step| {
            let index = step.as_index()?;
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

/// Removes the index from a block that is not repeated, or from an entry of `depends_on`.
fn drop_instance_key(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    // Without its key, a `moved` address would be that of another instance, or of them all.
    let is_moved = cx.finding.rule == &rules::computed_reference::RULE && cx.block()?.kind.name == "moved";
    let expr = cx.expr().filter(|it| !is_moved || matches!(it.kind, ExprKind::Splat(_)))?;
    let reference = expr.steps().find(|it| cx.resolve(it).is_some())?;
    let edit = Edit::delete(reference.span.at_end().to(expr.span));
    candidates.push(match cx.around().attribute?.name.name.as_str() {
        "depends_on" => Candidate::new("Depend on the whole block", [edit]).safe(),
        _ => Candidate::new("Remove the index", [edit]),
    });
    Some(())
}
