//! The collection that a loop or a repeated block walks, and the code for its current element and position.

use tfeach_eval::module::Repeat;
use tfeach_eval::{Binder, Item};
use tfeach_syntax::{Expr, ExprKind, For};
use tfeach_values::Kind;

use super::Context;
use super::site::without_calls;

/// Locals may form a cycle.
const MOST_ALIASES: usize = 16;

/// An expression, then what it stands for through conversions and locals: `local.names`, `toset(var.l)`, `var.l`.
pub(super) fn aliases<'a>(cx: &'a Context, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
    let next = |expr: &&'a Expr| match &expr.kind {
        ExprKind::Paren(inner) => Some(&**inner),
        ExprKind::Call(call) if matches!(call.plain_name(), "toset" | "tolist" | "tomap") => call.args.first(),
        _ => match cx.resolve(expr)? {
            Item::Local(position) => Some(cx.module()?.locals[position].value()),
            _ => None,
        },
    };
    std::iter::successors(Some(expr), next).take(MOST_ALIASES)
}

/// Whether two expressions stand for the same collection.
pub(super) fn is_same(cx: &Context, one: &Expr, other: &Expr) -> bool {
    let words = |expr| aliases(cx, expr).last().map(|it| cx.code(it).split_whitespace().collect::<String>());
    words(one) == words(other)
}

/// The `for` that builds this map, with one entry for each element that it keeps.
pub(super) fn keying<'a>(cx: &'a Context, map: &'a Expr) -> Option<&'a For> {
    match &aliases(cx, map).last()?.kind {
        ExprKind::For(it) if it.key.is_some() && !it.grouped => Some(it),
        _ => None,
    }
}

/// The `x` of `count = length(x)`, which may be in a branch of a conditional.
pub(super) fn counted(count: &Expr) -> Option<&Expr> {
    match &count.without_parens().kind {
        ExprKind::Conditional(it) => counted(&it.then).xor(counted(&it.otherwise)),
        _ => count.without_parens().as_call_of("length")?.args.first(),
    }
}

/// The collection that has an element for each instance.
pub(super) fn by_block<'a>(cx: &'a Context, repeat: Repeat<'a>) -> Option<&'a Expr> {
    match repeat {
        Repeat::Count(it) => counted(&it.value),
        Repeat::ForEach(it) => Some(keying(cx, &it.value).map_or(&it.value, |it| &it.clause.collection)),
    }
}

/// Whether two blocks have an instance for each element of one collection.
pub(super) fn is_shared(cx: &Context, one: Repeat, other: Repeat) -> bool {
    by_block(cx, one).zip(by_block(cx, other)).is_some_and(|(one, other)| is_same(cx, one, other))
}

/// How the site's block is repeated, unless the site is in that very argument.
pub(super) fn own_repeat<'a>(cx: &'a Context) -> Option<Repeat<'a>> {
    Repeat::of(cx.block()?).filter(|it| !it.attribute().span().contains(cx.site))
}

/// The code for the current element of a collection that a loop around the site, or its block, walks.
pub(super) fn element(cx: &Context, collection: &Expr) -> Option<String> {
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
            Repeat::Count(it) if is_same(cx, counted(&it.value)?, collection) => at_count(cx, collection, "value"),
            Repeat::Count(_) => None,
            Repeat::ForEach(it) if is_same(cx, &it.value, collection) => Some("each.value".into()),
            Repeat::ForEach(it) => {
                let keying = keying(cx, &it.value).filter(|it| is_same(cx, &it.clause.collection, collection))?;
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
pub(super) fn at_count(cx: &Context, collection: &Expr, part: &str) -> Option<String> {
    Some(match cx.values(collection).first()?.kind() {
        Kind::Mapping => format!("{part}s({})[count.index]", cx.code(collection)),
        Kind::Set => format!("tolist({})[count.index]", cx.code(collection)),
        _ => format!("{}[count.index]", cx.term(collection)),
    })
}

/// The code for the position of the current instance in the collection behind a `for_each`.
pub(super) fn position(cx: &Context, for_each: &Expr) -> Option<String> {
    let kind = |expr: &Expr| cx.values(expr).first().map(|it| it.kind());
    if let Some(it) = keying(cx, for_each).filter(|it| kind(&it.clause.collection) == Some(Kind::Sequence)) {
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
    let list = aliases(cx, for_each).find(|it| kind(it) == Some(Kind::Sequence));
    let list = list.unwrap_or_else(|| without_calls(for_each, &["toset"]));
    Some(match kind(list)? {
        Kind::Mapping => format!("index(keys({}), each.key)", cx.code(list)),
        Kind::Set => format!("index(sort({}), each.key)", cx.code(list)),
        _ => format!("index({}, each.key)", cx.code(list)),
    })
}
