use crate::fixes::support::list_order;
use crate::fixes::support::site::listed_pattern;
use crate::prelude::*;

fix! {
    /// Says which instance is read: by an index that stands too late, by the matching key, the only one, or all of
    /// them.
    ///
    /// ```diff
    ///  resource "terraform_data" "node" {
    ///    count = 2
    ///  }
    ///
    ///  output "result" {
    /// -  value = terraform_data.node.id[0]
    /// +  value = terraform_data.node[0].id
    ///  }
    /// ```
    [missing_instance_key, wrong_access] => One(move_index),
    [missing_instance_key] => Several(pick_instance),
}

/// Moves an index that picks an instance or an element from after the attribute to before it.
fn move_index(cx: &Context) -> Option<Candidate> {
    let (place, step) = misplaced(cx)?;
    let index = step.as_index()?;
    let edits = [
        Edit::replace(place, format!("[{}]", cx.code(&index.key))),
        Edit::delete(index.base.span.at_end().to(step.span)),
    ];
    Some(Candidate::new("Move the index before the attribute", edits))
}

/// Where the index belongs, and the step that has it now.
fn misplaced<'a>(cx: &'a Context) -> Option<(Span, &'a Expr)> {
    let expr = cx.expr()?;
    if matches!(expr.root().kind, ExprKind::SplatItem) {
        let splat = cx.around().expressions.into_iter().rev().find_map(|it| match &it.kind {
            ExprKind::Splat(splat) if splat.each.span.contains(expr.span) => Some(splat),
            _ => None,
        })?;
        let is_scalar = cx.failed_read()?.0.kind().is_primitive();
        return splat_marker(splat).filter(|_| is_scalar).map(|marker| (marker, expr));
    }
    let reference = expr.base().filter(|it| cx.repeat_of(it).is_some())?;
    let (mut step, mut value) = (expr, cx.peek(reference).first().map(shape::element));
    while let Some(attr) = step.as_attr() {
        value = value.and_then(|it| access::attribute(&it, &attr.name.name).ok());
        step = cx.parent(step).filter(|it| it.base().is_some_and(|base| base.span == step.span))?;
    }
    let index = step.as_index()?;
    // In `node.tags["Name"]`, the index is the attribute's own.
    let is_of_instance = match value.map_or(Kind::Any, |it| it.kind()) {
        Kind::Any => matches!(cx.code(&index.key).as_str(), "count.index" | "each.key"),
        kind => kind.is_primitive(),
    };
    (is_of_instance && step.span != expr.span).then_some((reference.span.at_end(), step))
}

/// Whether a null there would fail: in text, or as an argument that the provider requires.
fn needs_value(cx: &Context, read: &Expr) -> bool {
    let is_required = || {
        let (module, Item::Resource(position)) = cx.instance_block()? else { return None };
        let attribute =
            cx.around().attribute.filter(|it| it.value.span == read.span && cx.around().blocks.len() == 1)?;
        Some(module.schema(&module.resources[position])?.body.attribute(&attribute.name.name)?.required)
    };
    cx.instance_block().is_some() && cx.parent(read).is_some_and(|it| it.as_template().is_some())
        || is_required() == Some(true)
}

/// Terraform moves a block's one instance to `[0]` by itself when it gets a `count`.
fn switch_alike(cx: &Context, reference: &Expr, count: &Expr) -> Option<Candidate> {
    let mut edits = place::add_first_argument(&cx.source, &cx.block()?.body, "count", &cx.code(count));
    edits.push(Edit::after(reference.span, "[0]"));
    let candidate = Candidate::new(message!("Give this block the `count` of `{}`", cx.code(reference)), edits);
    Some(candidate.then_fixing(&rules::missing_instance_key::RULE))
}

/// Says which instance is read: the one with the matching key, the only one, or all of them.
fn pick_instance(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let step = cx.expr().filter(|_| misplaced(cx).is_none())?;
    let (reference, own) = (step.base()?, cx.block().and_then(Repeat::of));
    let repeat = cx.repeat_of(reference)?;
    let driver = &repeat.attribute().value;
    let keyed = |key: &str| {
        Candidate::new(message!("Read the instance `[{key}]`"), [Edit::after(reference.span, format!("[{key}]"))])
    };
    let is_twin = own.is_some_and(|it| {
        let own = &it.attribute().value;
        own.is_same(driver) || [driver, reference].iter().any(|it| it.is_same(own.without_calls(&["length"])))
    });
    match (own, repeat) {
        (Some(Repeat::ForEach(_)), Repeat::ForEach(_)) if is_twin => candidates.push(keyed("each.key")),
        (Some(Repeat::Count(_)), Repeat::Count(_)) if is_twin => candidates.push(keyed("count.index")),
        (Some(own @ Repeat::ForEach(it)), Repeat::Count(_)) if cx.module()?.are_repeated_alike(own, repeat) => {
            candidates.extend(iteration::position(cx, &it.value).map(|key| keyed(&key)));
        }
        _ => {}
    }
    let is_guarded = cx.around().is_in_call(&["try", "can"]);
    if matches!(repeat, Repeat::Count(_)) && (switch_of(driver).is_some() || cx.code(driver) == "1") {
        if !is_guarded && cx.code(driver) != "1" && own.is_none() && needs_value(cx, cx.with_steps(step)) {
            candidates.extend(switch_alike(cx, reference, driver));
        } else if !is_guarded && cx.code(driver) != "1" && cx.allows(Feature::One) {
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
        candidates.extend(key_code::matching(cx, reference).iter().map(|key| keyed(key)));
    }
    if is_for_each {
        return Some(());
    }
    let whole = cx.with_steps(step);
    let list = cx.sole_list(whole).unwrap_or(whole);
    let unwrapped = retarget(cx, list, whole, "", "");
    let as_list = |edits: &[Edit]| {
        let candidate = Candidate::new("Read every instance, as a list", [&unwrapped, edits].concat()).ambiguous();
        match listed_pattern(cx, whole) {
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
    let as_map = (list.span == whole.span).then(|| Candidate::new("Read every instance, as a map", edits).ambiguous());
    // A map would be given to such a function as its `values()` next, in the order of its keys.
    let is_positional =
        cx.parent(whole).and_then(|it| it.as_call()).is_some_and(|it| functions::takes_positions(it.plain_name()));
    candidates.extend(as_map.filter(|_| !is_positional));
    let by_key = as_list(&write::wrap(reference, "values(", ")[*]"));
    candidates.extend(list_order::choices(cx, reference, (whole, list), unwrapped, by_key));
    Some(())
}
