//! Functions that make one sequence from others.

use rustc_hash::FxHashSet;

use super::stand_ins::{ITEMS, SEQUENCE, element_type, holding, sequence_like, taken_from};
use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty, allow_weight};
use crate::operators::fingerprint;
use crate::unify::Common;
use crate::{Data, Kind, Marks, Number, Type, Value};

const LIST: Parameter = Parameter::any("list").or_marked();
const STRINGS: Parameter = Parameter::new("list", Ty::ListOfStrings);

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new(
        "chunklist",
        &[Parameter::new("list", Ty::ListOfAny).or_marked(), Parameter::number("size").or_marked()],
        Ty::Any,
        chunklist,
    )
    .when_unknown(unknown_chunks),
    Function::new("compact", &[STRINGS.wholly_known()], Ty::ListOfStrings, compact).when_unknown(unknown_compact),
    Function::new("concat", &[], Ty::Any, concat)
        .variadic(Parameter::any("seqs").or_marked())
        .when_unknown(unknown_concat),
    Function::new("distinct", &[Parameter::new("list", Ty::ListOfAny).wholly_known()], Ty::Any, distinct)
        .when_unknown(|call| Ok(call.drawn_from(call.args[0].ty(), Kind::Sequence, call.args))),
    Function::new("range", &[], Ty::ListOfNumbers, range)
        .variadic(Parameter::number("params"))
        .when_unknown(|call| Ok(never_null_items(call, Type::Number))),
    Function::new("reverse", &[LIST], Ty::Any, reverse).when_unknown(unknown_reverse),
    Function::new("slice", &[LIST, Parameter::number("start_index"), Parameter::number("end_index")], Ty::Any, slice)
        .when_unknown(slice),
    Function::new("sort", &[STRINGS.or_unknown()], Ty::ListOfStrings, sort),
];

fn never_null_items(call: &Call, element: Type) -> Value {
    holding(call.unknown(Type::list(element.clone())), Kind::Sequence, || {
        vec![call.unknown(element).never_null().into()]
    })
}

fn chunklist(call: &Call) -> Outcome {
    let size =
        usize::try_from(call.integer(1)?).map_err(|_| CallError::bad_value(1, "the size must not be negative"))?;
    let (items, ty) = (call.items(0), call.args[0].ty());
    let chunks = items.chunks(if size == 0 { items.len().max(1) } else { size });
    let chunks = chunks.map(|chunk| Value::list(ty.clone(), chunk.to_vec()).at(call.args[0].origin()));
    Ok(Value::list(Type::list(ty.clone()), chunks.collect()).marked(call.own_marks()))
}

fn unknown_chunks(call: &Call) -> Outcome {
    let ty = call.args[0].ty();
    let chunk = || vec![call.drawn_from(ty.clone(), Kind::Sequence, &call.args[..1]).never_null()];
    Ok(holding(call.unknown(Type::list(ty.clone())), Kind::Sequence, chunk))
}

fn compact(call: &Call) -> Outcome {
    let kept = call.items(0).iter().filter(|item| item.as_str().is_some_and(|text| !text.is_empty()));
    Ok(Value::list(Type::list_of_strings(), kept.cloned().collect()))
}

fn unknown_compact(call: &Call) -> Outcome {
    Ok(never_null_items(call, Type::String))
}

/// Lists whose elements have a common type make a list. Anything else makes a tuple.
fn common_list(args: &[Value]) -> Option<Common> {
    let is_list =
        |arg: &Value| matches!(arg.data(), Data::List(_) | Data::Unknown(_)) && matches!(arg.ty(), Type::List(_));
    args.iter().all(is_list).then(|| Common::of(args)).flatten()
}

fn concat(call: &Call) -> Outcome {
    if call.args.is_empty() {
        return Err(CallProblem::ArgumentCount { min: 1, max: None }.into());
    }
    allow_weight(call.args.iter().map(Value::weight).sum())?;
    let common = common_list(call.args);
    let mut items = Vec::new();
    for position in 0..call.args.len() {
        let arg = call.require(position, SEQUENCE)?;
        let converted = common.as_ref().map_or_else(|| Ok(arg.clone()), |common| common.convert(arg));
        let arg = converted.map_err(|mismatch| CallProblem::Mismatch(mismatch).at(position))?;
        items.extend(arg.parts().map(|item| taken_from(item, &arg)));
    }
    // One argument that is certainly a tuple makes the result one, whatever the loose ones are.
    let is_tuple = call.args.iter().any(|arg| matches!(arg.data(), Data::Tuple(_)) && !arg.is_loose());
    let marks = if is_tuple { call.own_marks() & Marks::SECRET } else { call.own_marks() };
    let Some(common) = common else { return Ok(Value::tuple(items).marked(marks)) };
    let ty = if common.ty.is_dynamic() { Type::list(Type::Dynamic) } else { common.ty };
    let list = Value::tuple(items.clone());
    // Under `any`, Terraform still wants the items to agree.
    if common.is_exact && ty.has_dynamic() && !items.is_empty() {
        return Ok(crate::convert::convert(&list, &ty).map_err(CallProblem::Mismatch)?.marked(marks));
    }
    Ok(Value::list(ty, items).marked(marks))
}

