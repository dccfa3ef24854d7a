use crate::prelude::*;

rule! {
    /// A conversion gives back what it was given.
    ///
    /// `zipmap(keys(m), values(m))` is `m`, and so is `toset(m)` for a variable that is declared as a set.
    ///
    /// ```diff fragile
    ///  variable "ports" {
    ///    type = map(number)
    ///  }
    ///
    ///  resource "terraform_data" "port" {
    /// -  for_each = zipmap(keys(var.ports), values(var.ports))
    /// +  for_each = var.ports
    ///  }
    /// ```
    "needless-conversion",
    Event(check, [Call("zipmap"), Call("toset"), Call("tolist"), Call("tomap")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    // Only declared types hold for every caller, and the open pass has no others.
    let Event::Called { expr, call, args, .. } = event else { return };
    let Some(kept) = frame.scenario().is_none().then(|| unchanged(call, args)).flatten() else { return };
    let subject = describe::subject(frame.workspace(), kept);
    let finding = Finding::hint(&RULE, expr.span, message!("`{}` gives back {subject} as it is", call.name.name));
    findings.push(finding.help("Use the value itself."));
}

fn unchanged<'a>(call: &'a Call, args: &[Value]) -> Option<&'a Expr> {
    match (call.name.name.as_str(), call.args.as_slice()) {
        ("zipmap", [keys, values]) => {
            let (map, other) = (keys.argument_of("keys")?, values.argument_of("values")?);
            map.is_same(other).then_some(map)
        }
        (function @ ("toset" | "tolist" | "tomap"), [argument]) => {
            let declared = args.first()?.as_unknown().filter(|it| it.cause.reason == Reason::Variable)?;
            let is_variable = argument.root().as_name().is_some_and(|root| root == "var");
            (is_variable && function.strip_prefix("to") == Some(declared.ty.keyword())).then_some(argument)
        }
        _ => None,
    }
}
