use tfeach_eval::{Fault, Frame};
use tfeach_values::{Value, show};

use crate::{Finding, describe};

rule! {
    /// Two elements give the same key in a `for` expression.
    ///
    /// If they are different things, add to the key whatever tells them apart. If they belong together, group them by
    /// writing `...` after the value.
    ///
    /// ```hcl fails
    /// output "subnets" {
    ///   value = { for it in [{ vpc = "a", name = "db" }, { vpc = "b", name = "db" }] : it.name => it }
    /// }
    /// ```
    ///
    /// ```hcl works
    /// output "subnets" {
    ///   value = { for it in [{ vpc = "a", name = "db" }, { vpc = "b", name = "db" }] : "${it.vpc}/${it.name}" => it }
    /// }
    /// ```
    "duplicate-key",
    Fault(check),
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
        false => format!(
            "They differ in {}. Put what tells them apart into the key, or group them with `...` after the value.",
            describe::keys(&differing, 4)
        ),
    };
    let finding = Finding::error(&RULE, expr.span, format!("two elements give the key {}", show::brief(key)))
        .help(format!("They are {} and {}.", show::brief(first), show::brief(second)));
    Some(with_entries(finding.help(help), first, second))
}

pub(super) fn with_entries(finding: Finding, first: &Value, second: &Value) -> Finding {
    // Elements that one loop built share their origin, but the data that they were built from does not.
    let mut pairs = [(first, second)].into_iter().chain(first.parts().zip(second.parts()));
    match pairs.find(|(first, second)| first.origin() != second.origin()) {
        Some((first, second)) => finding
            .related(first.origin(), "the first comes from here")
            .related(second.origin(), "the second comes from here"),
        None => finding.related(first.origin(), "both come from here"),
    }
}
