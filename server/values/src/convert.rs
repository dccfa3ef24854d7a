//! Conversion of a value to a type.

use tfeach_syntax::Str;

use crate::{Type, Value};

#[derive(Clone, Debug)]
pub struct Mismatch {
    /// From the value given to the innermost entry at fault.
    pub path: Vec<Step>,
    /// That entry, with the marks of its containers and the nearest origin.
    pub found: Value,
    /// What the entry had to be.
    pub wanted: Type,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// An attribute of the wanted object type.
    Attribute(Str),
    /// A key of the wanted map type.
    Key(Str),
    Index(usize),
    /// Any element: the collection is empty, null or unknown, and its type does not fit.
    Element,
}

#[derive(Clone, Debug)]
pub enum Problem {
    /// No value of this type converts.
    WrongType,
    /// This very string is not a number or a bool.
    WrongText,
    MissingAttributes(Vec<Str>),
    WrongLength,
    /// The elements must have one type, and these two have none in common.
    MixedElements(Value, Value),
}

pub fn convert(_value: &Value, _to: &Type) -> Result<Value, Box<Mismatch>> {
    todo!()
}

/// Fills in the defaults of `optional()` attributes and converts, as for a variable.
pub fn assign(_value: &Value, _to: &Type) -> Result<Value, Box<Mismatch>> {
    todo!()
}
