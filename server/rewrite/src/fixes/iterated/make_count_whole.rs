use crate::prelude::*;

fix! {
    /// Gives `count` a whole number: 1 or 0 for a switch, a length for a collection, 0 for null, or a rounded fraction.
    ///
    /// ```diff
    ///  resource "terraform_data" "bastion" {
    /// -  count = true
    /// +  count = true ? 1 : 0
    ///  }
    /// ```
    [invalid_count] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, value) = (cx.expr()?, cx.refused_value()?);
    let mut wrap = |title: &str, open, close| candidates.push(Candidate::new(title, write::wrap(expr, open, close)));
    match (value.kind(), &expr.without_parens().kind) {
        (_, ExprKind::Conditional(it)) if value.is_null() => {
            let nulls = [&it.then, &it.otherwise].into_iter().filter(|it| matches!(it.kind, ExprKind::Null));
            wrap("Use 0 when it is null", "coalesce(", ", 0)");
            candidates
                .insert(0, Candidate::new("Use 0 instead of null", nulls.map(|it| Edit::replace(it.span, "0"))).safe());
        }
        (kind, _) if kind.is_collection() => wrap("Count the elements with length()", "length(", ")"),
        (Kind::Number, _) if value.as_number().is_some_and(|it| it.has_minus_sign()) => {
            wrap("Use 0 when it is negative", "max(", ", 0)")
        }
        (Kind::Number | Kind::Any, _) if value.is_null() => wrap("Use 0 when it is null", "coalesce(", ", 0)"),
        (Kind::Number, _) => {
            wrap("Round up with ceil()", "ceil(", ")");
            wrap("Round down with floor()", "floor(", ")");
        }
        _ => {
            let edit = Edit::replace(expr.span, format!("{} ? 1 : 0", cx.test(expr, true)));
            candidates
                .push(Candidate::new("Use 1 when true and 0 when false", [edit]).safe_if(value.kind() == Kind::Bool));
        }
    }
    Some(())
}
