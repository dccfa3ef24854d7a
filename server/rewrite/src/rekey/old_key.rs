//! Keeping the meaning of code that reads a map's keys, when a fix adds a part to them.

use std::collections::BTreeSet;

use crate::prelude::*;

const WIDEST_VALUE: usize = 60;

/// The code that walks the map, wherever the map goes.
struct Readers<'a> {
    cx: &'a Context<'a>,
    /// Each read of a key, with the code for its entry's value there if that is at hand.
    keys: Vec<(Span, Option<String>)>,
    /// Each read of a value, with the step that it lacks: `each.cidr` is a slip for `each.value.cidr`.
    values: Vec<(Span, &'static str)>,
    named: Vec<Named>,
    /// The declarations that have the map's keys.
    carriers: Vec<(tfeach_syntax::FileId, Item)>,
    /// Other code sees the values, or other entries are among them, so they must keep their shape.
    is_shape_fixed: bool,
}

/// A read of one entry by a key that is written out.
#[derive(Clone)]
pub(crate) struct Named {
    key: String,
    /// The string, or the whole step of `map.key`.
    span: Span,
    is_step: bool,
}

/// The edits after which every reader of `key` gets what it did, and the reads that are left to [`rename`]. Returns
/// nothing if one of them cannot.
pub(crate) fn keep(cx: &Context, key: &Expr) -> Option<(Vec<Edit>, Vec<Named>)> {
    let map = cx.parent(key)?;
    let own = map.as_for();
    let value =
        own.map(|it| &it.value).or_else(|| Some(&map.as_object()?.iter().find(|it| it.key.span == key.span)?.value));
    let (keys, values, named, carriers, is_shape_fixed) = Default::default();
    let mut readers = Readers { cx, keys, values, named, carriers, is_shape_fixed };
    if let Some(module) = cx.module() {
        readers.follow(module, map.span, value.is_some());
    }
    let mut keys = std::mem::take(&mut readers.keys);
    keys.retain(|(span, _)| !readers.picks_entry(*span));
    // A position tells the entries apart and means nothing else, and the new key does that in its stead.
    let is_position = |it: &For| {
        it.keeps_keys() && cx.values(&it.clause.collection).iter().any(|it| it.kind() == tfeach_values::Kind::Sequence)
    };
    if keys.is_empty() || own.is_some_and(is_position) {
        return Some((Vec::new(), readers.named));
    }
    let value = value?;
    let rewritten = |old_key: &dyn Fn(&str) -> Option<String>| -> Option<Vec<Edit>> {
        keys.iter().map(|(span, entry)| Some(Edit::replace(*span, old_key(entry.as_ref()?)?))).collect()
    };
    if let Some(edits) = rewritten(&|entry| from_value(cx, key, value, entry)) {
        return Some((edits, readers.named));
    }
    let mut fields = names::Names::default();
    let mut field = |expr: &Expr, fallback| {
        let name = expr.as_name().or(expr.as_attr().map(|it| &it.name.name));
        fields.fresh(&[name.map_or(fallback, |it| it.as_str()), fallback])
    };
    let (key_field, value_field) = (field(key, "key"), field(value, "value"));
    let mut edits = rewritten(&|entry| Some(format!("{entry}.{key_field}"))).filter(|_| !readers.is_shape_fixed)?;
    edits.extend(readers.values.iter().map(|(span, lacking)| Edit::after(*span, format!("{lacking}.{value_field}"))));
    let both = write::object([(&*key_field, &*cx.code(key)), (&*value_field, &*cx.code(value))], WIDEST_VALUE);
    edits.push(Edit::replace(value.span, both));
    Some((edits, readers.named))
}

/// Gives each read the new key that ends in its old one. Returns nothing if several do.
pub(crate) fn rename(draft: &Draft, key: Span, reads: &[Named]) -> Option<Vec<Edit>> {
    let probe = draft.after().probe(draft.forward_with_edges(key), draft.cancel);
    let new_keys: BTreeSet<String> =
        probe.read_all(|reached| keys::text(reached.value).map(String::from)).into_iter().collect();
    let mut edits = Vec::new();
    for read in reads {
        let ending = format!("/{}", read.key);
        let code = match new_keys.iter().filter(|it| it.ends_with(&ending)).collect::<Vec<_>>()[..] {
            [] => continue,
            [only] if read.is_step => write::attribute(only),
            [only] => write::string(only),
            _ => return None,
        };
        edits.push(Edit::replace(draft.forward(read.span), code));
    }
    Some(edits)
}

impl Named {
    fn of(read: &Expr, map: &Expr) -> Option<Named> {
        let (key, span, is_step) = match &read.kind {
            ExprKind::Attr(it) => (&it.name.name, map.span.at_end().to(read.span), true),
            ExprKind::Index(it) => (it.key.as_string()?, it.key.span, false),
            _ => {
                let key = read.as_call_of("lookup")?.args.get(1)?;
                (key.as_string()?, key.span, false)
            }
        };
        let first = read.base().or_else(|| read.as_call()?.args.first())?;
        (first.span == map.span).then(|| Named { key: key.to_string(), span, is_step })
    }
}

