//! The blocks that must get a composite key together, so that each goes on reading its own counterpart.

use tfeach_eval::Item;
use tfeach_eval::module::Target;
use tfeach_syntax::{Expr, ExprKind};

use super::{Child, is_count_index};
use crate::fixes::site::without_calls;
use crate::fixes::walked;

/// The child, the blocks with its keys that want pairs with the same parent, and those that depend on the keys of any
/// of these, in the order written. Returns nothing where one collection of pairs cannot serve them all.
pub(super) fn of<'a>(child: &Child<'a>, parent: Option<Item>) -> Option<Vec<Child<'a>>> {
    let (cx, module) = (child.cx, child.module);
    let as_child = |item: Item| {
        let body = &module.block(item).body;
        let is_block = matches!(item, Item::Resource(_) | Item::Call(_));
        let fits = item == child.item || is_block && Some(item) != parent && body.attribute("count").is_none();
        Some(Child { cx, module, item, collection: body.value("for_each").filter(|_| fits)? })
    };
    let mut others: Vec<Child> = module.items().filter_map(as_child).collect();
    let keys = child.key_source();
    others.retain(|it| walked::is_same(cx, it.key_source(), keys));

    let is_first = |it: &&Child| it.item == child.item || parent.is_some_and(|parent| it.wants_pairs(parent));
    let mut items: Vec<Item> = others.iter().filter(is_first).map(|it| it.item).collect();
    while let Some(next) = others.iter().find(|it| !items.contains(&it.item) && it.takes_keys_of(&items)) {
        items.push(next.item);
    }
    // A block that is keyed by its parent already has the pairs, and so has one that follows it.
    let is_paired = |it: &Child| !items.contains(&it.item) && parent.is_some_and(|parent| it.key_for(parent).is_some());
    if others.iter().any(|it| child.followed() == Some(it.item) && is_paired(it)) {
        return None;
    }
    others.retain(|it| items.contains(&it.item));
    let mut leaders = others.iter().filter(|it| !it.follows(&items));
    let first = leaders.next()?.collection;
    leaders.all(|it| walked::is_same(cx, it.collection, first)).then_some(others)
}

impl<'a> Child<'a> {
    /// Whether its `for_each` is one of these blocks.
    pub(super) fn follows(&self, blocks: &[Item]) -> bool {
        self.followed().is_some_and(|it| blocks.contains(&it))
    }

    /// Whether it reads the parent, or a block in step with it, with no key or with `count.index`.
    pub(super) fn wants_pairs(&self, parent: Item) -> bool {
        let mut wants = false;
        self.uses(&mut |used| {
            let Some(item) = self.repeated(used).filter(|item| self.is_in_step(*item, parent)) else { return };
            wants |= self.lacks_key(used, item);
        });
        wants || self.index(|item, key| self.is_in_step(item, parent) && is_count_index(key)).is_some()
    }

    fn followed(&self) -> Option<Item> {
        self.block_named(self.collection)
    }

    fn block_named(&self, expr: &Expr) -> Option<Item> {
        self.module.resolve(&Target::of(expr)?).filter(|it| matches!(it, Item::Resource(_) | Item::Call(_)))
    }

    /// The collection that its keys come from, through any blocks that it follows.
    fn key_source(&self) -> &'a Expr {
        let next = |it: &&'a Expr| self.module.block(self.block_named(it)?).body.value("for_each");
        // Blocks may follow each other in a circle.
        let chain = std::iter::successors(Some(self.collection), next).take(self.module.items().count());
        without_calls(chain.last().unwrap_or(self.collection), &["toset", "keys"])
    }

    fn takes_keys_of(&self, blocks: &[Item]) -> bool {
        self.follows(blocks) || self.index(|item, key| blocks.contains(&item) && self.is_own_key(key)).is_some()
    }

    /// The key that it reads the parent by, if that comes from its own `each` or `count`.
    pub(super) fn key_for(&self, parent: Item) -> Option<&'a Expr> {
        self.index(|item, key| {
            let mut names = Vec::new();
            key.free_names(&mut |name, _| names.push(name.as_str()));
            let is_own = |name: &&str| matches!(*name, "each" | "count");
            // A loop's variable would be out of scope in other places.
            item == parent
                && names.iter().any(is_own)
                && names.iter().all(|it| is_own(it) || matches!(*it, "var" | "local"))
        })
    }

    /// The first key that it reads a repeated block by, such that `is_wanted` holds of the two.
    fn index(&self, is_wanted: impl Fn(Item, &Expr) -> bool) -> Option<&'a Expr> {
        let mut found = None;
        self.uses(&mut |used| {
            if let (Some(item), Some(ExprKind::Index(index))) = (self.repeated(used), used.step.map(|it| &it.kind)) {
                found = found.or_else(|| is_wanted(item, &index.key).then_some(&index.key));
            }
        });
        found
    }
}
