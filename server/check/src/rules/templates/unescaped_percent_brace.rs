use crate::prelude::*;

rule! {
    /// `%{` that is meant for another program is read as a directive.
    ///
    /// Log formats, `curl -w` and Grok patterns all write `%{name}`. Write `%%{` to leave `%{` in the output.
    ///
    /// ```diff fails
    ///  output "log_format" {
    /// -  value = "%h %{Referer}i"
    /// +  value = "%h %%{Referer}i"
    ///  }
    /// ```
    "unescaped-percent-brace",
    Syntax(check),
}

fn check(error: &SyntaxError, _: &Source) -> Option<Finding> {
    (error.kind == SyntaxErrorKind::UnknownDirective).then(|| Finding::error(&RULE, error.span, &error.message))
}
