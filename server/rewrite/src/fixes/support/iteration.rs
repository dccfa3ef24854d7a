//! The collection that a loop or a repeated block walks, and the code for its current element and position.

use crate::prelude::*;

/// Whether two expressions stand for the same collection.
pub(crate) fn is_same(cx: &Context, one: &Expr, other: &Expr) -> bool {
    cx.module().map_or_else(|| one.is_same(other), |module| module.is_same_collection(one, other))
}

/// The `x` of `count = length(x)`, which may be in a branch of a conditional.
pub(crate) fn counted<'a>(cx: &'a Context, count: &'a Expr) -> Option<&'a Expr> {
    Some(cx.module()?.counted(count)?.collection)
}

/// How the site's block is repeated, unless the site is in that very argument.
pub(crate) fn own_repeat<'a>(cx: &'a Context) -> Option<Repeat<'a>> {
    Repeat::of(cx.block()?).filter(|it| !it.attribute().span().contains(cx.site))
}

/// The code for the current element of a collection that a loop around the site, or its block, walks.
pub(crate) fn element(cx: &Context, collection: &Expr) -> Option<String> {
    let of_binder = |binder: Binder| match binder {
        Binder::For(clause) if is_same(cx, &clause.collection, collection) => {
            Some(clause.value_variable()?.name.to_string())
        }
        Binder::Dynamic { iterator, block } if is_same(cx, block.body.value("for_each")?, collection) => {
            Some(format!("{iterator}.value"))
        }
        _ => None,
    };
    cx.first_time(|frame| frame.visible_bindings().find_map(|it| of_binder(it.binder))).or_else(|| {
        match own_repeat(cx)? {
            Repeat::Count(it) if is_same(cx, counted(cx, &it.value)?, collection) => at_count(cx, collection, "value"),
            Repeat::Count(_) => None,
            Repeat::ForEach(it) if is_same(cx, &it.value, collection) => Some("each.value".into()),
            Repeat::ForEach(it) => {
                let keying =
                    cx.module()?.keying(&it.value).filter(|it| is_same(cx, &it.clause.collection, collection))?;
                let (key, value) = (keying.key.as_ref()?.as_name(), keying.value.as_name());
                match (keying.clause.key_variable(), &keying.clause.value_variable()?.name) {
                    (_, element) if value == Some(element) => Some("each.value".into()),
                    (_, element) if key == Some(element) => Some("each.key".into()),
                    (Some(own), _) if key == Some(&own.name) => Some(format!("{}[each.key]", cx.term(collection))),
                    _ => None,
                }
            }
        }
    })
}

/// The code for the `key` or the `value` of a collection at `count.index`.
pub(crate) fn at_count(cx: &Context, collection: &Expr, part: &str) -> Option<String> {
    Some(match cx.values(collection).first()?.kind() {
        Kind::Mapping => format!("{part}s({})[count.index]", cx.code(collection)),
        Kind::Set => format!("tolist({})[count.index]", cx.code(collection)),
        _ => format!("{}[count.index]", cx.term(collection)),
    })
}

/// The code for the position of the current instance in the collection behind a `for_each`.
pub(crate) fn position(cx: &Context, for_each: &Expr) -> Option<String> {
    let kind = |expr: &Expr| cx.values(expr).first().map(|it| it.kind());
    if let Some(it) = cx.module()?.keying(for_each).filter(|it| kind(&it.clause.collection) == Some(Kind::Sequence)) {
        let (list, key) = (cx.code(&it.clause.collection), it.key.as_ref()?);
        return Some(match it.clause.key_variable() {
            Some(own) if key.as_name() == Some(&own.name) => "tonumber(each.key)".into(),
            _ if it.value.as_name() == Some(&it.clause.value_variable()?.name) => format!("index({list}, each.value)"),
            _ => {
                let head = cx.workspace().text(it.clause.span);
                format!("index([{head} : {}], each.key)", cx.code(key))
            }
        });
    }
    let list = cx.module()?.aliases(for_each).find(|it| kind(it) == Some(Kind::Sequence));
    let list = list.unwrap_or_else(|| for_each.without_calls(&["toset"]));
    Some(match kind(list)? {
        Kind::Mapping => format!("index(keys({}), each.key)", cx.code(list)),
        Kind::Set => format!("index(sort({}), each.key)", cx.code(list)),
        // Objects are not their own keys.
        _ if cx.values(list).iter().any(|it| shape::element(it).kind().is_collection()) => return None,
        _ => format!("index({}, each.key)", cx.code(list)),
    })
}
