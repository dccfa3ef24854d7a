use crate::prelude::*;
use crate::rules::pending_for_each::report;

rule! {
    /// `count` depends on a value that is known only after apply.
    ///
    /// The length of a list of new IDs is known, but not after `compact`, `distinct` or a filter, which look at the IDs. Nor
    /// is it known whether a new ID equals `""`. Decide the number from the inputs instead, with a bool of its own if need be.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "key" {}
    ///
    ///  resource "terraform_data" "grant" {
    /// -  count = length(compact([terraform_data.key.id]))
    /// +  count = length([terraform_data.key.id])
    ///  }
    /// ```
    "pending-count",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Repeat { repeat: Repeat::Count(count), value, problem: RepeatProblem::Pending } = *fault else {
        return None;
    };
    let advice =
        "Decide the number from values written in the configuration, such as a bool that says whether to create it.";
    report(&RULE, frame, &count.value, value, "the value of `count`", advice)
}
