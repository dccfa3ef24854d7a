use crate::prelude::*;

rule! {
    /// A loop is given one string, number or bool.
    ///
    /// `for_each`, `for` and `dynamic` walk a collection. Count with `range(n)`, switch with a conditional, and split or
    /// decode a string that holds several values.
    ///
    /// ```diff fails
    ///  output "names" {
    /// -  value = [for index in 3 : "node-${index}"]
    /// +  value = [for index in range(3) : "node-${index}"]
    ///  }
    /// ```
    "not-a-collection",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    if let Some(it) = ForEach::of(fault).filter(|it| it.problem == RepeatProblem::WrongType) {
        let code = it.code(frame);
        let help = match it.value.kind() {
            Kind::Bool => message!("To switch the block on and off, use `count = {code} ? 1 : 0`."),
            Kind::Number => message!("For that many instances, use `count = {code}`."),
            _ => message!("For one instance, use `toset([{code}])`. If the text holds several values, `split()` it."),
        };
        return Some(it.wrong_type(&RULE, frame, &describe::value(it.value)).help(help));
    }
    let Fault::NotIterable { site, value } = *fault else { return None };
    let (workspace, expr) = (frame.workspace(), site.collection());
    let code = describe::inline(workspace, expr);
    let help = match value.kind() {
        Kind::Bool => message!("To run it once or not at all, use `{code} ? [1] : []`."),
        Kind::Number => message!("To run it that many times, use `range({code})`."),
        _ => {
            message!("If the text holds several values, `split()` or decode it. If it is the only one, use `[{code}]`.")
        }
    };
    let consumer = if matches!(site, LoopSite::Dynamic { .. }) { "a `dynamic` block" } else { "`for`" };
    let subject = describe::subject(workspace, expr);
    let message = message!("{consumer} needs a collection, but {subject} is {}", describe::value(value));
    Some(trail::with_source(Finding::error(&RULE, expr.span, message).help(help), frame, expr, value))
}
