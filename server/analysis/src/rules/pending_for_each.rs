use tfeach_eval::{Fault, Frame, RepeatProblem};
use tfeach_syntax::Expr;
use tfeach_values::{Reason, Value};

use super::repeats::ForEach;
use super::{Rule, trail};
use crate::{Finding, describe};

rule! {
    /// The keys of `for_each` depend on a value that is known only after apply.
    ///
    /// Terraform names every instance while it plans. The values may wait, but the keys may not, and neither may a filter
    /// that decides which keys there are. The related places lead back to the source.
    ///
    /// Where the source is a resource, this is a warning: it fails only while that resource has yet to be created, which
    /// includes every new environment.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "network" {}
    ///
    /// resource "terraform_data" "route" {
    ///   for_each = toset([terraform_data.network.id])
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "network" {}
    ///
    /// resource "terraform_data" "route" {
    ///   for_each = { main = terraform_data.network.id }
    /// }
    /// ```
    "pending-for-each",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault).filter(|it| it.problem == RepeatProblem::Pending)?;
    if frame.item().is_some_and(|item| frame.module().block(item).kind.name == "import") {
        let advice = "Import only what exists already, by IDs that are written down or read from a data source.";
        return report(&RULE, frame, for_each.expr, for_each.value, "all of an import's `for_each`", advice);
    }
    let advice = "Use a map whose keys are written in the configuration, and put what comes later in its values.";
    report(&RULE, frame, for_each.expr, for_each.value, "the keys of `for_each`", advice)
}

/// `needed` is what the plan cannot do without.
pub(super) fn report(
    rule: &'static Rule,
    frame: &Frame,
    expr: &Expr,
    value: &Value,
    needed: &str,
    advice: &str,
) -> Option<Finding> {
    let cause = &value.first_pending()?.cause;
    let finding = Finding::error(rule, expr.span, format!("the plan needs {needed}, but {}", describe::cause(cause)));
    let (finding, source) = match cause.reason {
        Reason::Computed => {
            (finding.help("This fails whenever that resource is new or is replaced."), "it is set when this is created")
        }
        Reason::DeferredData => (
            finding
                .help("A data source waits if it, or a module around it, depends on a resource with changes to make."),
            "this is read during apply",
        ),
        _ => (finding, "it starts here"),
    };
    // Another pending value in the same expression would lead the trail astray.
    let carries = |value: &Value| {
        let is_it = |it: &Value| it.first_pending().is_some_and(|it| it.cause.span == cause.span);
        is_it(value) || value.parts().any(|part| is_it(part) || part.parts().any(is_it))
    };
    Some(trail::with_chain(finding.help(advice), frame, expr, &carries).related(cause.span, source))
}
