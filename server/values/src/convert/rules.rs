//! Conversion as far as types alone decide it.

use std::slice;

use crate::unify::{Unifier, line_up, part_types, unify, unify_in_doubt};
use crate::{AttributeType, Type};

/// Whether some value of one type converts to the other.
pub fn convertible(from: &Type, to: &Type) -> bool {
    Rules { is_exact: true }.allow(from, to)
}

/// Unless the source type is exact, `Dynamic` in it stands for a type in doubt.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub is_exact: bool,
}

impl Rules {
    fn common_part(self, structure: &Type) -> Option<Type> {
        let unifier: Unifier = if self.is_exact { unify } else { unify_in_doubt };
        unifier(&part_types(slice::from_ref(structure)))
    }

    pub(super) fn allow(self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Dynamic, _) | (_, Type::Dynamic) => true,
            _ if from == to => true,
            (Type::String, other) | (other, Type::String) => other.is_primitive(),
            (Type::List(from) | Type::Set(from), Type::List(to) | Type::Set(to)) | (Type::Map(from), Type::Map(to)) => {
                self.allow(from, to)
            }
            (Type::Tuple(from), Type::Tuple(to)) => {
                from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| self.allow(from, to))
            }
            (Type::Object(from), Type::Object(to)) => to.attributes().iter().all(|wanted| {
                from.get(&wanted.name).map_or(wanted.optional, |given| self.allow(&given.ty, &wanted.ty))
            }),
            (Type::Map(from), Type::Object(to)) => {
                to.attributes().iter().all(|wanted| wanted.optional || self.allow(from, &wanted.ty))
            }
            (Type::Tuple(_), Type::List(element) | Type::Set(element)) | (Type::Object(_), Type::Map(element)) => {
                let parts = part_types(slice::from_ref(from));
                let all_allow = |element: &Type| parts.iter().all(|part| self.allow(part, element));
                if parts.is_empty() || !element.is_dynamic() {
                    return all_allow(element);
                }
                self.common_part(from).is_some_and(|common| !self.is_exact || is_usable(&common, &parts, to))
            }
            _ => false,
        }
    }

    /// The type that a null or unknown value has after conversion: `to`, with each `any` filled in from `from`.
    pub(super) fn result(self, from: &Type, to: &Type) -> Type {
        if from.is_dynamic() || !to.has_dynamic() {
            return to.plain();
        }
        let element = |wanted: &Type| {
            let given = from.element().cloned().or_else(|| self.common_part(from));
            self.result(&given.unwrap_or(Type::Dynamic), wanted)
        };
        match (from, to) {
            (_, Type::List(wanted)) => Type::list(element(wanted)),
            (_, Type::Set(wanted)) => Type::set(element(wanted)),
            (_, Type::Map(wanted)) => Type::map(element(wanted)),
            (Type::Tuple(given), Type::Tuple(wanted)) => {
                Type::tuple(given.iter().zip(wanted.iter()).map(|(given, wanted)| self.result(given, wanted)).collect())
            }
            (_, Type::Object(wanted)) => {
                let attribute = |wanted: &AttributeType| {
                    let given = from.element().or_else(|| Some(&from.as_object()?.get(&wanted.name)?.ty));
                    let ty = self.result(given.unwrap_or(&Type::Dynamic), &wanted.ty);
                    AttributeType { ty, optional: false, default: None, ..wanted.clone() }
                };
                Type::object(wanted.attributes().iter().map(attribute).collect())
            }
            _ => from.clone(),
        }
    }
}

/// A list or a set refuses typed elements whose only common type is `any`: `tolist([{}, null])` fails.
pub(super) fn is_usable(common: &Type, parts: &[Type], collection: &Type) -> bool {
    !common.is_dynamic() || matches!(collection, Type::Map(_)) || parts.iter().all(Type::is_dynamic)
}

/// Whether `given` is `pattern` with any types in place of its `Dynamic` parts.
pub(crate) fn conforms(given: &Type, pattern: &Type) -> bool {
    pattern.is_dynamic() || given == pattern || parts_agree(given, pattern, conforms)
}

/// Whether the types could be equal, if each `Dynamic` stands for a type in doubt.
pub(crate) fn may_be_same(a: &Type, b: &Type) -> bool {
    a.is_dynamic() || b.is_dynamic() || a == b || parts_agree(a, b, may_be_same)
}

fn parts_agree(a: &Type, b: &Type, agree: fn(&Type, &Type) -> bool) -> bool {
    if let Some((ours, theirs)) = a.element().zip(b.element()) {
        return a.keyword() == b.keyword() && agree(ours, theirs);
    }
    let pair = [a.clone(), b.clone()];
    line_up(&pair) && part_types(&pair[..1]).iter().zip(&part_types(&pair[1..])).all(|(a, b)| agree(a, b))
}
