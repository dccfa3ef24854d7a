use tfeach_eval::module::{Repeat, dynamic_iterator};
use tfeach_eval::spelling::nearest;
use tfeach_syntax::{Expr, ExprKind, ForClause, Str};
use tfeach_values::{Kind, shape};

use super::site::without_calls;
use super::{Candidate, Context, insert_value, walked};
use crate::edit::write::Precedence;
use crate::edit::{Edit, write};
use crate::rules;

fix! {
    /// Reads the element, key or position from the iterator that is in scope.
    ///
    /// ```hcl before
    /// variable "scripts" {
    ///   type    = list(string)
    ///   default = ["echo one", "echo two"]
    /// }
    ///
    /// data "cloudinit_config" "boot" {
    ///   dynamic "part" {
    ///     for_each = var.scripts
    ///
    ///     content {
    ///       content = each.value
    ///     }
    ///   }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "scripts" {
    ///   type    = list(string)
    ///   default = ["echo one", "echo two"]
    /// }
    ///
    /// data "cloudinit_config" "boot" {
    ///   dynamic "part" {
    ///     for_each = var.scripts
    ///
    ///     content {
    ///       content = part.value
    ///     }
    ///   }
    /// }
    /// ```
    [iterator_out_of_scope, renamed_iterator, outer_iterator, name_out_of_scope],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, rule) = (cx.expr()?, cx.finding.rule.name);
    let dynamics = cx.dynamics();
    let iterators: Vec<&Str> = dynamics.iter().filter_map(|it| dynamic_iterator(it)).collect();
    let clauses = cx
        .around()
        .expressions
        .into_iter()
        .rev()
        .filter_map(|it| if let ExprKind::For(it) = &it.kind { Some(&it.clause) } else { None });
    let clauses: Vec<&ForClause> = clauses.filter(|it| !it.span.contains(cx.site)).collect();
    let using = |old: &Expr, new: &str| Candidate::new(format!("Use `{new}`"), [Edit::replace(old.span, new)]);
    if rule == rules::outer_iterator::RULE.name {
        let elements = clauses.iter().filter_map(|it| Some(it.value_variable()?.name.to_string()));
        let (elements, from) = (elements.chain(iterators.iter().map(|it| format!("{it}.value"))), expr.base()?);
        candidates.extend(elements.map(|element| using(from, &element)));
    } else if rule == rules::renamed_iterator::RULE.name {
        let block = dynamics.iter().find(|it| it.label(0) == expr.root().as_name().map(Str::as_str))?;
        candidates.push(using(expr.root(), dynamic_iterator(block)?).safe());
    } else if rule == rules::name_out_of_scope::RULE.name {
        let (name, module) = (expr.as_name()?, cx.module()?);
        let variables = clauses.iter().flat_map(|it| &it.variables).map(|it| &it.name);
        let step =
            cx.parent(expr).and_then(Expr::as_attr).filter(|it| matches!(it.name.name.as_str(), "key" | "value"));
        let meant = nearest(name, variables.chain(iterators.iter().copied())).or(step.and(iterators.first().copied()));
        candidates.extend(meant.map(|it| using(expr, it)));
        candidates.extend(module.variables.contains_key(name).then(|| using(expr, &format!("var.{name}"))));
        candidates.extend(module.locals.contains_key(name).then(|| using(expr, &format!("local.{name}"))));
        candidates.extend(move_filter_inwards(cx, name));
    } else {
        let (old, part) = insert_value::meaning(expr)?;
        // In `each.name`, the element may itself be the name.
        let mut propose = |it: Candidate| {
            candidates.push(if old.span == expr.span { it } else { it.then_fixing(&rules::wrong_access::RULE) });
        };
        iterators.iter().for_each(|it| propose(using(old, &format!("{it}.{part}"))));
        if let Some(clause) = clauses.first() {
            let variable = if part == "value" { clause.value_variable() } else { clause.key_variable() };
            variable.into_iter().for_each(|it| propose(using(old, &it.name)));
        }
        let (old, code) = from_own_repeat(cx, old, part)?;
        propose(Candidate::new("Use this block's own iterator", [Edit::replace(old.span, code)]));
    }
    Some(())
}

/// What stands for `count.index` under `for_each`, or for `each` under `count`.
fn from_own_repeat<'a>(cx: &'a Context, expr: &'a Expr, part: &str) -> Option<(&'a Expr, String)> {
    match walked::own_repeat(cx)? {
        Repeat::ForEach(it) => {
            let list = without_calls(&it.value, &["toset"]);
            if let Some(read) = cx.parent(expr).filter(|it| it.base().is_some_and(|it| cx.code(it) == cx.code(list))) {
                return Some((read, "each.value".into()));
            }
            Some((expr, walked::position(cx, &it.value)?))
        }
        Repeat::Count(it) => {
            let Some(list) = walked::counted(&it.value) else {
                // A bare `each` has an attribute after it, which a position lacks.
                return expr.as_attr().map(|_| (expr, "count.index".into()));
            };
            let value = cx.values(list).into_iter().next()?;
            let has_keys =
                matches!(value.kind(), Kind::Mapping | Kind::Set) || shape::element(&value).kind() == Kind::String;
            Some((
                expr,
                if part == "key" && !has_keys { "count.index".into() } else { walked::at_count(cx, list, part)? },
            ))
        }
    }
}

/// `[for a in x : [for b in a : b] if b.on]` has its filter one bracket too far out.
fn move_filter_inwards(cx: &Context, name: &str) -> Option<Candidate> {
    cx.around().expressions.iter().find_map(|expr| {
        let ExprKind::For(outer) = &expr.kind else { return None };
        let (ExprKind::For(inner), Some(condition)) = (&outer.value.kind, &outer.condition) else { return None };
        let is_meant = condition.span.contains(cx.site) && inner.clause.variables.iter().any(|it| it.name == name);
        let mut edits = cx.add_filter(inner, &write::code(cx.workspace(), condition, Precedence::And));
        edits.push(Edit::delete(outer.value.span.at_end().to(condition.span)));
        (is_meant && !outer.grouped).then(|| Candidate::new("Move the filter into the inner loop", edits))
    })
}
