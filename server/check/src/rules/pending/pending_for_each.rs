use tfeach_eval::module::Resource;

use crate::prelude::*;

rule! {
    /// The keys of `for_each` depend on a value that is known only after apply.
    ///
    /// Terraform names every instance while it plans. The values may wait, but the keys may not, and neither may a filter
    /// that decides which keys there are. The related places lead back to the source.
    ///
    /// Where the source is a resource, this is a warning: it fails only while that resource has yet to be created, which
    /// includes every new environment.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "network" {}
    ///
    ///  resource "terraform_data" "route" {
    /// -  for_each = toset([terraform_data.network.id])
    /// +  for_each = { main = terraform_data.network.id }
    ///  }
    /// ```
    "pending-for-each",
    Fault(check),
    Event(of_unseen_instances, [Expanded]),
}

const WHENEVER_NEW: &str = "This fails whenever that resource is new or is replaced.";
const SET_ON_CREATION: &str = "it is set when this is created";
const ADVICE: &str = "Use a map whose keys are written in the configuration, and put what comes later in its values.";

/// Keys that are the IDs of a resource fail as soon as that has a new instance, however many it has.
fn of_unseen_instances(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Expanded { block, expansion: Expansion::Unknown(keys) } = *event else { return };
    let Some(expr) = block.body.value("for_each").filter(|_| frame.hangs_on_required_variable(keys)) else { return };
    let key = if keys.kind() == Kind::Set { Some(shape::element(keys)) } else { any_key(expr, frame) };
    let Some(cause) = key.as_ref().and_then(Value::as_unknown).map(|it| &it.cause) else { return };
    let is_id_of = |it: &Resource| {
        let attribute = cause.subject.strip_prefix(it.address.as_str());
        it.mode == Mode::Managed && it.block.header() == cause.span && matches!(attribute, Some(".id" | ".arn"))
    };
    let module = frame.module();
    if module.resources.values().any(is_id_of) && module.others.iter().all(|it| it.kind.name != "import") {
        let message =
            message!("the plan needs the keys of `for_each`, but `{}` is known only after apply", cause.subject);
        let finding = Finding::warning(&RULE, expr.span, message).help(WHENEVER_NEW).help(ADVICE);
        findings.push(finding.related(cause.span, SET_ON_CREATION).failing_at(expr.span));
    }
}

/// The key that a `for` gives to any element of its collection, if it leaves none out.
fn any_key(map: &Expr, frame: &Frame) -> Option<Value> {
    let it = map.as_for()?;
    let (code, mut key) = (it.key.as_ref().filter(|_| it.condition.is_none())?, None);
    frame.peek_rounds(&it.clause, &mut |round| key = round.peek(code));
    key
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault).filter(|it| it.problem == RepeatProblem::Pending)?;
    if frame.item().is_some_and(|item| frame.module().block(item).kind.name == "import") {
        let advice = "Import only what exists already, by IDs that are written down or read from a data source.";
        return report(&RULE, frame, for_each.expr, for_each.value, "all of an import's `for_each`", advice);
    }
    report(&RULE, frame, for_each.expr, for_each.value, "the keys of `for_each`", ADVICE)
}

/// `needed` is what the plan cannot do without.
pub(crate) fn report(
    rule: &'static Rule,
    frame: &Frame,
    expr: &Expr,
    value: &Value,
    needed: &str,
    advice: &str,
) -> Option<Finding> {
    let cause = &value.first_pending()?.cause;
    let finding = Finding::error(rule, expr.span, message!("the plan needs {needed}, but {}", describe::cause(cause)));
    let (finding, source) = match cause.reason {
        Reason::Computed => (finding.help(WHENEVER_NEW), SET_ON_CREATION),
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
