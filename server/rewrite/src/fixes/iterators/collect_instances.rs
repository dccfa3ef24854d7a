use crate::prelude::*;

fix! {
    /// Gives an output or a local a value for every instance, where it picks one with `each.key` or `count.index`.
    ///
    /// ```diff
    ///  resource "terraform_data" "bucket" {
    ///    for_each = toset(["raw", "clean"])
    ///  }
    ///
    ///  output "bucket_ids" {
    /// -  value = terraform_data.bucket[each.key].id
    /// +  value = { for key, bucket in terraform_data.bucket : key => bucket.id }
    ///  }
    /// ```
    [iterator_out_of_scope] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (_, Item::Output(_) | Item::Local(_)) = cx.declaration()? else { return None };
    let value = &cx.around().attribute?.value;
    let mut keys = Vec::new();
    value.free_names(&mut |name, at| keys.extend(cx.parent(at).filter(|_| name == "each" || name == "count")));
    let block = keys.iter().find_map(|key| picked_by(cx, key)?.base())?;
    let is_counted = matches!(cx.repeat_of(block)?, Repeat::Count(_));
    let is_key = |key: &&Expr| match Target::of(key) {
        Some(Target::Count(name)) => is_counted && name.name == "index",
        Some(Target::Each(name)) => !is_counted && name.name == "key",
        _ => false,
    };
    if !keys.iter().all(is_key) {
        return None;
    }
    let title = message!("Read every instance, as a {}", if is_counted { "list" } else { "map" });
    if let [only] = keys[..]
        && is_counted
        && cx.with_steps(picked_by(cx, only)?).span == value.span
    {
        return Some(Candidate::new(title, [Edit::replace(only.span, "*")]));
    }
    let mut names = cx.names();
    let (item, key) = (names.element_of(block), names.fresh(&[if is_counted { "index" } else { "key" }]));
    let own =
        |key: &Expr| picked_by(cx, key).filter(|it| it.base().is_some_and(|base| cx.code(base) == cx.code(block)));
    let edit = |used: &&Expr| own(used).map_or(Edit::replace(used.span, &key), |it| Edit::replace(it.span, &item));
    let source = format!("{item} in {} : ", cx.code(block));
    let [open, close] = match is_counted {
        true if keys.iter().all(|key| own(key).is_some()) => write::wrap(value, &format!("[for {source}"), "]"),
        true => write::wrap(value, &format!("[for {key}, {source}"), "]"),
        false => write::wrap(value, &format!("{{ for {key}, {source}{key} => "), " }"),
    };
    Some(Candidate::new(title, [open].into_iter().chain(keys.iter().map(edit)).chain([close])))
}

/// The instance of a repeated block that has this key as its index.
fn picked_by<'a>(cx: &'a Context, key: &Expr) -> Option<&'a Expr> {
    let is_pick = |it: &&Expr| matches!(&it.kind, ExprKind::Index(it) if it.key.span == key.span && cx.repeat_of(&it.base).is_some());
    cx.parent(key).filter(is_pick)
}
