use crate::prelude::*;
use crate::rules::support::template_text::{KEYWORDS, first_word};

rule! {
    /// A `%{ … }` directive is misspelt, has more in it than it may, or is not closed.
    ///
    /// A template has `%{ for x in xs }` … `%{ endfor }` and `%{ if c }` … `%{ else }` … `%{ endif }`. Unlike a `for`
    /// expression, the directive takes no `:` and no `if` clause, and there is no `else if`.
    ///
    /// ```diff fails
    ///  output "mirrors" {
    ///    value = <<-EOT
    /// -    %{ for host in ["one", "two"] : ~}
    /// +    %{ for host in ["one", "two"] ~}
    ///      mirror ${host}
    ///      %{ endfor ~}
    ///    EOT
    ///  }
    /// ```
    "malformed-directive",
    Syntax(check),
}

fn check(error: &SyntaxError, source: &Source) -> Option<Finding> {
    let message = match error.kind {
        SyntaxErrorKind::Directive => error.message.clone().into(),
        SyntaxErrorKind::UnknownDirective => {
            let (word, _) = first_word(source.slice(error.span));
            message!("`{word}` is not a directive; did you mean `{}`?", nearest(word, KEYWORDS)?)
        }
        _ => return None,
    };
    Some(Finding::error(&RULE, error.span, message))
}
