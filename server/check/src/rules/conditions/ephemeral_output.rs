use crate::prelude::*;

rule! {
    /// An output holds an ephemeral value, and is not marked `ephemeral`.
    ///
    /// Such a value may not be kept in a plan or a state. So only the output of a called module can pass it on.
    ///
    /// ```diff fails
    ///  variable "token" {
    ///    default   = "none"
    ///    ephemeral = true
    ///  }
    ///
    ///  output "token" {
    /// -  value = var.token
    /// +  value = ephemeralasnull(var.token)
    ///  }
    /// ```
    "ephemeral-output",
    Event(check, [Output]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let (Event::Set { value, .. }, Some(item @ Item::Output(_))) = (*event, frame.item()) else { return };
    let block = frame.module().block(item);
    let is_unmarked = block.body.attribute("ephemeral").is_none() && !block.body.damaged;
    let Some(expr) = block.body.value("value").filter(|_| is_unmarked) else { return };
    if value.all_marks().contains(Marks::EPHEMERAL) {
        let message = message!("`{}` holds an ephemeral value, and is not `ephemeral`", frame.module().address(item));
        let finding = Finding::warning(&RULE, expr.span, message);
        findings.push(finding.help("In a called module, add `ephemeral = true`. A root cannot output the value."));
    }
}
