use crate::prelude::*;

rule! {
    /// `for_each` is given a sensitive or ephemeral value, or `count` an ephemeral one.
    ///
    /// Instance keys appear in every plan and in the state. Whatever is computed from a sensitive value is sensitive too,
    /// even its keys or a choice that it decides. Sensitive values under plain keys are fine.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "secret" {
    /// -  for_each = sensitive({ db = "hunter2" })
    /// +  for_each = { db = sensitive("hunter2") }
    ///  }
    /// ```
    "sensitive-for-each",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Repeat { repeat, value, problem: RepeatProblem::Secret } = fault else { return None };
    let (word, expr) = (&repeat.attribute().name.name, &repeat.attribute().value);
    let (mark, quality, help) = match value.marks().contains(Marks::EPHEMERAL) {
        true => (
            Marks::EPHEMERAL,
            "ephemeral",
            "Instances must be the same in plan and apply. Derive them from lasting values.",
        ),
        false if value.kind() != Kind::Mapping => (
            Marks::SENSITIVE,
            "sensitive",
            "Keys show in every address. If they are no secret, put `nonsensitive()` around the part that is sensitive.",
        ),
        false => (
            Marks::SENSITIVE,
            "sensitive",
            "Keys show in every address. If they are no secret, iterate over `nonsensitive(toset(keys(…)))` and look \
             each value up by `each.key`. If only a condition is sensitive, put `nonsensitive()` around that.",
        ),
    };
    let carries = |value: &Value| value.all_marks().contains(mark);
    let message =
        message!("`{word}` cannot use {}, because it is {quality}", describe::subject(frame.workspace(), expr));
    let mut finding = Finding::error(&RULE, expr.span, message).help(help);
    let marked = |part| trail::variable_named(frame, part).filter(|it| it.declared().marks.contains(mark));
    if let Some(variable) = trail::find_part(expr, marked) {
        finding = finding.related(variable.block.header(), message!("`var.{}` is declared {quality}", variable.name));
    }
    Some(trail::with_chain(finding, frame, expr, &carries))
}
