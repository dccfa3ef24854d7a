use crate::prelude::*;
use crate::rules::import_target::in_import;

rule! {
    /// The `id` of an `import` block is not a string that is known while planning.
    ///
    /// Under `for_each`, `each.value` is often a whole object, and an `optional()` attribute or a CSV cell may be empty.
    /// Pick the attribute that holds the ID, and filter out the elements that have none.
    ///
    /// ```diff fails
    ///  import {
    ///    for_each = { billing = { id = "id-1001" } }
    ///    to       = terraform_data.account[each.key]
    /// -  id       = each.value
    /// +  id       = each.value.id
    ///  }
    ///
    ///  resource "terraform_data" "account" {
    ///    for_each = toset(["billing"])
    ///  }
    /// ```
    "import-id",
    Event(check, [Imported]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Imported { block, .. } = *event else { return };
    let Some((expr, id)) = block.body.value("id").and_then(|expr| Some((expr, frame.peek(expr)?))) else { return };
    // A stand-in for the elements says nothing of an empty or pending one.
    let is_real = frame.scenario().is_some() && frame.reach() == Reach::Certain;
    let Some((problem, help)) = of_type(&id).or_else(|| of_value(&id).filter(|_| is_real)) else { return };
    let message = message!("an import needs an ID, but {} {problem}", describe::subject(frame.workspace(), expr));
    let finding =
        Finding::error(&RULE, expr.span, message).help(help).related(id.origin(), "the value comes from here");
    // An import is written for what exists, so what its ID reads is likely to be in the state.
    findings.push(
        in_import(finding.failing_at(expr.span), block, frame)
            .hint_unless(!id.has_pending() || id.kind().is_collection()),
    );
}

fn of_type(id: &Value) -> Option<(Message, &'static str)> {
    (id.kind().is_collection() && !id.is_null())
        .then(|| (message!("is {}", describe::a_value(id)), "Pick the part of it that is the ID."))
}

fn of_value(id: &Value) -> Option<(Message, &'static str)> {
    const FILTER: &str = "Import only the elements that have one, with an `if` in the `for_each`.";
    match id.first_pending() {
        Some(pending) => {
            Some((message!("is not known yet: {}", describe::cause(&pending.cause)), "Import it once that exists."))
        }
        None if id.is_null() => Some(("is null".into(), FILTER)),
        None => id.as_str().filter(|text| text.is_empty()).map(|_| ("is empty".into(), FILTER)),
    }
}
