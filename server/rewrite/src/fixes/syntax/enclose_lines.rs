use crate::prelude::*;

fix! {
    /// Puts parentheses around a value that goes on over several lines, since a line end closes an argument.
    ///
    /// ```diff
    ///  locals {
    ///    is_large = true
    ///  }
    ///
    ///  output "result" {
    /// -  value = local.is_large
    /// -  ? 3
    /// -  : 1
    /// +  value = (
    /// +    local.is_large
    /// +    ? 3
    /// +    : 1
    /// +  )
    ///  }
    /// ```
    [syntax_error] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    Some(Candidate::new("Put the lines in parentheses", Edit::wrap(cx.value_cut_short()?, "(\n", "\n)")))
}
