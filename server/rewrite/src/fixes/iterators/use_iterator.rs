use crate::fixes::support::site::{meaning, part_meant};
use crate::prelude::*;

fix! {
    /// Reads the element, key or position from the iterator that is in scope, and an element through `.value`.
    ///
    /// ```diff
    ///  variable "scripts" {
    ///    type    = list(string)
    ///    default = ["echo one", "echo two"]
    ///  }
    ///
    ///  data "cloudinit_config" "boot" {
    ///    dynamic "part" {
    ///      for_each = var.scripts
    ///
    ///      content {
    /// -      content = each.value
    /// +      content = part.value
    ///      }
    ///    }
    ///  }
    /// ```
    [iterator_out_of_scope] => Several(for_each_or_count),
[renamed_iterator] => One(for_label),
[outer_iterator] => Several(for_outer_element),
[name_out_of_scope] => Several(for_name),
    [iterator_without_value] => Several(insert_value),
}

/// The iterators of the `dynamic` blocks and the clauses of the loops around the site, innermost first.
fn in_scope<'a>(cx: &'a Context) -> (Vec<&'a Str>, Vec<&'a ForClause>) {
    let loops = cx.around().expressions.into_iter().rev().filter_map(Expr::as_for);
    let clauses = loops.map(|it| &it.clause).filter(|it| !it.span.contains(cx.site));
    (cx.dynamics().into_iter().filter_map(dynamic_iterator).collect(), clauses.collect())
}

fn using(old: &Expr, new: &str) -> Candidate {
    Candidate::new(message!("Use `{new}`"), [Edit::replace(old.span, new)])
}

fn for_outer_element(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, (iterators, clauses)) = (cx.expr()?, in_scope(cx));
    let elements = clauses.iter().filter_map(|it| Some(it.value_variable()?.name.to_string()));
    let (elements, from) = (elements.chain(iterators.iter().map(|it| format!("{it}.value"))), expr.base()?);
    candidates.extend(elements.map(|element| using(from, &element)));
    Some(())
}

fn for_label(cx: &Context) -> Option<Candidate> {
    let (expr, dynamics) = (cx.expr()?, cx.dynamics());
    let block = dynamics.iter().find(|it| it.label(0) == expr.root().as_name().map(Str::as_str))?;
    Some(using(expr.root(), dynamic_iterator(block)?).safe())
}

fn for_name(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, (iterators, clauses)) = (cx.expr()?, in_scope(cx));
    let (name, module) = (expr.as_name()?, cx.module()?);
    let variables = clauses.iter().flat_map(|it| &it.variables).map(|it| &it.name);
    let step = cx.parent(expr).and_then(Expr::as_attr).filter(|it| matches!(it.name.name.as_str(), "key" | "value"));
    let meant = nearest(name, variables.chain(iterators.iter().copied())).or(step.and(iterators.first().copied()));
    candidates.extend(meant.map(|it| using(expr, it)));
    candidates.extend(module.variables.contains_key(name).then(|| using(expr, &format!("var.{name}"))));
    candidates.extend(module.locals.contains_key(name).then(|| using(expr, &format!("local.{name}"))));
    candidates.extend((name == "for_each").then(|| using(expr, "each").then_fixing(&rules::argument_type::RULE)));
    candidates.extend(move_filter_inwards(cx, name));
    Some(())
}

fn for_each_or_count(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, (iterators, clauses)) = (cx.expr()?, in_scope(cx));
    let (old, part) = meaning(expr)?;
    // In `each.name`, the element may itself be the name.
    let mut propose = |it: Candidate| {
        candidates.push(if old.span == expr.span { it } else { it.then_fixing(&rules::wrong_access::RULE) });
    };
    iterators.iter().for_each(|it| propose(using(old, &format!("{it}.{part}"))));
    if let Some(clause) = clauses.first() {
        let variable = if part == "value" { clause.value_variable() } else { clause.key_variable() };
        variable.into_iter().for_each(|it| propose(using(old, &it.name)));
    }
    let picked = cx.parent(old).and_then(Expr::as_pick).map(|(list, _)| list.as_splat().map_or(list, |it| &it.source));
    if picked.and_then(|it| cx.repeat_of(it)).is_some_and(|it| cx.code(&it.attribute().value) == "1") {
        propose(using(old, "0"));
    }
    let (old, code) = from_own_repeat(cx, old, part)?;
    propose(Candidate::new("Use this block's own iterator", [Edit::replace(old.span, code)]));
    Some(())
}

