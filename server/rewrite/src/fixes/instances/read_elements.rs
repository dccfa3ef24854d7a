use crate::fixes::support::list_order;
use crate::prelude::*;

fix! {
    /// Reads an attribute from the elements of a collection, instead of from the collection itself.
    ///
    /// `values()` sorts by key. Where the keys come from a list and positions can matter, the elements are read in the
    /// order of that list.
    ///
    /// ```diff
    ///  resource "terraform_data" "bucket" {
    ///    for_each = toset(["raw", "clean"])
    ///    input    = each.key
    ///  }
    ///
    ///  output "bucket_ids" {
    /// -  value = terraform_data.bucket[*].id
    /// +  value = values(terraform_data.bucket)[*].id
    ///  }
    /// ```
    [splat_on_map] => Several(of_splat),
[wrong_access, always_falls_back] => Several(propose),
}

fn of_splat(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let splat = cx.around().expressions.into_iter().rfind(|it| matches!(it.kind, ExprKind::Splat(_)))?;
    let it = splat.as_splat()?;
    let by_key = Candidate::new("Splat over its values()", write::wrap(&it.source, "values(", ")")).safe();
    let edits = vec![Edit::delete(splat_marker(it)?)];
    candidates.extend(list_order::choices(cx, &it.source, (splat, splat), edits, by_key));
    Some(())
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, whole) = (&expr.as_attr()?.base, cx.with_steps(expr));
    let kind = cx.peek(from).first()?.kind();
    if is_each(from, "key") {
        candidates.push(Candidate::new("Use `each.value`", [Edit::replace(from.span, "each.value")]));
    }
    if kind == Kind::String && matches!(expr.as_attr()?.name.name.as_str(), "name" | "key" | "value" | "id") {
        candidates.push(Candidate::new("Use the string itself", [Edit::delete(from.span.at_end().to(expr.span))]));
    }
    if kind.is_list() {
        let list = cx.sole_list(whole);
        let mut edits = retarget(cx, list.unwrap_or(whole), whole, "", "");
        edits.push(Edit::after(from.span, "[*]"));
        let first = if kind == Kind::Set { write::wrap(from, "one(", ")").into() } else { write::append(from, "[0]") };
        let mut both = [
            Candidate::new("Read it from every element", edits).ambiguous(),
            Candidate::new("Read it from one element", first),
        ];
        // The fallback of a `try()` is one value, so one value is meant.
        let is_fallback = cx.finding.rule == &rules::always_falls_back::RULE;
        if list.is_none() && is_fallback {
            both.reverse();
        }
        // Under `for_each`, each of the entry's elements is meant to get an instance.
        let is_nested =
            cx.instance_block().is_some_and(|(module, item)| NestedLoop::of_argument(cx, module, item).is_some());
        // To read the first of several would plan, and leave the others out in silence.
        let drops_some = !is_fallback && cx.peek(from).iter().any(|it| it.parts().nth(1).is_some());
        candidates.extend(both.into_iter().take(if is_nested || drops_some { 1 } else { 2 }));
    }
    Some(())
}
