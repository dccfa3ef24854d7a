//! Conversion of known values to tuple and object types.

use super::{Any, Converted, Problem, Step, convertible, mismatch, renewed_if_null};
use crate::{AttributeType, Data, Fields, ObjectType, Type, Value};

impl Any {
    pub(super) fn convert_to_tuple(self, value: &Value, items: &[Value], types: &[Type], to: &Type) -> Converted {
        if items.len() != types.len() {
            return Err(mismatch(value, to, Problem::WrongLength));
        }
        let item =
            |position: usize| self.convert_part(&items[position], value, &types[position], || Step::Index(position));
        Ok(Value::tuple((0..items.len()).map(item).collect::<Result<_, _>>()?))
    }

    /// Attributes that the type does not name are dropped.
    pub(super) fn convert_to_object(self, value: &Value, fields: &Fields, object: &ObjectType, to: &Type) -> Converted {
        let mut converted = Vec::with_capacity(object.attributes().len());
        for wanted in object.attributes() {
            let part = match fields.get(&wanted.name) {
                Some(part) => self.convert_part(part, value, &wanted.ty, || Step::Attribute(wanted.name.clone())),
                None if wanted.optional => Ok(Value::null(wanted.ty.plain())),
                None => Err(mismatch(value, to, Problem::WrongType)),
            };
            // A missing attribute is the likelier mistake, so it is named before any wrong one.
            let part = part.map_err(|wrong| match missing_attributes(object, |name| fields.get(name).is_some()) {
                Some(missing) => mismatch(value, to, missing),
                None => wrong,
            })?;
            converted.push((wanted.name.clone(), renewed_if_null(part)));
        }
        if matches!(value.data(), Data::Map(_)) && value.has_exact_type() && !convertible(&value.ty(), to) {
            return Err(mismatch(value, to, Problem::WrongType));
        }
        Ok(if to.has_dynamic() { Value::object(converted) } else { Value::object_of(to.plain(), converted) })
    }
}

pub(super) fn missing_attributes(wanted: &ObjectType, is_given: impl Fn(&str) -> bool) -> Option<Problem> {
    let is_missing = |attribute: &&AttributeType| !attribute.optional && !is_given(&attribute.name);
    let names: Vec<_> = wanted.attributes().iter().filter(is_missing).map(|attribute| attribute.name.clone()).collect();
    (!names.is_empty()).then_some(Problem::MissingAttributes(names))
}
