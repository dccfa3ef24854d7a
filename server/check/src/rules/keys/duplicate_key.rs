use crate::prelude::*;

rule! {
    /// Two elements give the same key in a `for` expression.
    ///
    /// If they are different things, add to the key whatever tells them apart. If they belong together, group them by
    /// writing `...` after the value.
    ///
    /// ```diff fails
    ///  output "subnets" {
    /// -  value = { for it in [{ vpc = "a", name = "db" }, { vpc = "b", name = "db" }] : it.name => it }
    /// +  value = { for it in [{ vpc = "a", name = "db" }, { vpc = "b", name = "db" }] : "${it.vpc}/${it.name}" => it }
    ///  }
    /// ```
    "duplicate-key",
    Fault(check),
    Event(when_it_is_swallowed, [Caught]),
}

/// `try({ for … }, {})` is written for a missing collection, and turns a repeated key into no entries at all.
fn when_it_is_swallowed(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Caught(fault @ Fault::DuplicateKey { expr, .. }) = event else { return };
    let Ok(source) = frame.workspace().source(expr.span.file) else { return };
    let around = source.around(expr.span).expressions;
    let guard = around.iter().rev().find_map(|it| it.as_call_of("try").or(it.as_call_of("can")));
    let falls_back_on_nothing = guard.is_some_and(|it| {
        matches!(it.args.as_slice(), [_, fallback] if matches!(&fallback.kind, ExprKind::Object(items) if items.is_empty()))
    });
    if falls_back_on_nothing && frame.scenario().is_some() && frame.reach() == Reach::Certain {
        findings.extend(check(fault, frame).map(|it| it.into_warning().help("As it stands, `try` drops every entry.")));
    }
}

fn check(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::DuplicateKey { expr, key, first, second } = *fault else { return None };
    let shown = |value: &Value, name: &str| value.as_fields()?.get(name).map(show::one_line);
    let mut differing = describe::visible_names(first);
    differing.retain(|name| shown(first, name) != shown(second, name));
    let help = match differing.is_empty() {
        true => {
            "Remove one of them or drop repeats with `distinct()`, or group them with `...` after the value.".into()
        }
        false => message!(
            "They differ in {}. If the repeat is a slip, correct it. If not, put what tells them apart into the key, or group them with `...` after the value.",
            describe::keys(&differing, 4)
        ),
    };
    let finding = Finding::error(&RULE, expr.span, message!("two elements give the key {}", Message::value(key)))
        .help(message!("They are {} and {}.", Message::value(first), Message::value(second)));
    Some(with_entries(finding.help(help), first, second))
}

pub(crate) fn with_entries(finding: Finding, first: &Value, second: &Value) -> Finding {
    // Elements that one loop built share their origin, but the data that they were built from does not.
    let mut pairs = [(first, second)].into_iter().chain(first.parts().zip(second.parts()));
    match pairs.find(|(first, second)| first.origin() != second.origin()) {
        Some((first, second)) => finding
            .related(first.origin(), "the first comes from here")
            .related(second.origin(), "the second comes from here"),
        None => finding.related(first.origin(), "both come from here"),
    }
}
