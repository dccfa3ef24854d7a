//! How large a value is together with the types and shapes that it carries.
//!
//! Parts are shared, so a null or an unknown can be cheap to make and yet have a type that takes for ever to walk.

use std::sync::Arc;

use crate::{Data, Shape, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    depth: u16,
    parts: u32,
}

impl Extent {
    pub const LEAF: Extent = Extent { depth: 0, parts: 1 };
    pub const EMPTY: Extent = Extent { depth: 1, parts: 1 };

    pub fn holding(self, part: Extent) -> Extent {
        Extent { depth: self.depth.max(part.depth.saturating_add(1)), parts: self.parts.saturating_add(part.parts) }
    }

    pub fn around(parts: impl Iterator<Item = Extent>) -> Extent {
        parts.fold(Extent::EMPTY, Extent::holding)
    }

    /// An oversized type counts as endlessly deep, which whatever holds it inherits.
    fn of_type(ty: &Type) -> Extent {
        let extent = ty.extent();
        if extent.parts as usize > Value::MAX_WEIGHT { Extent { depth: u16::MAX, ..extent } } else { extent }
    }
}

impl Shape {
    fn extent(&self) -> Option<Extent> {
        match self {
            Shape::None | Shape::Sample(_) => None,
            Shape::Elements { element, .. } => Some(Extent::EMPTY.holding(element.extent())),
            Shape::Record(record) => Some(record.fields.extent()),
        }
    }

    /// A shape only adds facts, so one that has grown too much is dropped without a word.
    pub(crate) fn is_worth_keeping(&self) -> bool {
        let is_modest =
            |it: Extent| usize::from(it.depth) <= Value::MAX_DEPTH / 4 && it.parts as usize <= Value::MAX_WEIGHT;
        self.extent().is_none_or(is_modest)
    }
}

impl Value {
    pub const BYTES_PER_WEIGHT: usize = 16;
    /// The limit on [`Value::weight`].
    pub const MAX_WEIGHT: usize = 2_000_000;
    /// The limit on [`Value::depth`].
    pub const MAX_DEPTH: usize = 256;
    /// The two limits above, as messages name them.
    pub const LIMITS: &str = "values of 2000000 parts or 256 levels";

    /// How many of its parts are in containers that it does not share with `original`, from which it was converted.
    pub fn parts_apart_from(&self, original: &Value) -> usize {
        match (self.data(), original.data()) {
            (Data::Map(own) | Data::Object(own), Data::Map(other) | Data::Object(other)) if Arc::ptr_eq(own, other) => {
                0
            }
            (Data::Map(own) | Data::Object(own), Data::Map(other) | Data::Object(other)) => {
                own.iter().map(|(key, part)| 1 + other.get(key).map_or(0, |it| part.parts_apart_from(it))).sum()
            }
            _ => match self.as_items().zip(original.as_items()) {
                Some((own, other)) if !std::ptr::eq(own, other) => {
                    own.iter().zip(other).map(|(part, other)| 1 + part.parts_apart_from(other)).sum()
                }
                _ => 0,
            },
        }
    }

    pub fn is_past_limits(&self) -> bool {
        self.weight() > Value::MAX_WEIGHT || usize::from(self.extent().depth) > Value::MAX_DEPTH
    }

    pub(crate) fn extent(&self) -> Extent {
        match self.data() {
            Data::Bool(_) | Data::Number(_) | Data::String(_) | Data::Text(_) => Extent::LEAF,
            Data::Null(ty) => Extent::of_type(ty),
            Data::Unknown(unknown) => {
                let (ty, shape) = (Extent::of_type(&unknown.ty), unknown.shape.extent().unwrap_or_default());
                Extent { depth: ty.depth.max(shape.depth), parts: ty.parts.max(shape.parts) }
            }
            Data::List(_) | Data::Set(_) | Data::Map(_) if self.weight() == 1 => Extent::of_type(&self.ty()),
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => items.extent(),
            Data::Map(fields) | Data::Object(fields) => fields.extent(),
        }
    }
}
