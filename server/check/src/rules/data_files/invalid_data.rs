use crate::prelude::*;

rule! {
    /// Text is not the YAML, JSON or CSV that it is decoded as, in a way that no other rule names.
    ///
    /// The finding is on the line of the data file, or on the line of the template that wrote the text.
    ///
    /// ```diff fails
    ///  output "flags" {
    ///    value = jsondecode(file("${path.module}/flags.json"))
    ///  }
    ///  --- flags.json
    /// -{ "beta": true "legacy": false }
    /// +{ "beta": true, "legacy": false }
    /// ```
    "invalid-data",
    Fault(check),
}

fn check(fault: &Fault, _: &Frame) -> Option<Finding> {
    let failure = Undecodable::of(fault)?;
    Some(failure.finding(&RULE, message!("`{}` cannot read this text: {}", failure.function, failure.error.message)))
}
