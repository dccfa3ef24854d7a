//! Choosing keys from the data: what tells elements apart, and what finds an entry in another collection.

use crate::prelude::*;

/// The one chooser of keys, set up for the site.
pub(crate) fn chooser<'a>(cx: &'a Context) -> Chooser<'a> {
    Chooser { workspace: cx.workspace(), module: cx.module().map(|it| &**it), depth: 2, most: 2 }
}

/// The keys that tell apart the elements of each of these collections, best first.
pub(crate) fn unique(cx: &Context, collections: &[Value]) -> Vec<Key> {
    chooser(cx).for_collections(collections)
}

/// Turns a list into a map by a key. `step` leads from an element to what the map holds.
pub(crate) fn keyed_by(cx: &Context, list: &Expr, key: &Key, step: &str) -> [Edit; 2] {
    let item = cx.names().element_of(list);
    write::wrap(list, &format!("{{ for {item} in "), &format!(" : {} => {item}{step} }}", write::key_of(&item, key)))
}

/// Puts a map of a list by its positions in place of `outer`, which holds the list.
pub(crate) fn by_position(cx: &Context, outer: &Expr, list: &Expr) -> Vec<Edit> {
    let mut names = cx.names();
    let (item, index) = (names.element_of(list), names.fresh(&["index"]));
    retarget(cx, outer, list, &format!("{{ for {index}, {item} in "), &format!(" : {index} => {item} }}"))
}

/// The code in scope at the site whose value is always a key of `collection`, such as `each.value.network`.
pub(crate) fn matching(cx: &Context, collection: &Expr) -> Vec<String> {
    let rounds = cx.each_time(|frame| {
        let whole = frame.peek(collection).filter(Value::is_known)?;
        let wanted = if whole.kind() == Kind::Mapping { Kind::String } else { Kind::Number };
        let known = in_scope(cx, frame, wanted).into_iter().filter(|(_, key)| key.is_known());
        Some(
            known
                .map(|(code, key)| (code, key.kind() == wanted && access::index(&whole, &key).is_ok()))
                .collect::<Vec<_>>(),
        )
    });
    let misses: FxHashSet<&String> = rounds.iter().flatten().filter(|it| !it.1).map(|it| &it.0).collect();
    let first = rounds.iter().find(|it| !it.is_empty());
    first.into_iter().flatten().map(|it| it.0.clone()).filter(|code| !misses.contains(code)).collect()
}

/// The keys and elements of the loops around a place, innermost first. Attributes count only as names, since any small
/// number would pass for a position.
fn in_scope(cx: &Context, frame: &Frame, wanted: Kind) -> Vec<(String, Value)> {
    let mut roots: Vec<String> = Vec::new();
    for binding in frame.visible_bindings() {
        match binding.binder {
            tfeach_eval::Binder::For(clause) => roots.extend(clause.variables.iter().map(|it| it.name.to_string())),
            tfeach_eval::Binder::Dynamic { iterator, .. } => {
                roots.extend(["key", "value"].map(|it| format!("{iterator}.{it}")))
            }
            _ => {}
        }
    }
    match cx.block().and_then(Repeat::of) {
        Some(Repeat::ForEach(_)) => roots.extend(["each.key".into(), "each.value".into()]),
        Some(Repeat::Count(count)) => {
            roots.push("count.index".into());
            let list = iteration::counted(cx, &count.value).filter(|_| wanted == Kind::String);
            roots
                .extend(list.filter(|it| cx.repeat_of(it).is_none()).map(|it| format!("{}[count.index]", cx.term(it))));
        }
        None => {}
    }
    let mut found = Vec::new();
    for root in roots {
        let Some(value) = frame.peek(&tfeach_syntax::parse_expression(FileId::NONE, &root).tree) else { continue };
        let fields = value.as_fields().filter(|_| wanted == Kind::String).into_iter().flat_map(|it| it.iter());
        found
            .extend(fields.map(|(name, it)| (format!("{root}{}", write::attribute(name)), it.clone().part_of(&value))));
        found.push((root, value));
    }
    found.retain(|(_, value)| !value.is_secret());
    found
}
