use crate::prelude::*;

fix! {
    /// Removes a conversion that changes nothing, or a second encoding.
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
    [needless_conversion, encoded_twice] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let expr = cx.expr()?;
    let call = expr.as_call()?;
    let kept = call.args.first()?.without_calls(if call.plain_name() == "zipmap" { &["keys"] } else { &[] });
    let edits = place::unwrap(cx.workspace(), expr.span, kept.span);
    Some(
        Candidate::new(message!("Remove {}()", call.plain_name()), edits)
            .safe_if(!matches!(call.plain_name(), "zipmap" | "jsonencode")),
    )
}
