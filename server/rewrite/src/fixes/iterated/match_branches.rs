use crate::prelude::*;

fix! {
    /// Gives a conditional an empty result of the right sort, or filters with `for … if` where no type fits both.
    ///
    /// ```diff
    ///  resource "terraform_data" "app" {
    /// -  for_each = true ? { web = 80 } : []
    /// +  for_each = true ? { web = 80 } : {}
    ///  }
    /// ```
    [branch_types] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let it = expr.as_conditional()?;
    let Cause::Branches { then, otherwise } = &cx.finding.cause else { return None };
    let (then, otherwise) = (then.kind(), otherwise.kind());
    let is_nothing = |expr: &Expr| {
        expr.without_calls(&["toset", "tolist", "tomap"]).is_empty_literal()
            || matches!(cx.code(expr).as_str(), "\"\"" | "0" | "false")
    };
    for (full, kind, other, other_kind, wanted) in
        [(&it.then, then, &it.otherwise, otherwise, true), (&it.otherwise, otherwise, &it.then, then, false)]
    {
        let Some(empty) = empty_of(kind).filter(|_| !full.is_empty_literal()) else { continue };
        if !is_nothing(other) {
            let is_element = kind != Kind::Mapping && empty_of(other_kind) != Some("[]");
            candidates.extend(
                is_element.then(|| {
                    Candidate::new("Put the single value in a list", write::wrap(other, "[", "]")).ambiguous()
                }),
            );
            continue;
        }
        candidates.push(
            Candidate::new(message!("Use `{empty}` as the empty result"), [Edit::replace(other.span, empty)])
                .safe_if(other.is_empty_literal()),
        );
        let (mut names, test) = (cx.names(), cx.test(&it.condition, wanted));
        let (item, key) = (names.element_of(full), names.fresh(&["key"]));
        let (open, close) = match kind {
            Kind::Mapping => (format!("{{ for {key}, {item} in "), format!(" : {key} => {item} if {test} }}")),
            _ => (format!("[for {item} in "), format!(" : {item} if {test}]")),
        };
        // A filter still reads the collection, so it cannot stand in for a test that guards that.
        if !it.condition.any(|part| part.is_same(full)) {
            candidates.push(Candidate::new("Filter with `for … if`", retarget(cx, expr, full, &open, &close)));
        }
    }
    if then == otherwise {
        let code = format!("[{}, {}][{} ? 0 : 1]", cx.code(&it.then), cx.code(&it.otherwise), cx.code(&it.condition));
        candidates.push(Candidate::new("Pick the result by position", [Edit::replace(expr.span, code)]));
    }
    Some(())
}
