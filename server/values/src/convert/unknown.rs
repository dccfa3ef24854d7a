//! Conversion of null and unknown values, which have only a type and perhaps a shape to go by.

use super::rules::Rules;
use super::structure::missing_attributes;
use super::{Any, Converted, Mismatch, Problem, Step, convertible, mismatch};
use crate::unify::Family;
use crate::{Fields, Marks, Number, ObjectType, Record, Shape, Type, Unknown, Value, access};

impl Any {
    pub(super) fn convert_absent(self, value: &Value, to: &Type) -> Converted {
        let rules = Rules { is_exact: value.has_exact_type() };
        let given = value.ty();
        let may_be_string = value.is_loose() && given.is_primitive() && to.is_primitive();
        if !may_be_string && !rules.allow(&given, to) {
            return Err(type_mismatch(value, &given, to));
        }
        // Which keys an unseen map has decides what `any` becomes in its optional attributes.
        let may_lack_keys =
            value.is_unseen() && matches!((&given, to), (Type::Map(_), Type::Object(_))) && to.has_optional();
        let ty = if self == Any::Doubted || may_lack_keys { to.plain() } else { rules.result(&given, to) };
        let Some(unknown) = value.as_unknown() else { return Ok(Value::null(ty)) };
        if ty == given {
            return Ok(unknown.clone().into());
        }
        let shapes_count = !unknown.is_pending();
        if Family::differs(unknown.kind(), to.kind()) {
            let is_certain = shapes_count && unknown.not_null;
            return if is_certain {
                Err(mismatch(value, to, Problem::WrongType))
            } else {
                Ok(unknown.related(ty).into())
            };
        }
        if let Some(attributes) = to.as_object().and_then(|object| record_as_object(value, object)) {
            return self.convert(&attributes, to);
        }
        let converted = Unknown { not_null: unknown.not_null, ..unknown.related(ty) };
        let converted = match &unknown.shape {
            Shape::Elements { element, .. } => self.with_element_like(converted, element, to),
            Shape::Record(record) if !to.is_primitive() => converted.shaped(convert_record(record, to)),
            _ => converted,
        };
        Ok(with_length_of(unknown, converted).settled())
    }

    /// A stand-in that does not convert is dropped, since the collection may be empty.
    pub(super) fn with_element_like(self, collection: Unknown, element: &Value, to: &Type) -> Unknown {
        match to.element().and_then(|wanted| self.convert(element, wanted).ok()) {
            Some(element) => collection.of_elements(to.kind(), element),
            None => collection,
        }
    }
}

/// A record that is not null, such as a resource, as a known object with the attributes that a type names.
pub(super) fn record_as_object(value: &Value, wanted: &ObjectType) -> Option<Value> {
    let unknown = value.as_unknown().filter(|it| it.not_null && !it.is_pending() && it.ty.is_dynamic())?;
    let is_stand_in = unknown.as_record()?.schema.is_none();
    let bare = value.clone().without_own(Marks::SECRET);
    let fields = wanted.attributes().iter().map(|wanted| {
        // What an unknown attribute is like is only a guide: the record may lack it, or be a stand-in.
        let fits = |part: &Value| part.is_wholly_known() || super::convert(part, &wanted.ty).is_ok();
        let part = access::attribute(&bare, &wanted.name).ok().filter(fits).map(|part| match part.as_unknown() {
            Some(it) if is_stand_in && wanted.optional && !it.is_pending() => {
                Value::from(Unknown { not_null: false, ..it.clone() }).part_of(&part)
            }
            _ => part,
        });
        (wanted.name.clone(), part.unwrap_or_else(|| unknown.related(Type::Dynamic).into()))
    });
    Some(Value::object(fields.collect()).part_of(value))
}

fn convert_record(record: &Record, to: &Type) -> Shape {
    let field = |(name, part): &crate::Field| {
        let converted = match to {
            // The other entries of a map have a say in what `any` becomes.
            Type::Map(element) => Any::Doubted.convert(part, element),
            _ => super::convert(part, &to.as_object()?.get(name)?.ty),
        };
        Some((name.clone(), converted.ok()?))
    };
    Shape::Record(Record::partial(Fields::new(record.fields.iter().filter_map(field).collect())))
}

fn with_length_of(source: &Unknown, converted: Unknown) -> Unknown {
    let exactly = |length: usize| (Some(Number::from(length)), Some(Number::from(length)));
    let (min, max) = match &source.ty {
        _ if converted.ty.element().is_none() => return converted,
        Type::Tuple(elements) => exactly(elements.len()),
        Type::Object(object) => exactly(object.attributes().len()),
        _ => (source.min.clone(), source.max.clone()),
    };
    // The elements of a set may merge, down to one.
    let is_set = matches!(converted.ty, Type::Set(_));
    converted.bounded((min.map(|min| if is_set { min.min(Number::from(1i64)) } else { min }), max))
}

/// Follows two types that do not convert down to the innermost part at fault.
pub(super) fn type_mismatch(value: &Value, from: &Type, to: &Type) -> Box<Mismatch> {
    let problem = match (from, to) {
        (Type::Tuple(from), Type::Tuple(to)) if from.len() != to.len() => Some(Problem::WrongLength),
        (Type::Object(from), Type::Object(to)) => missing_attributes(to, |name| from.get(name).is_some()),
        _ => None,
    };
    let mut parts = paired_parts(from, to).into_iter();
    let Some((step, from, to)) = parts.find(|(_, from, to)| problem.is_none() && !convertible(from, to)) else {
        return mismatch(value, to, problem.unwrap_or(Problem::WrongType));
    };
    let part =
        value.as_unknown().map_or_else(|| Value::null(from.clone()), |unknown| unknown.related(from.clone()).into());
    let mut inner = type_mismatch(&part.part_of(value), from, to);
    inner.path.insert(0, step);
    inner
}

fn paired_parts<'a>(from: &'a Type, to: &'a Type) -> Vec<(Step, &'a Type, &'a Type)> {
    match (from, to, to.element()) {
        _ if Family::differs(from.kind(), to.kind()) => Vec::new(),
        (Type::Tuple(given), Type::Tuple(wanted), _) => {
            given.iter().zip(wanted.iter()).enumerate().map(|(at, (from, to))| (Step::Index(at), from, to)).collect()
        }
        (Type::Tuple(given), _, Some(to)) => {
            given.iter().enumerate().map(|(at, from)| (Step::Index(at), from, to)).collect()
        }
        (Type::Object(given), _, Some(to)) => {
            given.attributes().iter().map(|given| (Step::Key(given.name.clone()), &given.ty, to)).collect()
        }
        (_, Type::Object(wanted), _) => {
            let given = |name: &str| from.element().or_else(|| Some(&from.as_object()?.get(name)?.ty));
            let attributes = wanted.attributes().iter();
            attributes.filter_map(|it| Some((Step::Attribute(it.name.clone()), given(&it.name)?, &it.ty))).collect()
        }
        (_, _, to) => from.element().zip(to).map(|(from, to)| (Step::Element, from, to)).into_iter().collect(),
    }
}
