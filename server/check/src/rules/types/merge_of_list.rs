use crate::prelude::*;

rule! {
    /// `merge` is given a list of maps instead of the maps.
    ///
    /// `...` after the list makes each element an argument. It opens one level only, so three nested loops need `flatten`
    /// as well.
    ///
    /// ```diff fails
    ///  output "all" {
    /// -  value = merge([for team in ["a", "b"] : { (team) = 1 }])
    /// +  value = merge([for team in ["a", "b"] : { (team) = 1 }]...)
    ///  }
    /// ```
    "merge-of-list",
    Fault(of_failure),
    Event(of_success, [Call("merge")]),
}

fn of_failure(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, .. } = *fault else { return None };
    expr.as_call_of("merge")?;
    let (position, list) = args.iter().enumerate().find(|(_, it)| it.kind().is_list())?;
    report(frame, call, position, list).filter(|_| !list.parts().any(|part| part.kind().is_primitive()))
}

/// Terraform lets an empty list through, so a list that is unseen, or empty today, fails only once it has an element.
fn of_success(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args, .. } = *event else { return };
    if call.name.name != "merge" || call.expands_last {
        return;
    }
    let is_list = |(given, value): (&Expr, &Value)| {
        let is_loop = matches!(given.without_parens().kind, ExprKind::For(_));
        value.kind() == Kind::Sequence && (is_loop || value.is_unseen() && value.is_not_null())
    };
    let found = call.args.iter().zip(args).position(is_list).and_then(|at| report(frame, call, at, &args[at]));
    findings
        .extend(found.map(|it| it.into_warning().help("It works only while the list is empty.").failing_at(expr.span)));
}

fn report(frame: &Frame, call: &Call, position: usize, list: &Value) -> Option<Finding> {
    let is_expanded = call.expands_last && position + 1 >= call.args.len();
    let given = call.args.get(position).or(call.args.last())?;
    let (subject, code) =
        (describe::subject(frame.workspace(), given), describe::inline(frame.workspace(), given).replace('…', "[…]"));
    let (problem, help) = match is_expanded {
        true => {
            ("is a list of lists, and `...` opens only the outer one", message!("Use `merge(flatten({code})...)`."))
        }
        false if call.args.len() == 1 => ("is a list", message!("Make each element an argument: `merge({code}...)`.")),
        false => ("is a list", message!("Merge its elements first: `merge({code}...)` in its place.")),
    };
    let finding =
        Finding::error(&RULE, given.span, message!("`merge()` takes maps, but {subject} {problem}")).help(help);
    Some(trail::with_source(finding.related(call.name.span, "in this call"), frame, given, list))
}
