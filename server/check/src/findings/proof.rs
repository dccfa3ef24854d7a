//! Which faults the declared types alone prove.

use crate::prelude::*;

/// Whether the fault holds for any value of the declared types, so that the open pass may warn of it even in code
/// that may not be reached. A null, a missing key or an empty list never does, nor does a fault in plain data:
/// the condition that guards the code may be there for just that data.
pub(super) fn follows_from_types(fault: &Fault, frame: &Frame) -> bool {
    let is_typed = |value: &Value| value.has_unseen();
    let is_type_mismatch = |mismatch: &Mismatch| !matches!(mismatch.problem, Problem::WrongText);
    let is_in_known_round =
        frame.bindings().any(|it| !it.stand_in && matches!(it.binder, Binder::For(_) | Binder::Dynamic { .. }));
    match fault {
        Fault::TemplateSyntax { .. }
        | Fault::TemplateName { .. }
        | Fault::AmbiguousKey { .. }
        | Fault::Limit { .. } => true,
        _ if is_in_known_round && frame.reach() == Reach::Possible => false,
        Fault::Access { base, key, error, expr } => match error {
            AccessError::WrongKind => is_typed(base),
            AccessError::WrongKeyType => is_typed(base) && key.kind().is_collection() || !key.is_known(),
            AccessError::NoAttribute if expr.as_attr().is_some() && frame.module().has_outputs_at(base.origin()) => {
                true
            }
            AccessError::NoAttribute => is_typed(base) && (expr.as_attr().is_some() || !base.is_known()),
            AccessError::Null | AccessError::NullKey | AccessError::NoKey | AccessError::OutOfRange => false,
        },
        Fault::Condition { value, .. }
        | Fault::NotIterable { value, .. }
        | Fault::Key { value, .. }
        | Fault::Spread { value, .. }
        | Fault::Interpolation { value, .. } => is_typed(value),
        Fault::Operator { operands, .. } => {
            operands.iter().any(|it| is_typed(it) && !it.is_null()) && operands.iter().all(|it| !it.is_null())
        }
        Fault::Branches { then, otherwise, .. } => is_typed(then) || is_typed(otherwise),
        Fault::Call { args, error, .. } => match &error.problem {
            CallProblem::ArgumentCount { .. } => true,
            CallProblem::WrongKind { .. } => {
                error.argument.map_or(args.iter().any(is_typed), |it| args.get(it).is_some_and(is_typed))
            }
            CallProblem::Mismatch(mismatch) => is_type_mismatch(mismatch) && is_typed(&mismatch.found),
            _ => false,
        },
        Fault::Repeat { problem, .. } => {
            matches!(problem, RepeatProblem::WrongType | RepeatProblem::ElementType | RepeatProblem::Secret)
        }
        Fault::Assignment { mismatch, .. } => mismatch.is_some_and(is_type_mismatch),
        Fault::Argument { mismatch, value, .. } => is_type_mismatch(mismatch) && !value.is_null(),
        Fault::NullSplat { .. } | Fault::OutOfScope { .. } | Fault::DuplicateKey { .. } | Fault::Unmet { .. } => false,
    }
}
