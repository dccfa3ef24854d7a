use crate::prelude::*;

rule! {
    /// A `validation`, `precondition` or `postcondition` is false with the values of an environment.
    ///
    /// The finding has the author's message and, for `alltrue([for …])`, the entries at fault. A test that lists the check
    /// in `expect_failures` gives none. One that asks whether files exist, or that only an empty default fails, gives a hint.
    ///
    /// ```diff fails
    ///  variable "ports" {
    ///    type = map(number)
    ///    validation {
    ///      condition     = alltrue([for port in var.ports : port >= 1024])
    ///      error_message = "Ports below 1024 are reserved."
    ///    }
    ///  }
    ///  --- terraform.tfvars
    /// -ports = { api = 8080, web = 80 }
    /// +ports = { api = 8080, web = 8000 }
    /// ```
    "failed-condition",
    Fault(check),
}

/// A finding points at this many entries.
const MOST_ENTRIES: usize = 3;

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Unmet { block, condition } = *fault else { return None };
    // With no inputs there is no telling whether Terraform gets here: a block may exist only to fail.
    let item = frame.item().filter(|_| frame.scenario().is_some())?;
    let subject = message!("the {} of `{}` fails", block.kind.name, frame.module().address(item));
    let message = match block.body.value("error_message").and_then(|it| authors_words(frame, it)) {
        Some(words) => message!("{subject}: {words}"),
        None => subject,
    };
    let mut finding = Finding::error(&RULE, condition.span, message);
    for (key, value) in entries_at_fault(frame, condition).iter().take(MOST_ENTRIES) {
        let entry = if key.kind() == Kind::String { key } else { value };
        finding = finding.help(message!("It is false for {}.", Message::value(entry)));
        finding = finding.related(value.origin(), "it is false for this entry");
    }
    if let (Item::Variable(_), true) = (item, finding.related.is_empty()) {
        finding = finding.related(frame.value_of(item).origin(), "the value comes from here");
    }
    // Such a check tells the user to build or fetch something first.
    let is_of_disk =
        |part: &Expr| frame.module().followed(part).any(|it| it.as_call_in(&["fileexists", "fileset"]).is_some());
    Some(finding.hint_unless(!condition.any(is_of_disk)))
}

/// Each value in the message stays a value, so that a secret one is masked.
fn authors_words(frame: &Frame, expr: &Expr) -> Option<Message> {
    let text = |text: &str| Message::from(show::printable(&text.replace(['\r', '\n'], " ")).to_string());
    let value = |expr: &Expr| frame.peek(expr).filter(Value::is_known).map_or("…".into(), |it| Message::value(&it));
    let of_part = |part: &Part| match part {
        Part::Literal { text: literal, .. } => text(literal),
        Part::Interpolation { value: inner, .. } => value(inner),
        Part::If(_) | Part::For(_) => "…".into(),
    };
    match &expr.without_parens().kind {
        ExprKind::String(literal) => Some(text(literal)),
        ExprKind::Template(template) => Some(Message::joined(template.parts.iter().map(of_part), "")),
        _ => frame.peek(expr).filter(Value::is_known).map(|it| Message::value(&it)),
    }
}

/// The keys and values for which an `alltrue([for …])` in the condition is false.
fn entries_at_fault(frame: &Frame, condition: &Expr) -> Vec<(Value, Value)> {
    let is_false = |frame: &Frame, expr: &Expr| frame.peek(expr).and_then(|it| it.as_bool()) == Some(false);
    let mut entries = Vec::new();
    let failing =
        trail::find_part(condition, |part| part.argument_of("alltrue")?.as_for().filter(|_| is_false(frame, part)));
    if let Some(each) = failing {
        frame.peek_rounds(&each.clause, &mut |round| {
            if !each.condition.as_ref().is_some_and(|it| is_false(round, it)) && is_false(round, &each.value) {
                entries.extend(round.bindings().next().map(|it| (it.key.clone(), it.value.clone())));
            }
        });
    }
    // The keys of a secret map are secret too.
    entries.retain(|(key, value)| !key.is_secret() && !value.is_secret());
    entries
}
