use crate::prelude::*;
use crate::rekey::join_indexes;

fix! {
    /// Makes a filter of `for_each` out of a condition in `count`, or removes a `count` that adds nothing.
    ///
    /// ```diff
    ///  variable "enabled" {
    ///    default = true
    ///  }
    ///
    ///  resource "terraform_data" "queue" {
    /// -  count    = var.enabled ? 1 : 0
    /// -  for_each = toset(["mail", "jobs"])
    /// +  for_each = var.enabled ? toset(["mail", "jobs"]) : toset([])
    ///  }
    /// ```
    [count_and_for_each] => Several(fold_count),
    [count_and_for_each, iterator_out_of_scope] => One(filter_entries),
}

/// Moves the condition of `count` into `for_each`, or removes a `count` that only measures the same collection.
fn fold_count(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let body = &cx.block()?.body;
    let (count, for_each) = (body.attribute("count")?, body.value("for_each")?);
    let removal = without_count(cx, count)?;
    let Some((condition, wanted)) = switch_of(&count.value) else {
        let measured = count.value.without_calls(&["length"]);
        let is_same = cx.code(measured) == "1" || measured.is_same(for_each.without_calls(&["toset"]));
        candidates.extend(is_same.then(|| Candidate::new("Remove count", removal)));
        return Some(());
    };
    let test = cx.test(condition, wanted);
    let edits = match (&for_each.without_calls(&["toset"]).kind, cx.values(for_each).first()?.kind()) {
        (ExprKind::For(it), _) => {
            let is_loose = wanted && Precedence::of(condition) < Precedence::And && it.condition.is_some();
            cx.add_filter(it, &if is_loose { format!("({test})") } else { test })
        }
        (_, Kind::Set) => write::wrap(for_each, &format!("{test} ? "), " : toset([])").into(),
        _ => {
            let mut names = Names::at(&cx.source, body.span);
            let (item, key) = (names.element_of(for_each), names.fresh(&["key"]));
            write::wrap(for_each, &format!("{{ for {key}, {item} in "), &format!(" : {key} => {item} if {test} }}"))
                .into()
        }
    };
    candidates.push(Candidate::new("Move the condition into for_each", edits.into_iter().chain(removal)));
    Some(())
}

/// Removes `count`, and leaves each reader only its key. The block gets at most one instance for each entry.
fn without_count(cx: &Context, count: &Attribute) -> Option<Vec<Edit>> {
    let (module, item) = cx.instance_block()?;
    let only_key = |used: &Use| join_indexes(used, |key, position| position.is_zero().then(|| cx.code(key)));
    Some(module.readers(item).iter().filter_map(only_key).chain([place::remove(&cx.source, count.span())]).collect())
}

/// Turns a condition on `each`, in `count` or around `for_each`, into a filter of the entries.
fn filter_entries(cx: &Context) -> Option<Candidate> {
    let body = &cx.block()?.body;
    let for_each = body.value("for_each")?;
    let (collection, (condition, wanted), mut edits) = match body.attribute("count") {
        Some(count) => (for_each, switch_of(&count.value)?, without_count(cx, count)?),
        None => {
            let (collection, switch) = unless_empty(for_each).filter(|(_, it)| it.0.span.contains(cx.site))?;
            (collection, switch, place::unwrap(cx.workspace(), for_each.span, collection.span))
        }
    };
    let test = |key: &str, value: &str| {
        let code = cx.with_each_as(condition, key, value)?;
        let needed = if wanted { Precedence::And } else { Precedence::Unary };
        let code = if Precedence::of(condition) < needed { format!("({code})") } else { code };
        Some(if wanted { code } else { format!("!{code}") })
    };
    edits.extend(filtered(cx, collection, Names::at(&cx.source, body.span), &test)?);
    Some(Candidate::new("Filter the entries of for_each", edits))
}

/// The other branch of a conditional that has an empty one, and the condition with the value that chooses it.
fn unless_empty(for_each: &Expr) -> Option<(&Expr, (&Expr, bool))> {
    let it = for_each.without_parens().as_conditional()?;
    let is_empty = |branch: &Expr| branch.without_calls(&["toset", "tomap"]).is_empty_literal();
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
    if let ExprKind::For(it) = &collection.without_calls(&["toset"]).kind
        && let Some(value) = it.value.as_name().filter(|_| !it.grouped)
    {
        return Some(cx.add_filter(it, &test(&cx.term(it.key.as_ref().unwrap_or(&it.value)), value)?));
    }
    let (item, key) = (names.element_of(collection), names.fresh(&["key"]));
    Some(match cx.values(collection).first()?.kind() {
        // A `for` would take a list, and so hide that fault behind keys that are mere positions.
        Kind::Set | Kind::Sequence => {
            let close = format!(" : {item} if {}])", test(&item, &item)?);
            let list = collection.without_calls(&["toset"]);
            retarget(cx, collection, list, &format!("toset([for {item} in "), &close)
        }
        _ => {
            let close = format!(" : {key} => {item} if {} }}", test(&key, &item)?);
            write::wrap(collection, &format!("{{ for {key}, {item} in "), &close).into()
        }
    })
}
