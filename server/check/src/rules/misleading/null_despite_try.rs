use crate::prelude::*;

rule! {
    /// `try` is to supply a default for an `optional()` attribute, and yields null.
    ///
    /// An optional attribute that is left out is null, and `try` falls back only on an error. A fallback that is empty or
    /// false does not count, since providers mostly take null for that.
    ///
    /// ```diff misleads
    ///  variable "disk" {
    /// -  type    = object({ size = optional(number) })
    /// +  type    = object({ size = optional(number, 20) })
    ///    default = {}
    ///  }
    ///
    ///  resource "terraform_data" "disk" {
    /// -  input = try(var.disk.size, 20)
    /// +  input = var.disk.size
    ///  }
    /// ```
    "null-despite-try",
    Event(check, [TriedNull]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::TriedNull { expr, call } = *event else { return };
    let [read, fallback] = &call.args[..] else { return };
    let is_telling = match &fallback.kind {
        ExprKind::String(text) => !text.is_empty(),
        ExprKind::Number(_) => !fallback.is_zero(),
        ExprKind::Bool(value) => *value,
        ExprKind::Tuple(_) | ExprKind::Object(_) => !fallback.is_empty_literal(),
        _ => false,
    };
    if !is_telling || frame.scenario().is_none() || frame.reach() != Reach::Certain {
        return;
    }
    let (Some((optional, owner)), Ok(source)) =
        (trail::left_null(frame, read), frame.workspace().source(expr.span.file))
    else {
        return;
    };
    // What reads the result may see to the null.
    if source
        .around(expr.span)
        .expressions
        .iter()
        .all(|it| it.span == expr.span || it.as_object().is_some() || it.as_for().is_some())
    {
        let message =
            message!("this `try()` yields null and not its fallback, since `{}` is `optional()`", optional.name);
        let finding =
            Finding::warning(&RULE, expr.span, message).help("Put the default into `optional()`, or use `coalesce()`.");
        findings.push(finding.related(optional.origin, "it is declared here").related(owner, "this leaves it out"));
    }
}
