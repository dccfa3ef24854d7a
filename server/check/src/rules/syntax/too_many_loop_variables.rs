use crate::prelude::*;

rule! {
    /// A `for` names three or more variables.
    ///
    /// A loop walks one collection, and has at most a key and a value. To walk parallel lists together, make them one
    /// list of objects, or loop over one list and index the others.
    ///
    /// ```diff fails
    ///  output "listeners" {
    /// -  value = "%{for name, port, scheme in [["web", 80, "HTTP"]]}${name}:${port}/${scheme}%{endfor}"
    /// +  value = "%{for it in [{ name = "web", port = 80, scheme = "HTTP" }]}${it.name}:${it.port}/${it.scheme}%{endfor}"
    ///  }
    /// ```
    "too-many-loop-variables",
    Syntax(check),
}

fn check(error: &SyntaxError, _: &Source) -> Option<Finding> {
    (error.kind == SyntaxErrorKind::TooManyLoopVariables).then(|| Finding::error(&RULE, error.span, &error.message))
}
