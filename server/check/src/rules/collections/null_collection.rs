use crate::prelude::*;
use crate::rules::support::repeats::null_branch;

rule! {
    /// A loop is given null instead of a collection.
    ///
    /// Null is not an empty collection. It comes from `default = null`, from an `optional()` attribute with no default, or
    /// from a YAML key with nothing under it. `try` does not replace it, since reading a null is no error.
    ///
    /// ```diff fails
    ///  variable "disks" {
    /// -  type    = map(number)
    /// -  default = null
    /// +  type     = map(number)
    /// +  default  = {}
    /// +  nullable = false
    ///  }
    ///
    ///  resource "terraform_data" "disk" {
    ///    for_each = var.disks
    ///  }
    /// ```
    "null-collection",
    Fault(check),
    Event(of_branches, [Expanded, Iterated]),
}

fn of_branches(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let finding = null_branch(event, frame, "for_each", &RULE);
    findings.extend(finding.map(|it| it.help("Use an empty collection of the same sort as the other branch.")));
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let (consumer, expr, value) = match *fault {
        Fault::Repeat { repeat: Repeat::ForEach(it), value, problem: RepeatProblem::Null } => {
            ("`for_each`", &it.value, value)
        }
        Fault::NotIterable { site: site @ LoopSite::Dynamic { .. }, value } => {
            ("a `dynamic` block", site.collection(), value)
        }
        Fault::NotIterable { site, value } => ("`for`", site.collection(), value),
        Fault::NullSplat { expr, value } => ("a splat", expr.base()?, value),
        Fault::Spread { expr, value } => ("`...`", expr, value),
        _ => return None,
    };
    value.is_null().then(|| {
        let message =
            message!("{consumer} needs a collection, but {} is null", describe::subject(frame.workspace(), expr));
        trail::with_cause_of_null(Finding::error(&RULE, expr.span, message), frame, expr, value)
            .help("Give it an empty default, or put an empty collection in its place with `coalesce()`.")
    })
}
