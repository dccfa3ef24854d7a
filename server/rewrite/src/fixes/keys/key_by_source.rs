use crate::prelude::*;

fix! {
    /// Takes the keys from what the plan knows: the keys or names of the source, or else positions.
    ///
    /// ```diff
    ///  resource "terraform_data" "subnet" {
    ///    for_each = toset(["public", "private"])
    ///    input    = each.key
    ///  }
    ///
    ///  resource "terraform_data" "route" {
    /// -  for_each = toset([for subnet in terraform_data.subnet : subnet.id])
    /// +  for_each = { for key, subnet in terraform_data.subnet : key => subnet.id }
    ///    input    = each.value
    ///  }
    /// ```
    [pending_for_each, for_each_list, for_each_without_keys] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    // Keys that are known after apply let a first run fail and a later one plan, so there may be instances.
    let effect = if cx.finding.rule == &rules::pending_for_each::RULE { Effect::Addresses } else { Effect::Values };
    let mut propose = |how: Message, edits: Vec<Edit>| {
        candidates.push(Candidate::new(message!("Key by {how}"), edits).with_effect(effect.clone()));
    };
    for span in cx.pending_parts() {
        let source = cx.workspace().source(span.file).ok()?;
        if let Some(ExprKind::For(it)) = source.expression_at(span).map(|it| &it.kind) {
            rekey(cx, &source, it, &mut propose);
        }
    }
    let expr = cx.expr()?;
    let list = expr.without_calls(&["toset", "tolist", "distinct", "sort"]);
    let value = cx.peek(list).into_iter().next().filter(|it| it.kind() == Kind::Sequence)?;
    if cx.finding.rule == &rules::for_each_list::RULE && !value.has_pending() {
        return None;
    }
    let of_strings = cx.finding.rule != &rules::for_each_without_keys::RULE;
    let reads = if of_strings { cx.keys_as_values() } else { Vec::new() };
    if let Some((how, edits)) = own_keys(cx, list) {
        propose(how.into(), [retarget(cx, expr, list, "", ""), edits, reads.clone()].concat());
    }
    propose("position".into(), [key_code::by_position(cx, expr, list), reads].concat());
    Some(())
}

/// Other keys for a `for` that builds a map.
fn rekey(cx: &Context, source: &Source, it: &For, propose: &mut impl FnMut(Message, Vec<Edit>)) -> Option<()> {
    let (key, collections) = (it.key.as_ref()?, cx.values(&it.clause.collection));
    let is_map = collections.first()?.kind() == Kind::Mapping;
    for choice in if is_map { Vec::new() } else { key_code::unique(cx, &collections) } {
        let code = write::key_of(&it.clause.value_variable()?.name, &choice);
        // The elements that have a key of their own keep it.
        let fallback = key.as_call_of("coalesce").and_then(|it| it.args.last());
        for replaced in fallback.into_iter().chain([key]) {
            propose(choice.names(), vec![Edit::replace(replaced.span, &code)]);
        }
    }
    let (name, mut edits) = key_variable(source, &it.clause, if is_map { "key" } else { "index" })?;
    edits.push(Edit::replace(key.span, name));
    propose(if is_map { "the source's keys" } else { "position" }.into(), edits);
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
            let map = splat.source.argument_of("values")?;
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
