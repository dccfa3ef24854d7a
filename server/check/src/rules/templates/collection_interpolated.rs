use crate::prelude::*;

rule! {
    /// A list, set, map or object is put into text with `${…}`.
    ///
    /// Only a string, a number or a bool has a text of its own. Say how to write the collection: `join`, `jsonencode`, a
    /// `%{ for }` loop, or one of its attributes.
    ///
    /// ```diff fails
    ///  output "groups" {
    /// -  value = [for name, members in { ops = ["deploy", "backup"] } : "${name}:${members}"]
    /// +  value = [for name, members in { ops = ["deploy", "backup"] } : "${name}:${join(",", members)}"]
    ///  }
    /// ```
    "collection-interpolated",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Interpolation { expr, value } = fault else { return None };
    let help = match value.kind() {
        Kind::Mapping => "Pick one of its entries, loop over it with `%{ for }`, or write it out with `jsonencode()`.",
        _ if shape::element(value).kind().is_collection() => {
            "Loop over it with `%{ for }`, or write it out with `jsonencode()`."
        }
        _ => "Join its elements with `join()`, loop over it with `%{ for }`, or write it out with `jsonencode()`.",
    };
    let subject = describe::subject(frame.workspace(), expr);
    let message = message!("only a single value can be put into text, but {subject} is {}", describe::value(value));
    Some(Finding::error(&RULE, expr.span, message).help(help).related(value.origin(), "the collection comes from here"))
}
