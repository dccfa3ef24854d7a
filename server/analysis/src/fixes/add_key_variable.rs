use tfeach_syntax::{Bound, Expr, ExprKind, ForClause};

use super::loops::clauses;
use super::{Candidate, Context};
use crate::edit::Edit;
use crate::edit::names::{self, Names};

fix! {
    /// Gives a loop a second variable where its only one, which holds the value, is used as the key.
    ///
    /// ```hcl before
    /// locals {
    ///   env   = { THEME = "dark" }
    ///   lines = [for name in local.env : "${name}=${local.env[name]}"]
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   env   = { THEME = "dark" }
    ///   lines = [for name, value in local.env : "${name}=${value}"]
    /// }
    /// ```
    [mismatched_keys, missing_key, wrong_access, index_out_of_range],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let around = cx.around().expressions;
    let ExprKind::Index(index) = &around.last()?.kind else { return None };
    let (name, collection) = (index.key.as_name()?, cx.source.slice(index.base.span));
    let is_own = |clause: &&ForClause| {
        matches!(&clause.variables[..], [only] if only.name == *name)
            && cx.source.slice(clause.collection.span) == collection
    };
    let mut reads: Vec<(&Expr, _)> = Vec::new();
    around.first()?.walk_scoped(&Bound::NONE, &mut |expr, bound| {
        if let ExprKind::Index(it) = &expr.kind
            && it.key.as_name() == Some(name)
            && cx.source.slice(it.base.span) == collection
        {
            reads.extend(bound.find(name).map(|variable| (expr, variable.span)));
        }
        true
    });
    let variable = reads.iter().find(|(expr, _)| expr.span == cx.site)?.1;
    around.iter().flat_map(|expr| clauses(expr)).filter(is_own).find(|clause| clause.span.contains(variable))?;

    let noun =
        names::element_noun(&index.base).filter(|noun| Some(noun.as_str()) != names::collection_noun(&index.base));
    let value = Names::at(&cx.source, cx.site).fresh(&[noun.as_deref().unwrap_or("value"), "value", "item"]);
    let edits = reads.iter().filter(|it| it.1 == variable).map(|(expr, _)| Edit::replace(expr.span, &value));
    let edits = edits.chain([Edit::after(variable, format!(", {value}"))]);
    candidates.push(Candidate::new(format!("Loop with `for {name}, {value}`"), edits));
    Some(())
}
