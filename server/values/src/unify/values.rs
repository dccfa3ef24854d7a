//! The common type of values, which may have parts that tfeach cannot see.

use super::{certain_type, line_up, unify, unify_in_doubt};
use crate::convert::{Mismatch, convert, convert_in_doubt};
use crate::{Type, Value};

#[derive(Clone, Debug)]
pub struct Common {
    pub ty: Type,
    /// If not, `Dynamic` in the type stands for a type in doubt.
    pub is_exact: bool,
}

impl Common {
    /// `None` if the values have no common type, whatever their unseen parts hold.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value> + Clone) -> Option<Common> {
        let is_exact = values.clone().into_iter().all(Value::has_exact_type);
        let types: Vec<Type> = values.into_iter().map(certain_type).collect();
        Some(Common { ty: if is_exact { unify(&types) } else { unify_in_doubt(&types) }?, is_exact })
    }

    /// Converts one of the values. What an unseen conversion might change is marked `LOOSE`.
    pub fn convert(&self, value: &Value) -> Result<Value, Box<Mismatch>> {
        if self.is_exact { convert(value, &self.ty) } else { Ok(convert_in_doubt(value, &self.ty)) }
    }
}

/// Two of the values that have no common type.
pub fn clashing_pair<'a>(values: impl Iterator<Item = &'a Value>) -> Option<(&'a Value, &'a Value)> {
    let mut typed = values.filter(|value| !value.is_untyped());
    let first = typed.next()?;
    Some((first, typed.find(|next| Common::of([first, *next]).is_none())?))
}

/// The innermost parts that keep two values from having a common type.
pub fn innermost_clash(a: &Value, b: &Value) -> (Value, Value) {
    let parts = |whole: &Value| whole.parts().map(|part| part.clone().part_of(whole)).collect::<Vec<_>>();
    let (left, right) = (parts(a), parts(b));
    let inner = if super::Family::differs(a.kind(), b.kind()) {
        None
    } else if line_up(&[a.ty(), b.ty()]) {
        left.iter().zip(&right).find(|(a, b)| Common::of([*a, *b]).is_none())
    } else {
        clashing_pair(left.iter().chain(&right))
    };
    inner.map_or_else(|| (a.clone(), b.clone()), |(a, b)| innermost_clash(a, b))
}
