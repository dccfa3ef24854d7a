use crate::prelude::*;

rule! {
    /// A value in `${…}` is null.
    ///
    /// Null has no text. An `optional()` attribute that is left out is null, and so is a YAML key with nothing after it.
    /// Give the value a default, or put the text inside `%{ if value != null }`.
    ///
    /// ```diff fails
    ///  output "hosts" {
    /// -  value = [for host in [{ name = "edge", port = null }] : "${host.name}:${host.port}"]
    /// +  value = [for host in [{ name = "edge", port = null }] : "${host.name}:${coalesce(host.port, 80)}"]
    ///  }
    /// ```
    "null-interpolated",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Interpolation { expr, value } = fault else { return None };
    value.is_null().then(|| {
        let subject = describe::subject(frame.workspace(), expr);
        let finding = Finding::error(&RULE, expr.span, message!("{subject} is null, and null cannot be put into text"))
            .help("Give it a default, or put this text inside `%{ if … != null }`.");
        crate::rules::support::trail::with_cause_of_null(finding, frame, expr, value)
    })
}
