use crate::prelude::*;

fix! {
    /// Declares the variable that is read, or marks the output as sensitive.
    ///
    /// ```diff
    /// +variable "region" {}
    /// +
    ///  output "region" {
    ///    value = var.region
    ///  }
    /// ```
    [undeclared_reference] => One(declare_variable),
    [sensitive_output] => One(mark_sensitive),
}

fn declare_variable(cx: &Context) -> Option<Candidate> {
    let Target::Variable(name) = Target::of(cx.expr()?)? else { return None };
    let text = format!("variable {} {{}}", write::string(&name.name));
    let edit = place::add_block_before(&cx.source, cx.around().blocks.first()?, &text);
    Some(Candidate::new(message!("Declare `var.{}`", name.name), [edit]))
}

fn mark_sensitive(cx: &Context) -> Option<Candidate> {
    let body = &cx.block()?.body;
    let edits = match body.value("sensitive") {
        Some(flag) => vec![Edit::replace(flag.span, "true")],
        None => place::add_argument(&cx.source, body, "sensitive", "true"),
    };
    Some(Candidate::new("Mark the output as sensitive", edits))
}
