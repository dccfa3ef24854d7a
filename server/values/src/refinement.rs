//! Bounds on unknown values, and what follows from them.

use tfeach_syntax::Span;

use crate::{Cause, Data, Marks, Number, Reason, Type, Unknown, Value};

/// Inclusive, and open where there is none.
pub type Bounds = (Option<Number>, Option<Number>);

impl Unknown {
    /// As [`Unknown::from_operands`], for a result that Terraform might know if it knew more of a `LOOSE` operand.
    pub fn from_exact_operands<'a>(ty: Type, operands: impl IntoIterator<Item = &'a Value> + Clone) -> Unknown {
        let unknown = Unknown::from_operands(ty, operands.clone());
        if unknown.is_pending() && operands.into_iter().any(Value::has_loose) {
            return Unknown::new(unknown.ty, Cause::new(Reason::Varies, "", Span::NONE));
        }
        unknown
    }

    pub fn bounded(self, (min, max): Bounds) -> Unknown {
        Unknown { min, max, ..self }
    }

    /// The value, which is known if its bounds leave one choice: a list of exactly two items is `[?, ?]`.
    pub fn settled(self) -> Value {
        let is_collection = self.ty.element().is_some();
        let min = self.min.clone().or(is_collection.then_some(Number::ZERO));
        let Some(only) = min.filter(|min| self.not_null && self.max.as_ref() == Some(min)) else { return self.into() };
        let items = |element: &Type, length| vec![Value::from(self.related(element.clone())); length];
        match (&self.ty, only.to_usize()) {
            (Type::Number, _) => Value::number(only),
            (Type::List(element), Some(length)) => Value::list(self.ty.clone(), items(element, length)),
            (Type::Set(element), Some(length @ (0 | 1))) => Value::set(self.ty.clone(), items(element, length)),
            (Type::Map(_), Some(0)) => Value::map(self.ty, Vec::new()),
            _ => self.into(),
        }
    }
}

impl Value {
    /// Whether the value itself is marked `LOOSE`.
    pub fn is_loose(&self) -> bool {
        self.marks().contains(Marks::LOOSE)
    }

    pub fn has_loose(&self) -> bool {
        self.all_marks().contains(Marks::LOOSE)
    }

    /// Whether the value is null or unknown, and has no type.
    pub fn is_untyped(&self) -> bool {
        match self.data() {
            Data::Null(ty) => ty.is_dynamic(),
            Data::Unknown(unknown) => unknown.ty.is_dynamic(),
            _ => false,
        }
    }

    /// How many parts a known collection has. Unknown elements of a set may turn out to be equal.
    pub fn known_length(&self) -> Option<usize> {
        match self.data() {
            Data::Set(items) if items.len() > 1 && !self.is_wholly_known() => None,
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => Some(items.len()),
            Data::Map(fields) | Data::Object(fields) => Some(fields.len()),
            _ => None,
        }
    }

    /// The bounds on a number, or on the length of a collection.
    pub fn bounds(&self) -> Bounds {
        let only = match self.data() {
            Data::Unknown(unknown) => return (unknown.min.clone(), unknown.max.clone()),
            Data::Number(number) => Some(number.clone()),
            _ => self.known_length().map(Number::from),
        };
        (only.clone(), only)
    }

    /// The same value, known not to be null. Terraform keeps no facts about a pending value that has no type.
    pub fn never_null(self) -> Value {
        match self.as_unknown() {
            Some(it) if !(it.not_null || it.is_pending() && it.ty.is_dynamic()) => {
                it.clone().never_null().settled().part_of(&self)
            }
            _ => self,
        }
    }
}
