//! The blocks that must get a composite key together, so that each goes on reading its own counterpart.

use super::parent::Child;
use crate::prelude::*;

/// The child, the blocks with its keys that want pairs with the same parent, and those that depend on the keys of any
/// of these, in the order written. Returns nothing where one collection of pairs cannot serve them all.
pub(super) fn of<'a>(child: &Child<'a>, parent: Option<Item>) -> Option<Vec<Child<'a>>> {
    let (cx, module) = (child.cx, child.module);
    let as_child = |item: Item| {
        let body = &module.block(item).body;
        let fits =
            item == child.item || item.has_instances() && Some(item) != parent && body.attribute("count").is_none();
        Some(Child { cx, module, item, collection: body.value("for_each").filter(|_| fits)? })
    };
    let mut others: Vec<Child> = module.items().filter_map(as_child).collect();
    let keys = child.key_source();
    others.retain(|it| iteration::is_same(cx, it.key_source(), keys));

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
    leaders.all(|it| iteration::is_same(cx, it.collection, first)).then_some(others)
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
        self.module.item_named(self.collection).filter(|it| it.has_instances())
    }

    /// The collection that its keys come from, through any blocks that it follows.
    fn key_source(&self) -> &'a Expr {
        self.module.key_source(self.collection).without_calls(&["toset", "keys"])
    }

    fn takes_keys_of(&self, blocks: &[Item]) -> bool {
        self.follows(blocks) || self.index(|item, key| blocks.contains(&item) && self.is_own_key(key)).is_some()
    }

    /// The key that it reads the parent by, if that comes from its own `each` or `count`.
    pub(super) fn key_for(&self, parent: Item) -> Option<&'a Expr> {
        self.index(|item, key| {
            let is_own = |name: &str| matches!(name, "each" | "count");
            // A loop's variable would be out of scope in other places.
            item == parent && key.reads(is_own) && !key.reads(|name| !is_own(name) && name != "var" && name != "local")
        })
    }

    /// The first key that it reads a repeated block by, such that `is_wanted` holds of the two.
    fn index(&self, is_wanted: impl Fn(Item, &Expr) -> bool) -> Option<&'a Expr> {
        let mut found = None;
        self.uses(&mut |used| {
            if let Some((item, key)) = self.repeated(used).zip(used.key()) {
                found = found.or_else(|| is_wanted(item, key).then_some(key));
            }
        });
        found
    }
}
