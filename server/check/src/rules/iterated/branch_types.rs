use crate::prelude::*;

rule! {
    /// The two results of a conditional have no type in common.
    ///
    /// Terraform converts both results to one type, whichever is chosen. A map and a list have none. Neither has `{}` and an
    /// object whose attributes differ in type, since both would have to become a map. A `for` with an `if` has no such limit.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "app" {
    /// -  for_each = true ? { web = 80 } : []
    /// +  for_each = true ? { web = 80 } : {}
    ///  }
    /// ```
    "branch-types",
    Fault(check),
}

fn check(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::Branches { expr, then, otherwise, mismatch } = *fault else { return None };
    let conditional = expr.as_conditional()?;
    let is_empty = |value: &Value| value.is_known() && value.kind().is_collection() && value.parts().next().is_none();
    let is_inside = then.kind() == otherwise.kind() || then.kind().is_list() && otherwise.kind().is_list();
    let (first, second) = if is_inside { (&mismatch.first, &mismatch.second) } else { (then, otherwise) };
    let pair = message!("{} and {}", describe::a_value(first), describe::a_value(second));
    let message = message!(
        "the results of this conditional need one type, but they {} {pair}",
        if is_inside { "hold" } else { "are" }
    );
    let help = match (is_inside, is_empty(then) || is_empty(otherwise)) {
        (false, true) => "The empty result must be of the same sort: `{}` beside a map, `[]` beside a list.",
        (true, true) => {
            "To match the empty result, all the elements would need one type. Filter with `for … if CONDITION` instead."
        }
        (_, false) => "Give both results the same structure, or pick one by position: `[A, B][CONDITION ? 0 : 1]`.",
    };
    let (first_span, second_span) =
        if is_inside { (first.origin(), second.origin()) } else { (conditional.then.span, conditional.otherwise.span) };
    let finding = Finding::error(&RULE, conditional.then.span.to(conditional.otherwise.span), message).help(help);
    let finding = finding.related(first_span, message!("this is {}", describe::a_value(first)));
    Some(finding.related(second_span, message!("this is {}", describe::a_value(second))))
}
