use crate::prelude::*;

fix! {
    /// Iterates over the keys of a sensitive map and looks its values up, or declares that a condition is no secret.
    /// A list or set of secrets has no such fix, since its elements would become keys.
    ///
    /// ```diff
    ///  variable "secrets" {
    ///    type      = map(string)
    ///    sensitive = true
    ///  }
    ///
    ///  resource "terraform_data" "secret" {
    /// -  for_each = var.secrets
    /// -  input    = each.value
    /// +  for_each = nonsensitive(toset(keys(var.secrets)))
    /// +  input    = var.secrets[each.key]
    ///  }
    /// ```
    [sensitive_for_each] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let is_sensitive = |expr| cx.peek(expr).iter().any(|it| it.marks().contains(Marks::SENSITIVE));
    let is_map = |expr: &Expr| cx.peek(expr).first().is_some_and(|it| it.kind() == Kind::Mapping);
    let inner = expr.without_calls(&["toset"]);
    let condition = match &inner.without_parens().kind {
        ExprKind::Conditional(it) => Some(&it.condition).filter(|it| is_sensitive(it)),
        _ => None,
    };
    if let Some(condition) = condition {
        let edits = retarget(cx, condition, condition.without_parens(), "nonsensitive(", ")");
        candidates.push(Candidate::new("Mark the condition as nonsensitive", edits));
    }
    let names_only = |it: &For, given: &Expr| {
        is_map(&it.clause.collection) && it.clause.key_variable().is_some_and(|key| given.as_name() == Some(&key.name))
    };
    let lists_keys = match &inner.kind {
        ExprKind::For(it) => !it.builds_object && names_only(it, &it.value),
        _ => inner.as_call_of("keys").and_then(|it| it.args.first()).is_some_and(|it| it.root().as_name().is_some()),
    };
    if lists_keys {
        candidates.push(Candidate::new(
            "Mark the keys as nonsensitive",
            retarget(cx, expr, inner, "nonsensitive(toset(", "))"),
        ));
    }
    // The keys of a map that a loop or `zipmap` makes may be the secrets themselves.
    let has_own_keys = cx.at_fault(|frame| Some(has_written_keys(frame, expr, 8)))?;
    if is_map(expr) && has_own_keys {
        let mut edits = write::wrap(expr, "nonsensitive(toset(keys(", ")))").to_vec();
        let reads = iterator_reads(&cx.block()?.body, "each").into_iter().filter(|it| it.1 == "value");
        edits.extend(reads.map(|(read, _)| Edit::replace(read.span, format!("{}[each.key]", cx.term(expr)))));
        candidates.push(Candidate::new("Iterate over the keys, and look the values up", edits));
    }
    Some(())
}

fn has_written_keys(frame: &Frame, expr: &Expr, steps: usize) -> bool {
    let holds = |expr| steps > 0 && has_written_keys(frame, expr, steps - 1);
    match &expr.without_parens().kind {
        ExprKind::Object(items) => {
            let is_map = |expr: &Expr| frame.peek(expr).is_some_and(|it| it.kind() == Kind::Mapping);
            items.iter().all(|it| it.key.as_string().is_some() && (!is_map(&it.value) || holds(&it.value)))
        }
        ExprKind::For(it) => {
            it.keeps_keys()
                && frame.peek(&it.clause.collection).is_some_and(|it| it.kind() == Kind::Mapping)
                && holds(&it.clause.collection)
        }
        ExprKind::Conditional(it) => holds(&it.then) && holds(&it.otherwise),
        ExprKind::Call(call) if matches!(call.plain_name(), "merge" | "sensitive" | "tomap") => {
            call.args.iter().all(holds)
        }
        ExprKind::Call(call) => matches!(call.plain_name(), "jsondecode" | "yamldecode"),
        _ if steps == 0 => false,
        _ => frame
            .follow(expr, |frame, source| has_written_keys(frame, source, steps - 1))
            .unwrap_or_else(|| tfeach_eval::module::Target::of(expr).is_some() || expr.base().is_some_and(holds)),
    }
}