/// What stands for `count.index` under `for_each`, or for `each` under `count`.
fn from_own_repeat<'a>(cx: &'a Context, expr: &'a Expr, part: &str) -> Option<(&'a Expr, String)> {
    match iteration::own_repeat(cx)? {
        Repeat::ForEach(it) => {
            let list = it.value.without_calls(&["toset"]);
            if let Some(read) = cx.parent(expr).filter(|it| it.base().is_some_and(|it| it.is_same(list))) {
                return Some((read, "each.value".into()));
            }
            Some((expr, iteration::position(cx, &it.value)?))
        }
        Repeat::Count(it) => {
            let Some(list) = iteration::counted(cx, &it.value) else {
                // A bare `each` has an attribute after it, which a position lacks.
                return expr.as_attr().map(|_| (expr, "count.index".into()));
            };
            let value = cx.values(list).into_iter().next()?;
            let has_keys =
                matches!(value.kind(), Kind::Mapping | Kind::Set) || shape::element(&value).kind() == Kind::String;
            Some((
                expr,
                if part == "key" && !has_keys { "count.index".into() } else { iteration::at_count(cx, list, part)? },
            ))
        }
    }
}

/// `[for a in x : [for b in a : b] if b.on]` has its filter one bracket too far out.
fn move_filter_inwards(cx: &Context, name: &str) -> Option<Candidate> {
    cx.around().expressions.iter().find_map(|expr| {
        let outer = expr.as_for()?;
        let (ExprKind::For(inner), Some(condition)) = (&outer.value.kind, &outer.condition) else { return None };
        let is_meant = condition.span.contains(cx.site) && inner.clause.variables.iter().any(|it| it.name == name);
        let mut edits = cx.add_filter(inner, &write::code(cx.workspace(), condition, Precedence::And));
        edits.push(Edit::delete(outer.value.span.at_end().to(condition.span)));
        (is_meant && !outer.grouped).then(|| Candidate::new("Move the filter into the inner loop", edits))
    })
}

fn insert_value(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let Some(attr) = expr.as_attr() else {
        let iterator = expr.as_call_of("lookup").map_or(Some(expr), |it| it.args.first())?.root();
        let part = if iterator.as_name()? == "count" { ".index" } else { ".value" };
        candidates.push(Candidate::new(message!("Insert `{part}`"), [Edit::after(iterator.span, part)]));
        return Some(());
    };
    let (iterator, name) = (attr.base.as_name()?, &attr.name);
    let renamed = |part: &str| Candidate::new(message!("Use `{iterator}.{part}`"), [Edit::replace(name.span, part)]);
    if iterator == "count" {
        candidates
            .push(renamed(&name.name.strip_prefix("index-").map_or("index".into(), |it| format!("index - {it}"))));
        return Some(());
    }
    let slip = part_meant(&name.name);
    candidates.extend(slip.map(renamed));
    let is_sure = slip.is_none() && cx.finding.is_failure;
    candidates.push(Candidate::new("Insert `.value`", [Edit::after(attr.base.span, ".value")]).safe_if(is_sure));
    // In a `dynamic` block, the attribute may belong to that block's element.
    for inner in cx.dynamics().into_iter().filter_map(dynamic_iterator).filter(|_| iterator == "each") {
        let element = format!("{inner}.value");
        candidates.push(Candidate::new(message!("Use `{element}`"), [Edit::replace(attr.base.span, &element)]));
    }
    candidates.extend((name.name == "name").then(|| renamed("key")));
    Some(())
}
