use crate::prelude::*;

fix! {
    /// Falls back on null too.
    ///
    /// ```diff
    ///  variable "disk" {
    ///    type    = object({ size = optional(number) })
    ///    default = {}
    ///  }
    ///
    ///  resource "terraform_data" "disk" {
    /// -  input = try(var.disk.size, 20)
    /// +  input = try(coalesce(var.disk.size), 20)
    ///  }
    /// ```
    [null_despite_try] => One(propose),
}

/// `coalesce` fails if all that it has is null. The `try` stays, since the object itself may be null elsewhere.
fn propose(cx: &Context) -> Option<Candidate> {
    let read = cx.expr()?.as_call()?.args.first()?;
    Some(Candidate::new("Use the fallback for null too", write::wrap(read, "coalesce(", ")")))
}
