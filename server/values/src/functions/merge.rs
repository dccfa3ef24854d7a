//! `merge`: a map if all the arguments are maps of one type, and otherwise an object.

use std::collections::BTreeMap;

use tfeach_syntax::Str;

use super::stand_ins::{MAPPING, drawn_from, taken_from};
use super::{Call, CallError, Function, Outcome, Parameter, Ty, allow_weight};
use crate::{AttributeType, Data, Field, Fields, Kind, Marks, Record, Shape, Type, Unknown, Value, access, shape};

/// Each unknown argument may overwrite every earlier attribute, which is tracked for only so many.
const MAX_TRACKED_ARGUMENTS: usize = 32;

pub(super) static FUNCTIONS: &[Function] = &[Function::new("merge", &[], Ty::Any, merge)
    .variadic(Parameter::any("maps").or_dynamic().or_null().or_marked())
    .when_unknown(unknown_merge)];

/// The arguments that come before any that has no type. Terraform checks the kind of these alone.
fn checked<'a>(call: &Call<'a>) -> Result<&'a [Value], CallError> {
    let count = call.args.iter().take_while(|arg| !arg.is_untyped()).count();
    (0..count).try_for_each(|position| call.require(position, MAPPING).map(|_| ()))?;
    Ok(&call.args[..count])
}

/// Whether the argument gets by unchecked: an empty sequence adds nothing, and a set of strings its elements.
fn passes_unchecked(arg: &Value) -> bool {
    let is_strings = arg.kind() == Kind::Set && arg.parts().all(|item| item.as_str().is_some() || item.is_unseen());
    arg.is_null() || arg.kind() == Kind::Mapping || arg.known_length() == Some(0) || is_strings
}

fn only_type(args: &[Value]) -> Option<Type> {
    let ty = args.first()?.ty();
    args[1..].iter().all(|arg| arg.ty() == ty).then_some(ty)
}

fn merge(call: &Call) -> Outcome {
    checked(call)?;
    if let Some(position) = call.args.iter().position(|arg| !passes_unchecked(arg)) {
        return Err(MAPPING.refusal(position));
    }
    if call.args.iter().any(|arg| arg.kind() == Kind::Set && arg.has_unseen()) {
        return Ok(call.unknown(Type::Dynamic).into());
    }
    let length = call.args.iter().flat_map(Value::known_length).sum();
    allow_weight(length)?;
    let mut fields: Vec<Field> = Vec::with_capacity(length);
    for arg in call.args {
        match arg.as_fields() {
            Some(given) => fields.extend(given.iter().map(|(name, part)| (name.clone(), taken_from(part, arg)))),
            None => fields.extend(arg.parts().filter_map(|item| Some((item.as_str()?.clone(), item.clone())))),
        }
    }
    let secret: Marks = call.args.iter().filter(|arg| !arg.is_null()).map(|arg| arg.marks() & Marks::SECRET).collect();
    // One argument that is certainly an object makes the result one, whatever the loose ones are.
    if call.args.iter().any(|arg| matches!(arg.data(), Data::Object(_)) && !arg.is_loose()) {
        return Ok(Value::object(fields).marked(secret));
    }
    let merged = match only_type(call.args) {
        Some(ty @ Type::Map(_)) => Value::map(ty, fields),
        Some(Type::Object(object)) if fields.is_empty() && !object.attributes().is_empty() => {
            return Err(CallError::bad_values("Terraform cannot merge objects of one type that are all null"));
        }
        _ => Value::object(fields),
    };
    let in_doubt =
        call.args.iter().any(Value::is_loose) || call.args.len() > 1 && !call.args.iter().all(Value::has_exact_type);
    Ok(merged.marked(if in_doubt { secret | Marks::LOOSE } else { secret }))
}

