use crate::prelude::*;

rule! {
    /// Something is read from a null, or a null is given to a function that needs a value.
    ///
    /// An `optional()` attribute with no default is null where it is left out, and the defaults inside it apply only once it
    /// exists. Give it a default, such as `{}`, or test for null.
    ///
    /// ```diff fails
    ///  variable "pool" {
    /// -  type    = object({ scaling = optional(object({ max = optional(number, 3) })) })
    /// +  type    = object({ scaling = optional(object({ max = optional(number, 3) }), {}) })
    ///    default = {}
    ///  }
    ///
    ///  output "max" {
    ///    value = var.pool.scaling.max
    ///  }
    /// ```
    "null-value",
    Fault(of_read),
    Fault(of_argument),
}

fn of_read(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.error == AccessError::Null)?;
    let part = read.expr.as_attr().map_or("elements".into(), |attr| message!("`{}`", attr.name.name));
    let finding = read.error(&RULE, message!("{} is null, so it has no {part}", read.subject(frame)));
    let finding = trail::with_cause_of_null(finding, frame, read.from, read.base);
    Some(finding.help("Give it a default, test it for null first, or put `try()` around the whole read."))
}

fn of_argument(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { call, args, error, .. } = *fault else { return None };
    let position = error.argument.filter(|_| matches!(error.problem, CallProblem::Null) && !call.expands_last)?;
    let (expr, value) = (call.args.get(position)?, args.get(position)?);
    let message =
        message!("`{}()` needs a value, but {} is null", call.name.name, describe::subject(frame.workspace(), expr));
    let finding = trail::with_cause_of_null(Finding::error(&RULE, expr.span, message), frame, expr, value);
    Some(finding.help("Give it a default, or test it for null first."))
}
