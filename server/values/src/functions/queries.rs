//! Functions that answer a question about a collection.

use rustc_hash::FxHashSet;
use unicode_segmentation::UnicodeSegmentation;

use super::stand_ins::{ITEMS, SEQUENCE, SIZED};
use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::convert::convert;
use crate::operators::{equal, fingerprint};
use crate::unify::Common;
use crate::{Data, Kind, Number, Type, Value};

const SEARCH: &[Parameter] = &[Parameter::any("list"), Parameter::any("value")];
const BOOLS: &[Parameter] = &[Parameter::new("list", Ty::ListOfBools)];
const MATCHING: &[Parameter] = &[
    Parameter::new("values", Ty::ListOfAny),
    Parameter::new("keys", Ty::ListOfAny),
    Parameter::new("searchset", Ty::ListOfAny),
];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("alltrue", BOOLS, Ty::Bool, alltrue),
    Function::new("anytrue", BOOLS, Ty::Bool, anytrue),
    Function::new("contains", SEARCH, Ty::Bool, contains).never_loose(),
    Function::new("index", SEARCH, Ty::Number, index).never_loose(),
    Function::new("length", &[Parameter::any("value").or_unknown().or_dynamic().or_marked()], Ty::Number, length)
        .never_loose(),
    Function::new("matchkeys", MATCHING, Ty::Any, matchkeys)
        .when_unknown(|call| key_type(call).map(|_| some_values(call))),
    Function::new("sum", &[Parameter::any("list")], Ty::Number, sum).never_loose(),
];

fn answer(call: &Call, known: Option<bool>) -> Outcome {
    Ok(known.map_or_else(|| call.unknown(Type::Bool).into(), Value::bool))
}

/// Terraform stops at the first unknown item, though a later one may be false.
fn alltrue(call: &Call) -> Outcome {
    let doubter = call.items(0).iter().find(|item| item.as_bool() != Some(true));
    answer(call, doubter.map_or(Some(true), |item| item.is_known().then_some(false)))
}

fn any_of(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut any = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            Some(false) => {}
            None => any = None,
        }
    }
    any
}

fn anytrue(call: &Call) -> Outcome {
    answer(call, any_of(call.items(0).iter().map(|item| item.is_known().then(|| item.as_bool() == Some(true)))))
}

fn comparisons<'a>(call: &'a Call) -> impl Iterator<Item = Option<bool>> + 'a {
    let (list, sought) = (&call.args[0], &call.args[1]);
    list.parts()
        .map(move |item| if list.is_loose() { equal(&item.clone().part_of(list), sought) } else { equal(item, sought) })
}

fn contains(call: &Call) -> Outcome {
    call.require(0, ITEMS)?;
    answer(call, any_of(comparisons(call)))
}

fn index(call: &Call) -> Outcome {
    call.require(0, SEQUENCE)?;
    match comparisons(call).enumerate().find(|(_, answer)| *answer != Some(false)) {
        Some((position, Some(_))) => Ok(Value::number(position)),
        Some((_, None)) => Ok(call.unknown(Type::Number).into()),
        None => Err(CallError::bad_value(1, "the list does not hold this value")),
    }
}

fn length(call: &Call) -> Outcome {
    let value = call.require(0, SIZED)?;
    let letters = |text: &str| Number::from(text.graphemes(true).count());
    let between = |min, max| call.unknown(Type::Number).never_null().bounded((min, max)).settled();
    let length = match (value.known_length(), value.as_str(), value.data()) {
        (Some(length), ..) => Value::number(length),
        (_, Some(text), _) => Value::number(letters(text)),
        (.., Data::Unknown(unknown)) => match &unknown.ty {
            Type::Tuple(types) => Value::number(types.len()),
            Type::Object(object) => Value::number(object.attributes().len()),
            Type::String => between(Some(letters(&unknown.prefix)), None),
            Type::Dynamic if unknown.is_pending() => between(None, None),
            _ => between(unknown.min.clone().or(Some(Number::ZERO)), unknown.max.clone().or(Some(i64::MAX.into()))),
        },
        _ => between(Some(1i64.into()), Some(call.items(0).len().into())),
    };
    Ok(length.marked(value.marks()))
}

fn key_type(call: &Call) -> Result<Common, CallError> {
    Common::of(&call.args[1..]).ok_or_else(|| CallError::bad_value(2, "its items have no type in common with the keys"))
}

fn some_values(call: &Call) -> Value {
    call.drawn_from(call.args[0].ty(), Kind::Sequence, &call.args[..1])
}

fn matchkeys(call: &Call) -> Outcome {
    let (common, values) = (key_type(call)?, &call.args[0]);
    if call.items(0).len() != call.items(1).len() {
        return Err(CallError::bad_value(1, "there must be as many keys as values"));
    }
    let converted = |position: usize| {
        common.convert(&call.args[position]).map_err(|mismatch| super::CallProblem::Mismatch(mismatch).at(position))
    };
    let (keys, sought) = (converted(1)?, converted(2)?);
    let nothing = || Ok(Value::list(values.ty(), Vec::new()));
    if call.items(2).is_empty() {
        return nothing();
    }
    if !values.is_wholly_known()
        || !keys.is_wholly_known()
        || sought.has_unseen()
        || keys.has_loose()
        || sought.has_loose()
    {
        return Ok(some_values(call));
    }
    // Terraform gives up with an empty list when a key meets a pending item before its match.
    let known = sought.parts().take_while(|item| item.is_wholly_known());
    let prints: FxHashSet<String> = known.map(fingerprint).collect();
    let mut kept = Vec::new();
    for (key, value) in keys.parts().zip(values.parts()) {
        let later = || sought.parts().map(|item| equal(key, item)).find(|answer| *answer != Some(false));
        match if prints.contains(&fingerprint(key)) {
            Some(Some(true))
        } else {
            sought.has_pending().then(later).flatten()
        } {
            Some(Some(_)) => kept.push(value.clone()),
            Some(None) => return nothing(),
            None => {}
        }
    }
    Ok(Value::list(values.ty(), kept))
}

fn sum(call: &Call) -> Outcome {
    let list = call.require(0, ITEMS)?;
    if !list.is_wholly_known() {
        return Ok(call.unknown(Type::Number).into());
    }
    let number = |item| {
        let number = convert(item, &Type::Number).ok().and_then(|number| number.as_number().cloned());
        number.ok_or_else(|| CallError::bad_value(0, "every item must be a number"))
    };
    let mut items = list.parts();
    let first = number(items.next().ok_or_else(|| CallError::bad_value(0, "the list is empty"))?)?;
    items.try_fold(first, |total, item| Ok(total.plus(&number(item)?)?)).map(Value::number)
}
