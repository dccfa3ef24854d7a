use crate::prelude::*;

rule! {
    /// A block sets `for_each` twice.
    ///
    /// A second `for_each` is not an inner loop. Make one collection of the combinations, each under a composite key.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "release" {
    /// -  for_each = toset(["test", "live"])
    /// -  for_each = toset(["api", "web"])
    /// +  for_each = { for pair in setproduct(["test", "live"], ["api", "web"]) : join("/", pair) => pair }
    ///  }
    /// ```
    "second-for-each",
    Syntax(check),
}

fn check(error: &SyntaxError, source: &Source) -> Option<Finding> {
    let SyntaxErrorKind::RepeatedArgument { first } = error.kind else { return None };
    let is_in_block = || source.around(first).blocks.last().is_some_and(|it| it.kind.name != "locals");
    (source.slice(error.span) == "for_each" && is_in_block()).then(|| {
        Finding::error(&RULE, error.span, "`for_each` is set twice, and a block iterates over one collection only")
            .help("Iterate over the combinations instead: `setproduct()` pairs two collections, and `flatten()` joins nested loops.")
            .related(first, "the first is here")
    })
}
