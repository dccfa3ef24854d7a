//! The other code that reads lists which have been merged.

use super::merge::Merge;
use super::walk::named_step;
use crate::prelude::*;

/// Shapes and types nest no deeper in practice.
const DEEPEST: usize = 8;

/// Lists that are merged, in the order of the new attributes.
pub(super) enum Gone {
    /// Names that the template was given.
    Passed(Vec<Str>),
    /// Variables or locals.
    Declared(Arc<Module>, Vec<Item>),
    /// Attributes of objects, which come from these declarations.
    Attributes { names: Vec<Str>, modules: Vec<Arc<Module>>, sources: Vec<(FileId, Item)> },
}

/// Which of the merged lists an expression is.
type Recognise<'r> = &'r dyn Fn(&Expr, &Bound) -> Option<usize>;

/// Returns nothing if the change would show in a resource, an output or another module.
pub(super) fn rewrite(merge: &Merge) -> Option<Vec<Edit>> {
    let (cx, mut edits) = (merge.cx, Vec::new());
    let template = cx.analysis.layout().module_with(cx.site.file).is_none().then(|| &cx.source.template().tree);
    let in_module = |module: &Module, recognise: Recognise, edits: &mut Vec<Edit>| {
        for source in &module.sources {
            source.body().tree.values(&mut |top| read_from_splats(merge, top, recognise, edits));
        }
    };
    for gone in &merge.gone {
        match gone {
            Gone::Passed(names) => {
                let recognise = |expr: &Expr, bound: &Bound| {
                    let name = expr.as_name().filter(|name| bound.find(name).is_none())?;
                    names.iter().position(|it| it == name)
                };
                read_from_splats(merge, template?, &recognise, &mut edits);
            }
            Gone::Declared(module, items) => {
                let recognise = |expr: &Expr, _: &Bound| {
                    let item = module.item_named(expr)?;
                    items.iter().position(|it| *it == item)
                };
                in_module(module, &recognise, &mut edits);
            }
            Gone::Attributes { names, modules, sources } => {
                let recognise = |expr: &Expr, _: &Bound| {
                    let (base, name) = named_step(expr)?;
                    let position = names.iter().position(|it| it == name)?;
                    cx.values(base).iter().any(|value| has_lists(value, names)).then_some(position)
                };
                template.iter().for_each(|top| read_from_splats(merge, top, &recognise, &mut edits));
                for module in modules {
                    if lets_objects_out(merge, module, sources, names) {
                        return None;
                    }
                    in_module(module, &recognise, &mut edits);
                }
            }
        }
    }
    // Two calls may lead back to the same reader.
    edits.sort_by_key(|edit| edit.span);
    edits.dedup();
    Some(edits)
}

/// Turns `labels` into `listeners[*].label`, and `labels[i]` into `listeners[i].label`.
fn read_from_splats(merge: &Merge, top: &Expr, recognise: Recognise, edits: &mut Vec<Edit>) {
    let mut previous: Option<&Expr> = None;
    top.walk_scoped(&Bound::NONE, &mut |expr, bound| {
        let parent = previous.replace(expr);
        if merge.is_rewritten(expr.span) {
            return false;
        }
        let Some(position) = recognise(expr, bound) else { return true };
        let field = write::attribute(&merge.fields[position]);
        edits.push(match expr.base() {
            Some(base) => Edit::replace(Span { start: base.span.end, ..expr.span }, format!(".{}", merge.name)),
            None => Edit::replace(expr.span, &merge.name),
        });
        let step = parent.filter(|parent| parent.base().is_some_and(|base| base.span == expr.span));
        let is_measured = parent.and_then(|it| it.as_call_of("length")).is_some_and(|it| it.args.len() == 1);
        match step.map(|step| (&step.kind, step.span)) {
            Some((ExprKind::Index(_), span)) => edits.push(Edit::after(span, field)),
            Some(_) => edits.extend(Edit::wrap(expr.span, "(", format!("[*]{field})"))),
            None if is_measured => {}
            None => edits.push(Edit::after(expr.span, format!("[*]{field}"))),
        }
        true
    });
}

fn has_lists(value: &Value, names: &[Str]) -> bool {
    let known = access::names(value);
    let is_list =
        |name: &Str| access::attribute(value, name).is_ok_and(|it| matches!(it.kind(), Kind::Sequence | Kind::Any));
    names.iter().all(|name| known.contains(name) && is_list(name))
}

fn holds_lists(value: &Value, names: &[Str], depth: usize) -> bool {
    let inside = |part: &Value| holds_lists(part, names, depth + 1);
    has_lists(value, names)
        || depth < DEEPEST
            && value.kind().is_collection()
            && (value.parts().any(inside) || !value.is_known() && inside(&shape::element(value)))
}

/// Whether an object with the lists is given whole to an output, a resource, another module or a function that would
/// not notice their absence.
fn lets_objects_out(merge: &Merge, module: &Module, sources: &[(FileId, Item)], names: &[Str]) -> bool {
    let mut reached: Vec<Item> = sources.iter().filter(|it| it.0 == module.directory).map(|it| it.1).collect();
    let (mut exits, mut next) = (Vec::<&Expr>::new(), 0);
    while let Some(read) = reached.get(next).copied() {
        next += 1;
        let new: Vec<Item> = module.users(read).iter().copied().filter(|user| !reached.contains(user)).collect();
        reached.extend(new);
    }
    for item in reached {
        module.uses(item, &mut |used| {
            let value = &used.attribute.value;
            if exits.iter().any(|it| it.span == value.span) {
                return;
            }
            let is_followed = merge.followed.iter().any(|span| span.contains(value.span));
            let is_kept_in = is_followed || matches!(item, Item::Local(_)) || used.attribute.name.name == "for_each";
            exits.extend((!is_kept_in).then_some(value));
            value.walk(&mut |expr| {
                let is_blind = |call: &&tfeach_syntax::Call| {
                    matches!(call.name.name.as_str(), "jsonencode" | "yamlencode" | "lookup")
                };
                let call = expr.as_call().filter(is_blind);
                let misses = |call: &&tfeach_syntax::Call| {
                    call.args.get(1).is_none_or(|key| key.as_string().is_some_and(|key| names.contains(key)))
                };
                exits.extend(call.filter(misses).and_then(|call| call.args.first()));
            });
        });
    }
    exits.sort_by_key(|exit| exit.span);
    exits.dedup_by_key(|exit| exit.span);
    exits.iter().any(|exit| merge.cx.values(exit).iter().any(|value| holds_lists(value, names, 0)))
}
