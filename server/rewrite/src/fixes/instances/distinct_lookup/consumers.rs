//! The readers of a lookup whose keys change from the outer entries to the inner values.

use super::values_of;
use crate::prelude::*;
use crate::rekey::output_of_each;

const MOST_LOOPS: usize = 16;

struct Consumers<'a> {
    nest: &'a NestedLoop<'a>,
    /// The code for the outer collection.
    outer: &'a str,
    edits: Vec<Edit>,
    /// The blocks that get one instance for each outer entry.
    repeated: Vec<Item>,
    /// The nested blocks that are made `dynamic`.
    generated: Vec<&'a Block>,
}

/// Returns nothing if a reader would be left with the wrong key.
pub(super) fn rewrite(nest: &NestedLoop, outer: &str) -> Option<Vec<Edit>> {
    let mut it = Consumers { nest, outer, edits: Vec::new(), repeated: Vec::new(), generated: Vec::new() };
    let rekey = |item| Rekey::new(nest.cx.analysis, nest.module, item);
    let mut addresses = rekey(nest.item).readers(|used| it.read_lookup(used.user, used).map(|()| Vec::new())).ok()?;
    for consumer in it.repeated.clone() {
        let block = nest.module.block(consumer);
        it.edits.extend(place::add_first_argument(&*it.source(&block.body.span)?, &block.body, "for_each", outer));
        addresses.extend(rekey(consumer).readers(|used| it.read_consumer(used)).ok()?);
    }
    Some([it.edits, addresses].concat())
}

impl<'a> Consumers<'a> {
    fn source(&self, span: &tfeach_syntax::Span) -> Option<Arc<Source>> {
        self.nest.cx.workspace().source(span.file).ok()
    }

    fn read_lookup(&mut self, item: Item, used: &Use<'a>) -> Option<()> {
        let source = self.source(&used.expr.span)?;
        let (value, step) = (&used.attribute.value, used.step);
        let argument = value.as_call_of("values").and_then(|call| call.args.first()).unwrap_or(value);
        let key = used.key();
        let is_whole = argument.span == used.expr.span
            || step.is_some_and(|step| step.span == argument.span) && key.is_some_and(|key| is_each(key, "key"));
        match (used.nesting.last(), key) {
            (Some(block), _) if block.kind.name == "dynamic" && is_whole => self.iterate_own_items(item, used, block),
            (Some(block), None) if block.kind.name == "dynamic" && step.is_none() => self.narrow(item, used, &source),
            (_, Some(key)) => self.index_by_value(item, used, key, &source),
            _ => Some(()),
        }
    }

    /// Turns a `dynamic` block over the lookups into one over the entry's own values.
    fn iterate_own_items(&mut self, item: Item, used: &Use, dynamic: &Block) -> Option<()> {
        let (iterator, lookup) = (dynamic_iterator(dynamic)?, self.nest.module.address(self.nest.item));
        let own = self.own_items(item, used)?;
        self.edits.push(Edit::replace(used.attribute.value.span, own));
        let has_own_keys = self.is_flat() && self.nest.levels[1].kind == Kind::Mapping;
        for content in dynamic.body.blocks_of("content") {
            visit_unshadowed(content, iterator, &mut |expr| {
                let part = |expr: &Expr| {
                    let attr = expr.as_attr().filter(|attr| attr.base.as_name() == Some(iterator))?;
                    Some((attr.name.name.clone(), attr.name.span))
                };
                match (&expr.kind, part(expr)) {
                    (_, Some((name, _))) if name == "value" => {
                        self.edits.extend(Edit::wrap(expr.span, format!("{lookup}["), "]"))
                    }
                    (_, Some((_, span))) if !has_own_keys => self.edits.push(Edit::replace(span, "value")),
                    // `read_lookup` gets to an index of the lookup itself.
                    (ExprKind::Index(index), _) => return self.nest.cx.workspace().text(index.base.span) != lookup,
                    _ => return true,
                }
                false
            });
        }
        Some(())
    }

