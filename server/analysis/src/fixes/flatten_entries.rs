use tfeach_syntax::{Expr, ExprKind};

use super::composite_key::{known_keys, separator_for};
use super::nest::is_each;
use super::site::CHANGES_ADDRESSES;
use super::{Candidate, Context, conditions, entry};
use crate::edit::{Edit, place};

fix! {
    /// Merges a map of maps into one with composite keys, where the block reads `each.value` as an inner entry.
    ///
    /// ```hcl before
    /// locals {
    ///   networks = { main = ["web", "db"], test = ["web"] }
    /// }
    ///
    /// resource "terraform_data" "subnet" {
    ///   for_each = {
    ///     for network, names in local.networks : network => {
    ///       for name in names : name => { label = upper(name) }
    ///     }
    ///   }
    ///   input = each.value.label
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   networks = { main = ["web", "db"], test = ["web"] }
    /// }
    ///
    /// resource "terraform_data" "subnet" {
    ///   for_each = merge([
    ///     for network, names in local.networks : {
    ///       for name in names : "${network}-${name}" => { label = upper(name) }
    ///     }
    ///   ]...)
    ///   input = each.value.label
    /// }
    /// ```
    [missing_attribute, missing_key],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    cx.expr()?.base().filter(|it| is_each(it, "value"))?;
    let for_each = cx.block()?.body.value("for_each")?;
    let (whole, false) = entry::written(cx, for_each) else { return None };
    let ExprKind::For(outer) = &whole.kind else { return None };
    let ExprKind::For(inner) = &outer.value.kind else { return None };
    let (outer_key, inner_key) = (outer.key.as_ref().filter(|_| !outer.grouped)?, inner.key.as_ref()?);
    // The outer key moves into the inner loop, where that one's variables would hide its own.
    let mut is_hidden = false;
    outer_key.free_names(&mut |name, _| is_hidden |= inner.clause.variables.iter().any(|it| it.name == *name));
    let separator = separator_for(&known_keys(&cx.values(for_each))).filter(|_| !is_hidden)?;
    let key = format!("\"{}{separator}{}\"", as_text(cx, outer_key), as_text(cx, inner_key));
    let edits = [Edit::delete(outer_key.span.to(outer.value.span.at_start())), Edit::replace(inner_key.span, key)];
    let (span, edits) = (whole.span, edits.into_iter().chain(place::rebracket(whole.span, "merge([", "]...)")));
    let candidate = Candidate::new(format!("Merge the inner maps, with composite keys {CHANGES_ADDRESSES}"), edits);
    candidates.push(candidate.provided(move |draft| conditions::merges_lose_nothing(draft, span)));
    Some(())
}

/// The expression as a part of a quoted template.
fn as_text(cx: &Context, expr: &Expr) -> String {
    let code = cx.code(expr);
    let is_text = matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_));
    let inside = code.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| is_text);
    inside.map_or_else(|| format!("${{{code}}}"), String::from)
}
