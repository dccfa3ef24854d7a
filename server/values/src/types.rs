use std::fmt;
use std::sync::{Arc, LazyLock};

use tfeach_syntax::{Span, Str, find_named};

use crate::Value;
use crate::extent::Extent;

/// A type, or a type constraint when it holds `Dynamic` or optional attributes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Dynamic,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<TupleType>),
    Object(Arc<ObjectType>),
}

/// What a value is at its top level. It is often known when the exact type is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Any,
    Bool,
    Number,
    String,
    /// A list or a tuple.
    Sequence,
    Set,
    /// A map or an object.
    Mapping,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TupleType {
    extent: Extent,
    has_dynamic: bool,
    has_optional: bool,
    elements: Vec<Type>,
}

impl std::ops::Deref for TupleType {
    type Target = Vec<Type>;

    fn deref(&self) -> &Vec<Type> {
        &self.elements
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct ObjectType {
    extent: Extent,
    attributes: Vec<AttributeType>,
    has_dynamic: bool,
    /// The same type with nothing optional, if anything in it is.
    plain: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct AttributeType {
    pub name: Str,
    pub ty: Type,
    pub optional: bool,
    /// Boxed, since most have none and a large repository has many thousands.
    pub default: Option<Box<Value>>,
    /// The name in the declaration or the data that gave this attribute.
    pub origin: Span,
}

impl PartialEq for AttributeType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.optional == other.optional && self.ty == other.ty
    }
}

impl Eq for AttributeType {}

impl AttributeType {
    pub fn required(name: Str, ty: Type) -> AttributeType {
        AttributeType { name, ty, optional: false, default: None, origin: Span::NONE }
    }
}

impl ObjectType {
    /// Sorted by name.
    pub fn attributes(&self) -> &[AttributeType] {
        &self.attributes
    }

    pub fn get(&self, name: &str) -> Option<&AttributeType> {
        find_named(&self.attributes, |attribute| &attribute.name, name)
    }
}

impl Kind {
    pub fn is_primitive(self) -> bool {
        matches!(self, Kind::Bool | Kind::Number | Kind::String)
    }

    /// Whether this is a list, a tuple or a set.
    pub fn is_list(self) -> bool {
        matches!(self, Kind::Sequence | Kind::Set)
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Kind::Sequence | Kind::Set | Kind::Mapping)
    }
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Arc::new(element))
    }

    pub fn tuple(elements: Vec<Type>) -> Type {
        let extent = Extent::around(elements.iter().map(Type::extent));
        let (has_dynamic, has_optional) =
            (elements.iter().any(Type::has_dynamic), elements.iter().any(Type::has_optional));
        Type::Tuple(Arc::new(TupleType { extent, has_dynamic, has_optional, elements }))
    }

    pub fn list_of_strings() -> Type {
        static TYPE: LazyLock<Type> = LazyLock::new(|| Type::list(Type::String));
        TYPE.clone()
    }

    /// The attributes may come in any order. Their names must differ.
    pub fn object(mut attributes: Vec<AttributeType>) -> Type {
        attributes.sort_by(|a, b| a.name.cmp(&b.name));
        let has_dynamic = attributes.iter().any(|attribute| attribute.ty.has_dynamic());
        let has_optional = attributes.iter().any(|attribute| attribute.optional || attribute.ty.has_optional());
        let plain = has_optional.then(|| {
            let required = |attribute: &AttributeType| AttributeType {
                origin: attribute.origin,
                ..AttributeType::required(attribute.name.clone(), attribute.ty.plain())
            };
            Type::object(attributes.iter().map(required).collect())
        });
        let extent = Extent::around(attributes.iter().map(|attribute| attribute.ty.extent()));
        Type::Object(Arc::new(ObjectType { extent, attributes, has_dynamic, plain }))
    }

    pub(crate) fn extent(&self) -> Extent {
        match self {
            Type::Tuple(tuple) => tuple.extent,
            Type::Object(object) => object.extent,
            _ => self.element().map_or(Extent::LEAF, |element| Extent::EMPTY.holding(element.extent())),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Type::Dynamic => Kind::Any,
            Type::Bool => Kind::Bool,
            Type::Number => Kind::Number,
            Type::String => Kind::String,
            Type::List(_) | Type::Tuple(_) => Kind::Sequence,
            Type::Set(_) => Kind::Set,
            Type::Map(_) | Type::Object(_) => Kind::Mapping,
        }
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self, Type::Dynamic)
    }

    pub fn is_primitive(&self) -> bool {
        self.kind().is_primitive()
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Some(element),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&ObjectType> {
        match self {
            Type::Object(object) => Some(object),
            _ => None,
        }
    }

    pub fn has_dynamic(&self) -> bool {
        match self {
            Type::Dynamic => true,
            Type::Object(object) => object.has_dynamic,
            Type::Tuple(tuple) => tuple.has_dynamic,
            _ => self.element().is_some_and(Type::has_dynamic),
        }
    }

    pub fn has_optional(&self) -> bool {
        match self {
            Type::Object(object) => object.plain.is_some(),
            Type::Tuple(tuple) => tuple.has_optional,
            _ => self.element().is_some_and(Type::has_optional),
        }
    }

    /// The type that a value has once it is converted to this constraint: nothing is optional.
    pub fn plain(&self) -> Type {
        match self {
            Type::Object(object) => object.plain.as_ref().unwrap_or(self).clone(),
            _ if !self.has_optional() => self.clone(),
            Type::List(element) => Type::list(element.plain()),
            Type::Set(element) => Type::set(element.plain()),
            Type::Map(element) => Type::map(element.plain()),
            Type::Tuple(elements) => Type::tuple(elements.iter().map(Type::plain).collect()),
            Type::Dynamic | Type::Bool | Type::Number | Type::String => self.clone(),
        }
    }

    /// The outermost word of the type: `map` for `map(string)`.
    pub fn keyword(&self) -> &'static str {
        match self {
            Type::Dynamic => "any",
            Type::Bool => "bool",
            Type::Number => "number",
            Type::String => "string",
            Type::List(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            Type::Tuple(_) => "tuple",
            Type::Object(_) => "object",
        }
    }
}

/// The short form for messages, such as `map(object)`: objects and tuples are not spelt out.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element() {
            Some(element) => write!(out, "{}({element})", self.keyword()),
            None => out.write_str(self.keyword()),
        }
    }
}
