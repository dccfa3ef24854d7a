//! Equality. Values of different types are never equal, so `[] != tolist([])`.

use crate::convert::{conforms, convert, may_be_same};
use crate::unify::Family;
use crate::{Data, Kind, Type, Unknown, Value};

/// Whether both values are wholly known, of one type and equal. Marks and origins do not count.
pub fn identical(a: &Value, b: &Value) -> bool {
    a.is_wholly_known()
        && b.is_wholly_known()
        && a.weight() == b.weight()
        && a.ty() == b.ty()
        && same_content(a, b) == Some(true)
}

/// Terraform's `==`, or `None` while that is unknown.
pub fn equal(a: &Value, b: &Value) -> Option<bool> {
    if let Some((a, b)) = a.as_str().zip(b.as_str()) {
        return Some(a == b);
    }
    if a.is_null() || b.is_null() {
        return same_content(a, b);
    }
    if a.has_loose() || b.has_loose() {
        return differ_however_converted(a, b).then_some(false);
    }
    if !a.is_known() || !b.is_known() {
        return same_content(a, b);
    }
    let (ours, theirs) = (a.ty(), b.ty());
    if !a.has_exact_type() || !b.has_exact_type() {
        return (!may_be_same(&ours, &theirs)).then_some(false);
    }
    if has_untyped_unknown(a) || has_untyped_unknown(b) {
        return (!conforms(&ours, &theirs) && !conforms(&theirs, &ours)).then_some(false);
    }
    if ours == theirs { same_content(a, b) } else { Some(false) }
}

fn has_untyped_unknown(value: &Value) -> bool {
    let inside = || !value.is_wholly_known() && value.parts().any(has_untyped_unknown);
    value.as_unknown().map_or_else(inside, |unknown| unknown.ty.has_dynamic())
}

/// Compares values that have one type, if both are known.
fn same_content(a: &Value, b: &Value) -> Option<bool> {
    match (a.data(), b.data()) {
        (Data::Null(_), Data::Null(_)) => Some(true),
        (Data::Null(_), _) => b.is_not_null().then_some(false),
        (_, Data::Null(_)) => a.is_not_null().then_some(false),
        (Data::Unknown(_), Data::Unknown(_)) => None,
        (Data::Unknown(unknown), _) => rules_out(unknown, b).then_some(false),
        (_, Data::Unknown(unknown)) => rules_out(unknown, a).then_some(false),
        (Data::Bool(a), Data::Bool(b)) => Some(a == b),
        (Data::Number(a), Data::Number(b)) => Some(a.equals(b)),
        (Data::Set(ours), Data::Set(theirs)) => {
            // Terraform finds a partly pending element in no set, not even its own.
            let is_open = a.has_unseen() || b.has_unseen() || !ours.iter().chain(theirs.iter()).all(Value::is_known);
            (!is_open).then(|| same_items(ours, theirs) == Some(true))
        }
        (Data::List(a) | Data::Tuple(a), Data::List(b) | Data::Tuple(b)) => same_items(a, b),
        (Data::Map(a) | Data::Object(a), Data::Map(b) | Data::Object(b)) => {
            if !a.keys().eq(b.keys()) {
                return Some(false);
            }
            // Terraform visits the entries in no fixed order, so it may well find the difference first.
            let mut answers = a.values().zip(b.values()).map(|(a, b)| same_content(a, b));
            let all = answers.try_fold(Some(true), |all, next| (next != Some(false)).then_some(all.and(next)));
            all.unwrap_or(Some(false))
        }
        _ => Some(a.as_str().is_some() && a.as_str() == b.as_str()),
    }
}

/// The first pair that is not plainly equal decides.
fn same_items(a: &[Value], b: &[Value]) -> Option<bool> {
    if a.len() != b.len() {
        return Some(false);
    }
    a.iter().zip(b).map(|(a, b)| same_content(a, b)).find(|answer| *answer != Some(true)).unwrap_or(Some(true))
}

/// Whether what is known of an unknown value shows that it is not this known one.
fn rules_out(unknown: &Unknown, known: &Value) -> bool {
    let fits = if known.has_exact_type() { conforms } else { may_be_same };
    let wrong_shape = !unknown.is_pending() && Family::differs(unknown.kind(), known.kind());
    let (least, most) = match known.data() {
        Data::Set(items) if known.known_length().is_none() => (None, Some(items.len().into())),
        _ => known.bounds(),
    };
    wrong_shape
        || !fits(&known.ty(), &unknown.ty)
        || known.as_str().is_some_and(|string| !string.starts_with(unknown.prefix.as_str()))
        || unknown.min.as_ref().zip(most).is_some_and(|(min, most)| most < *min)
        || unknown.max.as_ref().zip(least).is_some_and(|(max, least)| least > *max)
}

fn differ_however_converted(a: &Value, b: &Value) -> bool {
    if !a.is_known() || !b.is_known() {
        return false;
    }
    match (a.kind(), b.kind()) {
        (ours, theirs) if Family::differs(ours, theirs) => true,
        (Kind::Mapping, _) => a.as_fields().zip(b.as_fields()).is_some_and(|(a, b)| !a.keys().eq(b.keys())),
        (Kind::Sequence | Kind::Set, _) => a.parts().next().is_some() != b.parts().next().is_some(),
        _ => {
            let text = |value| convert(value, &Type::String).ok().and_then(|string| string.as_str().cloned());
            text(a) != text(b) && same_content(a, b) != Some(true)
        }
    }
}
