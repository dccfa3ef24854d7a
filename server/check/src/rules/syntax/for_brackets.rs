use crate::prelude::*;

rule! {
    /// A `for` in braces has no key, or one in square brackets has a key.
    ///
    /// Braces build a map and need `key => value`. Square brackets build a list and take a value alone.
    ///
    /// ```diff fails
    ///  output "names" {
    /// -  value = { for name in ["a", "b"] : upper(name) }
    /// +  value = { for name in ["a", "b"] : name => upper(name) }
    ///  }
    /// ```
    "for-brackets",
    Syntax(check),
}

fn check(error: &SyntaxError, _: &Source) -> Option<Finding> {
    let is_it = matches!(error.kind, SyntaxErrorKind::ForWithoutKey | SyntaxErrorKind::ForKeyInBrackets);
    is_it.then(|| Finding::error(&RULE, error.span, &error.message))
}
