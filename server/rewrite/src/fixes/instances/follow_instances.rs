use crate::prelude::*;

fix! {
    /// Gives a block an instance for each one of another, where its `for_each` reads an attribute of them all.
    ///
    /// ```diff
    ///  resource "terraform_data" "zone" {
    ///    for_each = toset(["north", "south"])
    ///  }
    ///
    ///  resource "terraform_data" "record" {
    /// -  for_each = terraform_data.zone.id
    /// +  for_each = { for key, zone in terraform_data.zone : key => zone.id }
    ///    input    = each.value
    ///  }
    /// ```
    [missing_instance_key] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (step, body) = (cx.expr()?, &cx.block()?.body);
    let (reference, whole) = (step.base()?, cx.with_steps(step));
    let for_each = body.value("for_each").filter(|it| it.without_calls(&["toset"]).span == whole.span)?;
    let is_counted = matches!(cx.repeat_of(reference)?, Repeat::Count(_));
    let is_set = for_each.span != whole.span;
    if is_set {
        let edits =
            if is_counted { write::append(reference, "[*]") } else { write::wrap(reference, "values(", ")[*]").into() };
        candidates.push(Candidate::new("Read every instance, as a list", edits).ambiguous());
    }
    let mut names = cx.names();
    let (item, key) = (names.element_of(reference), names.fresh(&[if is_counted { "index" } else { "key" }]));
    let mut edits = retarget(cx, for_each, whole, &format!("{{ for {key}, {item} in "), " }");
    edits.push(Edit::after(reference.span, format!(" : {key} => {item}")));
    if is_set {
        edits.extend(cx.keys_as_values());
    }
    candidates.push(Candidate::new(message!("Iterate the instances of `{}`", cx.code(reference)), edits).ambiguous());
    Some(())
}
