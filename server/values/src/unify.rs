//! Finding one type that several types convert to.

use crate::Type;

pub fn unify(_types: &[Type]) -> Option<Type> {
    todo!()
}
