use crate::prelude::*;

rule! {
    /// The set given to `for_each` holds a null.
    ///
    /// Each element is an instance's key, and null cannot be one. The null often comes from an `optional()` attribute that
    /// one entry leaves out. `compact` drops nulls and empty strings.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "zone" {
    /// -  for_each = toset(["a", null])
    /// +  for_each = toset(compact(["a", null]))
    ///  }
    /// ```
    "for-each-null-element",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault).filter(|it| it.problem == RepeatProblem::NullElement)?;
    let null = for_each.value.parts().find(|it| it.is_null())?;
    let subject = describe::subject(frame.workspace(), for_each.expr);
    let message = message!("`for_each` makes a key of each element, but {subject} holds a null");
    let finding = Finding::error(&RULE, for_each.expr.span, message)
        .help("Leave it out with `compact()`, or with `if … != null` in a `for` expression.");
    Some(finding.related(null.origin(), "the null comes from here"))
}
