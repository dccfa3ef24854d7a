use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::Kind;

use super::site::{is_empty_literal, switch_of, without_calls};
use super::{Candidate, Context, double_index, entry};
use crate::edit::names::Names;
use crate::edit::write::{self, Precedence};
use crate::edit::{Edit, place};

fix! {
    /// Turns a condition on `each`, in `count` or around `for_each`, into a filter of the entries.
    ///
    /// ```hcl before
    /// locals {
    ///   queues = { mail = { enabled = true }, jobs = { enabled = false } }
    /// }
    ///
    /// resource "terraform_data" "queue" {
    ///   for_each = local.queues
    ///   count    = each.value.enabled ? 1 : 0
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   queues = { mail = { enabled = true }, jobs = { enabled = false } }
    /// }
    ///
    /// resource "terraform_data" "queue" {
    ///   for_each = { for key, queue in local.queues : key => queue if queue.enabled }
    /// }
    /// ```
    ///
    /// ```hcl before
    /// locals {
    ///   users = [{ name = "ann", locked = false }, { name = "bob", locked = true }]
    /// }
    ///
    /// resource "terraform_data" "login" {
    ///   for_each = each.value.locked ? {} : { for user in local.users : user.name => user }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   users = [{ name = "ann", locked = false }, { name = "bob", locked = true }]
    /// }
    ///
    /// resource "terraform_data" "login" {
    ///   for_each = { for user in local.users : user.name => user if !user.locked }
    /// }
    /// ```
    [count_and_for_each, iterator_out_of_scope],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let body = &cx.block()?.body;
    let for_each = body.value("for_each")?;
    let (collection, (condition, wanted), mut edits) = match body.attribute("count") {
        Some(count) => {
            let mut edits = double_index::drop_positions(cx);
            edits.push(place::remove(&cx.source, count.span()));
            (for_each, switch_of(&count.value)?, edits)
        }
        None => {
            let (collection, switch) = unless_empty(for_each).filter(|(_, it)| it.0.span.contains(cx.site))?;
            (collection, switch, place::unwrap(cx.workspace(), for_each.span, collection.span))
        }
    };
    let test = |key: &str, value: &str| {
        let code = entry::read_as(cx, condition, key, value)?;
        let needed = if wanted { Precedence::And } else { Precedence::Unary };
        let code = if Precedence::of(condition) < needed { format!("({code})") } else { code };
        Some(if wanted { code } else { format!("!{code}") })
    };
    edits.extend(filtered(cx, collection, Names::at(&cx.source, body.span), &test)?);
    candidates.push(Candidate::new("Filter the entries of for_each", edits));
    Some(())
}

/// The other branch of a conditional that has an empty one, and the condition with the value that chooses it.
fn unless_empty(for_each: &Expr) -> Option<(&Expr, (&Expr, bool))> {
    let ExprKind::Conditional(it) = &for_each.without_parens().kind else { return None };
    let is_empty = |branch| is_empty_literal(without_calls(branch, &["toset", "tomap"]));
    let mut ways = [(&it.then, &it.otherwise, true), (&it.otherwise, &it.then, false)].into_iter();
    ways.find(|(_, other, _)| is_empty(other)).map(|(branch, _, wanted)| (branch, (&it.condition, wanted)))
}

/// `test` gives the condition for the code of a key and a value.
fn filtered(
    cx: &Context,
    collection: &Expr,
    mut names: Names,
    test: &dyn Fn(&str, &str) -> Option<String>,
) -> Option<Vec<Edit>> {
    if let ExprKind::For(it) = &without_calls(collection, &["toset"]).kind
        && let Some(value) = it.value.as_name().filter(|_| !it.grouped)
    {
        return Some(cx.add_filter(it, &test(&cx.term(it.key.as_ref().unwrap_or(&it.value)), value)?));
    }
    let (item, key) = (names.element_of(collection), names.fresh(&["key"]));
    Some(match cx.values(collection).first()?.kind() {
        // A `for` would take a list, and so hide that fault behind keys that are mere positions.
        Kind::Set | Kind::Sequence => {
            let close = format!(" : {item} if {}])", test(&item, &item)?);
            let list = without_calls(collection, &["toset"]);
            super::site::retarget(cx, collection, list, &format!("toset([for {item} in "), &close)
        }
        _ => {
            let close = format!(" : {key} => {item} if {} }}", test(&key, &item)?);
            write::wrap(collection, &format!("{{ for {key}, {item} in "), &close).into()
        }
    })
}
