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
    let finding =
        failure.finding(&RULE, message!("`{}` cannot read this text: {}", failure.function, failure.error.message));
    let line = failure.argument.as_str().and_then(|text| text.get(failure.error.offset..)?.lines().next());
    let lacks_space = line.is_some_and(|it| !it.contains(": ") && it.trim_end().trim_end_matches(':').contains(':'));
    if failure.function == "yamldecode" && lacks_space {
        return Some(
            finding.help("Put a space after the colon. Without one, YAML reads the line as text, not as an entry."),
        );
    }
    Some(finding)
}
