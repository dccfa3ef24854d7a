use crate::prelude::*;
use crate::rules::support::comparison::{conversion_advice, is_collection_against_single, only_types_differ};

rule! {
    /// `==` or `!=` compares values of different types, which are never equal.
    ///
    /// Equality converts nothing: `"true"` is not `true`, `"80"` is not `80`, and a list is not the tuple `["a"]`. CSV cells
    /// and `each.key` are always strings, and a `map(any)` turns mixed values into strings.
    ///
    /// ```diff misleads
    ///  resource "terraform_data" "account" {
    /// -  for_each = { for row in csvdecode("name,active\nkiosk,true") : row.name => row if row.active == true }
    /// +  for_each = { for row in csvdecode("name,active\nkiosk,true") : row.name => row if tobool(row.active) }
    ///  }
    /// ```
    "comparison-of-different-types",
    Event(check, [Compared]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Compared { expr, left, right } = *event else { return };
    let ExprKind::Binary(binary) = &expr.kind else { return };
    let help = if only_types_differ(left, right) {
        conversion_advice(left, right)
    } else if is_same_but_for_quotes(left, right, frame) || is_same_but_for_quotes(right, left, frame) {
        "Without quotes it is not read as text. Put quotes around it where it is written.".into()
    } else if is_collection_against_single(left, right) || is_collection_against_single(right, left) {
        "A collection never equals a single value. Compare one part of it, or use `contains()`.".into()
    } else if let Some(function) = conversion_between(left, right).or_else(|| conversion_between(right, left)) {
        message!("Nothing is converted for a comparison. Wrap both sides in `{function}()`.")
    } else {
        return;
    };
    let is_literal = |expr: &Expr| matches!(expr.kind, ExprKind::String(_) | ExprKind::Bool(_) | ExprKind::Number(_));
    let (operand, value, other) =
        if is_literal(&binary.left) { (&binary.right, right, left) } else { (&binary.left, left, right) };
    // `x == tostring(x)` asks which type `x` has.
    let is_cast_of = |cast: &Expr, plain: &Expr| {
        cast.as_call_in(&["tostring", "tonumber", "tobool"])
            .and_then(|it| it.args.first())
            .is_some_and(|it| it.is_same(plain))
    };
    let is_type_test = is_cast_of(&binary.left, &binary.right) || is_cast_of(&binary.right, &binary.left);
    if is_type_test || is_compared_both_ways(expr, operand, value, frame) {
        return;
    }
    let outcome = if binary.op == BinaryOp::Equal { "never" } else { "always" };
    let (subject, other) = (describe::subject(frame.workspace(), operand), describe::a_value(other));
    let other = if other == "a list" { "a tuple".into() } else { other };
    let message =
        message!("this is {outcome} true: it compares {other} with {subject}, which is {}", describe::value(value));
    findings.push(
        Finding::warning(&RULE, expr.span, message).help(help).related(value.origin(), "the value comes from here"),
    );
}

/// YAML reads a bare `yes` as true and `1.10` as 1.1, and neither equals the text that it was written as.
fn is_same_but_for_quotes(bare: &Value, text: &Value, frame: &Frame) -> bool {
    let is_rewritten = bare.is_known() && bare.has_exact_type() && matches!(bare.ty(), Type::Bool | Type::Number);
    // The origin of an entry starts at its key.
    let is_written = |text: &str| frame.workspace().text(bare.origin()).split_whitespace().next_back() == Some(text);
    is_rewritten && text.as_str().is_some_and(|text| is_written(text))
}

/// The function that would give two collections one type. Another rule is about `[]` and `{}`.
fn conversion_between(typed: &Value, other: &Value) -> Option<&'static str> {
    if !typed.kind().is_collection()
        || typed.is_null()
        || other.is_null()
        || !typed.has_exact_type()
        || !other.has_exact_type()
    {
        return None;
    }
    let function = match (typed.ty(), other.ty()) {
        (Type::List(_), Type::Tuple(items)) if !items.is_empty() => "tolist",
        (Type::Set(_), Type::Tuple(items)) if !items.is_empty() => "toset",
        (Type::Set(_), Type::List(_)) => "toset",
        (Type::Map(_), Type::Object(object)) if !object.attributes().is_empty() => "tomap",
        _ => return None,
    };
    let would_be_equal = || convert(other, &typed.ty()).is_ok_and(|it| operators::identical(&it, typed));
    (has_fixed_type(typed) || would_be_equal()).then_some(function)
}

/// `x == true || x == "true"` is written for a value that may be either.
fn is_compared_both_ways(comparison: &Expr, operand: &Expr, value: &Value, frame: &Frame) -> bool {
    let Ok(source) = frame.workspace().source(comparison.span.file) else { return false };
    let mut found = false;
    let Some(whole) = source.around(comparison.span).expressions.first().copied() else { return false };
    whole.walk(&mut |expr| {
        let ExprKind::Binary(it) = &expr.kind else { return };
        for (side, other) in [(&it.left, &it.right), (&it.right, &it.left)] {
            found |= matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual)
                && side.is_same(operand)
                && frame
                    .peek(other)
                    .is_some_and(|other| other.ty() == value.ty() && other.as_str().is_none_or(|it| !it.is_empty()));
        }
    });
    found
}
