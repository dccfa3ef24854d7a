use crate::prelude::*;

rule! {
    /// A `for` expression has two `for` clauses, as a Python comprehension may.
    ///
    /// Terraform allows one. Nest the second loop inside the first, then join the inner results: `merge([…]...)` for
    /// maps, `flatten([…])` for lists.
    ///
    /// ```diff fails
    ///  output "pairs" {
    /// -  value = { for stage in ["test", "live"] : "${stage}-${app}" => app for app in ["api", "web"] }
    /// +  value = merge([for stage in ["test", "live"] : { for app in ["api", "web"] : "${stage}-${app}" => app }]...)
    ///  }
    /// ```
    "second-for-clause",
    Syntax(check),
}

fn check(error: &SyntaxError, _: &Source) -> Option<Finding> {
    (error.kind == SyntaxErrorKind::SecondForClause).then(|| Finding::error(&RULE, error.span, &error.message))
}
