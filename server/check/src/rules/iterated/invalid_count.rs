use crate::prelude::*;
use crate::rules::support::repeats::null_branch;

rule! {
    /// `count` is not a whole number of zero or more.
    ///
    /// Terraform converts neither a bool nor a list to a number, and does not round.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "bastion" {
    /// -  count = true
    /// +  count = true ? 1 : 0
    ///  }
    /// ```
    "invalid-count",
    Fault(check),
    Event(of_branches, [Expanded]),
}

fn of_branches(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let finding = null_branch(event, frame, "count", &RULE);
    findings.extend(finding.map(|it| it.help("For no instances, write `0`.")));
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Repeat { repeat: Repeat::Count(count), value, problem } = *fault else { return None };
    let (workspace, expr) = (frame.workspace(), &count.value);
    let code = describe::inline(workspace, expr);
    let help = match (problem, value.kind()) {
        (RepeatProblem::Pending | RepeatProblem::Secret, _) => return None,
        (RepeatProblem::Null, _) => message!("For no instances when it is null, use `coalesce({code}, 0)`."),
        (RepeatProblem::NotNatural, _) => {
            "Round a fraction with `ceil()` or `floor()`; raise a negative with `max(…, 0)`.".into()
        }
        (_, Kind::Bool) => message!("To switch the block on and off, use `{code} ? 1 : 0`."),
        (_, Kind::String) => {
            "Only text that spells a number is converted. Compare it, as in `… == \"yes\" ? 1 : 0`.".into()
        }
        _ => message!("For an instance per element, use `for_each`, or `length({code})`."),
    };
    let subject = describe::subject(workspace, expr);
    let message = message!("`count` needs a whole number of 0 or more, but {subject} is {}", describe::value(value));
    let finding = Finding::error(&RULE, expr.span, message);
    let explain = if value.is_null() { trail::with_cause_of_null } else { trail::with_source };
    Some(explain(finding, frame, expr, value).help(help))
}
