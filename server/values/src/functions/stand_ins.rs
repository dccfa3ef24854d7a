//! What the collection functions share: checks of kind, and results that say what their elements are like.

use super::{Call, CallError};
use crate::convert::convert;
use crate::{Data, Kind, Marks, Type, Unknown, Value, shape};

/// The kinds of argument that a function takes, and how to say so.
#[derive(Clone, Copy)]
pub(super) struct Wanted(&'static [Kind], &'static str);

pub(super) const SEQUENCE: Wanted = Wanted(&[Kind::Sequence], "a list or tuple");
pub(super) const ITEMS: Wanted = Wanted(&[Kind::Sequence, Kind::Set], "a list, set or tuple");
pub(super) const MAPPING: Wanted = Wanted(&[Kind::Mapping], "a map or object");
pub(super) const STRING: Wanted = Wanted(&[Kind::String], "a string");
pub(super) const SIZED: Wanted =
    Wanted(&[Kind::Sequence, Kind::Set, Kind::Mapping, Kind::String], "a string or a collection");

impl Wanted {
    pub(super) fn admits(self, value: &Value) -> bool {
        let has_no_kind = value.kind() == Kind::Any || value.is_pending() && value.is_untyped();
        has_no_kind && !value.is_null() || self.0.contains(&value.kind())
    }

    pub(super) fn refusal(self, position: usize) -> CallError {
        CallError::wrong_kind(position, self.1)
    }
}

impl<'a> Call<'a> {
    /// The argument at this position, unless it is certainly of another kind.
    pub(super) fn require(&self, position: usize, wanted: Wanted) -> Result<&'a Value, CallError> {
        let arg = &self.args[position];
        if wanted.admits(arg) { Ok(arg) } else { Err(wanted.refusal(position)) }
    }

    /// The marks on the arguments themselves.
    pub(super) fn own_marks(&self) -> Marks {
        self.args.iter().map(Value::marks).collect()
    }

    /// An unknown collection whose elements are like those of `sources`.
    pub(super) fn drawn_from<'v>(&self, ty: Type, kind: Kind, sources: impl IntoIterator<Item = &'v Value>) -> Value {
        drawn_from(self.unknown(ty), kind, sources)
    }
}

pub(super) fn drawn_from<'v>(result: Unknown, kind: Kind, sources: impl IntoIterator<Item = &'v Value>) -> Value {
    let filled = sources.into_iter().filter(|source| !source.is_null() && source.known_length() != Some(0));
    holding(result, kind, || filled.map(shape::bare_element).collect())
}

/// Gives an unseen collection its kind, and a stand-in that is like each of `elements`.
pub(super) fn holding(result: Unknown, kind: Kind, elements: impl FnOnce() -> Vec<Value>) -> Value {
    if result.is_pending() {
        return result.into();
    }
    let wanted = result.ty.element().cloned().unwrap_or(Type::Dynamic);
    let converted: Vec<Value> = elements().iter().flat_map(|element| convert(element, &wanted)).collect();
    let element = shape::join(&converted, &result.cause).unwrap_or_else(|| result.related(wanted).into());
    result.of_elements(kind, element).into()
}

/// An unseen value that is like each of `choices`, or a pending one if `result` is.
pub(super) fn one_of(result: Unknown, choices: impl FnOnce() -> Vec<Value>) -> Value {
    let joined = (!result.is_pending()).then(|| shape::join(&choices(), &result.cause)).flatten();
    joined.map_or_else(|| result.clone().into(), |joined| shape::blurred(&joined, &result.cause))
}

/// A list of `like`'s type if it is a list, and otherwise a tuple.
pub(super) fn sequence_like(like: &Value, items: Vec<Value>) -> Value {
    if matches!(like.data(), Data::List(_)) { Value::list(like.ty(), items) } else { Value::tuple(items) }
}

pub(super) fn element_type(collection: &Value) -> Type {
    collection.ty().element().cloned().unwrap_or(Type::Dynamic)
}

/// Of the element types of a loose collection, only `string` cannot have been converted to another.
pub(super) fn certain_element_type(collection: &Value) -> Type {
    let ty = element_type(collection);
    if ty == Type::String || !collection.has_loose() { ty } else { Type::Dynamic }
}

/// A part on its way out of `whole`, whose secret marks go to the result as a whole.
pub(super) fn taken_from(part: &Value, whole: &Value) -> Value {
    part.clone().or_at(whole.origin()).marked(whole.marks() & Marks::LOOSE)
}
