//! What may be written in a block, according to the language, a provider or a called module.

use tfeach_eval::language::{BlockType, FILE};
use tfeach_eval::module::Resource;
use tfeach_eval::providers::{BlockSchema, Mode};

use crate::prelude::*;

/// The language's entry for the innermost of these blocks, which are given from the top of a file.
pub(crate) fn language_of(blocks: &[&Block]) -> Option<&'static BlockType> {
    blocks.iter().try_fold(&FILE, |outer, block| outer.block(&block.kind.name))
}

pub(crate) fn mode_of(block_type: &str) -> Option<Mode> {
    match block_type {
        "resource" => Some(Mode::Managed),
        "data" => Some(Mode::Data),
        "ephemeral" => Some(Mode::Ephemeral),
        _ => None,
    }
}

/// The resource that these blocks start with, and the blocks that are nested in it.
pub(crate) fn resource_of<'m, 'b>(
    home: &'m Module,
    blocks: &'b [&'b Block],
) -> Option<(&'m Resource, &'b [&'b Block])> {
    let is_in_check = blocks.first()?.kind.name == "check";
    let (top, nested) = blocks[usize::from(is_in_check)..].split_first()?;
    let [kind, name] = &top.labels[..] else { return None };
    Some((home.resources.get(&(mode_of(&top.kind.name)?, kind.name.clone(), name.name.clone()))?, nested))
}

/// The provider's schema for the innermost of these blocks. For a `dynamic` block, that is the schema of its content.
pub(crate) fn schema_of<'m>(home: &'m Module, blocks: &[&Block]) -> Option<&'m BlockSchema> {
    let (resource, nested) = resource_of(home, blocks)?;
    nested_schema(&home.schema(resource)?.body, nested)
}

pub(crate) fn nested_schema<'s>(mut schema: &'s BlockSchema, nested: &[&Block]) -> Option<&'s BlockSchema> {
    let mut is_in_dynamic = false;
    for block in nested {
        let is_dynamic = block.kind.name == "dynamic";
        if !std::mem::replace(&mut is_in_dynamic, is_dynamic) {
            schema = schema.body_of(if is_dynamic { block.label(0)? } else { &block.kind.name })?;
        }
    }
    Some(schema)
}

/// The entries of a file's `required_providers`.
pub(crate) fn requirements(file: &Body) -> impl Iterator<Item = (&Str, &Expr)> {
    let blocks = file.blocks_of("terraform").flat_map(|block| block.body.blocks_of("required_providers"));
    blocks.flat_map(|block| &block.body.attributes).map(|entry| (&entry.name.name, &entry.value))
}

/// What a `variable` or `output` block says of itself.
pub(crate) fn description(block: &Block) -> Option<String> {
    let text = constant(block.body.value("description")?).ok()?;
    Some(text.as_str()?.trim().to_string()).filter(|text| !text.is_empty())
}
