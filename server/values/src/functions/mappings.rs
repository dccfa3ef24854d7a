//! Functions of maps and objects.

use std::collections::BTreeMap;

use tfeach_syntax::Str;

use super::stand_ins::{MAPPING, SEQUENCE, certain_element_type, element_type, holding, one_of, taken_from};
use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty};
use crate::convert::convert;
use crate::unify::{Common, part_types};
use crate::{AttributeType, Data, Kind, Marks, Shape, Type, Unknown, Value, access, shape};

const MAP: Parameter = Parameter::any("map").or_marked();

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("keys", &[MAP.or_unknown()], Ty::Any, keys).never_loose(),
    Function::new("lookup", &[MAP.or_unknown(), Parameter::string("key").or_unknown().or_marked()], Ty::Any, lookup)
        .optional(Parameter::any("default").or_unknown().or_dynamic().or_null().or_marked())
        .nullable(),
    Function::new(
        "transpose",
        &[Parameter::new("values", Ty::MapOfListsOfStrings).wholly_known()],
        Ty::MapOfListsOfStrings,
        transpose,
    ),
    Function::new("values", &[MAP], Ty::Any, values).when_unknown(values),
    Function::new(
        "zipmap",
        &[Parameter::new("keys", Ty::ListOfStrings).or_marked(), Parameter::any("values").or_marked()],
        Ty::Any,
        zipmap,
    )
    .when_unknown(zipmap),
];

fn keys(call: &Call) -> Outcome {
    let mapping = call.require(0, MAPPING)?;
    let key = |name: &Str, origin| Value::string(name.clone()).at(origin).or_at(mapping.origin());
    let names = || {
        mapping.as_fields().into_iter().flat_map(|fields| fields.iter()).map(|(name, part)| key(name, part.origin()))
    };
    let keys = match mapping.data() {
        Data::Map(_) => Value::list(Type::list_of_strings(), names().collect()),
        Data::Object(_) => Value::tuple(names().collect()),
        _ => match mapping.ty() {
            Type::Object(object) => {
                Value::tuple(object.attributes().iter().map(|it| key(&it.name, it.origin)).collect())
            }
            ty => {
                // The keys of an object are a tuple, so the type is in doubt while the argument's is.
                let ty = if ty.is_dynamic() { ty } else { Type::list_of_strings() };
                holding(call.unknown(ty), Kind::Sequence, || vec![call.unknown(Type::String).never_null().into()])
            }
        },
    };
    Ok(keys.marked(mapping.marks()))
}

fn values(call: &Call) -> Outcome {
    let mapping = call.require(0, MAPPING)?;
    let parts = || mapping.parts().cloned().collect();
    Ok(match mapping.data() {
        Data::Object(_) => Value::tuple(parts()).part_of(mapping),
        Data::Map(_) => Value::list(Type::list(element_type(mapping)), parts()).part_of(mapping),
        _ => {
            let ty = match mapping.ty() {
                Type::Map(element) => Type::List(element),
                object @ Type::Object(_) => Type::tuple(part_types(&[object])),
                _ => Type::Dynamic,
            };
            call.drawn_from(ty, Kind::Sequence, call.args)
        }
    })
}

fn lookup(call: &Call) -> Outcome {
    let (mapping, key) = (call.require(0, MAPPING)?, &call.args[1]);
    let is_map = !matches!(mapping.data(), Data::Object(_)) && matches!(mapping.ty(), Type::Map(_));
    let default = match call.args.get(2) {
        Some(default) if is_map => {
            let common = Common { ty: certain_element_type(mapping), is_exact: mapping.has_exact_type() };
            Some(common.convert(default).map_err(|mismatch| CallProblem::Mismatch(mismatch).at(2))?)
        }
        // A loose object may be a map, to whose element type the default would be converted.
        default => default.map(|default| default.clone().marked(mapping.marks() & Marks::LOOSE)),
    };
    let default = default.map(|default| {
        if may_stop_being_a_string(&default, mapping) { call.unknown(Type::Dynamic).into() } else { default }
    });
    let found = match (mapping.as_fields(), key.as_str()) {
        (Some(fields), Some(name)) => fields.get(name).map(|part| taken_from(part, mapping)).or(default),
        _ => unknown_lookup(mapping, key, default),
    };
    let found = found.ok_or_else(|| CallError::bad_value(1, "there is no such key, and no default"))?;
    Ok(found.marked(mapping.marks() & Marks::SECRET | key.marks()))
}

