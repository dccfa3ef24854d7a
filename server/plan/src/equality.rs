//! Whether two planned values are the same. Any two unknowns are, unless their known parts differ.

use tfeach_values::{Data, Marks, Reason, Shape, Value};

/// Terraform plans a change even for a tuple that becomes a list, unless a provider converts both.
pub fn is_same(old: &Value, new: &Value) -> bool {
    is_equal(old, new, false)
}

/// As [`is_same`], where it does not matter whether a collection is a tuple or a list, an object or a map.
pub fn has_same_contents(old: &Value, new: &Value) -> bool {
    is_equal(old, new, true)
}

fn is_equal(old: &Value, new: &Value, is_converted: bool) -> bool {
    let is_converted = is_converted || (old.marks() | new.marks()).contains(Marks::LOOSE);
    let all_equal = |a: &tfeach_values::Fields, b: &tfeach_values::Fields| {
        a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| is_equal(a, b, is_converted))
    };
    match (old.data(), new.data()) {
        (Data::Unknown(a), Data::Unknown(b)) => {
            a.as_record().zip(b.as_record()).is_none_or(|(a, b)| all_equal(&a.fields, &b.fields))
        }
        (Data::Null(_), Data::Null(_)) => true,
        (Data::Bool(a), Data::Bool(b)) => a == b,
        (Data::Number(a), Data::Number(b)) => a == b,
        (Data::String(_) | Data::Text(_), _) => old.as_str() == new.as_str(),
        (a, b) if !is_converted && std::mem::discriminant(a) != std::mem::discriminant(b) => false,
        _ => match (old.as_items().zip(new.as_items()), old.as_fields().zip(new.as_fields())) {
            (Some((a, b)), _) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b, is_converted)),
            (_, fields) => fields.is_some_and(|(a, b)| all_equal(a, b)),
        },
    }
}

/// Whether the value, or any part of it, comes from an expression that fails.
pub fn holds_failure(value: &Value) -> bool {
    match value.as_unknown() {
        Some(unknown) if unknown.cause.reason == Reason::Failed => true,
        Some(unknown) => matches!(&unknown.shape, Shape::Elements { element, .. } if holds_failure(element)),
        None => value.has_unseen() && value.parts().any(holds_failure),
    }
}