    /// Leaves only the entry's own lookups to a `dynamic` block that iterates something made of them all.
    fn narrow(&mut self, item: Item, used: &Use, source: &Source) -> Option<()> {
        let (values, value) = (self.own_values(item, used)?, self.fresh_value(source, used));
        let values =
            if self.is_flat() && self.nest.levels[1].kind == Kind::Set { values } else { format!("toset({values})") };
        self.edits.extend(Edit::wrap(
            used.expr.span,
            format!("{{ for {value} in {values} : {value} => "),
            format!("[{value}] }}"),
        ));
        Some(())
    }

    /// Turns `[lookup[each.key].id]` into the list of the entry's own, and `ids = lookup[each.key].id` too.
    fn list_own(&mut self, item: Item, used: &Use, key: &Expr, source: &Source) -> Option<()> {
        let (whole, name) = (&used.attribute.value, used.attribute.name.name.as_str());
        let is_checked =
            matches!(item, Item::Resource(it) if self.nest.module.schema(&self.nest.module.resources[it]).is_some());
        let (chain, open, close) = match &whole.kind {
            ExprKind::Tuple(items) if items.len() == 1 => (&items[0], "", ""),
            _ if used.nesting.is_empty() && (is_checked || names::singular(name) != name) => (whole, "[", "]"),
            _ => return None,
        };
        let has_comma = source.slice(chain.span.at_end().to(whole.span)).contains(',');
        if chain.root().span != used.expr.root().span || has_comma {
            return None;
        }
        let (values, value) = (self.own_values(item, used)?, self.fresh_value(source, used));
        self.edits.extend(Edit::wrap(chain.span, format!("{open}for {value} in {values} : "), close));
        self.edits.push(Edit::replace(key.span, value));
        Some(())
    }

    fn fresh_value(&self, source: &Source, used: &Use) -> String {
        let noun = self.nest.levels.last().map_or("item", |level| &level.value);
        Names::at(source, used.expr.span).fresh(&[self.nest.last_step.strip_prefix('.').unwrap_or(noun), "value"])
    }

    /// Gives `lookup[key]` the value of the loop around it, or makes such a loop of the nested block.
    fn index_by_value(&mut self, item: Item, used: &Use<'a>, key: &Expr, source: &Source) -> Option<()> {
        if let Some(value) = self.value_in_scope(used, source) {
            let is_right = source.slice(key.span) == value;
            self.edits.extend((!is_right).then(|| Edit::replace(key.span, value)));
            return Some(());
        }
        if !is_each(key, "key") {
            return self.nest.has_instances().then_some(());
        }
        if self.list_own(item, used, key, source).is_some() {
            return Some(());
        }
        let block = *used.nesting.last().filter(|block| block.can_be_dynamic())?;
        let kind = &block.kind.name;
        self.edits.push(Edit::replace(key.span, format!("{kind}.value")));
        if !self.generated.iter().any(|it| it.span() == block.span()) {
            self.generated.push(block);
            let own = self.own_items(item, used)?;
            let head = format!("dynamic \"{kind}\" {{\nfor_each = {own}\ncontent");
            self.edits.extend([Edit::replace(block.kind.span, head), Edit::after(block.span(), "\n}")]);
        }
        Some(())
    }

    /// The single value of the innermost loop here that runs over an entry's items, or over the lookups.
    fn value_in_scope(&self, used: &Use, source: &Source) -> Option<String> {
        let nest = self.nest;
        let is_own = |collection: &Expr| {
            let is_named_alike =
                names::collection_noun(collection).is_some_and(|it| Some(it) == names::collection_noun(nest.inner));
            nest.levels.len() == 2 && (is_named_alike || collection.is_same(nest.inner))
        };
        let around = source.around(used.expr.span).expressions;
        let of_expression = around.iter().rev().find_map(|expr| match &expr.kind {
            ExprKind::For(it) if is_own(&it.clause.collection) && !it.clause.span.contains(used.expr.span) => {
                Some(format!("{}{}", it.clause.value_variable()?.name, nest.last_step))
            }
            _ => None,
        });
        of_expression.or_else(|| {
            used.nesting.iter().rev().skip(1).find_map(|block| {
                let (iterator, collection) = (dynamic_iterator(block)?, block.body.value("for_each")?);
                match nest.module.item_named(collection) == Some(nest.item) {
                    true => Some(format!("{iterator}.value")),
                    false => is_own(collection).then(|| format!("{iterator}.value{}", nest.last_step)),
                }
            })
        })
    }