/// A default such as `"1"` becomes a number if the mapping is really a map of numbers.
fn may_stop_being_a_string(default: &Value, mapping: &Value) -> bool {
    let is_in_doubt = || mapping.is_loose() || matches!(mapping.data(), Data::Map(_)) && !mapping.has_exact_type();
    default.as_str().is_some()
        && is_in_doubt()
        && mapping.parts().next().is_none_or(|part| part.kind() != Kind::String)
        && [Type::Number, Type::Bool].iter().any(|ty| convert(default, ty).is_ok())
}

fn unknown_lookup(mapping: &Value, key: &Value, default: Option<Value>) -> Option<Value> {
    // Whichever is pending makes the result so, whatever else is unseen.
    let blocker = [mapping, key].into_iter().filter(|arg| !arg.is_known()).min_by_key(|arg| arg.is_unseen())?;
    let unknown = |ty| Unknown::from_exact_operands(ty, [blocker]);
    let bare = mapping.clone().without_own(Marks::SECRET);
    match (key.as_str(), mapping.as_unknown().map(|unknown| (&unknown.shape, &unknown.ty))) {
        (Some(name), Some((Shape::Record(record), _))) if mapping.is_unseen() => {
            let Ok(part) = access::attribute(&bare, name) else { return default };
            // A record with no schema may be a stand-in, whose unseen attributes are not all there.
            let may_lack = record.schema.is_none() && part.is_unseen() && default.is_some();
            Some(if may_lack {
                one_of(unknown(Type::Dynamic), || [part].into_iter().chain(default).collect())
            } else {
                part
            })
        }
        (Some(name), Some((_, Type::Object(_)))) => {
            access::attribute(&bare, name).ok().or_else(|| default.map(|it| one_of(unknown(it.ty()), || vec![it])))
        }
        _ => {
            let element = (mapping.known_length() != Some(0)).then(|| shape::element(&bare));
            let result = one_of(unknown(element_type(mapping)), || element.into_iter().chain(default).collect());
            let in_doubt = result.is_pending() && !mapping.has_exact_type();
            Some(if in_doubt { result.marked(Marks::LOOSE) } else { result })
        }
    }
}

fn transpose(call: &Call) -> Outcome {
    let mut owners: BTreeMap<&Str, (Vec<Value>, _)> = BTreeMap::new();
    let null = || CallError::bad_value(0, "the map holds a null");
    for (key, list) in call.args[0].as_fields().into_iter().flat_map(|fields| fields.iter()) {
        for item in list.as_items().ok_or_else(null)? {
            let entry = owners.entry(item.as_str().ok_or_else(null)?).or_insert((Vec::new(), item.origin()));
            entry.0.push(Value::string(key.clone()).at(list.origin()));
        }
    }
    let field =
        |(name, (keys, origin)): (&Str, _)| (name.clone(), Value::list(Type::list_of_strings(), keys).at(origin));
    Ok(Value::map(Ty::MapOfListsOfStrings.get().clone(), owners.into_iter().map(field).collect()))
}

fn zipmap(call: &Call) -> Outcome {
    let (keys, values) = (&call.args[0], call.require(1, SEQUENCE)?);
    let map_type = if let Type::List(element) = values.ty() { Some(Type::Map(element)) } else { None };
    let tuple_types = if let Type::Tuple(types) = values.ty() { Some(types) } else { None };
    let Some(count) =
        values.known_length().or(tuple_types.as_ref().map(|it| it.len())).filter(|_| keys.is_wholly_known())
    else {
        let result = call.drawn_from(map_type.unwrap_or(Type::Dynamic), Kind::Mapping, [values]);
        return Ok(if keys.is_known() && values.is_known() { result.marked(call.own_marks()) } else { result });
    };
    if count != call.items(0).len() {
        return Err(CallError::bad_values("there must be as many keys as values"));
    }
    let names: Option<Vec<Str>> = keys.parts().map(|key| key.as_str().cloned()).collect();
    let names = names.ok_or_else(|| CallError::bad_value(0, "a key is null"))?;
    let Some(items) = values.as_items() else {
        let types: BTreeMap<Str, Type> =
            names.into_iter().zip(tuple_types.iter().flat_map(|it| it.iter().cloned())).collect();
        let attributes = types.into_iter().map(|(name, ty)| AttributeType::required(name, ty));
        return Ok(call.unknown(Type::object(attributes.collect())).into());
    };
    let fields = names.into_iter().zip(items.iter().map(|item| item.clone().or_at(values.origin()))).collect();
    let zipped = match map_type {
        Some(ty) => Value::map(ty, fields),
        None => Value::object(fields),
    };
    Ok(zipped.marked(keys.all_marks() | values.marks()))
}
