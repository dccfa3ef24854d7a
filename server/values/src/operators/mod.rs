//! Operators, and the choice that a conditional makes.

mod conditional;
mod equality;
mod sameness;
mod set_order;

use tfeach_syntax::{BinaryOp, UnaryOp};

use crate::convert::convert;
use crate::{Marks, Number, NumberError, Type, Unknown, Value};
pub use conditional::choose;
pub use equality::{equal, identical};
pub use sameness::are_interchangeable;
pub(crate) use set_order::{fingerprint, in_set_order};

#[derive(Clone, Debug)]
pub enum OperatorError {
    /// The operand at this position is null, or does not convert.
    Operand {
        position: usize,
        wanted: Type,
    },
    /// The result is not a number, as for `0 / 0`.
    Undefined,
    Limit,
}

/// The branches of a conditional have no type in common. These are the innermost parts that differ.
#[derive(Clone, Debug)]
pub struct BranchMismatch {
    pub first: Value,
    pub second: Value,
}

pub fn unary(op: UnaryOp, operand: &Value) -> Result<Value, OperatorError> {
    let wanted = if op == UnaryOp::Not { Type::Bool } else { Type::Number };
    let operand = present(converted(operand, 0, &wanted)?, 0)?;
    let result = match (operand.as_bool(), operand.as_number()) {
        (Some(bool), _) => Value::bool(!bool),
        (_, Some(number)) => Value::number(number.negated()),
        _ => Unknown::from_operands(wanted, [&operand]).never_null().into(),
    };
    Ok(result.marked(operand.marks() & Marks::SECRET))
}

pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Result<Value, OperatorError> {
    let numbers =
        || Ok([present(converted(left, 0, &Type::Number)?, 0)?, present(converted(right, 1, &Type::Number)?, 1)?]);
    let answer = |known: Option<bool>| {
        known.map_or_else(|| Unknown::from_exact_operands(Type::Bool, [left, right]).never_null().into(), Value::bool)
    };
    let result = match op {
        BinaryOp::Or => logical(true, left, right)?,
        BinaryOp::And => logical(false, left, right)?,
        BinaryOp::Equal => answer(equal(left, right)),
        BinaryOp::NotEqual => answer(equal(left, right).map(|equal| !equal)),
        BinaryOp::Less => numbers().map(|[a, b]| answer(less(&a, &b)))?,
        BinaryOp::Greater => numbers().map(|[a, b]| answer(less(&b, &a)))?,
        BinaryOp::LessOrEqual => numbers().map(|[a, b]| answer(less_or_equal(&a, &b)))?,
        BinaryOp::GreaterOrEqual => numbers().map(|[a, b]| answer(less_or_equal(&b, &a)))?,
        BinaryOp::Add => arithmetic(numbers()?, Number::plus)?,
        BinaryOp::Subtract => arithmetic(numbers()?, Number::minus)?,
        BinaryOp::Multiply => arithmetic(numbers()?, Number::times)?,
        BinaryOp::Divide => arithmetic(numbers()?, Number::divided_by)?,
        BinaryOp::Remainder => arithmetic(numbers()?, Number::remainder)?,
    };
    Ok(result.marked((left.all_marks() | right.all_marks()) & Marks::SECRET))
}

fn converted(operand: &Value, position: usize, wanted: &Type) -> Result<Value, OperatorError> {
    convert(operand, wanted).map_err(|_| OperatorError::Operand { position, wanted: wanted.clone() })
}

fn present(operand: Value, position: usize) -> Result<Value, OperatorError> {
    if operand.is_null() { Err(OperatorError::Operand { position, wanted: operand.ty() }) } else { Ok(operand) }
}

/// An operand equal to `decisive` settles the result. For that purpose null counts as false,
/// so `null && true` is false while `null || false` is an error.
fn logical(decisive: bool, left: &Value, right: &Value) -> Result<Value, OperatorError> {
    let operands = [converted(left, 0, &Type::Bool)?, converted(right, 1, &Type::Bool)?];
    if operands.iter().any(|operand| operand.is_known() && operand.as_bool().unwrap_or(false) == decisive) {
        return Ok(Value::bool(decisive));
    }
    if !operands.iter().all(Value::is_known) {
        return Ok(Unknown::from_operands(Type::Bool, &operands).never_null().into());
    }
    let [left, right] = operands;
    present(left, 0).and(present(right, 1)).map(|_| Value::bool(!decisive))
}

fn arithmetic(
    operands: [Value; 2],
    operate: fn(&Number, &Number) -> Result<Number, NumberError>,
) -> Result<Value, OperatorError> {
    // Terraform drops the bounds of an unknown operand here.
    let Some((a, b)) = operands[0].as_number().zip(operands[1].as_number()) else {
        return Ok(Unknown::from_operands(Type::Number, &operands).never_null().into());
    };
    operate(a, b).map(Value::number).map_err(|error| match error {
        NumberError::Malformed => OperatorError::Undefined,
        NumberError::Limit => OperatorError::Limit,
    })
}

fn less(a: &Value, b: &Value) -> Option<bool> {
    if let Some((a, b)) = a.as_number().zip(b.as_number()) {
        return Some(a < b);
    }
    // Bounds that only touch settle nothing for Terraform, not even `length(pending) < 0`.
    let wholly_below =
        |low: &Value, high: &Value| low.bounds().1.zip(high.bounds().0).is_some_and(|(max, min)| max < min);
    if wholly_below(a, b) { Some(true) } else { wholly_below(b, a).then_some(false) }
}

fn less_or_equal(a: &Value, b: &Value) -> Option<bool> {
    match (less(a, b), equal(a, b)) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (Some(false), Some(false)) => Some(false),
        _ => None,
    }
}
