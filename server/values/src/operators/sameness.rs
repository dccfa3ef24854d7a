//! Whether one value can stand in for another, with nothing to tell them apart: not a mark, an origin or a precision.

use std::sync::Arc;

use crate::{Data, Value};

/// Values that share few of their parts are not worth comparing further than this.
const MOST_COMPARED: usize = 1_024;

/// It may deny this of values that are interchangeable.
pub fn are_interchangeable(a: &Value, b: &Value) -> bool {
    compare(a, b, &mut { MOST_COMPARED })
}

fn compare(a: &Value, b: &Value, fuel: &mut usize) -> bool {
    if *fuel == 0 || a.origin() != b.origin() || a.marks() != b.marks() {
        return false;
    }
    *fuel -= 1;
    let mut have_same_parts = || a.weight() == b.weight() && a.parts().zip(b.parts()).all(|(a, b)| compare(a, b, fuel));
    match (a.data(), b.data()) {
        (Data::Null(a), Data::Null(b)) => a == b,
        (Data::Bool(a), Data::Bool(b)) => a == b,
        (Data::Number(a), Data::Number(b)) => {
            a == b && (a.bits(), a.has_minus_sign()) == (b.bits(), b.has_minus_sign())
        }
        (Data::String(a), Data::String(b)) => a == b,
        (Data::Text(a), Data::Text(b)) => Arc::ptr_eq(a, b),
        (Data::Unknown(a), Data::Unknown(b)) => Arc::ptr_eq(a, b),
        (Data::Tuple(x), Data::Tuple(y)) => Arc::ptr_eq(x, y) || x.len() == y.len() && have_same_parts(),
        (Data::Object(x), Data::Object(y)) => Arc::ptr_eq(x, y) || x.keys().eq(y.keys()) && have_same_parts(),
        (Data::List(x), Data::List(y)) | (Data::Set(x), Data::Set(y)) => {
            Arc::ptr_eq(x, y) || x.len() == y.len() && have_same_parts() && a.ty() == b.ty()
        }
        (Data::Map(x), Data::Map(y)) => {
            Arc::ptr_eq(x, y) || x.keys().eq(y.keys()) && have_same_parts() && a.ty() == b.ty()
        }
        _ => false,
    }
}
