use crate::prelude::*;

rule! {
    /// An element is read from an empty list, or an instance from a block that has none.
    ///
    /// A block that `count` switches off has no instance `[0]`. `one(…[*].id)` gives null in that case. Terraform checks what
    /// it can even in a block whose own `count` is 0.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "bastion" {
    ///    count = 0
    ///  }
    ///
    ///  output "id" {
    /// -  value = terraform_data.bastion[0].id
    /// +  value = one(terraform_data.bastion[*].id)
    ///  }
    /// ```
    "index-into-empty",
    Fault(of_index),
    Fault(of_element),
}

fn of_index(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.error == AccessError::OutOfRange && is_empty(read.base))?;
    let (subject, code) = (read.subject(frame), describe::inline(frame.workspace(), read.from));
    let (state, help) = match read.block(frame) {
        Some(_) => (
            "has no instances",
            message!("Use `one({code}[*].ATTRIBUTE)`, which is null then, or test the same condition here."),
        ),
        None => ("is empty", message!("Test `length({code}) > 0` first, or give a fallback with `try()`.")),
    };
    Some(
        read.error_with_source(&RULE, frame, message!("{subject} {state}, so there is nothing at this index"))
            .help(help),
    )
}

fn of_element(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, error } = *fault else { return None };
    let (list, value) = (expr.as_call_of("element").and(call.args.first())?, args.first()?);
    (is_empty(value) && matches!(error.problem, CallProblem::BadValue(_))).then(|| {
        let message =
            message!("{} is empty, so `element()` has nothing to pick", describe::subject(frame.workspace(), list));
        let finding = Finding::error(&RULE, expr.span, message)
            .help("Test its `length()` first, or give a fallback with `try()`.");
        trail::with_source(finding, frame, list, value)
    })
}

fn is_empty(value: &Value) -> bool {
    value.as_items().is_some_and(<[_]>::is_empty)
}
