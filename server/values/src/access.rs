//! Reading a part of a value: `.name`, `[key]` and iteration.

use tfeach_syntax::{Span, Str};

use crate::convert::convert;
use crate::{Cause, Data, Kind, Marks, Reason, Record, Shape, Type, Unknown, Value, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessError {
    Null,
    NullKey,
    /// This kind of value cannot be read in this way: an attribute of a list, an index into a set.
    WrongKind,
    /// The key is not, and cannot become, a number for a list or a string for a map.
    WrongKeyType,
    /// An object has no such attribute.
    NoAttribute,
    /// A map has no such key.
    NoKey,
    /// The index is negative, fractional or past the end.
    OutOfRange,
}

pub fn attribute(whole: &Value, name: &str) -> Result<Value, AccessError> {
    let part = match whole.data() {
        Data::Object(fields) => fields.get(name).ok_or(AccessError::NoAttribute)?.clone(),
        Data::Map(fields) => fields.get(name).ok_or(AccessError::NoKey)?.clone(),
        Data::Null(_) => return Err(AccessError::Null),
        Data::Unknown(unknown) => match (&unknown.ty, &unknown.shape) {
            (_, Shape::Record(record)) if record.lacks(name) => return Err(AccessError::NoAttribute),
            (_, Shape::Record(record)) => record_attribute(unknown, record, name),
            (Type::Object(object), _) => {
                let declared = object.get(name).ok_or(AccessError::NoAttribute)?;
                Value::from(unknown.related(declared.ty.clone())).at(declared.origin)
            }
            // The output is named, since a stub can supply it.
            (Type::Dynamic, Shape::None)
                if unknown.cause.reason == Reason::Module && unknown.cause.subject.matches('.').count() == 1 =>
            {
                Value::unknown(Type::Dynamic, unknown.cause.of_attribute(name, Reason::Module))
            }
            _ if matches!(unknown.kind(), Kind::Mapping | Kind::Any) => return Ok(shape::element(whole)),
            _ => return Err(AccessError::WrongKind),
        },
        _ => return Err(AccessError::WrongKind),
    };
    Ok(part.part_of(whole))
}

fn record_attribute(unknown: &Unknown, record: &Record, name: &str) -> Value {
    if let Some(value) = record.fields.get(name) {
        return value.clone();
    }
    let Some(schema) = &record.schema else {
        let declared = unknown.ty.element().or_else(|| Some(&unknown.ty.as_object()?.get(name)?.ty));
        return unknown.related(declared.cloned().unwrap_or(Type::Dynamic)).into();
    };
    let described = schema.get(name);
    let cause = |reason| unknown.cause.of_attribute(name, reason);
    match described.map(|value| (value, value.as_unknown())) {
        Some((value, Some(template))) => {
            Value::from(Unknown { cause: cause(template.cause.reason), ..template.clone() }).marked(value.marks())
        }
        Some((value, None)) => value.clone(),
        None => Value::unknown(Type::Dynamic, cause(unknown.cause.reason)),
    }
}

pub fn index(whole: &Value, key: &Value) -> Result<Value, AccessError> {
    if whole.is_null() {
        return Err(AccessError::Null);
    }
    if key.is_null() {
        return Err(AccessError::NullKey);
    }
    // Terraform checks nothing until both have a type.
    if let Some(pending) = key.as_unknown().filter(|it| it.is_pending() && key.is_untyped()) {
        return Ok(Value::from(pending.related(Type::Dynamic)).marked(whole.marks() & Marks::SECRET));
    }
    let key_type = match whole.kind() {
        Kind::Sequence => Type::Number,
        Kind::Mapping => Type::String,
        Kind::Any => return Ok(by_unknown_key(whole, key)),
        _ => return Err(AccessError::WrongKind),
    };
    let key = convert(key, &key_type).map_err(|_| AccessError::WrongKeyType)?;
    let part = match (key.as_str(), key.as_number()) {
        (Some(name), _) => attribute(whole, name)?,
        (_, Some(number)) => {
            let position = number.to_usize().ok_or(AccessError::OutOfRange)?;
            match whole.as_unknown().map(|unknown| (unknown, &unknown.ty)) {
                None => whole.as_items().and_then(|items| items.get(position)).ok_or(AccessError::OutOfRange)?.clone(),
                Some((unknown, Type::Tuple(types))) => {
                    unknown.related(types.get(position).ok_or(AccessError::OutOfRange)?.clone()).into()
                }
                Some(_) => shape::element(whole),
            }
            .part_of(whole)
        }
        _ => return Ok(by_unknown_key(whole, &key)),
    };
    // Terraform forgets that the key of an object, or of an unknown collection, was secret.
    let is_forgotten = matches!(whole.data(), Data::Object(_)) || whole.is_pending() && whole.ty().element().is_some();
    Ok(part.marked(key.marks() & if is_forgotten { Marks::MASKED } else { Marks::SECRET }))
}

fn by_unknown_key(whole: &Value, key: &Value) -> Value {
    // What may be an object forgets that its key was secret.
    let may_be_object = whole.kind() != Kind::Sequence && (whole.ty().element().is_none() || whole.is_loose());
    let of_key = if may_be_object { key.marks() - (Marks::SECRET - Marks::MASKED) } else { key.marks() };
    let marks = if key.is_pending() || whole.is_pending() { whole.marks() } else { whole.marks() | of_key };
    let Some(unknown_key) = key.as_unknown() else { return shape::element(whole).marked(marks) };
    let element_type = || whole.ty().element().cloned().unwrap_or(Type::Dynamic);
    let value = if unknown_key.is_pending() {
        unknown_key.related(element_type()).into()
    } else if whole.is_pending() {
        Unknown::from_operands(element_type(), [whole]).into()
    } else {
        // Pending parts turn unseen, since a key that finds nothing would leave nothing pending.
        shape::blurred(&shape::element(whole), &unknown_key.cause)
    };
    value.marked(marks)
}

/// The keys and values of a collection whose elements are all at hand, in Terraform's order.
pub fn entries(whole: &Value) -> Option<impl ExactSizeIterator<Item = (Value, Value)>> {
    let length = match whole.data() {
        // An unseen element may equal another, or sort before it.
        Data::Set(_) if whole.has_unseen() => return None,
        Data::List(items) | Data::Set(items) | Data::Tuple(items) => items.len(),
        Data::Map(fields) | Data::Object(fields) => fields.len(),
        _ => return None,
    };
    Some((0..length).map(move |position| {
        let (key, value) = match whole.data() {
            Data::Map(fields) | Data::Object(fields) => {
                let (key, value) = &fields[position];
                (Value::string(key.clone()).at(value.origin()), value)
            }
            data => {
                let value = &whole.as_items().unwrap_or_default()[position];
                (if matches!(data, Data::Set(_)) { value.clone() } else { Value::number(position) }, value)
            }
        };
        (key.part_of(whole), value.clone().part_of(whole))
    }))
}

/// A key and a value that stand for any entry of the collection.
pub fn any_entry(whole: &Value) -> (Value, Value) {
    let value = shape::element(whole);
    let cause = match whole.as_unknown() {
        Some(unknown) => unknown.cause.clone(),
        None => Cause::new(Reason::Varies, "", Span::NONE),
    };
    let key = |ty| Value::from(Unknown::new(ty, cause).never_null()).part_of(whole);
    let key = match whole.kind() {
        Kind::Set => value.clone(),
        Kind::Sequence => key(Type::Number),
        Kind::Mapping => key(Type::String),
        _ => key(Type::Dynamic),
    };
    (key, value)
}

/// The attributes or keys that the value is known to have.
pub fn names(whole: &Value) -> Vec<Str> {
    let Some(unknown) = whole.as_unknown() else {
        return whole.as_fields().map_or_else(Vec::new, |fields| fields.keys().cloned().collect());
    };
    let mut names: Vec<Str> = match (&unknown.ty, &unknown.shape) {
        (_, Shape::Record(record)) => {
            record.fields.keys().chain(record.schema.iter().flat_map(|schema| schema.keys())).cloned().collect()
        }
        (Type::Object(object), _) => object.attributes().iter().map(|attribute| attribute.name.clone()).collect(),
        _ => Vec::new(),
    };
    names.sort();
    names.dedup();
    names
}
