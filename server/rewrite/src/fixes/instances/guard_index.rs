use crate::prelude::*;

fix! {
    /// Gives null where an instance is switched off or a list is empty, or brings an index back into range.
    ///
    /// ```diff
    ///  variable "bastion" {
    ///    default = false
    ///  }
    ///
    ///  resource "terraform_data" "bastion" {
    ///    count = var.bastion ? 1 : 0
    ///  }
    ///
    ///  resource "terraform_data" "record" {
    /// -  input = terraform_data.bastion[0].id
    /// +  input = one(terraform_data.bastion[*].id)
    ///  }
    /// ```
    [index_into_empty, mismatched_keys, index_out_of_range, evaluation_failure] => Several(round_down),
[index_into_empty] => Several(when_empty),
[mismatched_keys] => One(when_filtered),
[index_out_of_range] => Several(into_range),
}

fn round_down(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (_, key) = cx.expr()?.as_pick()?;
    for quotient in
        key.descendants().into_iter().filter(|it| it.as_binary().is_some_and(|it| it.op == BinaryOp::Divide))
    {
        candidates.push(Candidate::new("Round down with floor()", write::wrap(quotient, "floor(", ")")));
    }
    Some(())
}

fn when_empty(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, key) = expr.as_pick()?;
    let is_switched = cx.repeat_of(from).is_some_and(|it| switch_of(&it.attribute().value).is_some());
    if is_switched && expr.base().is_some() && key.is_zero() && cx.allows(Feature::One) {
        let edits = write::wrap(cx.with_steps(expr), "one(", ")").into_iter().chain([replace_step(expr, "[*]")]);
        candidates.push(Candidate::new("Read the instance, if any, with one()", edits));
    }
    candidates
        .push(Candidate::new("Use null when it is empty", null_unless(cx, &format!("length({}) > 0", cx.code(from)))?));
    Some(())
}

/// Only a filter shows that an instance may be absent on purpose.
fn when_filtered(cx: &Context) -> Option<Candidate> {
    let (from, key) = cx.expr()?.as_pick()?;
    cx.repeat_of(from)?.attribute().value.without_calls(&["toset"]).as_for()?.condition.as_ref()?;
    let test = format!("contains(keys({}), {})", cx.code(from), cx.code(key));
    Some(Candidate::new("Use null where there is no such instance", null_unless(cx, &test)?))
}

fn into_range(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (from, key) = expr.as_pick()?;
    candidates.push(match &key.kind {
        ExprKind::Number(written) => {
            let length =
                describe::visible_length(cx.failed_read()?.0).filter(|it| it.to_string() == written.as_str())?;
            let last = length.checked_sub(1)?.to_string();
            Candidate::new(message!("Count from 0: use `[{last}]`"), [Edit::replace(key.span, last)])
        }
        ExprKind::Binary(sum) if sum.op == BinaryOp::Add && cx.code(&sum.right) == "1" => {
            Candidate::new("Count from 0", [Edit::replace(key.span, cx.code(&sum.left))])
        }
        ExprKind::Binary(_) => return None,
        _ if key.as_call_of("length").is_some() => Candidate::new("Count from 0", [Edit::after(key.span, " - 1")]),
        _ => {
            let code = format!("element({}, {})", cx.code(from), cx.code(key));
            Candidate::new("Wrap around with element()", [Edit::replace(expr.span, code)])
        }
    });
    Some(())
}

/// As a key, an operand or text, null would only fail in another way.
fn null_unless(cx: &Context, test: &str) -> Option<[Edit; 2]> {
    let read = cx.with_steps(cx.expr()?);
    // The text that holds it is null as a whole.
    let whole =
        cx.parent(read).filter(|it| it.as_template().is_some_and(|it| it.form == TemplateForm::Quoted)).unwrap_or(read);
    let takes_null = cx.parent(whole).is_none_or(|it| match &it.kind {
        ExprKind::Object(items) => items.iter().any(|item| item.value.span == whole.span),
        ExprKind::Conditional(it) => it.condition.span != whole.span,
        _ => false,
    });
    takes_null.then(|| cx.guarded(whole, &format!("{test} ? "), " : null"))
}
