use crate::prelude::*;

rule! {
    /// A reference stands as the key of an object, with no parentheses around it.
    ///
    /// A bare word before `=` is text, so Terraform will not guess whether `user.name` is text too. Parentheses make it a
    /// reference, and quotes make it text. Only a `for` expression takes a key without them.
    ///
    /// ```diff fails
    ///  output "roles" {
    /// -  value = merge([for user in [{ name = "ana" }] : { user.name = "admin" }]...)
    /// +  value = merge([for user in [{ name = "ana" }] : { (user.name) = "admin" }]...)
    ///  }
    /// ```
    "ambiguous-key",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::AmbiguousKey { expr } = fault else { return None };
    let code = describe::inline(frame.workspace(), expr);
    let finding = Finding::error(&RULE, expr.span, message!("the key `{code}` could be a reference or text"));
    Some(finding.help("Put it in parentheses to use its value, or in quotes to use it as it is written."))
}