fn unknown_concat(call: &Call) -> Outcome {
    let drawn = |ty| Ok(call.drawn_from(ty, Kind::Sequence, call.args));
    if let Some(common) = common_list(call.args) {
        return drawn(if common.ty.has_dynamic() && !common.is_exact { Type::Dynamic } else { common.ty });
    }
    let mut types = Vec::new();
    for position in 0..call.args.len() {
        let arg = call.require(position, SEQUENCE)?;
        match (arg.ty(), arg.known_length()) {
            (Type::Tuple(elements), _) => types.extend(elements.iter().cloned()),
            (Type::List(element), Some(length)) => types.extend(std::iter::repeat_n(Type::clone(&element), length)),
            // Terraform looks no further than a list of unknown length.
            _ => return drawn(Type::Dynamic),
        }
    }
    drawn(Type::tuple(types))
}

fn distinct(call: &Call) -> Outcome {
    let mut seen = FxHashSet::default();
    let kept = call.items(0).iter().filter(|item| seen.insert(fingerprint(item)));
    Ok(Value::list(call.args[0].ty(), kept.cloned().collect()))
}

fn range(call: &Call) -> Outcome {
    /// Terraform's own limit.
    const MAX_ITEMS: usize = 1024;
    let (start, end) = match call.args.len() {
        1 => (&Number::ZERO, call.number(0)),
        2 | 3 => (call.number(0), call.number(1)),
        _ => return Err(CallProblem::ArgumentCount { min: 1, max: Some(3) }.into()),
    };
    let towards_end = Number::from(if end < start { -1i64 } else { 1 });
    let step = if call.args.len() == 3 { call.number(2) } else { &towards_end };
    let descends = *step < Number::ZERO;
    let is_before = |a: &Number, b: &Number| if descends { a > b } else { a < b };
    if is_before(end, start) {
        return Err(CallError::bad_value(1, "the step leads away from the end"));
    }
    let (mut items, mut next) = (Vec::new(), start.clone());
    while is_before(&next, end) && !next.equals(end) {
        if items.len() == MAX_ITEMS {
            return Err(CallError::bad_values(format!("a range may have at most {MAX_ITEMS} numbers")));
        }
        let after = next.plus(step)?;
        items.push(Value::number(std::mem::replace(&mut next, after)));
    }
    Ok(Value::list(Ty::ListOfNumbers.get().clone(), items))
}

fn reverse(call: &Call) -> Outcome {
    let list = call.require(0, ITEMS)?;
    if list.known_length().is_none() && list.has_unseen() {
        return Ok(unknown_reverse(call)?.marked(list.marks()));
    }
    let items = call.items(0).iter().rev().cloned().collect();
    let reversed = match list.data() {
        Data::Set(_) => Value::list(Type::list(element_type(list)), items),
        _ => sequence_like(list, items),
    };
    Ok(reversed.part_of(list))
}

fn unknown_reverse(call: &Call) -> Outcome {
    let ty = match call.require(0, ITEMS)?.ty() {
        Type::Tuple(types) => Type::tuple(types.iter().rev().cloned().collect()),
        Type::List(element) | Type::Set(element) => Type::List(element),
        _ => Type::Dynamic,
    };
    Ok(call.drawn_from(ty, Kind::Sequence, call.args))
}

fn slice(call: &Call) -> Outcome {
    let list = call.require(0, SEQUENCE)?;
    let length =
        list.known_length().or_else(|| if let Type::Tuple(types) = list.ty() { Some(types.len()) } else { None });
    let index = |position: usize| {
        if !call.args[position].is_known() {
            return Ok(None);
        }
        match usize::try_from(call.integer(position)?) {
            Err(_) => Err(CallError::bad_value(position, "the index must not be negative")),
            Ok(index) if length.is_some_and(|length| index > length) => {
                Err(CallError::bad_value(position, "the index is past the end of the list"))
            }
            Ok(index) => Ok(Some(index)),
        }
    };
    let range = index(1)?.zip(index(2)?).map(|(start, end)| start..end);
    if range.as_ref().is_some_and(|range| range.start > range.end) {
        return Err(CallError::bad_value(1, "the start comes after the end"));
    }
    if let Some((items, range)) = list.as_items().zip(range.clone()) {
        return Ok(sequence_like(list, items[range].to_vec()).part_of(list));
    }
    let ty = match (list.ty(), range) {
        (Type::Tuple(types), Some(range)) => Type::tuple(types[range].to_vec()),
        (ty @ Type::List(_), _) => ty,
        _ => Type::Dynamic,
    };
    Ok(call.drawn_from(ty, Kind::Sequence, [list]))
}

fn sort(call: &Call) -> Outcome {
    let list = &call.args[0];
    if !list.is_wholly_known() {
        let unknown = call.unknown(Type::list_of_strings()).never_null();
        return Ok(unknown.bounded(list.bounds()).settled());
    }
    if list.parts().any(Value::is_null) {
        return Err(CallError::bad_value(0, "the list holds a null"));
    }
    let mut items = call.items(0).to_vec();
    items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(Value::list(Type::list_of_strings(), items))
}
