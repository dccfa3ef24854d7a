use crate::prelude::*;

fix! {
    /// Reads the current element, where the code reads the whole collection that its block or loop walks.
    ///
    /// Under `count`, a list that has an element for each instance is indexed too. In a `dynamic` block over a part of
    /// `each.value`, an `each.value` that does not fit becomes that block's own element.
    ///
    /// ```diff
    ///  locals {
    ///    queues = [{ name = "mail" }, { name = "billing" }]
    ///  }
    ///
    ///  resource "terraform_data" "queue" {
    ///    count = length(local.queues)
    /// -  input = local.queues.name
    /// +  input = local.queues[count.index].name
    ///  }
    /// ```
    [
        wrong_access,
        missing_key,
        missing_attribute,
        collection_interpolated,
        collection_for_single_value,
        variable_type,
        argument_type,
    ] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let expr = cx.given()?;
    let is_interpolated = cx.finding.rule == &rules::collection_interpolated::RULE;
    let is_read = cx.failed_read().is_some();
    let (whole, attribute) = match cx.mismatch() {
        _ if is_read => expr.as_attr().map(|it| (&it.base, Some(&it.name.name)))?,
        Some(mismatch) if !is_interpolated => (written_part(expr, &mismatch.path).0, None),
        _ => (expr, None),
    };
    // Where the elements are unseen, verifying would pass any name.
    let has_attribute = |collection: &Expr| {
        let has = |it: &Value| attribute.is_some_and(|name| access::names(&shape::element(it)).contains(name));
        attribute.is_none() || cx.values(collection).iter().any(has)
    };
    let own = || iteration::element(cx, whole).filter(|_| has_attribute(whole));
    let of_dynamic = || dynamic_element(cx, whole).filter(|it| has_attribute(it.1)).map(|it| it.0);
    let code = match own().or_else(of_dynamic) {
        Some(code) if is_interpolated && lists_all(cx, expr, &code) => None,
        None if !is_read => beside_for_each(cx, whole).or_else(|| beside_count(cx, whole).filter(|_| !is_interpolated)),
        code => code,
    }?;
    Some(Candidate::new(message!("Use `{code}`"), [Edit::replace(whole.span, code)]).ambiguous())
}

/// For `each.value` in a `dynamic` block that walks a part of it: that block's element, and what it walks.
fn dynamic_element<'a>(cx: &'a Context, expr: &Expr) -> Option<(String, &'a Expr)> {
    let block = *cx.dynamics().first().filter(|_| is_each(expr, "value"))?;
    let collection = block.body.value("for_each")?;
    // `each.value.on ? [1] : []` is a switch, whose element means nothing.
    let given = std::iter::successors(Some(collection), |it| it.as_call()?.args.first()).last()?;
    (given.root().as_name()? == "each").then_some((format!("{}.value", dynamic_iterator(block)?), collection))
}

/// Whether text is meant to hold every element, as in `"${each.key} of ${var.nodes}"`.
fn lists_all(cx: &Context, expr: &Expr, element: &str) -> bool {
    let iterator = if element.contains("count.index") { "count" } else { element.split('.').next().unwrap_or(element) };
    let Some(text) = cx.parent(expr) else { return true };
    let mut is_named = false;
    text.free_names(&mut |name, at| is_named |= name == iterator && !expr.span.contains(at.span));
    let is_loop_variable = iterator == element;
    let is_read_elsewhere =
        is_loop_variable || cx.block().is_none_or(|it| !iterator_reads(&it.body, iterator).is_empty());
    is_named || !is_name_like(text) && is_read_elsewhere
}

/// The entry at `each.key` of a map that has one for each instance of a block with the same `for_each`.
fn beside_for_each(cx: &Context, map: &Expr) -> Option<String> {
    let (Repeat::ForEach(own), keying) = (iteration::own_repeat(cx)?, cx.module()?.keying(map)?) else { return None };
    let Repeat::ForEach(other) = cx.repeat_of(&keying.clause.collection)? else { return None };
    let is_twin = [&other.value, &keying.clause.collection].iter().any(|it| iteration::is_same(cx, &own.value, it));
    (keying.keeps_keys() && is_twin).then(|| format!("{}[each.key]", cx.term(map)))
}

/// The element at `count.index` of a list that is as long as the block's `count`.
fn beside_count(cx: &Context, list: &Expr) -> Option<String> {
    let Repeat::Count(count) = iteration::own_repeat(cx)? else { return None };
    let fits = cx.each_time(|frame| {
        let (list, count) = (frame.peek(list)?, frame.peek(&count.value).filter(Value::is_known)?);
        let length = list.as_items()?.len().to_string();
        Some(list.kind() == Kind::Sequence && keys::text(&count)? == length)
    });
    if fits.is_empty() || fits.contains(&false) {
        return None;
    }
    let ExprKind::Splat(splat) = &list.kind else { return iteration::at_count(cx, list, "value") };
    cx.rewritten(list.span, [(splat_marker(splat)?, "[count.index]".into())].into_iter())
}
