use tfeach_eval::module::Repeat;

use super::site::{retarget, switch_of, without_calls};
use super::{Candidate, Context, keys, list_order, move_index, walked, write_collection};
use crate::edit::{Edit, Feature, write};
use crate::rules;

fix! {
    /// Says which instance is read: the one with the matching key, the only one, or all of them.
    ///
    /// ```hcl before
    /// variable "apps" {
    ///   type    = set(string)
    ///   default = ["cart", "search"]
    /// }
    ///
    /// resource "terraform_data" "repository" {
    ///   for_each = var.apps
    ///   input    = each.key
    /// }
    ///
    /// resource "terraform_data" "pipeline" {
    ///   for_each = var.apps
    ///   input    = terraform_data.repository.id
    /// }
    /// ```
    ///
    /// ```hcl after
    /// variable "apps" {
    ///   type    = set(string)
    ///   default = ["cart", "search"]
    /// }
    ///
    /// resource "terraform_data" "repository" {
    ///   for_each = var.apps
    ///   input    = each.key
    /// }
    ///
    /// resource "terraform_data" "pipeline" {
    ///   for_each = var.apps
    ///   input    = terraform_data.repository[each.key].id
    /// }
    /// ```
    [missing_instance_key],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let step = cx.expr().filter(|_| move_index::misplaced(cx).is_none())?;
    let (reference, own) = (step.base()?, cx.block().and_then(Repeat::of));
    let repeat = cx.repeat_of(reference)?;
    let driver = &repeat.attribute().value;
    let keyed = |key: &str| {
        Candidate::new(format!("Read the instance `[{key}]`"), [Edit::after(reference.span, format!("[{key}]"))])
    };
    let is_twin = own.is_some_and(|it| {
        [cx.code(driver), cx.code(reference)].contains(&cx.code(without_calls(&it.attribute().value, &["length"])))
            || cx.code(&it.attribute().value) == cx.code(driver)
    });
    match (own, repeat) {
        (Some(Repeat::ForEach(_)), Repeat::ForEach(_)) if is_twin => candidates.push(keyed("each.key")),
        (Some(Repeat::Count(_)), Repeat::Count(_)) if is_twin => candidates.push(keyed("count.index")),
        (Some(own @ Repeat::ForEach(it)), Repeat::Count(_)) if walked::is_shared(cx, own, repeat) => {
            candidates.extend(walked::position(cx, &it.value).map(|key| keyed(&key)));
        }
        _ => {}
    }
    let is_guarded = cx.around().expressions.iter().any(|it| it.as_call_of("try").or(it.as_call_of("can")).is_some());
    if matches!(repeat, Repeat::Count(_)) && (switch_of(driver).is_some() || cx.code(driver) == "1") {
        if !is_guarded && cx.code(driver) != "1" && cx.allows(Feature::One) {
            let edits = [
                Edit::before(step.span, "one("),
                Edit::after(reference.span, "[*]"),
                Edit::after(cx.with_steps(step).span, ")"),
            ];
            candidates.push(Candidate::new("Read the instance, if any, with one()", edits));
        }
        candidates.push(keyed("0"));
        return Some(());
    }
    let is_for_each = matches!(own, Some(Repeat::ForEach(_)));
    // Under `for_each`, a block that reads a counted one wants an instance for each pair, which another fix writes.
    if !is_for_each || matches!(repeat, Repeat::ForEach(_)) {
        candidates.extend(keys::matching(cx, reference).iter().map(|key| keyed(key)));
    }
    if is_for_each {
        return Some(());
    }
    let whole = cx.with_steps(step);
    let list = cx.sole_list(whole).unwrap_or(whole);
    let unwrapped = retarget(cx, list, whole, "", "");
    let as_list = |edits: &[Edit]| {
        let candidate = Candidate::new("Read every instance, as a list", [&unwrapped, edits].concat()).wary();
        match write_collection::listed_pattern(cx, whole) {
            Some(_) => candidate.then_fixing(&rules::collection_interpolated::RULE),
            None => candidate,
        }
    };
    if let Repeat::Count(_) = repeat {
        candidates.extend([as_list(&[Edit::after(reference.span, "[*]")]), keyed("0")]);
        return Some(());
    }
    let mut names = cx.names();
    let (item, key) = (names.element_of(reference), names.fresh(&["key"]));
    let open = format!("{{ for {key}, {item} in {} : {key} => {item}", cx.code(reference));
    let edits = [Edit::replace(reference.span, open), Edit::after(whole.span, " }")];
    let as_map = (list.span == whole.span).then(|| Candidate::new("Read every instance, as a map", edits).wary());
    // A map would be given to such a function as its `values()` next, in the order of its keys.
    let is_positional = cx.parent(whole).and_then(|it| it.as_call()).is_some_and(list_order::takes_positions);
    candidates.extend(as_map.filter(|_| !is_positional));
    let by_key = as_list(&write::wrap(reference, "values(", ")[*]"));
    candidates.extend(list_order::choices(cx, reference, (whole, list), unwrapped, by_key));
    Some(())
}
