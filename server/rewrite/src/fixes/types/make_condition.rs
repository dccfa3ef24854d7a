use crate::prelude::*;

fix! {
    /// Makes a condition of a number or a collection, which Terraform never takes for true or false.
    ///
    /// ```diff
    ///  locals {
    ///    zones = ["a"]
    ///  }
    ///
    ///  output "result" {
    /// -  value = length(local.zones) ? "zonal" : "regional"
    /// +  value = length(local.zones) > 0 ? "zonal" : "regional"
    ///  }
    /// ```
    [evaluation_failure] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let is_logical = matches!(&cx.expr()?.kind, ExprKind::Binary(it) if matches!(it.op, BinaryOp::And | BinaryOp::Or));
    if !is_logical && !matches!(cx.finding.cause, Cause::Condition(_)) {
        return None;
    }
    let (value, condition) = cx.culprit().filter(|it| !it.0.is_null())?;
    let mut wrap =
        |title: &str, open, close| candidates.push(Candidate::new(title, write::wrap(condition, open, close)));
    match value.kind() {
        Kind::Number if Precedence::of(condition) >= Precedence::Sum => wrap("Test that it is above 0", "", " > 0"),
        _ if value.kind().is_list() && shape::element(value).kind() == Kind::Bool => {
            wrap("Test that all are true", "alltrue(", ")");
            wrap("Test that any is true", "anytrue(", ")");
        }
        // An object is never empty, so one of its attributes may be what is meant.
        Kind::Mapping if value.parts().any(|it| it.kind() == Kind::Bool) => {}
        kind if kind.is_collection() => wrap("Test that it is not empty", "length(", ") > 0"),
        _ => {}
    }
    Some(())
}