fn unknown_merge(call: &Call) -> Outcome {
    let all_typed = checked(call)?.len() == call.args.len();
    let result = call.unknown(if all_typed { merged_type(call.args) } else { Type::Dynamic });
    if result.is_pending() {
        return Ok(result.into());
    }
    if let Some(position) = call.args.iter().position(|arg| arg.is_known() && !passes_unchecked(arg)) {
        return Err(MAPPING.refusal(position));
    }
    let has_like_elements = |arg: &Value| {
        let shaped =
            arg.as_unknown().is_some_and(|it| matches!(it.shape, Shape::Elements { .. }) || it.ty.element().is_some());
        shaped && shape::element(arg).kind().is_collection()
    };
    let as_record = call.args.len() <= MAX_TRACKED_ARGUMENTS && !call.args.iter().any(has_like_elements);
    Ok(as_record
        .then(|| merged_record(call.args, &result))
        .flatten()
        .unwrap_or_else(|| drawn_from(result, Kind::Mapping, call.args)))
}

fn merged_type(args: &[Value]) -> Type {
    if let Some(ty) = only_type(args).filter(|_| args.len() == 1 || args.iter().all(Value::has_exact_type)) {
        return ty;
    }
    let mut attributes = BTreeMap::new();
    for arg in args.iter().filter(|arg| !arg.is_null()) {
        match (arg.ty(), arg.as_fields()) {
            // An unseen object that turns out to be null adds no attributes.
            _ if arg.is_unseen() && !arg.is_not_null() => return Type::Dynamic,
            (Type::Object(object), _) => {
                attributes.extend(object.attributes().iter().map(|it| (it.name.clone(), it.ty.clone())))
            }
            (_, Some(fields)) => attributes.extend(fields.iter().map(|(name, part)| (name.clone(), part.ty()))),
            _ => return Type::Dynamic,
        }
    }
    Type::object(attributes.into_iter().map(|(name, ty)| AttributeType::required(name, ty)).collect())
}

/// The attributes that the result has for certain, if any, with what later arguments may do to them.
fn merged_record(args: &[Value], result: &Unknown) -> Option<Value> {
    let mut fields: BTreeMap<Str, Value> = BTreeMap::new();
    let mut described: Option<&Unknown> = None;
    for arg in args.iter().filter(|arg| !arg.is_null()) {
        let Some(unknown) = arg.as_unknown() else {
            let given = arg.as_fields().into_iter().flat_map(|given| given.iter());
            fields.extend(given.map(|(name, part)| (name.clone(), taken_from(part, arg))));
            continue;
        };
        let record = unknown.as_record();
        let schema = record.and_then(|record| record.schema.as_ref());
        let named: Vec<Str> =
            record.map_or_else(|| access::names(arg), |record| record.fields.keys().cloned().collect());
        let may_have =
            |name: &&Str| schema.map_or(unknown.ty.as_object().is_none(), |schema| schema.get(name).is_some());
        let overwritten: Vec<Str> =
            fields.keys().filter(may_have).filter(|name| named.binary_search(name).is_err()).cloned().collect();
        let bare = arg.clone().without_own(Marks::SECRET);
        for name in named.iter().chain(&overwritten) {
            let Ok(part) = access::attribute(&bare, name) else { continue };
            // A record with no schema may be a stand-in, whose unseen attributes are not all there.
            let is_there = schema.is_some()
                || unknown.ty.as_object().is_some()
                || !part.is_unseen() && named.binary_search(name).is_ok();
            let earlier = fields.get(name).cloned();
            let part = match earlier {
                _ if is_there && unknown.not_null => part,
                _ => shape::blurred(&shape::join(earlier.iter().chain([&part]), &result.cause)?, &result.cause),
            };
            fields.insert(name.clone(), part);
        }
        described = (schema.is_some() && unknown.not_null).then_some(unknown);
    }
    let schema = described.and_then(|unknown| unknown.as_record()?.schema.clone());
    let cause = described.map_or(&result.cause, |unknown| &unknown.cause).clone();
    let has_fixed_names = |arg: &Value| {
        let is_closed = |it: &Unknown| {
            it.ty.as_object().is_some() || it.as_record().is_some_and(|it| it.is_complete && it.schema.is_none())
        };
        !arg.is_loose() && arg.as_unknown().map_or(arg.is_null() || arg.as_fields().is_some(), is_closed)
    };
    let record = Record {
        schema,
        is_complete: args.iter().all(has_fixed_names),
        ..Record::partial(Fields::new(fields.into_iter().collect()))
    };
    let is_telling = !record.fields.is_empty() || record.schema.is_some();
    is_telling.then(|| Unknown { cause, ..result.clone() }.shaped(Shape::Record(record)).into())
}
