//! Conversion of known values to list, set and map types.

use super::rules::{Rules, is_usable};
use super::unknown::type_mismatch;
use super::{Any, Converted, Mismatch, Problem, Step, mismatch, renewed_if_null};
use crate::unify::{Common, clashing_pair};
use crate::{Data, Kind, Type, Unknown, Value, shape};

impl Any {
    pub(super) fn convert_to_collection(self, value: &Value, to: &Type) -> Converted {
        let wanted = to.element().unwrap_or(&Type::Dynamic);
        let is_structure = matches!(value.data(), Data::Tuple(_) | Data::Object(_));
        if !is_structure
            && value.has_exact_type()
            && !super::convertible(&value.ty(), to)
            && value.known_length().is_none_or(|it| it == 0)
        {
            return Err(type_mismatch(value, &value.ty(), to));
        }
        if to.kind() == Kind::Sequence && value.known_length().is_none() {
            return Ok(self.list_in_unknown_order(value, to));
        }
        let mut parts = self.convert_parts(value, value.parts(), wanted)?;
        let ty = if !wanted.has_dynamic() || self == Any::Doubted {
            to.plain()
        } else if parts.is_empty() {
            if wanted.is_dynamic() && !is_structure { with_element(to, value.ty().element()) } else { to.plain() }
        } else {
            let element;
            (element, parts) = harmonize(value, parts, to)?;
            with_element(to, Some(&element))
        };
        if to.kind() == Kind::Set || to.kind() == Kind::Sequence && !is_structure {
            parts = parts.into_iter().map(renewed_if_null).collect();
        }
        Ok(match value.as_fields() {
            Some(fields) => Value::map(ty, fields.keys().cloned().zip(parts).collect()),
            None if to.kind() == Kind::Set => Value::set(ty, parts),
            None => Value::list(ty, parts),
        })
    }

    fn convert_parts<'a>(
        self,
        whole: &Value,
        parts: impl Iterator<Item = &'a Value>,
        to: &Type,
    ) -> Result<Vec<Value>, Box<Mismatch>> {
        let step =
            |position: usize| whole.as_fields().map_or(Step::Index(position), |it| Step::Key(it[position].0.clone()));
        parts.enumerate().map(|(position, part)| self.convert_part(part, whole, to, || step(position))).collect()
    }

    fn list_in_unknown_order(self, set: &Value, to: &Type) -> Value {
        if !set.has_unseen() {
            // Terraform leaves the element type as it was, whatever was asked for.
            return Unknown::from_operands(with_element(to, set.ty().element()), [set]).into();
        }
        let ty = Rules { is_exact: false }.result(&set.ty(), to);
        let list = Unknown::from_operands(ty, [set]).never_null();
        self.with_element_like(list, &shape::bare_element(set), to).into()
    }
}

fn with_element(collection: &Type, element: Option<&Type>) -> Type {
    let element = element.cloned().unwrap_or(Type::Dynamic);
    match collection {
        Type::Set(_) => Type::set(element),
        Type::Map(_) => Type::map(element),
        _ => Type::list(element),
    }
}

/// Gives one type to the converted parts of `whole`, where `any` in the element type has let them differ.
fn harmonize(whole: &Value, mut parts: Vec<Value>, to: &Type) -> Result<(Type, Vec<Value>), Box<Mismatch>> {
    let mixed = |parts: &[Value]| {
        let typed = || parts.iter().filter(|part| !part.is_untyped());
        let first = typed().next().unwrap_or(&parts[0]);
        let differing = || (first, parts.iter().find(|part| part.ty() != first.ty()).unwrap_or(first));
        let (a, b) = clashing_pair(parts.iter()).unwrap_or_else(differing);
        mismatch(whole, to, Problem::MixedElements(a.clone().part_of(whole), b.clone().part_of(whole)))
    };
    if !parts.iter().all(Value::has_exact_type) {
        let common = Common::of(&parts).ok_or_else(|| mixed(&parts))?;
        // A lone part has nothing to be unified with.
        let converted =
            if parts.len() == 1 { parts } else { parts.iter().flat_map(|part| common.convert(part)).collect() };
        return Ok((common.ty, converted));
    }
    let wanted = to.element().unwrap_or(&Type::Dynamic);
    let from_tuple = matches!(whole.data(), Data::Tuple(_));
    // Terraform unifies the parts before it converts them to `any`, and for some forms again afterwards.
    let before = wanted.is_dynamic() && (from_tuple || matches!(whole.data(), Data::Object(_)));
    let after = |element: &Type| match to {
        Type::Map(_) => element.kind().is_collection() && !matches!(element, Type::Tuple(_)),
        Type::List(_) => from_tuple,
        _ => false,
    };
    let mut element = wanted.clone();
    for is_first in [true, false] {
        if if is_first { before } else { after(&element) } {
            let types: Vec<Type> = parts.iter().map(Value::ty).collect();
            let common = crate::unify::unify(&types).filter(|common| !is_first || is_usable(common, &types, to));
            element = common.ok_or_else(|| mixed(&parts))?;
            parts = Any::Kept.convert_parts(whole, parts.iter(), &element)?;
        }
    }
    let element = parts.iter().find(|part| !part.is_untyped()).map_or(Type::Dynamic, Value::ty);
    if parts.iter().any(|part| !part.is_untyped() && part.ty() != element) {
        return Err(mixed(&parts));
    }
    let typed = Any::Kept.convert_parts(whole, parts.iter(), &element)?;
    Ok((element, typed))
}