/// The old key in terms of the entry's value, where that holds all of it.
fn from_value(cx: &Context, key: &Expr, value: &Expr, entry: &str) -> Option<String> {
    if let ExprKind::Object(items) = &value.kind {
        let field = items.iter().find(|it| it.value.is_same(key))?.key.as_string()?;
        return Some(format!("{entry}{}", write::attribute(field)));
    }
    let (element, mut reads, mut is_whole) = (value.as_name()?, Vec::new(), true);
    key.free_names(&mut |name, at| match name.as_str() {
        _ if name == element => reads.push((at.span, entry.to_string())),
        "var" | "local" => {}
        _ => is_whole = false,
    });
    let code = cx.rewritten(key.span, reads.into_iter()).filter(|_| is_whole)?;
    Some(if Precedence::of(key) < Precedence::Term { format!("({code})") } else { code })
}

impl Readers<'_> {
    /// Follows the map outwards from the expression at the span. `has_values` tells whether they are still its own.
    fn follow(&mut self, module: &Module, span: Span, mut has_values: bool) -> Option<()> {
        let source = self.cx.workspace().source(span.file).ok()?;
        let around = source.around(span);
        for pair in around.expressions.windows(2).rev() {
            let (outer, inner) = (pair[0], pair[1]);
            match &outer.kind {
                ExprKind::Paren(_) | ExprKind::Conditional(_) => {}
                ExprKind::Tuple(items) => self.is_shape_fixed |= has_values && items.len() > 1,
                ExprKind::Call(call) if matches!(call.plain_name(), "merge" | "flatten" | "tomap" | "nonsensitive") => {
                    self.is_shape_fixed |= has_values && call.args.len() > 1;
                }
                ExprKind::For(it) if it.value.span == inner.span && it.key.is_none() => {}
                ExprKind::For(it) if it.clause.collection.span == inner.span => {
                    has_values = self.walk(it, has_values)?
                }
                _ => {
                    self.named.extend(Named::of(outer, inner));
                    self.is_shape_fixed |= has_values;
                    return None;
                }
            }
        }
        let (item, argument, block) = (module.item_at(span)?, &around.attribute?.name.name, *around.blocks.last()?);
        match item {
            Item::Local(_) => self.carry(module, item, has_values),
            _ if argument == "for_each" && block.kind.name == "dynamic" => {
                self.iterate(block, dynamic_iterator(block)?, has_values);
            }
            _ if argument == "for_each" => {
                // Where `each.key` cannot be rewritten, no value is at hand to give the old key.
                let rewrite =
                    |used: &Use| Vec::from_iter(is_each(used.expr, "key").then(|| Edit::delete(used.expr.span)));
                let can_rewrite = Rekey::new(self.cx.analysis, module, item).body(rewrite).is_ok();
                self.iterate(block, "each", has_values && can_rewrite);
                self.carry(module, item, false);
            }
            Item::Call(position) => {
                self.is_shape_fixed |= has_values;
                // Another caller's values need not hold the key.
                let callee = self.cx.workspace().module(module.calls[position].directory?);
                self.carry(&callee, Item::Variable(callee.variables.get_index_of(argument)?), false);
            }
            _ => self.is_shape_fixed |= has_values,
        }
        Some(())
    }

    fn carry(&mut self, module: &Module, item: Item, has_values: bool) {
        if !self.carriers.contains(&(module.directory, item)) {
            self.carriers.push((module.directory, item));
            for used in module.readers(item) {
                self.follow(module, used.expr.span, has_values);
            }
        }
    }

    fn iterate(&mut self, block: &Block, iterator: &str, has_values: bool) {
        for (read, part) in iterator_reads(&block.body, iterator) {
            match part {
                "key" => self.keys.push((read.span, has_values.then(|| format!("{iterator}.value")))),
                "value" => self.values.extend(has_values.then_some((read.span, ""))),
                _ => self.values.extend(read.base().filter(|_| has_values).map(|it| (it.span, ".value"))),
            }
        }
    }

    /// Notes the reads in a loop over the map. If its result has the same keys, returns whether it has the values too.
    fn walk(&mut self, it: &For, has_values: bool) -> Option<bool> {
        let (key, value) = (it.clause.key_variable().map(|it| &it.name), &it.clause.value_variable()?.name);
        let (keeps_keys, keeps_values) = (it.keeps_keys(), it.keeps_keys() && it.keeps_elements());
        let parts = [it.key.as_ref().filter(|_| !keeps_keys), Some(&it.value).filter(|_| !keeps_values)];
        for part in parts.into_iter().flatten().chain(&it.condition) {
            part.free_names(&mut |name, at| match name {
                _ if Some(name) == key => self.keys.push((at.span, has_values.then(|| value.to_string()))),
                _ => self.values.extend((has_values && name == value).then_some((at.span, ""))),
            });
        }
        keeps_keys.then_some(has_values && keeps_values)
    }

    /// Whether the key at the span indexes something that gets the new keys too.
    fn picks_entry(&self, key: Span) -> bool {
        let Ok(source) = self.cx.workspace().source(key.file) else { return false };
        let is_carrier = |expr: &Expr| {
            let module = self.cx.analysis.layout().module_with(key.file)?;
            Some(self.carriers.contains(&(module.directory, module.item_named(expr)?)))
        };
        source
            .around(key)
            .parent_of(key)
            .and_then(Expr::as_index)
            .filter(|it| it.key.span == key)
            .and_then(|it| is_carrier(&it.base))
            == Some(true)
    }
}
