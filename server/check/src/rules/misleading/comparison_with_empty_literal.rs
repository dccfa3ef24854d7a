use tfeach_syntax::UnaryOp;

use crate::prelude::*;

rule! {
    /// A list, set or map is compared with `[]` or `{}`, which it never equals.
    ///
    /// `[]` is a tuple and `{}` an object, and equality converts nothing. Test `length(…)` instead. A test whose branches
    /// come to the same for an empty collection does no harm, and does not count.
    ///
    /// ```diff misleads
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
    "comparison-with-empty-literal",
    Event(check, [Compared]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Compared { expr, left, right } = *event else { return };
    let ExprKind::Binary(binary) = &expr.kind else { return };
    let (operand, value, literal) = match (empty_literal(&binary.left), empty_literal(&binary.right)) {
        (None, Some(literal)) => (&binary.left, left, literal),
        (Some(literal), None) => (&binary.right, right, literal),
        _ => return,
    };
    let is_empty = value.is_known() && !value.is_null() && value.has_exact_type() && value.parts().next().is_none();
    if !is_empty && !has_fixed_type(value) || !matches!(value.ty(), Type::List(_) | Type::Set(_) | Type::Map(_)) {
        return;
    }
    let Ok(source) = frame.workspace().source(expr.span.file) else { return };
    let test = Test { source: &source, operand, value };
    if test.matters(expr, binary.op == BinaryOp::Equal) {
        let (outcome, operator) = if binary.op == BinaryOp::Equal { ("never", "==") } else { ("always", ">") };
        let subject = describe::subject(frame.workspace(), operand);
        let message = message!(
            "this is {outcome} true: {subject} is {}, which never equals `{literal}`",
            describe::a_value(value)
        );
        let help = message!("The types differ even when it is empty. Write `length(…) {operator} 0`.");
        findings.push(
            Finding::warning(&RULE, expr.span, message).help(help).related(value.origin(), "the value comes from here"),
        );
    }
}

fn empty_literal(expr: &Expr) -> Option<&'static str> {
    match &expr.without_parens().kind {
        ExprKind::Tuple(items) if items.is_empty() => Some("[]"),
        ExprKind::Object(items) if items.is_empty() => Some("{}"),
        _ => None,
    }
}

struct Test<'a> {
    source: &'a Source,
    operand: &'a Expr,
    value: &'a Value,
}

impl Test<'_> {
    /// Whether it makes a difference that an empty collection is taken for a filled one.
    fn matters(&self, comparison: &Expr, mut true_when_empty: bool) -> bool {
        let around = self.source.around(comparison.span);
        for parent in around.expressions.iter().rev().skip_while(|expr| expr.span == comparison.span) {
            match &parent.kind {
                ExprKind::Binary(_)
                    if parent.any(|it| it.argument_of("length").is_some_and(|it| it.is_same(self.operand))) =>
                {
                    return false;
                }
                // `alltrue` of nothing is true as well.
                ExprKind::Binary(it)
                    if it.op == BinaryOp::Or
                        && true_when_empty
                        && it.right.as_call_of("alltrue").is_some()
                        && self.vanishes(&it.right) =>
                {
                    return false;
                }
                ExprKind::Paren(_) | ExprKind::Binary(_) => {}
                ExprKind::Unary(UnaryOp::Not, _) => true_when_empty = !true_when_empty,
                ExprKind::Conditional(it) if it.condition.span.contains(comparison.span) => {
                    let (empty, filled) =
                        if true_when_empty { (&it.then, &it.otherwise) } else { (&it.otherwise, &it.then) };
                    let is_nothing = empty_literal(empty).is_some() || matches!(empty.kind, ExprKind::Null);
                    return if self.is_operand(filled) { !is_nothing } else { !self.vanishes(filled) };
                }
                // A filter that lets an empty entry through shows only where there is one.
                ExprKind::For(it) => {
                    return self.value.is_known() && (self.is_operand(&it.value) || !self.vanishes(&it.value));
                }
                _ => break,
            }
        }
        true
    }

    /// `try(x, [])` and `x` are taken to be the same.
    fn is_operand(&self, expr: &Expr) -> bool {
        let [one, other] = [expr, self.operand].map(|it| it.without_parens().argument_of("try").unwrap_or(it));
        one.is_same(other)
    }

    /// Whether an empty operand adds nothing to the expression's value.
    fn vanishes(&self, expr: &Expr) -> bool {
        match &expr.without_parens().kind {
            _ if self.is_operand(expr) => true,
            ExprKind::For(it) => self.vanishes(&it.clause.collection) || self.vanishes(&it.value),
            ExprKind::Splat(splat) => self.vanishes(&splat.source),
            ExprKind::Conditional(it) => self.vanishes(&it.then) || self.vanishes(&it.otherwise),
            ExprKind::Call(call) if matches!(call.name.name.as_str(), "element" | "jsonencode" | "yamlencode") => false,
            ExprKind::Call(call) => call.args.iter().any(|argument| self.vanishes(argument)),
            _ => false,
        }
    }
}
