//! Unification with types that tfeach cannot see. In this file `Dynamic` stands for a type in doubt.

use super::{Forms, line_up, part_by_part, part_types, unify};
use crate::{AttributeType, Data, Kind, Type, Value};

/// The value's type, with `Dynamic` wherever Terraform's may differ.
pub(crate) fn certain_type(value: &Value) -> Type {
    if !value.has_loose() || value.kind() == Kind::String {
        return value.ty();
    }
    match value.data() {
        _ if value.is_loose() => Type::Dynamic,
        Data::Tuple(items) => Type::tuple(items.iter().map(certain_type).collect()),
        Data::Object(fields) => Type::object(
            fields.iter().map(|(name, part)| AttributeType::required(name.clone(), certain_type(part))).collect(),
        ),
        _ => {
            let parts: Vec<Type> = value.parts().map(certain_type).collect();
            Forms::of(&value.ty()).collection(unify_in_doubt(&parts).unwrap_or(Type::Dynamic))
        }
    }
}

/// As much of the common type as is certain. `None` only if there is none, whatever the doubtful types are.
pub(crate) fn unify_in_doubt(types: &[Type]) -> Option<Type> {
    if types.windows(2).all(|pair| pair[0] == pair[1]) || !types.iter().any(Type::has_dynamic) {
        return unify(types);
    }
    let forms = Forms::among(types) - Forms::DYNAMIC;
    if types.iter().any(Type::is_dynamic) {
        // Whatever unifies with a string becomes one.
        let is_string = forms.contains(Forms::STRING) && Forms::PRIMITIVES.contains(forms);
        return (!forms.contains(Forms::HOPELESS)).then_some(if is_string { Type::String } else { Type::Dynamic });
    }
    if !forms.are_one_family() {
        return None;
    }
    if line_up(types) {
        return part_by_part(types, unify_in_doubt);
    }
    if forms == Forms::SET | Forms::TUPLE {
        let sets: Vec<Type> = types.iter().filter(|ty| ty.element().is_some()).cloned().collect();
        return unify_in_doubt(&sets);
    }
    let element = unify_in_doubt(&part_types(types));
    // Where the forms differ, Terraform goes on to try each of the types as it stands.
    element.map(|element| forms.collection(element)).or((!forms.bits().is_power_of_two()).then_some(Type::Dynamic))
}
