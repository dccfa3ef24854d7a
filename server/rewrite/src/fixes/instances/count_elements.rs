use crate::prelude::*;

fix! {
    /// Counts with `length()`, where `.length` or `.count` is read from a collection.
    ///
    /// ```diff
    ///  locals {
    ///    zones = ["a", "b"]
    ///  }
    ///
    ///  output "result" {
    /// -  value = local.zones.length
    /// +  value = length(local.zones)
    ///  }
    /// ```
    [wrong_access, missing_instance_key, missing_key] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let attr = expr.as_attr().filter(|it| matches!(it.name.name.as_str(), "length" | "count"))?;
    let value = cx.peek(&attr.base).into_iter().next()?;
    let is_collection = value.kind().is_list()
        || cx.repeat_of(&attr.base).is_some()
        || value.kind() == Kind::Mapping && attr.name.name == "length";
    if is_collection && !describe::visible_names(&shape::element(&value)).contains(&attr.name.name) {
        candidates
            .push(Candidate::new("Count the elements with length()", retarget(cx, expr, &attr.base, "length(", ")")));
    }
    Some(())
}
