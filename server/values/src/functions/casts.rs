//! Functions that change a value's type or its marks.

use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty};
use crate::convert::{convert, with_defaults};
use crate::{Marks, Type, Value};

const VALUE: &[Parameter] = &[Parameter::any("value").or_null().or_unknown().or_dynamic().or_marked()];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("tobool", VALUE, Ty::Bool, cast).nullable(),
    Function::new("tolist", VALUE, Ty::ListOfAny, cast).nullable(),
    Function::new("tomap", VALUE, Ty::MapOfAny, cast).nullable(),
    Function::new("tonumber", VALUE, Ty::Number, cast).nullable(),
    Function::new("toset", VALUE, Ty::SetOfAny, cast).nullable(),
    Function::new("tostring", VALUE, Ty::String, cast).nullable(),
    Function::new("ephemeralasnull", VALUE, Ty::Any, |call| Ok(ephemeral_as_null(&call.args[0]))).nullable(),
    Function::new("issensitive", VALUE, Ty::Bool, is_sensitive).nullable(),
    Function::new("nonsensitive", VALUE, Ty::Any, |call| Ok(call.args[0].clone().without_own(Marks::SENSITIVE)))
        .nullable(),
    Function::new("sensitive", VALUE, Ty::Any, |call| Ok(call.args[0].clone().marked(Marks::SENSITIVE))).nullable(),
];

/// Terraform still knows these names, but only to refuse them.
pub(super) static REMOVED: &[Function] = &[
    Function::new("list", &[], Ty::Any, |_| {
        Err(CallError::bad_values("Terraform no longer has it: write `tolist([…])`"))
    })
    .variadic(VALUE[0]),
    Function::new("map", &[], Ty::Any, |_| {
        Err(CallError::bad_values("Terraform no longer has it: write `tomap({…})`"))
    })
    .variadic(VALUE[0]),
];

fn cast(call: &Call) -> Outcome {
    let (value, wanted) = (&call.args[0], call.function.returns.get());
    let converted = convert(value, wanted).map_err(|mismatch| CallProblem::Mismatch(mismatch).at(0))?;
    // Terraform forgets all that it knew of a pending value here, even the type of its elements.
    Ok(match value.as_unknown().filter(|unknown| unknown.is_pending()) {
        Some(unknown) => {
            Value::from(unknown.related(wanted.clone())).marked(value.marks() & Marks::SECRET).at(value.origin())
        }
        None => converted,
    })
}

/// `convert(value, TYPE)`. Unlike a variable, it fills in defaults after converting.
pub fn convert_to(value: &Value, ty: &Type) -> Outcome {
    let marks = value.all_marks() & Marks::SECRET;
    let result = match value.as_unknown().filter(|unknown| unknown.is_pending()) {
        Some(unknown) => Value::from(unknown.related(ty.plain())).part_of(value),
        None => {
            let converted = convert(&value.unmarked(marks), ty).map_err(|it| CallProblem::Mismatch(it).at(0))?;
            with_defaults(&converted, ty)
        }
    };
    Ok(result.marked(marks))
}

fn ephemeral_as_null(value: &Value) -> Value {
    if value.marks().contains(Marks::EPHEMERAL) {
        let blank =
            value.as_unknown().map_or_else(|| Value::null(value.ty()), |unknown| unknown.related(value.ty()).into());
        return blank.part_of(value).without_own(Marks::EPHEMERAL);
    }
    if value.all_marks().contains(Marks::EPHEMERAL) { value.map_parts(ephemeral_as_null) } else { value.clone() }
}

/// An unknown value may yet turn out to be sensitive, and a loose one may have the marks of something unseen.
fn is_sensitive(call: &Call) -> Outcome {
    let value = &call.args[0];
    let is_marked = value.marks().contains(Marks::SENSITIVE);
    let is_certain = if is_marked { !value.is_unseen() } else { value.is_known() && !value.is_loose() };
    Ok(if is_certain { Value::bool(is_marked) } else { call.unknown(Type::Bool).into() })
}
