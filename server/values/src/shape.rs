//! Stand-ins: one value that says what several values have in common.

use std::sync::Arc;

use tfeach_syntax::Span;

use crate::{Cause, Data, Fields, Kind, Marks, Reason, Record, Shape, Type, Unknown, Value, access, operators};

/// Joining is skipped past this weight, so that a stand-in never costs much more than one element.
const MAX_JOINED_WEIGHT: usize = 2_000;
/// Past this many attributes, joined objects are taken for maps, so that joining many stays linear.
const MAX_JOINED_NAMES: usize = 200;
/// Shapes nest no deeper than this.
const MAX_JOIN_DEPTH: usize = 12;

/// A stand-in for any element of a collection, known or not.
pub fn element(whole: &Value) -> Value {
    let element = match whole.data() {
        Data::Unknown(unknown) => match (&unknown.shape, &unknown.ty) {
            (Shape::Elements { element, .. }, _) => element.clone(),
            (Shape::None, Type::Dynamic) if !unknown.not_null => return whole.clone(),
            (_, ty) => unknown.related(common_element_type(ty)).into(),
        },
        Data::Map(fields) | Data::Object(fields) => fields.stand_in.get_or_init(|| joined_parts(whole).into()).clone(),
        _ => joined_parts(whole),
    };
    element.part_of(whole)
}

fn joined_parts(whole: &Value) -> Value {
    let varies = || Cause::new(Reason::Varies, "", Span::NONE);
    let cause = whole.first_unknown().filter(|it| !it.is_pending()).map_or_else(varies, |it| it.cause.clone());
    let joined = (whole.weight() <= MAX_JOINED_WEIGHT).then(|| join(whole.parts(), &cause)).flatten();
    joined.unwrap_or_else(|| Value::unknown(common_element_type(&whole.ty()), cause))
}

/// As [`element`], without the secret marks of the collection itself.
pub fn bare_element(whole: &Value) -> Value {
    element(&whole.clone().without_own(Marks::SECRET))
}

fn common_element_type(collection: &Type) -> Type {
    let common = match collection {
        Type::Tuple(types) => only(types.iter()),
        Type::Object(object) => only(object.attributes().iter().map(|attribute| &attribute.ty)),
        other => other.element(),
    };
    common.cloned().unwrap_or(Type::Dynamic)
}

fn only<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

/// An unseen value with the type and shape of `value`.
pub fn blurred(value: &Value, cause: &Arc<Cause>) -> Value {
    blur(value, cause, MAX_JOIN_DEPTH)
}

fn blur(value: &Value, cause: &Arc<Cause>, depth: usize) -> Value {
    let plain = Unknown { not_null: value.is_not_null(), ..Unknown::new(value.ty(), cause.clone()) };
    let blurred = match value.data() {
        // Which part it is now hangs on the cause.
        Data::Unknown(unknown) if unknown.cause.reason == Reason::Varies => {
            return Value::from(Unknown { cause: cause.clone(), ..Unknown::clone(unknown) })
                .marked(value.marks())
                .at(value.origin());
        }
        Data::Unknown(unknown) if !unknown.is_pending() => return value.clone(),
        _ if depth == 0 || value.weight() > MAX_JOINED_WEIGHT => plain,
        Data::Object(fields) if !plain.ty.has_dynamic() || fields.is_empty() => plain,
        Data::Object(_) => return value.map_parts(|part| blur(part, cause, depth - 1)),
        _ if value.is_known() && value.kind().is_collection() && value.parts().next().is_some() => {
            plain.of_elements(value.kind(), blur(&element(value), cause, depth - 1))
        }
        _ => plain,
    };
    // Sensitivity hangs on the very part that is chosen, so only the whole's own marks are certain.
    Value::from(blurred).part_of(value).marked(value.all_marks() & Marks::LOOSE)
}

/// A stand-in for whichever of the values is meant. Whatever differs is unseen, with this cause.
pub fn join<'a>(values: impl IntoIterator<Item = &'a Value>, cause: &Arc<Cause>) -> Option<Value> {
    let mut values = values.into_iter();
    let first = values.next()?.clone();
    Some(values.fold(first, |joined, next| join_two(&joined, next, cause, MAX_JOIN_DEPTH)))
}

