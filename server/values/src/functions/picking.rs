//! Functions that pick one value from several.

use super::stand_ins::{ITEMS, SEQUENCE, drawn_from, element_type, one_of};
use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty};
use crate::unify::Common;
use crate::{Kind, Marks, Type, Unknown, Value, shape};

const CANDIDATES: Parameter = Parameter::any("vals").or_unknown().or_dynamic().or_null();

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("coalesce", &[], Ty::Any, coalesce).variadic(CANDIDATES),
    Function::new("coalescelist", &[], Ty::Any, coalescelist).variadic(CANDIDATES),
    Function::new("element", &[Parameter::any("list").or_marked(), Parameter::number("index")], Ty::Any, element)
        .nullable()
        .when_unknown(unknown_element),
    Function::new("one", &[Parameter::any("list")], Ty::Any, one).nullable().when_unknown(one),
];

fn coalesce(call: &Call) -> Outcome {
    if call.args.is_empty() {
        return Err(CallProblem::ArgumentCount { min: 1, max: None }.into());
    }
    let common = Common::of(call.args).ok_or_else(|| CallError::bad_values("the arguments have no type in common"))?;
    let is_blank =
        |arg: &Value| arg.is_null() || common.ty == Type::String && arg.as_str().is_some_and(|it| it.is_empty());
    let mut candidates = call.args.iter().flat_map(|arg| common.convert(arg)).filter(|arg| !is_blank(arg));
    let first = candidates.next().ok_or_else(|| CallError::bad_values("every argument is null or an empty string"))?;
    let Some(unknown) = first.as_unknown() else { return Ok(first) };
    let result = one_of(unknown.related(common.ty.clone()), || {
        let is_final = first.is_not_null() && !matches!(first.kind(), Kind::String | Kind::Any);
        std::iter::once(first.clone()).chain(candidates.filter(|_| !is_final)).collect()
    });
    Ok(if result.is_pending() && !common.is_exact { result.marked(Marks::LOOSE) } else { result })
}

fn coalescelist(call: &Call) -> Outcome {
    if call.args.is_empty() {
        return Err(CallProblem::ArgumentCount { min: 1, max: None }.into());
    }
    for position in (0..call.args.len()).take_while(|position| call.args[*position].is_known()) {
        call.require(position, SEQUENCE)?;
    }
    let mut candidates = call.args.iter().filter(|arg| !arg.is_null() && arg.known_length() != Some(0)).peekable();
    let first = *candidates.peek().ok_or_else(|| CallError::bad_values("every argument is null or empty"))?;
    let Some(unknown) = first.as_unknown() else { return Ok(first.clone()) };
    Ok(drawn_from(unknown.related(Type::Dynamic), Kind::Sequence, candidates))
}

/// The index wraps around in both directions.
fn wrapped(call: &Call, length: usize) -> Result<usize, CallError> {
    let index = call.integer(1)?.checked_rem_euclid(length as i64);
    index.map(|index| index as usize).ok_or_else(|| CallError::bad_value(0, "the list is empty"))
}

fn element(call: &Call) -> Outcome {
    let list = call.require(0, SEQUENCE)?;
    Ok(call.items(0)[wrapped(call, call.items(0).len())?].clone().part_of(list))
}

fn unknown_element(call: &Call) -> Outcome {
    let list = call.require(0, SEQUENCE)?;
    Ok(match list.ty() {
        Type::Tuple(types) if call.args[1].is_known() => {
            call.unknown(types[wrapped(call, types.len())?].clone()).into()
        }
        _ => one_of(call.unknown(element_type(list)), || vec![shape::bare_element(list)]),
    })
}

fn one(call: &Call) -> Outcome {
    let list = call.require(0, ITEMS)?;
    let too_many = || CallError::bad_value(0, "there is more than one element");
    match (list.known_length(), list.ty()) {
        (Some(0), _) => Ok(Value::null(element_type(list))),
        (Some(1), _) => Ok(call.items(0)[0].clone().part_of(list)),
        (Some(_), _) => Err(too_many()),
        (None, Type::Tuple(types)) if types.len() > 1 => Err(too_many()),
        (None, Type::Tuple(types)) => Ok(call.unknown(types.first().cloned().unwrap_or(Type::Dynamic)).into()),
        (None, _) => {
            let result = call.unknown(element_type(list));
            let element = one_of(result.clone(), || vec![shape::bare_element(list)]);
            Ok(match element.as_unknown() {
                // An empty tuple gives a null of no type.
                _ if list.is_untyped() && element.kind().is_primitive() => Value::from(result).marked(element.marks()),
                Some(unknown) => Value::from(Unknown { not_null: false, ..unknown.clone() }).part_of(&element),
                None => one_of(result, || vec![Value::null(element.ty()), element.clone()]),
            })
        }
    }
}
