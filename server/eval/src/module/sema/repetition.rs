//! What a block is repeated over, and the reads of its iterator.

use tfeach_syntax::{Attribute, BinaryOp, Block, Body, Bound, Expr, ExprKind};

use crate::BlockKind;
use crate::module::{Item, Module, Repeat, Target};

/// A `count` that is `length(collection)`, perhaps only under a condition.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub collection: &'a Expr,
    /// With the value that it must have for there to be instances.
    pub condition: Option<(&'a Expr, bool)>,
}

impl Module {
    /// How a resource or module call is repeated.
    pub fn repeat(&self, item: Item) -> Option<Repeat<'_>> {
        if item.has_instances() { Repeat::of(self.block(item)) } else { None }
    }

    /// The same for the one that an expression names.
    pub fn repeat_of(&self, reference: &Expr) -> Option<Repeat<'_>> {
        self.repeat(self.item_named(reference)?)
    }

    /// Whether Terraform keeps the block's instances from one run to the next, and so has to be told of moves.
    pub fn has_state(&self, item: Item) -> bool {
        matches!(self.kind_of(item), BlockKind::Managed | BlockKind::Module)
    }

    /// What a `count` counts, through locals: `length(x)`, `on ? length(x) : 0` or `length(x) * (on ? 1 : 0)`.
    pub fn counted<'a>(&'a self, count: &'a Expr) -> Option<Counted<'a>> {
        let under = |length: &'a Expr, condition| {
            let collection = self.followed(length).argument_of("length")?.without_parens();
            // A map has as many keys as values.
            Some(Counted { collection: collection.without_calls(&["keys"]), condition })
        };
        let switched = |length, switch| under(length, Some(switch_of(self.followed(switch))?));
        let count = self.followed(count);
        match &count.kind {
            ExprKind::Conditional(it) if it.otherwise.is_zero() => under(&it.then, Some((&it.condition, true))),
            ExprKind::Conditional(it) if it.then.is_zero() => under(&it.otherwise, Some((&it.condition, false))),
            ExprKind::Binary(it) if it.op == BinaryOp::Multiply => {
                switched(&it.left, &it.right).or_else(|| switched(&it.right, &it.left))
            }
            _ => under(count, None),
        }
    }

    /// The list that a block counts, if its body also reads that list at `count.index`.
    pub fn counted_list<'a>(&'a self, block: &'a Block) -> Option<&'a Expr> {
        let list = self.counted(block.body.value("count")?)?.collection;
        let is_read = |expr: &Expr| expr.as_pick().is_some_and(|(of, at)| is_count_index(at) && of.is_same(list));
        let mut found = false;
        block.body.values(&mut |value| found = found || value.any(is_read));
        found.then_some(list)
    }

    /// The collection that has an element for each instance.
    pub fn repeated_over<'a>(&'a self, repeat: Repeat<'a>) -> Option<&'a Expr> {
        match repeat {
            Repeat::Count(it) => Some(self.counted(&it.value)?.collection),
            Repeat::ForEach(it) => Some(self.keying(&it.value).map_or(&it.value, |it| &it.clause.collection)),
        }
    }

    /// Whether two blocks have an instance for each element of one collection.
    pub fn are_repeated_alike(&self, one: Repeat, other: Repeat) -> bool {
        let collections = self.repeated_over(one).zip(self.repeated_over(other));
        collections.is_some_and(|(one, other)| self.is_same_collection(one, other))
    }

    /// Where a `for_each` has its keys from: itself, or the `for_each` of the block that it names, and so on.
    pub fn key_source<'a>(&'a self, for_each: &'a Expr) -> &'a Expr {
        let next = |it: &&'a Expr| Some(&self.repeat_of(it)?.attribute().value);
        // Blocks may follow each other in a circle.
        let most = self.resources.len() + self.calls.len() + 1;
        std::iter::successors(Some(for_each), next).take(most).last().unwrap_or(for_each)
    }
}

/// The condition of `CONDITION ? 1 : 0` or its reverse, and the value of it that gives 1.
pub fn switch_of(count: &Expr) -> Option<(&Expr, bool)> {
    let it = count.without_parens().as_conditional()?;
    let (ExprKind::Number(then), ExprKind::Number(otherwise)) = (&it.then.kind, &it.otherwise.kind) else {
        return None;
    };
    matches!((then.as_str(), otherwise.as_str()), ("1", "0") | ("0", "1")).then_some((&it.condition, then == "1"))
}

/// Whether this is `each.key` or `each.value`, whichever is named.
pub fn is_each(expr: &Expr, part: &str) -> bool {
    matches!(Target::of(expr), Some(Target::Each(name)) if name.name == part)
}

pub fn is_count_index(expr: &Expr) -> bool {
    matches!(Target::of(expr), Some(Target::Count(name)) if name.name == "index")
}

/// Each `ITERATOR.NAME` in a body, with the name.
pub fn iterator_reads<'a>(body: &'a Body, iterator: &str) -> Vec<(&'a Expr, &'a str)> {
    let mut reads = Vec::new();
    body.values(&mut |value| {
        value.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            if let Some(attr) = expr.as_attr()
                && attr.base.as_name().is_some_and(|name| name == iterator)
                && bound.find(iterator).is_none()
            {
                reads.push((expr, attr.name.name.as_str()));
            }
            true
        });
    });
    reads
}

/// The `when = destroy` of the provisioner that a nested block of `resource` is, or is the connection of.
pub fn when_destroy<'a>(resource: &'a Block, nested: &'a Block) -> Option<&'a Attribute> {
    match nested.kind.name.as_str() {
        "connection" => resource.body.blocks_of("provisioner").find_map(|it| when_destroy(resource, it)),
        "provisioner" => {
            let when = nested.body.attribute("when")?;
            (when.value.as_name().or(when.value.as_string())? == "destroy").then_some(when)
        }
        _ => None,
    }
}
