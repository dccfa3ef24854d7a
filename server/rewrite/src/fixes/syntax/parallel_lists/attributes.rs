//! Merging lists that are attributes of one object, in each type and literal that the object may come from.

use super::merge::{Entry, Merge, entries_of_object};
use super::readers::Gone;
use crate::prelude::*;

/// The declarations and module arguments that some code depends on.
#[derive(Default)]
struct Sources {
    seen: Vec<(FileId, Item)>,
    modules: Vec<Arc<Module>>,
    /// With no module for a values file.
    values: Vec<(Option<Arc<Module>>, Expr)>,
    types: Vec<Expr>,
}

impl Merge<'_> {
    /// Merges the named attributes of the objects that reach the declaration at `place`.
    pub fn attributes(&mut self, module: &Arc<Module>, place: Span, names: &[Str]) -> Option<()> {
        let mut sources = Sources::default();
        let item = module.item_at(place)?;
        if !matches!(item, Item::Local(_)) {
            sources
                .values
                .extend(module.block(item).body.value("for_each").map(|it| (Some(module.clone()), it.clone())));
        }
        self.follow(module, item, None, &mut sources);
        let is_done = |gone: &Gone| matches!(gone, Gone::Attributes { names: known, sources: seen, .. } if known == names && sources.seen.iter().all(|it| seen.contains(it)));
        if self.gone.iter().any(is_done) {
            return Some(());
        }
        self.gone.push(Gone::Attributes { names: names.into(), modules: sources.modules, sources: sources.seen });
        for ty in &sources.types {
            objects_in(ty).iter().try_for_each(|entries| self.attribute_types(entries, names))?;
        }
        for (module, value) in &sources.values {
            let decodes = value.any(|it| it.as_call_in(&["yamldecode", "jsondecode", "csvdecode"]).is_some());
            // An optional attribute would hide that the data file still has the old lists.
            if decodes && sources.types.iter().any(|ty| ty.any(|it| it.as_call_of("optional").is_some())) {
                return None;
            }
            self.followed.push(value.span);
            for entries in objects_in(value) {
                // `{ label = "a", port = 1 }` has the names by chance.
                let is_list = |it: &&Entry| {
                    names.contains(it.name)
                        && !matches!(it.value.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_))
                };
                if entries.iter().any(|it| is_list(&it)) {
                    self.entries(module.as_ref(), &entries, names)?;
                }
            }
        }
        Some(())
    }

    /// Adds what the references of an item name, or those of one of its arguments.
    fn follow(&self, module: &Arc<Module>, item: Item, argument: Option<Span>, sources: &mut Sources) {
        if sources.modules.iter().all(|it| it.directory != module.directory) {
            sources.modules.push(module.clone());
        }
        let mut named = Vec::new();
        module.uses(item, &mut |used| {
            let is_wanted =
                argument.is_none_or(|it| it.contains(used.expr.span) || used.attribute.name.name == "for_each");
            let is_data = matches!(used.target, Target::Variable(_) | Target::Local(_));
            named.extend(module.resolve(&used.target).filter(|_| is_wanted && is_data));
        });
        for item in named {
            if sources.seen.contains(&(module.directory, item)) {
                continue;
            }
            sources.seen.push((module.directory, item));
            match item {
                Item::Local(position) => {
                    sources.values.push((Some(module.clone()), module.locals[position].value().clone()));
                    self.follow(module, item, None, sources);
                }
                Item::Variable(position) => self.follow_variable(module, position, sources),
                _ => {}
            }
        }
    }

    fn follow_variable(&self, module: &Arc<Module>, position: usize, sources: &mut Sources) {
        let variable = &module.variables[position];
        sources.types.extend(variable.type_expression().cloned());
        sources.values.extend(variable.block.body.value("default").map(|it| (None, it.clone())));
        for source in self.values_files(module) {
            sources.values.extend(source.body().tree.value(&variable.name).map(|it| (None, it.clone())));
        }
        for (caller, call) in self.calls_of(module) {
            let body = &caller.block(call).body;
            let Some(argument) = body.value(&variable.name) else { continue };
            sources.values.extend(
                [argument].into_iter().chain(body.value("for_each")).map(|it| (Some(caller.clone()), it.clone())),
            );
            self.follow(&caller, call, Some(argument.span), sources);
        }
    }

    /// Merges the attributes of one object type. They are all required, or all optional.
    fn attribute_types(&mut self, entries: &[Entry], names: &[Str]) -> Option<()> {
        let is_list = |ty: &Expr| without_optional(ty).as_call_of("list").is_some();
        if !names.iter().all(|name| entries.iter().any(|it| it.name == name && is_list(it.value))) {
            return Some(());
        }
        let found = self.pick(entries, names)?;
        let list = self.list_type(&found.iter().map(|it| without_optional(it.value)).collect::<Vec<_>>())?;
        let optional: Vec<_> = found.iter().filter_map(|it| it.value.as_call_of("optional")).collect();
        let defaults: Vec<&Expr> = optional.iter().filter_map(|call| call.args.get(1)).collect();
        let ty = match (optional.len(), defaults.len()) {
            (0, _) => list,
            (all, 0) if all == found.len() => format!("optional({list})"),
            (_, all) if all == found.len() => format!("optional({list}, {})", self.rows_of(&defaults)?),
            _ => return None,
        };
        self.replace(&found.iter().map(|it| it.span).collect::<Vec<_>>(), &format!("{} = {ty}", self.name))
    }
}

fn without_optional(ty: &Expr) -> &Expr {
    ty.as_call_of("optional").and_then(|call| call.args.first()).unwrap_or(ty)
}

fn objects_in(expr: &Expr) -> Vec<Vec<Entry<'_>>> {
    let mut objects = Vec::new();
    expr.walk(&mut |inner| objects.extend(entries_of_object(inner)));
    objects
}
