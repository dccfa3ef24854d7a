//! The argument types of Terraform's own provisioners, and of `connection`.

use std::sync::LazyLock;

use tfeach_syntax::Block;
use tfeach_values::Type;

use super::{AttributeSchema, BlockSchema};

/// The schema of a `provisioner` or `connection` block. The latter lists only the arguments that are often given a collection.
pub fn provisioner_schema(block: &Block) -> Option<&'static BlockSchema> {
    static SCHEMAS: LazyLock<[(&str, BlockSchema); 4]> = LazyLock::new(|| {
        let (text, list, map) = (|| Type::String, Type::list_of_strings, || Type::map(Type::String));
        [
            ("connection", schema([("bastion_host", text()), ("host", text()), ("user", text())])),
            ("file", schema([("content", text()), ("destination", text()), ("source", text())])),
            (
                "local-exec",
                schema([
                    ("command", text()),
                    ("environment", map()),
                    ("interpreter", list()),
                    ("quiet", Type::Bool),
                    ("working_dir", text()),
                ]),
            ),
            ("remote-exec", schema([("inline", list()), ("script", text()), ("scripts", list())])),
        ]
    });
    let name = block.label(0).unwrap_or(&block.kind.name);
    SCHEMAS.iter().find(|(own, _)| *own == name).map(|(_, schema)| schema)
}

/// The names are sorted.
fn schema<const N: usize>(attributes: [(&str, Type); N]) -> BlockSchema {
    let attribute = |(name, ty): (&str, Type)| AttributeSchema::optional(name.into(), ty);
    BlockSchema { attributes: attributes.map(attribute).into(), blocks: Vec::new() }
}
