use std::sync::Arc;

use tfeach_eval::Source;
use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::{Kind, Value, shape};

use super::site::{expression_at, iterator_reads, retarget, without_calls};
use super::{Candidate, Context, keys};
use crate::rules;

fix! {
    /// Makes a map of a list of objects, keyed by what tells them apart in every environment. A list of maps is merged,
    /// and a list of lists is flattened or keyed by its parts.
    ///
    /// ```hcl before
    /// resource "terraform_data" "user" {
    ///   for_each = [{ name = "ana" }, { name = "bo" }]
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "user" {
    ///   for_each = { for item in [{ name = "ana" }, { name = "bo" }] : item.name => item }
    /// }
    /// ```
    [for_each_without_keys, for_each_list],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, value) = (cx.expr()?, cx.refused_value()?);
    let list = without_calls(expr, &["toset", "tolist"]);
    let element_of = |it: &Value| it.parts().next().cloned().unwrap_or_else(|| shape::element(it));
    let element = match cx.finding.rule.name == rules::for_each_list::RULE.name {
        // Only the open pass knows what a loop over a variable with no value makes.
        true => cx.values(expr).iter().map(element_of).find(|it| it.kind().is_collection())?,
        false => element_of(&value),
    };
    let item = match element.kind() {
        Kind::Mapping => cx.names().element_of(list),
        _ => cx.names().fresh(&["pair"]),
    };
    let keyed = |title: String, key: String| {
        Candidate::new(
            title,
            retarget(cx, expr, list, &format!("{{ for {item} in "), &format!(" : {key} => {item} }}")),
        )
    };
    if element.kind() != Kind::Mapping {
        let is_indexed = |read: &Expr| cx.parent(read).is_some_and(|it| matches!(it.kind, ExprKind::Index(_)));
        let is_pairs = list.as_call_of("setproduct").is_some()
            || iterator_reads(&cx.block()?.body, "each").iter().any(|it| is_indexed(it.0));
        if !is_pairs {
            let flat = Candidate::new("Flatten the lists", retarget(cx, expr, list, "flatten(", ")")).wary();
            candidates
                .push(flat.then_fixing(&rules::for_each_list::RULE).then_fixing(&rules::for_each_without_keys::RULE));
        }
        candidates.push(keyed("Key by the joined parts".into(), format!("join(\"/\", {item})")));
    } else if is_map(cx, &element) {
        let site = cx.site;
        let merged = Candidate::new("Merge the maps", retarget(cx, expr, list, "merge(", "...)")).wary();
        candidates.push(merged.provided(move |draft| super::conditions::merges_lose_nothing(draft, site)));
    }
    for steps in keys::unique(cx, &cx.peek(list)) {
        candidates.push(keyed(format!("Key by {}", keys::title(&steps)), keys::code(&item, &steps)));
    }
    Some(())
}

/// Whether an element holds entries under keys of its own making, as opposed to being one record.
fn is_map(cx: &Context, element: &Value) -> bool {
    let is_computed = |source: Arc<Source>| match expression_at(&source, element.origin()).map(|it| &it.kind) {
        Some(ExprKind::Object(items)) => items.iter().any(|it| it.key.as_string().is_none()),
        Some(ExprKind::For(_)) => true,
        _ => false,
    };
    let holds_objects = element.parts().next().is_some() && element.parts().all(|it| it.kind() == Kind::Mapping);
    holds_objects || cx.workspace().source(element.origin().file).is_ok_and(is_computed)
}
