//! What the rules about comparisons and searches share.

use crate::prelude::*;

/// Whether a value that is not known has this type whatever the inputs are.
pub(crate) fn has_fixed_type(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| !matches!(it.cause.reason, Reason::Varies | Reason::Failed))
        && value.has_exact_type()
}

/// Whether two single values differ in type, though their author takes them to be comparable.
///
/// Data of mixed types is often told apart by just such a test, as in `size == "auto"`. So known values count only
/// if they would be equal once converted, and a value of a fixed type only against one that converts to it.
pub(crate) fn only_types_differ(a: &Value, b: &Value) -> bool {
    let (text, other) = match (a.kind(), b.kind()) {
        (Kind::String, Kind::Bool | Kind::Number) => (a, b),
        (Kind::Bool | Kind::Number, Kind::String) => (b, a),
        _ => return false,
    };
    if [a, b].iter().any(|it| it.is_null() || !it.has_exact_type() || !it.is_known() && !has_fixed_type(it)) {
        return false;
    }
    match (text.is_known(), other.is_known()) {
        (false, _) => true,
        (true, false) => convert(text, &other.ty()).is_ok(),
        // A spreadsheet writes `TRUE`.
        (true, true) => convert(other, &Type::String)
            .is_ok_and(|it| it.as_str().zip(text.as_str()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))),
    }
}

/// The advice for a string that is compared with a bool or a number.
pub(crate) fn conversion_advice(a: &Value, b: &Value) -> Message {
    let function = if a.kind() == Kind::Bool || b.kind() == Kind::Bool { "tobool" } else { "tonumber" };
    let is_capitalised = [a, b].iter().filter_map(|it| it.as_str()).any(|text| text.contains(char::is_uppercase));
    let inner = if is_capitalised { "lower()" } else { "" };
    message!(
        "Nothing is converted for a comparison. Convert the string with `{function}({inner})`, or give both the same type."
    )
}

/// Whether one is a collection by its declared type, and the other a single value. `list != ""` is a common, harmless guard.
pub(crate) fn is_collection_against_single(collection: &Value, single: &Value) -> bool {
    let is_declared = has_fixed_type(collection) && !collection.ty().is_dynamic() && collection.kind().is_collection();
    let is_single =
        || single.kind().is_primitive() && (has_fixed_type(single) || single.is_known() && single.has_exact_type());
    is_declared && is_single() && !single.is_null() && single.as_str().is_none_or(|text| !text.is_empty())
}
