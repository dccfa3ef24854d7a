//! Override files, whose blocks are merged into those of the same name.

use tfeach_syntax::{Block, Body, Expr};

use crate::source::BlockRef;

pub(super) fn is_override(file_name: &str) -> bool {
    let stem = file_name.strip_suffix(".json").unwrap_or(file_name).rsplit_once('.').map_or("", |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// Returns the overriding blocks that have no one block to merge into.
pub(super) fn apply(blocks: &mut [BlockRef], overriding: Vec<BlockRef>) -> Vec<BlockRef> {
    let mut unmatched = Vec::new();
    for over in overriding {
        match blocks.iter_mut().find(|base| !over.labels.is_empty() && same_name(base, &over)) {
            Some(base) => {
                let mut merged = Block::clone(base);
                merge(&mut merged.body, &over.body);
                *base = BlockRef::detached(merged);
            }
            None => unmatched.push(over),
        }
    }
    unmatched
}

fn same_name(a: &Block, b: &Block) -> bool {
    let alias = |block: &Block| {
        block.body.value("alias").filter(|_| block.kind.name == "provider").and_then(Expr::as_string).cloned()
    };
    a.kind.name == b.kind.name
        && a.labels.iter().map(|label| &label.name).eq(b.labels.iter().map(|label| &label.name))
        && alias(a) == alias(b)
}

fn merge(base: &mut Body, over: &Body) {
    base.damaged |= over.damaged;
    base.attributes.retain(|attribute| over.attribute(&attribute.name.name).is_none());
    base.attributes.extend(over.attributes.iter().cloned());
    let replaced = |block: &Block| over.blocks.iter().any(|other| generated_kind(other) == generated_kind(block));
    base.blocks.retain(|block| block.kind.name == "lifecycle" || !replaced(block));
    for block in &over.blocks {
        match base.blocks.iter_mut().find(|it| it.kind.name == "lifecycle" && block.kind.name == "lifecycle") {
            Some(lifecycle) => merge(&mut lifecycle.body, &block.body),
            None => base.blocks.push(block.clone()),
        }
    }
}

/// The type of the blocks that it stands for, which for a `dynamic` block is its label.
pub fn generated_kind(block: &Block) -> &str {
    block.label(0).filter(|_| block.kind.name == "dynamic").unwrap_or(&block.kind.name)
}
