use tfeach_syntax::ExprKind;
use tfeach_values::Kind;

use super::nest::is_each;
use super::site::{is_single, retarget};
use super::{Candidate, Context};
use crate::edit::{Edit, write};
use crate::rules;

fix! {
    /// Reads an attribute from the elements of a collection, instead of from the collection itself.
    ///
    /// ```hcl before
    /// resource "terraform_data" "bucket" {
    ///   for_each = toset(["raw", "clean"])
    ///   input    = each.key
    /// }
    ///
    /// output "bucket_ids" {
    ///   value = terraform_data.bucket[*].id
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "bucket" {
    ///   for_each = toset(["raw", "clean"])
    ///   input    = each.key
    /// }
    ///
    /// output "bucket_ids" {
    ///   value = values(terraform_data.bucket)[*].id
    /// }
    /// ```
    [wrong_access, splat_on_map, always_falls_back],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    if cx.finding.rule.name == rules::splat_on_map::RULE.name {
        let splat = cx.around().expressions.into_iter().rfind(|it| matches!(it.kind, ExprKind::Splat(_)))?;
        candidates.push(Candidate::new("Splat over its values()", write::wrap(splat.base()?, "values(", ")")).safe());
        return Some(());
    }
    let expr = cx.expr()?;
    let (from, whole) = (&expr.as_attr()?.base, cx.with_steps(expr));
    let kind = cx.peek(from).first()?.kind();
    if is_each(from, "key") {
        candidates.push(Candidate::new("Use `each.value`", [Edit::replace(from.span, "each.value")]));
    }
    if kind == Kind::String && matches!(expr.as_attr()?.name.name.as_str(), "name" | "key" | "value" | "id") {
        candidates.push(Candidate::new("Use the string itself", [Edit::delete(from.span.at_end().to(expr.span))]));
    }
    if matches!(kind, Kind::Sequence | Kind::Set) {
        let list = cx.parent(whole).filter(|it| is_single(it));
        let mut edits = retarget(cx, list.unwrap_or(whole), whole, "", "");
        edits.push(Edit::after(from.span, "[*]"));
        let first = if kind == Kind::Set { write::wrap(from, "one(", ")").into() } else { write::append(from, "[0]") };
        let mut both = [
            Candidate::new("Read it from every element", edits).wary(),
            Candidate::new("Read it from one element", first),
        ];
        // The fallback of a `try()` is one value, so one value is meant.
        if list.is_none() && cx.finding.rule.name == rules::always_falls_back::RULE.name {
            both.reverse();
        }
        candidates.extend(both);
    }
    Some(())
}
