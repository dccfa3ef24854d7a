use crate::prelude::*;

fix! {
    /// Puts an object's key in parentheses if it refers to something, and else in quotes.
    ///
    /// ```diff
    ///  resource "terraform_data" "tag" {
    ///    for_each = { team = "web" }
    /// -  input    = { each.key = each.value }
    /// +  input    = { (each.key) = each.value }
    ///  }
    /// ```
    ///
    /// ```diff
    ///  output "labels" {
    /// -  value = [for app in [{ name = "web" }] : { app.name = "on" }]
    /// +  value = [for app in [{ name = "web" }] : { (app.name) = "on" }]
    ///  }
    /// ```
    [ambiguous_key] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let key = cx.expr()?;
    let root = key.root().as_name()?;
    let is_bound = cx.at_fault(|frame| frame.binding_of(root).map(drop)).is_some();
    let is_built_in = matches!(root.as_str(), "each" | "count" | "path" | "terraform" | "self");
    let mut steps = key.steps();
    let refers = is_bound || is_built_in || steps.any(|it| cx.resolve(it).is_some());
    candidates.push(match refers {
        true => Candidate::new("Put the key in parentheses", Edit::wrap(key.span, "(", ")")).safe(),
        false => Candidate::new("Put the key in quotes", [Edit::replace(key.span, write::string(&cx.code(key)))]),
    });
    Some(())
}
