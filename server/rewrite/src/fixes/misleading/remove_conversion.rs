use crate::prelude::*;

fix! {
    /// Removes a conversion that changes nothing.
    ///
    /// ```diff
    ///  variable "ports" {
    ///    type = map(number)
    ///  }
    ///
    ///  output "ports" {
    /// -  value = tomap(var.ports)
    /// +  value = var.ports
    ///  }
    /// ```
    [needless_conversion] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let call = expr.as_call()?;
    let kept = call.args.first()?.without_calls(if call.plain_name() == "zipmap" { &["keys"] } else { &[] });
    let edits = place::unwrap(cx.workspace(), expr.span, kept.span);
    candidates
        .push(Candidate::new(message!("Remove {}()", call.plain_name()), edits).safe_if(call.plain_name() != "zipmap"));
    Some(())
}
