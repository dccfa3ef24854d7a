//! Conversion of a value to a type.

mod collection;
mod defaults;
mod rules;
mod stand_in;
mod structure;
mod unknown;

use tfeach_syntax::Str;

use crate::unify::Family;
use crate::{Cause, Data, Kind, Marks, Number, NumberError, Reason, Type, Value};
pub use defaults::with_defaults;
pub use rules::convertible;
pub(crate) use rules::{conforms, may_be_same};
pub use stand_in::mismatch_of_elements;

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

type Converted = Result<Value, Box<Mismatch>>;

pub fn convert(value: &Value, to: &Type) -> Converted {
    Any::Kept.convert(value, to)
}

/// Fills in the defaults of `optional()` attributes and converts, as for a variable.
pub fn assign(value: &Value, to: &Type) -> Converted {
    let filled = with_defaults(value, to);
    if filled.weight() > Value::MAX_WEIGHT {
        return Ok(Value::unknown(to.plain(), Cause::new(Reason::Limit, Value::LIMITS, value.origin())).part_of(value));
    }
    convert(&filled, to)
}

/// Converts to a type in which `Dynamic` stands for a type that tfeach cannot see.
pub(crate) fn convert_in_doubt(value: &Value, to: &Type) -> Value {
    Any::Doubted.convert(value, to).unwrap_or_else(|_| loosened(value))
}

/// What `Dynamic` in the wanted type does to the part that it meets.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Any {
    Kept,
    Doubted,
}

fn loosened(value: &Value) -> Value {
    let says_nothing = value.is_unseen() && value.kind() == Kind::Any;
    if says_nothing || value.kind() == Kind::String { value.clone() } else { value.clone().marked(Marks::LOOSE) }
}

impl Any {
    fn convert(self, value: &Value, to: &Type) -> Converted {
        if to.is_dynamic() {
            return Ok(if self == Any::Doubted { loosened(value) } else { value.clone() });
        }
        let is_open = to.has_dynamic();
        let in_doubt = is_open && self == Any::Doubted;
        if !in_doubt && !value.has_loose() && has_type(value, to) {
            return Ok(value.clone());
        }
        let converted = match (value.data(), to) {
            (Data::Null(_) | Data::Unknown(_), _) => self.convert_absent(value, to)?,
            _ if Family::differs(value.kind(), to.kind()) => return Err(mismatch(value, to, Problem::WrongType)),
            (_, Type::List(_) | Type::Set(_) | Type::Map(_)) => self.convert_to_collection(value, to)?,
            (Data::Tuple(items), Type::Tuple(types)) => self.convert_to_tuple(value, items, types, to)?,
            (Data::Map(fields) | Data::Object(fields), Type::Object(object)) => {
                self.convert_to_object(value, fields, object, to)?
            }
            _ => convert_primitive(value, to)?,
        };
        // An empty or null result has no part to carry the doubt about its type.
        let hides_doubt = is_open && (in_doubt || !value.has_exact_type()) && converted.has_exact_type();
        let stays_loose = value.is_loose() && (is_open || !converted.is_known());
        let loose = if stays_loose || hides_doubt && (value.is_loose() || converted.has_dynamic_type()) {
            Marks::LOOSE
        } else {
            Marks::empty()
        };
        Ok(converted.marked(value.marks() & Marks::SECRET | loose).at(value.origin()))
    }

    /// Converts a part of `whole`, and extends the path of a mismatch.
    fn convert_part(self, part: &Value, whole: &Value, to: &Type, step: impl FnOnce() -> Step) -> Converted {
        let converted = if whole.is_loose() {
            self.convert(&part.clone().marked(Marks::LOOSE), to)
        } else {
            self.convert(part, to)
        };
        converted.map_err(|mut mismatch| {
            mismatch.path.insert(0, step());
            mismatch.found = mismatch.found.clone().part_of(whole);
            if let Problem::MixedElements(a, b) = &mismatch.problem {
                mismatch.problem = Problem::MixedElements(a.clone().part_of(whole), b.clone().part_of(whole));
            }
            mismatch
        })
    }
}

fn mismatch(found: &Value, wanted: &Type, problem: Problem) -> Box<Mismatch> {
    Box::new(Mismatch { path: Vec::new(), found: found.clone(), wanted: wanted.clone(), problem })
}

/// Whether the value's type is `ty.plain()`, found without building either.
pub fn has_type(value: &Value, ty: &Type) -> bool {
    match (value.data(), ty) {
        (Data::Tuple(items), Type::Tuple(types)) => {
            items.len() == types.len() && items.iter().zip(types.iter()).all(|(item, ty)| has_type(item, ty))
        }
        (Data::Object(fields), Type::Object(object)) => {
            let mut pairs = fields.iter().zip(object.attributes());
            fields.len() == object.attributes().len()
                && pairs.all(|((name, part), wanted)| *name == wanted.name && has_type(part, &wanted.ty))
        }
        (Data::Tuple(_) | Data::Object(_), _) => false,
        _ => value.ty() == ty.plain(),
    }
}

/// Terraform makes a fresh null in most containers that it converts, and the marks are lost with the old one.
fn renewed_if_null(part: Value) -> Value {
    if part.is_null() { part.without_own(Marks::SECRET) } else { part }
}

fn convert_primitive(value: &Value, to: &Type) -> Converted {
    let wrong_text = || mismatch(value, to, Problem::WrongText);
    match (value.data(), value.as_str().map(Str::as_str), to) {
        _ if value.kind() == to.kind() && to.is_primitive() => Ok(value.data().clone().into()),
        (Data::Bool(bool), _, Type::String) => Ok(Value::string(if *bool { "true" } else { "false" })),
        (Data::Number(number), _, Type::String) => Ok(Value::string(ecow::eco_format!("{number}"))),
        (_, Some(text), Type::Number) => match Number::parse(text) {
            Ok(number) => Ok(Value::number(number)),
            Err(NumberError::Malformed) => Err(wrong_text()),
            Err(NumberError::Limit) => {
                Ok(Value::unknown(Type::Number, Cause::new(Reason::Limit, Number::LIMITS, value.origin())))
            }
        },
        (_, Some("true" | "1"), Type::Bool) => Ok(Value::bool(true)),
        (_, Some("false" | "0"), Type::Bool) => Ok(Value::bool(false)),
        (_, Some(_), Type::Bool) => Err(wrong_text()),
        // The number may really be the string "0" or "1".
        (Data::Number(number), _, Type::Bool) if value.is_loose() && matches!(number.to_i64(), Some(0 | 1)) => {
            Ok(Value::bool(!number.is_zero()))
        }
        _ => Err(mismatch(value, to, Problem::WrongType)),
    }
}