fn join_two(a: &Value, b: &Value, cause: &Arc<Cause>, depth: usize) -> Value {
    let loose = (a.all_marks() | b.all_marks()) & Marks::LOOSE;
    let secret = (a.marks() | b.marks()) & Marks::SECRET;
    let shared = a.marks() & b.marks();
    // A known part must stay masked if either side is secret. An unknown one shows nothing.
    if a.all_marks() == b.all_marks() && operators::identical(a, b) {
        return a.clone().marked(secret);
    }
    let roomy = depth > 0 && a.weight().max(b.weight()) <= MAX_JOINED_WEIGHT && secret == shared & Marks::SECRET;
    let inner = |a: &Value, b: &Value| join_two(a, b, cause, depth - 1);
    if roomy
        && let (Some(left), Some(right)) = (closed_fields(a), closed_fields(b))
        && left.keys().eq(right.keys())
    {
        let joined = left.iter().zip(right.values()).map(|((key, a), b)| (key.clone(), inner(a, b)));
        return Value::object(joined.collect()).marked(shared | loose).at(a.origin());
    }
    let ty = if a.ty() == b.ty() { a.ty() } else { Type::Dynamic };
    let mut unknown = Unknown { not_null: a.is_not_null() && b.is_not_null(), ..Unknown::new(ty, cause.clone()) };
    if roomy && (unknown.ty.has_dynamic() || a.has_unseen() || b.has_unseen()) {
        unknown.shape = joined_shape(a, b, cause, depth);
    }
    Value::from(unknown).marked(shared | loose).at(a.origin()).or_at(b.origin())
}

fn closed_fields(value: &Value) -> Option<&Fields> {
    match value.data() {
        Data::Object(fields) => Some(fields),
        _ => None,
    }
}

fn joined_shape(a: &Value, b: &Value, cause: &Arc<Cause>, depth: usize) -> Shape {
    let sides: Vec<&Value> = [a, b].into_iter().filter(|side| !side.is_null()).collect();
    let Some(kind) = only(sides.iter().map(|side| side.kind())).filter(|kind| kind.is_collection()) else {
        return Shape::None;
    };
    let is_empty = |side: &Value| side.is_known() && side.parts().next().is_none();
    let filled: Vec<&Value> = sides.into_iter().filter(|side| !is_empty(side)).collect();
    let merge = |parts: &mut dyn Iterator<Item = Value>| parts.reduce(|a, b| join_two(&a, &b, cause, depth - 1));
    let has_attributes = |side: &&Value| match side.as_unknown() {
        Some(unknown) => unknown.as_record().is_some() || unknown.ty.as_object().is_some(),
        None => closed_fields(side).is_some(),
    };
    let are_records = kind == Kind::Mapping && !filled.is_empty() && filled.iter().all(has_attributes);
    let mut names: Vec<_> = filled.iter().filter(|_| are_records).flat_map(|side| access::names(side)).collect();
    names.sort();
    names.dedup();
    if are_records && names.len() <= MAX_JOINED_NAMES {
        let field = |name: tfeach_syntax::Str| {
            let joined = merge(&mut filled.iter().filter_map(|side| access::attribute(side, &name).ok()))?;
            Some((name, blur(&joined, cause, depth - 1)))
        };
        return Shape::Record(Record::partial(Fields::new(names.into_iter().filter_map(field).collect())));
    }
    let joined = merge(&mut filled.iter().map(|side| element(side)));
    let element = joined.map_or_else(|| Value::unknown(Type::Dynamic, cause.clone()), |it| blur(&it, cause, depth - 1));
    Shape::Elements { kind, element }
}

/// Whether nothing can be concluded from one value that cannot from the other. Origins and causes do not count.
pub fn alike(a: &Value, b: &Value) -> bool {
    are_alike(a, b, MAX_JOIN_DEPTH + a.depth())
}

fn are_alike(a: &Value, b: &Value, depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1).filter(|_| a.marks() == b.marks() && a.ty() == b.ty()) else { return false };
    let same_fields = |a: &Fields, b: &Fields| {
        a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| are_alike(a, b, depth))
    };
    match (a.data(), b.data()) {
        // What comes from a file that was not edited is shared.
        (Data::Object(a), Data::Object(b)) if Arc::ptr_eq(a, b) => true,
        (Data::Unknown(a), Data::Unknown(b)) => {
            let facts =
                |it: &Unknown| (it.is_pending(), it.not_null, it.prefix.clone(), it.min.clone(), it.max.clone());
            facts(a) == facts(b)
                && match (&a.shape, &b.shape) {
                    (Shape::None, Shape::None) => true,
                    (Shape::Elements { kind, element }, Shape::Elements { kind: other_kind, element: other }) => {
                        kind == other_kind && are_alike(element, other, depth)
                    }
                    (Shape::Record(a), Shape::Record(b)) => {
                        a.schema.as_ref().map(Arc::as_ptr) == b.schema.as_ref().map(Arc::as_ptr)
                            && a.is_complete == b.is_complete
                            && same_fields(&a.fields, &b.fields)
                    }
                    (Shape::Sample(a), Shape::Sample(b)) => a.string == b.string,
                    _ => false,
                }
        }
        _ if let (Some(a), Some(b)) = (a.as_fields(), b.as_fields()) => same_fields(a, b),
        _ if let (Some(a), Some(b)) = (a.as_items(), b.as_items()) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_alike(a, b, depth))
        }
        _ => operators::identical(a, b),
    }
}
