//! Reads the output of `terraform providers schema -json`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use tfeach_syntax::Str;
use tfeach_values::{AttributeType, Type};

use super::{AttributeSchema, Behavior, BlockSchema, Mode, NestedSchema, Nesting, provider_of};

pub(super) struct ResourceType {
    pub provider: Str,
    pub mode: Mode,
    pub type_name: String,
    pub body: BlockSchema,
}

pub(super) fn read(json: &str) -> Result<Vec<ResourceType>, String> {
    let document: Document = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("this is not the output of `terraform providers schema -json`: {error}"))?;
    if !matches!(document.format_version.split('.').next(), Some("0" | "1")) {
        return Err(format!("schema format {:?} is not supported; expected 1.x", document.format_version));
    }
    let mut types = Vec::new();
    for (source, provider) in document.provider_schemas {
        let modes = [
            (Mode::Managed, provider.resource_schemas),
            (Mode::Data, provider.data_source_schemas),
            (Mode::Ephemeral, provider.ephemeral_resource_schemas),
        ];
        for (mode, resources) in modes {
            types.extend(resources.into_iter().map(|(type_name, resource)| ResourceType {
                provider: provider_of(&source),
                mode,
                type_name,
                body: resource.block.into_schema(),
            }));
        }
    }
    Ok(types)
}

type Named<T> = BTreeMap<String, T>;

#[derive(Deserialize)]
struct Document {
    format_version: String,
    provider_schemas: Named<Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    resource_schemas: Named<Resource>,
    data_source_schemas: Named<Resource>,
    ephemeral_resource_schemas: Named<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    block: Block,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    attributes: Named<Attribute>,
    block_types: Named<NestedBlock>,
    deprecated: bool,
}

#[derive(Deserialize)]
struct NestedBlock {
    nesting_mode: NestingMode,
    #[serde(default)]
    block: Block,
    #[serde(default)]
    min_items: usize,
    #[serde(default)]
    max_items: usize,
    #[serde(default)]
    behavior: Behavior,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    r#type: Option<WrittenType>,
    nested_type: Option<NestedType>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
    /// Terraform does not print this. The generator of the bundled table adds it.
    behavior: Behavior,
}

#[derive(Deserialize)]
struct NestedType {
    nesting_mode: NestingMode,
    #[serde(default)]
    attributes: Named<Attribute>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NestingMode {
    #[serde(alias = "group")]
    Single,
    List,
    Set,
    Map,
}

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct WrittenType(Type);

impl Block {
    fn into_schema(self) -> BlockSchema {
        // An attribute and a block with one name would give the block's type two attributes of that name.
        let blocks = self.block_types.into_iter().filter(|(name, _)| !self.attributes.contains_key(name));
        let blocks = blocks.map(|(name, nested)| NestedSchema {
            name: name.into(),
            nesting: nested.nesting_mode.into(),
            min_items: nested.min_items,
            max_items: nested.max_items,
            deprecated: nested.block.deprecated,
            behavior: nested.behavior,
            body: nested.block.into_schema().into(),
        });
        BlockSchema { attributes: schemas(&self.attributes), blocks: blocks.collect() }
    }
}

fn schemas(attributes: &Named<Attribute>) -> Vec<AttributeSchema> {
    attributes.iter().map(|(name, attribute)| attribute.schema(name)).collect()
}

impl Attribute {
    fn schema(&self, name: &str) -> AttributeSchema {
        let Attribute { required, optional, computed, sensitive, write_only, deprecated, .. } = *self;
        let (name, ty, behavior) = (name.into(), self.constraint(), self.behavior.clone());
        let Behavior { replacement, presence, .. } = behavior;
        let nested = match &self.nested_type {
            _ if !required && !optional => None,
            Some(nested) => Some(Arc::new(BlockSchema { attributes: schemas(&nested.attributes), blocks: Vec::new() })),
            None => as_block(&ty, &Behavior { replacement, presence, ..Behavior::default() }),
        };
        AttributeSchema { name, ty, required, optional, computed, sensitive, write_only, deprecated, nested, behavior }
    }

    fn constraint(&self) -> Type {
        let Some(nested) = &self.nested_type else {
            return self.r#type.as_ref().map_or(Type::Dynamic, |written| lenient_as_blocks(&written.0));
        };
        let attributes = nested.attributes.iter().map(|(name, attribute)| AttributeType {
            optional: !attribute.required,
            ..AttributeType::required(name.as_str().into(), attribute.constraint())
        });
        Nesting::from(nested.nesting_mode).around(Type::object(attributes.collect()))
    }
}

/// A list or set of objects may be written as blocks, and a block may leave out any attribute.
fn lenient_as_blocks(ty: &Type) -> Type {
    let (nesting, Some(object)) = (match ty {
        Type::List(element) => (Nesting::List, element.as_object()),
        Type::Set(element) => (Nesting::Set, element.as_object()),
        _ => return ty.clone(),
    }) else {
        return ty.clone();
    };
    let optional = |it: &AttributeType| AttributeType { optional: true, ty: lenient_as_blocks(&it.ty), ..it.clone() };
    nesting.around(Type::object(object.attributes().iter().map(optional).collect()))
}

/// The body of the blocks that a list or set of objects may be written as.
fn as_block(ty: &Type, behavior: &Behavior) -> Option<Arc<BlockSchema>> {
    let attributes = ty.element()?.as_object()?.attributes().iter().map(|it| AttributeSchema {
        nested: as_block(&it.ty, behavior),
        behavior: behavior.clone(),
        ..AttributeSchema::optional(it.name.clone(), it.ty.clone())
    });
    Some(Arc::new(BlockSchema { attributes: attributes.collect(), blocks: Vec::new() }))
}

impl From<NestingMode> for Nesting {
    fn from(mode: NestingMode) -> Nesting {
        match mode {
            NestingMode::Single => Nesting::Single,
            NestingMode::List => Nesting::List,
            NestingMode::Set => Nesting::Set,
            NestingMode::Map => Nesting::Map,
        }
    }
}

impl TryFrom<serde_json::Value> for WrittenType {
    type Error = &'static str;

    fn try_from(json: serde_json::Value) -> Result<WrittenType, &'static str> {
        read_type(&json).map(WrittenType).ok_or("an attribute has an invalid type")
    }
}

/// Reads `"string"`, `["list", "string"]`, `["object", {"a": "bool"}, ["a"]]` and the like.
fn read_type(json: &serde_json::Value) -> Option<Type> {
    let inner = &json[1];
    Some(match json.as_str().or(json[0].as_str())? {
        "dynamic" => Type::Dynamic,
        "bool" => Type::Bool,
        "number" => Type::Number,
        "string" => Type::String,
        "list" => Type::list(read_type(inner)?),
        "set" => Type::set(read_type(inner)?),
        "map" => Type::map(read_type(inner)?),
        "tuple" => Type::tuple(inner.as_array()?.iter().map(read_type).collect::<Option<_>>()?),
        "object" => {
            let attribute = |(name, ty): (&String, _)| {
                let optional = json[2].as_array().is_some_and(|names| names.iter().any(|it| it == name));
                Some(AttributeType { optional, ..AttributeType::required(name.as_str().into(), read_type(ty)?) })
            };
            Type::object(inner.as_object()?.iter().map(attribute).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}
