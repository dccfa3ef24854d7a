use crate::prelude::*;

rule! {
    /// The text is not valid Terraform syntax, in a way that no other rule names.
    ///
    /// The rest of the file is still checked. An editor that also runs terraform-ls can leave these to it with the
    /// `syntaxErrors` setting.
    ///
    /// ```diff fails
    ///  locals {
    /// -  zones = ["a" "b"]
    /// +  zones = ["a", "b"]
    ///  }
    /// ```
    "syntax-error",
    Syntax(check),
}

fn check(error: &SyntaxError, _: &Source) -> Option<Finding> {
    let finding = Finding::error(&RULE, error.span, &error.message);
    Some(match error.kind {
        SyntaxErrorKind::RepeatedArgument { first } => finding.related(first, "it is first set here"),
        _ => finding,
    })
}
