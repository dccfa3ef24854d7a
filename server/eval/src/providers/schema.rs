//! The schema of one resource type, and what its attributes hold when the configuration does not set them.

use std::mem::discriminant;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tfeach_syntax::{Span, Str, find_named};
use tfeach_values::{AttributeType, Cause, Fields, Marks, Reason, Type, Unknown, Value};

use super::Behavior;
use super::facts::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Managed,
    Data,
    Ephemeral,
}

/// Where a schema comes from, and so how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    /// Terraform's own provider.
    BuiltIn,
    /// The bundled table, whose version of the provider may not be the user's.
    Bundled,
    User,
}

/// When Terraform learns the attributes of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Created,
    Imported,
    ReadDuringPlan,
    ReadAfterApply,
}

#[derive(Debug)]
pub struct Schema {
    pub authority: Authority,
    pub body: BlockSchema,
    facts: Facts,
    unset: ByTiming,
}

/// Blocks nested deeper than this are read as any type. Spelling out a recursive schema takes milliseconds.
const TYPED_DEPTH: usize = 4;

type ByTiming = [OnceLock<Arc<Fields>>; 4];

/// Both lists are sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockSchema {
    pub attributes: Vec<AttributeSchema>,
    pub blocks: Vec<NestedSchema>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttributeSchema {
    pub name: Str,
    /// The constraint that an argument is converted to.
    pub ty: Type,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    /// The attributes of the objects in it, if it can be set and holds objects.
    pub nested: Option<Arc<BlockSchema>>,
    pub behavior: Behavior,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedSchema {
    pub name: Str,
    pub nesting: Nesting,
    pub min_items: usize,
    /// Zero if there is no limit.
    pub max_items: usize,
    pub deprecated: bool,
    /// Of adding or removing such a block.
    pub behavior: Behavior,
    /// Shared, since a few types repeat one block thousands of times.
    pub body: Arc<BlockSchema>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    Single,
    List,
    Set,
    Map,
}

impl Schema {
    pub(super) fn new(authority: Authority, mode: Mode, type_name: &str, mut body: BlockSchema) -> Schema {
        super::facts::bound_blocks(type_name, &mut body);
        let facts = if mode == Mode::Managed { Facts::of(type_name) } else { Facts::default() };
        Schema { authority, body, facts, unset: ByTiming::default() }
    }

    /// What reading each attribute and nested block yields when the configuration does not set it.
    /// Even an optional attribute is unseen rather than null: providers have defaults that schemas do not show.
    pub fn unset(&self, timing: Timing) -> Arc<Fields> {
        self.unset[timing as usize].get_or_init(|| self.work_out_unset(timing)).clone()
    }

    /// Whether the provider fills the computed attribute in while it plans a new object.
    pub fn is_planned(&self, attribute: &str) -> bool {
        self.facts.planned.contains(&attribute)
    }

    fn work_out_unset(&self, timing: Timing) -> Arc<Fields> {
        let (generated, other) = timing.causes();
        // Most attributes are primitives, which can share their values.
        let mut shared = FxHashMap::default();
        let attributes = self.body.attributes.iter().map(|attribute| {
            let name = attribute.name.as_str();
            let is_planned = timing == Timing::Created && self.is_planned(name);
            let is_generated = attribute.computed && (!attribute.optional || name == "id") && !is_planned;
            let cause = if is_generated { &generated } else { &other };
            let not_null = self.facts.not_null.contains(&name);
            let make = || Value::from(Unknown { not_null, ..Unknown::new(attribute.ty.plain(), cause.clone()) });
            let value = match attribute.ty {
                Type::String | Type::Number | Type::Bool => {
                    shared.entry((discriminant(&attribute.ty), is_generated, not_null)).or_insert_with(make).clone()
                }
                _ => make(),
            };
            (attribute.name.clone(), value.marked(if attribute.sensitive { Marks::SENSITIVE } else { Marks::empty() }))
        });
        let blocks =
            self.body.blocks.iter().map(|it| (it.name.clone(), Value::unknown(it.ty(TYPED_DEPTH), other.clone())));
        Fields::new(attributes.chain(blocks).collect())
    }
}

/// [`Schema::unset`] for a type with no schema, of which only `id` is assumed.
pub fn unset_without_schema(timing: Timing) -> Arc<Fields> {
    static UNSET: ByTiming = [const { OnceLock::new() }; 4];
    let only_id = || Fields::new(vec![("id".into(), Value::unknown(Type::String, timing.causes().0))]);
    UNSET[timing as usize].get_or_init(only_id).clone()
}

impl Timing {
    /// The cause for attributes that only the provider sets, and the cause for the rest.
    fn causes(self) -> (Arc<Cause>, Arc<Cause>) {
        let (generated, other) = match self {
            Timing::Created => (Reason::Computed, Reason::Provider),
            Timing::Imported => (Reason::Provider, Reason::Provider),
            Timing::ReadDuringPlan => (Reason::DataSource, Reason::DataSource),
            Timing::ReadAfterApply => (Reason::DeferredData, Reason::DataSource),
        };
        (Cause::new(generated, "", Span::NONE), Cause::new(other, "", Span::NONE))
    }
}

impl BlockSchema {
    pub fn attribute(&self, name: &str) -> Option<&AttributeSchema> {
        find_named(&self.attributes, |it| &it.name, name)
    }

    pub fn block(&self, name: &str) -> Option<&NestedSchema> {
        find_named(&self.blocks, |it| &it.name, name)
    }

    /// What is inside a block of this name. Some attributes that hold objects may be written as blocks too.
    pub fn body_of(&self, name: &str) -> Option<&BlockSchema> {
        self.block(name).map(|it| &*it.body).or_else(|| self.attribute(name)?.nested.as_deref())
    }
}

impl AttributeSchema {
    pub(super) fn optional(name: Str, ty: Type) -> AttributeSchema {
        let (required, computed, sensitive, write_only, deprecated, nested, behavior) = Default::default();
        let optional = true;
        AttributeSchema { name, ty, required, optional, computed, sensitive, write_only, deprecated, nested, behavior }
    }

    /// Whether it is sensitive, or an attribute of the objects in it is.
    pub fn holds_secret(&self) -> bool {
        self.sensitive || self.nested.iter().flat_map(|it| &it.attributes).any(AttributeSchema::holds_secret)
    }
}

impl NestedSchema {
    /// The type that all the blocks of this name have when they are read as one attribute.
    fn ty(&self, depth: usize) -> Type {
        let Some(depth) = depth.checked_sub(1) else { return Type::Dynamic };
        let attributes = self.body.attributes.iter().map(|it| AttributeType::required(it.name.clone(), it.ty.plain()));
        let blocks = self.body.blocks.iter().map(|it| AttributeType::required(it.name.clone(), it.ty(depth)));
        let object = Type::object(attributes.chain(blocks).collect());
        match self.nesting {
            // Blocks with a dynamic attribute may differ in type, so they make a tuple or an object.
            Nesting::List | Nesting::Map if object.has_dynamic() => Type::Dynamic,
            nesting => nesting.around(object),
        }
    }
}

impl Nesting {
    pub(super) fn around(self, element: Type) -> Type {
        match self {
            Nesting::Single => element,
            Nesting::List => Type::list(element),
            Nesting::Set => Type::set(element),
            Nesting::Map => Type::map(element),
        }
    }
}
