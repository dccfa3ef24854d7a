use rustc_hash::FxHashSet;
use tfeach_eval::Source;
use tfeach_syntax::{Expr, ExprKind, For};
use tfeach_values::{Kind, Value};

use super::site::{CHANGES_ADDRESSES, expression_at, key_variable, retarget, without_calls};
use super::{Candidate, Context, keys};
use crate::edit::{Edit, place, write};
use crate::rules;

fix! {
    /// Takes the keys from what the plan knows: the keys or names of the source, or else positions.
    ///
    /// ```hcl before
    /// resource "terraform_data" "subnet" {
    ///   for_each = toset(["public", "private"])
    ///   input    = each.key
    /// }
    ///
    /// resource "terraform_data" "route" {
    ///   for_each = toset([for subnet in terraform_data.subnet : subnet.id])
    ///   input    = each.value
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "subnet" {
    ///   for_each = toset(["public", "private"])
    ///   input    = each.key
    /// }
    ///
    /// resource "terraform_data" "route" {
    ///   for_each = { for key, subnet in terraform_data.subnet : key => subnet.id }
    ///   input    = each.value
    /// }
    /// ```
    [pending_for_each, for_each_list, for_each_without_keys],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let is_pending = cx.finding.rule.name == rules::pending_for_each::RULE.name;
    let mut propose = |how: &str, edits: Vec<Edit>| {
        let title = if is_pending { format!("Key by {how} {CHANGES_ADDRESSES}") } else { format!("Key by {how}") };
        candidates.push(Candidate::new(title, edits));
    };
    for span in cx.pending_parts() {
        let source = cx.workspace().source(span.file).ok()?;
        if let Some(ExprKind::For(it)) = expression_at(&source, span).map(|it| &it.kind) {
            rekey(cx, &source, it, &mut propose);
        }
    }
    let expr = cx.expr()?;
    let list = without_calls(expr, &["toset", "tolist", "distinct", "sort"]);
    let value = cx.peek(list).into_iter().next().filter(|it| it.kind() == Kind::Sequence)?;
    if cx.finding.rule.name == rules::for_each_list::RULE.name && !value.has_pending() {
        return None;
    }
    let of_strings = cx.finding.rule.name != rules::for_each_without_keys::RULE.name;
    let reads = if of_strings { cx.keys_as_values() } else { Vec::new() };
    if let Some((how, edits)) = own_keys(cx, list) {
        propose(how, [retarget(cx, expr, list, "", ""), edits, reads.clone()].concat());
    }
    let mut names = cx.names();
    let (item, index) = (names.element_of(list), names.fresh(&["index"]));
    let edits = retarget(cx, expr, list, &format!("{{ for {index}, {item} in "), &format!(" : {index} => {item} }}"));
    propose("position", [edits, reads].concat());
    Some(())
}

/// Other keys for a `for` that builds a map.
fn rekey(cx: &Context, source: &Source, it: &For, propose: &mut impl FnMut(&str, Vec<Edit>)) -> Option<()> {
    let (key, collections) = (it.key.as_ref()?, cx.values(&it.clause.collection));
    let is_map = collections.first()?.kind() == Kind::Mapping;
    for steps in if is_map { Vec::new() } else { keys::unique(cx, &collections) } {
        let code = keys::code(&it.clause.value_variable()?.name, &steps);
        // The elements that have a key of their own keep it.
        let fallback = key.as_call_of("coalesce").and_then(|it| it.args.last());
        for replaced in fallback.into_iter().chain([key]) {
            propose(&keys::title(&steps), vec![Edit::replace(replaced.span, &code)]);
        }
    }
    let (name, mut edits) = key_variable(source, &it.clause, if is_map { "key" } else { "index" })?;
    edits.push(Edit::replace(key.span, name));
    propose(if is_map { "the source's keys" } else { "position" }, edits);
    Some(())
}

/// Turns a list into a map under the keys or names that its elements had.
fn own_keys(cx: &Context, list: &Expr) -> Option<(&'static str, Vec<Edit>)> {
    let kind = |expr| cx.peek(expr).first().map(Value::kind);
    match &list.kind {
        ExprKind::For(it) => {
            let is_map = kind(&it.clause.collection)? == Kind::Mapping;
            let (name, mut edits) = key_variable(&cx.source, &it.clause, if is_map { "key" } else { "index" })?;
            edits.extend(place::rebracket(list.span, "{", "}"));
            edits.push(Edit::before(it.value.span, format!("{name} => ")));
            Some((if is_map { "the source's keys" } else { "position" }, edits))
        }
        ExprKind::Splat(splat) => {
            let map = splat.source.as_call_of("values")?.args.first()?;
            let mut names = cx.names();
            let (item, key) = (names.element_of(map), names.fresh(&["key"]));
            let steps = cx.source.slice(splat.each.span).strip_prefix("[*]")?;
            let code = format!("{{ for {key}, {item} in {} : {key} => {item}{steps} }}", cx.code(map));
            Some(("the source's keys", vec![Edit::replace(list.span, code)]))
        }
        ExprKind::Tuple(items) => {
            let (mut edits, mut seen) = (place::rebracket(list.span, "{", "}").to_vec(), FxHashSet::default());
            for item in items {
                let reference = item.steps().find(|it| cx.resolve(it).is_some());
                let name = item
                    .as_string()
                    .or_else(|| Some(&reference?.as_attr()?.name.name))
                    .filter(|it| seen.insert(*it))?;
                edits.push(Edit::before(item.span, format!("{} = ", write::key(name))));
            }
            Some(("name", edits))
        }
        _ => None,
    }
}
