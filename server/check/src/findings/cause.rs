//! What is behind a finding, in the terms that fixes match on.

use crate::prelude::*;

/// It holds the values of the first instance in which the fault was met.
#[derive(Clone, Default)]
pub enum Cause {
    /// The rule and the place say all there is.
    #[default]
    Code,
    /// `.name` or `[key]` fails.
    Read {
        base: Value,
        key: Value,
    },
    /// A function fails, perhaps for the argument at one position.
    Call {
        args: Vec<Value>,
        position: Option<usize>,
    },
    /// `count`, `for_each`, a loop, a splat, `...` or a key refuses this value.
    Refused(Value),
    Condition(Value),
    /// The left or right operand does not suit its operator.
    Operand {
        value: Value,
        position: usize,
    },
    Branches {
        then: Value,
        otherwise: Value,
    },
    /// Two elements give one key.
    DuplicateKey {
        first: Value,
        second: Value,
    },
    Interpolated(Value),
    /// A value does not fit an argument, or the variable whose type is at `declaration`.
    Mismatch {
        given: Value,
        mismatch: Box<Mismatch>,
        declaration: Option<Span>,
    },
    /// A template reads a name that is not among its variables.
    NotPassed {
        name: Str,
        variables: Value,
    },
    /// A name is a slip for this one.
    Misspelt(Str),
    /// A piece of a path or a pattern is a slip for another.
    MisspeltPath {
        written: String,
        meant: String,
    },
}

impl Cause {
    pub fn of(fault: &Fault) -> Cause {
        let mismatched = |given: &Value, mismatch: &Mismatch, declaration| Cause::Mismatch {
            given: given.clone(),
            mismatch: Box::new(mismatch.clone()),
            declaration,
        };
        match *fault {
            Fault::Access { base, key, .. } => Cause::Read { base: base.clone(), key: key.clone() },
            Fault::Call { args, error, .. } => Cause::Call { args: args.to_vec(), position: error.argument },
            Fault::Repeat { value, .. }
            | Fault::NotIterable { value, .. }
            | Fault::NullSplat { value, .. }
            | Fault::Spread { value, .. }
            | Fault::Key { value, .. } => Cause::Refused(value.clone()),
            Fault::Condition { value, .. } => Cause::Condition(value.clone()),
            Fault::Operator { operands, error: OperatorError::Operand { position, .. }, .. } => {
                operands.get(position).map_or(Cause::Code, |value| Cause::Operand { value: value.clone(), position })
            }
            Fault::Branches { then, otherwise, .. } => {
                Cause::Branches { then: then.clone(), otherwise: otherwise.clone() }
            }
            Fault::DuplicateKey { first, second, .. } => {
                Cause::DuplicateKey { first: first.clone(), second: second.clone() }
            }
            Fault::Interpolation { value, .. } => Cause::Interpolated(value.clone()),
            Fault::Assignment { variable, given, mismatch: Some(mismatch), .. } => {
                mismatched(given, mismatch, Some(variable.declaration()))
            }
            Fault::Argument { value, mismatch, .. } => mismatched(value, mismatch, None),
            Fault::TemplateName { name, variables, .. } => {
                Cause::NotPassed { name: name.clone(), variables: variables.clone() }
            }
            _ => Cause::Code,
        }
    }
}