    fn is_flat(&self) -> bool {
        self.nest.levels.len() == 2 && self.nest.last_step.is_empty()
    }

    /// The single values of the outer entry that this place stands for.
    fn own_items(&mut self, item: Item, used: &Use) -> Option<String> {
        let (key, value) = self.entry(item, used)?;
        if self.is_flat() { Some(self.nest.inner_code(&key, &value)) } else { self.own_values(item, used) }
    }

    /// The same, never as a map.
    fn own_values(&mut self, item: Item, used: &Use) -> Option<String> {
        let (key, value) = self.entry(item, used)?;
        let values = values_of(self.nest, 1, self.nest.inner_code(&key, &value));
        Some(if self.nest.levels.len() > 2 { format!("flatten({values})") } else { values })
    }

    /// The code for the outer key and entry here. A block that is not repeated is made so.
    fn entry(&mut self, item: Item, used: &Use) -> Option<(String, String)> {
        let iterates_outer = |block: &&&Block| block.body.value("for_each").is_some_and(|it| self.is_outer(it));
        if let Some(iterator) =
            used.nesting.iter().rev().skip(1).filter(iterates_outer).find_map(|it| dynamic_iterator(it))
        {
            return Some((format!("{iterator}.key"), format!("{iterator}.value")));
        }
        let value = match Repeat::of(self.nest.module.block(item)) {
            _ if !matches!(item, Item::Resource(_)) => return None,
            Some(Repeat::Count(_)) => return None,
            Some(Repeat::ForEach(own)) if self.is_outer(&own.value) => "each.value".into(),
            Some(Repeat::ForEach(own)) => {
                // It has other entries, and perhaps the same keys.
                let is_subset = self.key_source(&own.value, true).is_same(self.key_source(self.nest.outer, false));
                (is_subset || self.nest.has_instances()).then(|| format!("{}[each.key]", self.outer))?
            }
            None => {
                self.repeated.extend((!self.repeated.contains(&item)).then_some(item));
                "each.value".into()
            }
        };
        Some(("each.key".into(), value))
    }

    /// The code that a map has its keys from, through locals and loops that keep them.
    fn key_source(&self, map: &'a Expr, may_filter: bool) -> &'a Expr {
        let next = |map: &&'a Expr| {
            let keeping = map.as_for().filter(|it| it.keeps_keys() && (may_filter || it.condition.is_none()));
            Some(self.nest.module.followed(&keeping?.clause.collection))
        };
        // Locals may refer to each other in a circle.
        std::iter::successors(Some(self.nest.module.followed(map)), next).take(MOST_LOOPS).last().unwrap_or(map)
    }

    fn is_outer(&self, expr: &Expr) -> bool {
        expr.is_same(self.nest.outer)
    }

    /// Keeps a reader of a block that gets a `for_each` working.
    fn read_consumer(&self, used: &Use) -> Option<Vec<Edit>> {
        let for_each = self.nest.module.repeat(used.user).map(|it| &it.attribute().value);
        if for_each.is_some_and(|it| self.is_outer(it)) || self.repeated.contains(&used.user) {
            return Some(vec![Edit::after(used.expr.span, "[each.key]")]);
        }
        let mut names = Names::at(&*self.source(&used.expr.span)?, used.attribute.value.span);
        let instance = names.fresh(&[&self.nest.levels[0].value]);
        output_of_each(self.nest.module, used, &names.suffixed(&instance, "key"), &instance)
    }
}

/// Visits the expressions of a block in which `name` is not bound again. `visit` says whether to go into one.
fn visit_unshadowed(block: &Block, name: &str, visit: &mut dyn FnMut(&Expr) -> bool) {
    for attribute in &block.body.attributes {
        attribute.value.walk_scoped(&Bound::NONE, &mut |expr, bound| bound.find(name).is_none() && visit(expr));
    }
    if dynamic_iterator(block).is_none_or(|iterator| iterator != name) {
        block.body.blocks.iter().for_each(|inner| visit_unshadowed(inner, name, visit));
    }
}
