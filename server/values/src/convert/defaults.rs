//! The defaults of `optional()` attributes.

use super::convert;
use super::unknown::record_as_object;
use crate::{Data, Field, Fields, ObjectType, Shape, Type, Value};

/// Fills in absent and null attributes from the outside in, so that a default gets the defaults inside it.
pub fn with_defaults(value: &Value, ty: &Type) -> Value {
    if !ty.has_optional() {
        return value.clone();
    }
    let filled = match (value.data(), ty) {
        (Data::Unknown(unknown), _) => match (&unknown.shape, ty.element()) {
            (Shape::Elements { kind, element }, Some(wanted)) => {
                crate::Unknown::clone(unknown).of_elements(*kind, with_defaults(element, wanted)).into()
            }
            _ => match ty.as_object().and_then(|object| record_as_object(value, object)) {
                Some(object) => with_defaults(&object, ty),
                None => return value.clone(),
            },
        },
        _ if value.known_length() == Some(0) && ty.as_object().is_none() => return value.clone(),
        (Data::Map(fields) | Data::Object(fields), Type::Object(object)) => Value::object(attributes(fields, object)),
        (Data::Map(fields) | Data::Object(fields), Type::Map(element)) => {
            Value::object(fields.iter().map(|(key, part)| (key.clone(), with_defaults(part, element))).collect())
        }
        (Data::List(items) | Data::Set(items) | Data::Tuple(items), Type::List(element) | Type::Set(element)) => {
            Value::tuple(items.iter().map(|item| with_defaults(item, element)).collect())
        }
        (Data::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
            Value::tuple(items.iter().zip(types.iter()).map(|(item, ty)| with_defaults(item, ty)).collect())
        }
        _ => return value.clone(),
    };
    // A collection stays one if its parts still have a common type.
    let collection = match value.data() {
        Data::List(_) => Type::list(Type::Dynamic),
        Data::Set(_) => Type::set(Type::Dynamic),
        Data::Map(_) if filled.has_exact_type() => Type::map(Type::Dynamic),
        _ => Type::Dynamic,
    };
    convert(&filled, &collection).unwrap_or(filled).part_of(value)
}

fn attributes(given: &Fields, object: &ObjectType) -> Vec<Field> {
    let mut fields: Vec<Field> = given.iter().filter(|(name, _)| object.get(name).is_none()).cloned().collect();
    for wanted in object.attributes() {
        let part = given.get(&wanted.name);
        let filled = match (part.filter(|part| !part.is_null()), wanted.default.as_deref()) {
            (Some(part), Some(default)) if default.is_not_null() => with_defaults(part, &wanted.ty).never_null(),
            (Some(part), _) => with_defaults(part, &wanted.ty),
            // A default has its own defaults already. Sharing it keeps nested ones from multiplying the work.
            (None, Some(default)) => default.clone(),
            (None, None) => match part {
                Some(null) => null.clone(),
                None => continue,
            },
        };
        fields.push((wanted.name.clone(), filled));
    }
    fields
}
