use crate::prelude::*;
use crate::rules::support::data::written_key;

rule! {
    /// A `try` or `lookup` falls back on an attribute that the caller sets, because the variable's type drops it.
    ///
    /// Conversion keeps only the attributes that the type declares. Add this one to the type, as `optional()`.
    ///
    /// ```diff misleads
    ///  variable "checks" {
    /// -  type    = map(object({ path = string }))
    /// +  type    = map(object({ path = string, timeout = optional(number, 30) }))
    ///    default = { home = { path = "/", timeout = 5 } }
    ///  }
    ///
    ///  output "timeouts" {
    /// -  value = [for check in var.checks : try(check.timeout, 30)]
    /// +  value = [for check in var.checks : check.timeout]
    ///  }
    /// ```
    "attribute-dropped-by-type",
    Event(check, [Caught, Call("lookup")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    findings.extend(Miss::of_fallback(event).and_then(|miss| report(&miss, frame)));
}

fn report(miss: &Miss, frame: &Frame) -> Option<Finding> {
    let (first, value) = miss.base.as_fields()?.first()?;
    // An object that was never converted has its type from its own values. That spares nearly every read the search.
    let declared = miss.base.ty().as_object()?.get(first)?.origin;
    if declared == value.origin() || miss.base.origin().contains(declared) {
        return None;
    }
    let written = written_key(frame.workspace(), miss.base, miss.name)?;
    let message = message!("`{}` is set, but the variable's type drops it, so this read always falls back", miss.name);
    let finding = Finding::warning(&RULE, miss.expr.span, message)
        .help(message!("Add `{} = optional(…)` to the type.", miss.name))
        .related(written, "this value is lost")
        .related(declared, "the type's attributes are declared here");
    Some(finding)
}
