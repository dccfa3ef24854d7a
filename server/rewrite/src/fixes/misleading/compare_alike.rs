use crate::prelude::*;

fix! {
    /// Makes a comparison or a search one that can match: by length, or between values of one type.
    ///
    /// ```diff
    ///  variable "tags" {
    ///    type    = map(string)
    ///    default = {}
    ///  }
    ///
    ///  resource "terraform_data" "tagger" {
    /// -  count = var.tags != {} ? 1 : 0
    /// +  count = length(var.tags) > 0 ? 1 : 0
    ///  }
    /// ```
    [comparison_with_empty_literal, comparison_of_different_types, search_of_different_type] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let (left, right) = match &expr.kind {
        ExprKind::Binary(it) if it.left.is_empty_literal() || it.right.is_empty_literal() => {
            let operand = if it.left.is_empty_literal() { &it.right } else { &it.left };
            let close = if it.op == BinaryOp::Equal { ") == 0" } else { ") > 0" };
            let empty = cx.code(if it.left.is_empty_literal() { &it.left } else { &it.right });
            let edits = match may_be_null(cx, operand) {
                true => retarget(cx, expr, operand, "length(coalesce(", &format!(", {empty}){close}")),
                false => retarget(cx, expr, operand, "length(", close),
            };
            candidates.push(Candidate::new("Test its length()", edits));
            return Some(());
        }
        ExprKind::Binary(it) => (&it.left, &it.right),
        ExprKind::Call(call) => (call.args.first()?, call.args.get(1)?),
        _ => return None,
    };
    let value = |expr| cx.peek(expr).into_iter().find(|it| it.kind() != Kind::Any && !it.is_null());
    let (first, second) = (value(left)?, value(right)?);
    let is_search = expr.as_call().is_some();
    let first = if is_search { shape::element(&first) } else { first };
    if is_search
        && is_each(right, "key")
        && cx
            .each_time(|frame| frame.peek(&tfeach_syntax::parse_expression(FileId::NONE, "each.value").tree))
            .iter()
            .all(|it| it.kind() == first.kind())
    {
        candidates.push(Candidate::new("Use `each.value`", [Edit::replace(right.span, "each.value")]));
    }
    if matches!((&expr.kind, &right.kind), (ExprKind::Binary(it), ExprKind::Bool(true)) if it.op == BinaryOp::Equal) {
        for (open, close) in [("tobool(", ")"), ("tobool(lower(", "))")] {
            candidates.push(Candidate::new("Convert with tobool()", retarget(cx, expr, left, open, close)));
        }
    }
    let mut sides = vec![(right, &second, &first)];
    if !is_search {
        sides.push((left, &first, &second));
        // Text is converted to what it stands for, and a literal to the type of the collection beside it.
        sides.sort_by_key(|(_, own, _)| {
            own.kind() != Kind::String && !matches!(own.ty(), Type::Tuple(_) | Type::Object(_))
        });
    }
    for (side, own, other) in sides {
        let function = format!("to{}", other.ty().keyword());
        // A `lookup()` or `try()` with a fallback may give text or not, so it is the side to convert.
        if side.as_string().is_some() && [left, right].iter().any(|it| it.as_call().is_some()) && !is_search {
            continue;
        }
        let literal = tfeach_eval::constant(side).ok().filter(|it| it.kind().is_primitive());
        // `"TRUE"` would no more equal `"true"` than it does `true`.
        if other.as_str().is_some_and(|text| text.contains(char::is_uppercase)) {
            continue;
        }
        if own.as_str().is_some_and(|text| text.contains(char::is_uppercase)) && other.kind() == Kind::Bool {
            candidates.push(Candidate::new("Convert with tobool()", write::wrap(side, "tobool(lower(", "))")));
        }
        match literal.and_then(|it| write::value(&tfeach_values::convert::convert(&it, &other.ty()).ok()?)) {
            Some(code) => candidates.push(Candidate::new(
                message!("Compare with {}", describe::a_type(&other.ty())),
                [Edit::replace(side.span, code)],
            )),
            None if matches!(other.ty(), Type::Tuple(_) | Type::Object(_)) => {}
            None => candidates.push(Candidate::new(
                message!("Convert with {function}()"),
                write::wrap(side, &format!("{function}("), ")"),
            )),
        }
    }
    Some(())
}

/// The comparison takes null and `length()` does not. A test for null beside it is no guard, since older releases
/// evaluate both sides of `&&`.
fn may_be_null(cx: &Context, operand: &Expr) -> bool {
    if cx.module().is_some_and(|module| module.tests_for_null(|it| it.is_same(operand))) {
        return true;
    }
    match cx.resolve(operand).zip(cx.module()) {
        Some((tfeach_eval::Item::Variable(position), module)) => {
            module.variables[position].declared().default.as_ref().is_some_and(|it| it.is_null())
                || cx.peek(operand).iter().any(|it| it.is_null())
        }
        _ => cx.peek(operand).iter().any(|it| !it.is_not_null()),
    }
}
