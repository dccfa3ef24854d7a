use tfeach_eval::{Fault, Frame};
use tfeach_values::Kind;

use super::trail;
use crate::{Finding, describe};

rule! {
    /// `merge` is given a list of maps instead of the maps.
    ///
    /// `...` after the list makes each element an argument. It opens one level only, so three nested loops need `flatten`
    /// as well.
    ///
    /// ```hcl fails
    /// output "all" {
    ///   value = merge([for team in ["a", "b"] : { (team) = 1 }])
    /// }
    /// ```
    ///
    /// ```hcl works
    /// output "all" {
    ///   value = merge([for team in ["a", "b"] : { (team) = 1 }]...)
    /// }
    /// ```
    "merge-of-list",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, .. } = *fault else { return None };
    expr.as_call_of("merge")?;
    let (position, list) = args.iter().enumerate().find(|(_, it)| matches!(it.kind(), Kind::Sequence | Kind::Set))?;
    if list.parts().any(|part| part.kind().is_primitive()) {
        return None;
    }
    let is_expanded = call.expands_last && position + 1 >= call.args.len();
    let given = call.args.get(position).or(call.args.last())?;
    let (subject, code) =
        (describe::subject(frame.workspace(), given), describe::inline(frame.workspace(), given).replace('…', "[…]"));
    let (problem, help) = match is_expanded {
        true => ("is a list of lists, and `...` opens only the outer one", format!("Use `merge(flatten({code})...)`.")),
        false if call.args.len() == 1 => ("is a list", format!("Make each element an argument: `merge({code}...)`.")),
        false => ("is a list", format!("Merge its elements first: `merge({code}...)` in its place.")),
    };
    let finding =
        Finding::error(&RULE, given.span, format!("`merge()` takes maps, but {subject} {problem}")).help(help);
    Some(trail::with_source(finding.related(call.name.span, "in this call"), frame, given, list))
}
