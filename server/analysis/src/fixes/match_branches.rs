use tfeach_eval::Fault;
use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::Kind;

use super::site::{empty_of, is_empty_literal, retarget, without_calls};
use super::{Candidate, Context};
use crate::edit::{Edit, write};

fix! {
    /// Gives a conditional an empty result of the right sort, or filters with `for … if` where no type fits both.
    ///
    /// ```hcl before
    /// resource "terraform_data" "app" {
    ///   for_each = true ? { web = 80 } : []
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "app" {
    ///   for_each = true ? { web = 80 } : {}
    /// }
    /// ```
    [branch_types],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let ExprKind::Conditional(it) = &expr.kind else { return None };
    let (then, otherwise) = cx.with_fault(|fault, _| match fault {
        Fault::Branches { then, otherwise, .. } => Some((then.kind(), otherwise.kind())),
        _ => None,
    })?;
    let is_nothing = |expr: &Expr| {
        is_empty_literal(without_calls(expr, &["toset", "tolist", "tomap"]))
            || matches!(cx.code(expr).as_str(), "\"\"" | "0" | "false")
    };
    for (full, kind, other, other_kind, wanted) in
        [(&it.then, then, &it.otherwise, otherwise, true), (&it.otherwise, otherwise, &it.then, then, false)]
    {
        let Some(empty) = empty_of(kind).filter(|_| !is_empty_literal(full)) else { continue };
        if !is_nothing(other) {
            let is_element = kind != Kind::Mapping && empty_of(other_kind) != Some("[]");
            candidates.extend(
                is_element
                    .then(|| Candidate::new("Put the single value in a list", write::wrap(other, "[", "]")).wary()),
            );
            continue;
        }
        candidates.push(
            Candidate::new(format!("Use `{empty}` as the empty result"), [Edit::replace(other.span, empty)])
                .safe_if(is_empty_literal(other)),
        );
        let (mut names, test) = (cx.names(), cx.test(&it.condition, wanted));
        let (item, key) = (names.element_of(full), names.fresh(&["key"]));
        let (open, close) = match kind {
            Kind::Mapping => (format!("{{ for {key}, {item} in "), format!(" : {key} => {item} if {test} }}")),
            _ => (format!("[for {item} in "), format!(" : {item} if {test}]")),
        };
        // A filter still reads the collection, so it cannot stand in for a test that guards that.
        if !test.contains(&cx.code(full)) {
            candidates.push(Candidate::new("Filter with `for … if`", retarget(cx, expr, full, &open, &close)));
        }
    }
    if then == otherwise {
        let code = format!("[{}, {}][{} ? 0 : 1]", cx.code(&it.then), cx.code(&it.otherwise), cx.code(&it.condition));
        candidates.push(Candidate::new("Pick the result by position", [Edit::replace(expr.span, code)]));
    }
    Some(())
}
