//! Operators, and the choice that a conditional makes.

use tfeach_syntax::{BinaryOp, UnaryOp};

use crate::{Type, Value};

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

pub fn unary(_op: UnaryOp, _operand: &Value) -> Result<Value, OperatorError> {
    todo!()
}

pub fn binary(_op: BinaryOp, _left: &Value, _right: &Value) -> Result<Value, OperatorError> {
    todo!()
}

/// The result of `condition ? then : otherwise`. The condition is a bool, perhaps unknown, never null.
pub fn choose(_condition: &Value, _then: &Value, _otherwise: &Value) -> Result<Value, Box<BranchMismatch>> {
    todo!()
}

/// Whether both values are wholly known, of one type and equal. Marks and origins do not count.
pub fn identical(_a: &Value, _b: &Value) -> bool {
    todo!()
}

pub(crate) fn in_set_order(_items: Vec<Value>) -> Vec<Value> {
    todo!()
}
