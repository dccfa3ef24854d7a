use std::sync::{Arc, OnceLock};

use once_cell::race::OnceBox;
use tfeach_syntax::{Span, Str, find_named};

use crate::extent::Extent;
use crate::{AttributeType, Cause, Kind, Marks, Number, Shape, Text, Trace, Type, Unknown};

/// A value that is known, pending or unseen at each depth. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct Value {
    data: Data,
    origin: Span,
    marks: Marks,
}

#[derive(Clone, Debug)]
pub enum Data {
    Null(Type),
    Bool(bool),
    Number(Number),
    /// In NFC.
    String(Str),
    /// Also a string. Use [`Value::as_str`] to read either.
    Text(Arc<Text>),
    List(Arc<Items>),
    /// Without repeats, in Terraform's order. While it holds anything unknown, its length is too.
    Set(Arc<Items>),
    Tuple(Arc<Items>),
    Map(Arc<Fields>),
    Object(Arc<Fields>),
    Unknown(Arc<Unknown>),
}

#[derive(Debug)]
pub struct Items {
    items: Vec<Value>,
    summary: Summary,
    extent: Extent,
    ty: OnceLock<Type>,
    pub(crate) trace: OnceBox<Trace>,
}

/// Entries sorted by key.
#[derive(Debug)]
pub struct Fields {
    fields: Vec<Field>,
    summary: Summary,
    extent: Extent,
    ty: OnceLock<Type>,
    pub(crate) trace: OnceBox<Trace>,
    /// One policy or manifest is often encoded in every instance and environment.
    pub(crate) json: OnceBox<Str>,
    /// One table of settings is often read in hundreds of places, with a key that is not known.
    pub(crate) stand_in: OnceBox<Value>,
}

pub type Field = (Str, Value);

/// What a container holds at any depth, so that asking costs nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    marks: Marks,
    pending: bool,
    unseen: bool,
    /// Whether the type has `Dynamic` in it.
    dynamic: bool,
    depth: u16,
    weight: u32,
}

impl Summary {
    fn of<'a>(values: impl Iterator<Item = &'a Value>) -> Summary {
        values.map(Value::summary).fold(Summary { weight: 1, depth: 1, ..Summary::default() }, |sum, next| Summary {
            marks: sum.marks | next.marks,
            pending: sum.pending | next.pending,
            unseen: sum.unseen | next.unseen,
            dynamic: sum.dynamic | next.dynamic,
            depth: sum.depth.max(next.depth.saturating_add(1)),
            weight: sum.weight.saturating_add(next.weight),
        })
    }

    /// A type that is given outright has the last word, as an empty collection has no part to show it.
    fn typed(self, ty: &OnceLock<Type>) -> Summary {
        Summary { dynamic: ty.get().map_or(self.dynamic, Type::has_dynamic), ..self }
    }
}

impl Items {
    fn new(items: Vec<Value>, ty: OnceLock<Type>) -> Arc<Items> {
        let extent = Extent::around(items.iter().map(Value::extent));
        Arc::new(Items { summary: Summary::of(items.iter()).typed(&ty), extent, items, ty, trace: OnceBox::new() })
    }

    pub(crate) fn extent(&self) -> Extent {
        self.extent
    }
}

impl std::ops::Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl Fields {
    /// The entries may come in any order. Of those with the same key, the last wins.
    pub fn new(fields: Vec<Field>) -> Arc<Fields> {
        Fields::typed(fields, OnceLock::new())
    }

    fn typed(mut fields: Vec<Field>, ty: OnceLock<Type>) -> Arc<Fields> {
        if !fields.is_sorted_by(|a, b| a.0 < b.0) {
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            fields.dedup_by(|later, kept| {
                let repeated = later.0 == kept.0;
                if repeated {
                    std::mem::swap(later, kept);
                }
                repeated
            });
        }
        let values = fields.iter().map(|field| &field.1);
        let (summary, extent) = (Summary::of(values.clone()).typed(&ty), Extent::around(values.map(Value::extent)));
        let (trace, json, stand_in) = Default::default();
        Arc::new(Fields { summary, extent, fields, ty, trace, json, stand_in })
    }

    pub(crate) fn extent(&self) -> Extent {
        self.extent
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        find_named(&self.fields, |field| &field.0, key).map(|field| &field.1)
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Str> + Clone {
        self.fields.iter().map(|field| &field.0)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.fields.iter().map(|field| &field.1)
    }
}

impl std::ops::Deref for Fields {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.fields
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Value {
        Value { data, origin: Span::NONE, marks: Marks::empty() }
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Value {
        let unknown = if unknown.shape.is_worth_keeping() { unknown } else { unknown.shaped(Shape::None) };
        Data::Unknown(Arc::new(unknown)).into()
    }
}

/// Construction.
impl Value {
    pub fn null(ty: Type) -> Value {
        Data::Null(ty).into()
    }

    pub fn bool(value: bool) -> Value {
        Data::Bool(value).into()
    }

    pub fn number(number: impl Into<Number>) -> Value {
        Data::Number(number.into()).into()
    }

    /// The text must be in NFC already.
    pub fn string(text: impl Into<Str>) -> Value {
        Data::String(text.into()).into()
    }

    pub fn text(text: Text) -> Value {
        Data::Text(Arc::new(text)).into()
    }

    pub fn tuple(items: Vec<Value>) -> Value {
        Data::Tuple(Items::new(items, OnceLock::new())).into()
    }

    /// `ty` is the list's own type, and the items have its element type.
    pub fn list(ty: Type, items: Vec<Value>) -> Value {
        Data::List(Items::new(items, ty.into())).into()
    }

    /// `ty` is the set's own type, and the items have its element type. Their marks move to the set.
    pub fn set(ty: Type, items: Vec<Value>) -> Value {
        let marks = Summary::of(items.iter()).marks;
        let items = if marks.is_empty() { items } else { items.iter().map(|item| item.unmarked(marks)).collect() };
        Value::from(Data::Set(Items::new(crate::operators::in_set_order(items), ty.into()))).marked(marks)
    }

    /// See [`Fields::new`].
    pub fn object(fields: Vec<Field>) -> Value {
        Data::Object(Fields::new(fields)).into()
    }

    /// An object whose type is at hand, which saves working it out later.
    pub fn object_of(ty: Type, fields: Vec<Field>) -> Value {
        Data::Object(Fields::typed(fields, ty.into())).into()
    }

    /// `ty` is the map's own type, and the values have its element type.
    pub fn map(ty: Type, fields: Vec<Field>) -> Value {
        Data::Map(Fields::typed(fields, ty.into())).into()
    }

    pub fn unknown(ty: Type, cause: Arc<Cause>) -> Value {
        Unknown::new(ty, cause).into()
    }

    pub fn at(self, origin: Span) -> Value {
        Value { origin, ..self }
    }

    /// Sets the origin unless there is one.
    pub fn or_at(self, origin: Span) -> Value {
        if self.origin.is_in_file() { self } else { self.at(origin) }
    }

    pub fn marked(self, marks: Marks) -> Value {
        Value { marks: self.marks | marks, ..self }
    }

    /// Removes `marks` from the value itself, and leaves them on its parts.
    pub fn without_own(self, marks: Marks) -> Value {
        Value { marks: self.marks - marks, ..self }
    }

    /// Removes `marks` at every depth.
    pub fn unmarked(&self, marks: Marks) -> Value {
        let bare = self.clone().without_own(marks);
        if bare.all_marks().intersects(marks) { bare.map_parts(|part| part.unmarked(marks)) } else { bare }
    }

    /// The same container with each part changed in a way that keeps its type and its place in a set.
    pub fn map_parts(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        let data = match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => {
                let items = Items::new(items.iter().map(change).collect(), items.ty.clone());
                match self.data {
                    Data::List(_) => Data::List(items),
                    Data::Set(_) => Data::Set(items),
                    _ => Data::Tuple(items),
                }
            }
            Data::Map(fields) | Data::Object(fields) => {
                let changed = fields.iter().map(|(key, value)| (key.clone(), change(value))).collect();
                let fields = Fields::typed(changed, fields.ty.clone());
                if matches!(self.data, Data::Map(_)) { Data::Map(fields) } else { Data::Object(fields) }
            }
            other => other.clone(),
        };
        Value { data, ..*self }
    }

    /// Gives a part taken out of `whole` its marks, and its origin if the part has none.
    pub fn part_of(self, whole: &Value) -> Value {
        self.marked(whole.marks).or_at(whole.origin)
    }
}

/// Inspection.
impl Value {
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// Where the value was written.
    pub fn origin(&self) -> Span {
        self.origin
    }

    /// The marks on the value itself.
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// The marks on the value and on any part of it.
    pub fn all_marks(&self) -> Marks {
        self.summary().marks
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) | Data::Text(_) => Type::String,
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => {
                items.ty.get_or_init(|| Type::tuple(items.iter().map(Value::ty).collect())).clone()
            }
            Data::Map(fields) | Data::Object(fields) => {
                let attribute = |(name, value): &Field| AttributeType {
                    origin: value.origin,
                    ..AttributeType::required(name.clone(), value.ty())
                };
                fields.ty.get_or_init(|| Type::object(fields.iter().map(attribute).collect())).clone()
            }
            Data::Unknown(unknown) => unknown.ty.clone(),
        }
    }

    pub fn kind(&self) -> Kind {
        match &self.data {
            Data::Null(ty) => ty.kind(),
            Data::Bool(_) => Kind::Bool,
            Data::Number(_) => Kind::Number,
            Data::String(_) | Data::Text(_) => Kind::String,
            Data::List(_) | Data::Tuple(_) => Kind::Sequence,
            Data::Set(_) => Kind::Set,
            Data::Map(_) | Data::Object(_) => Kind::Mapping,
            Data::Unknown(unknown) => unknown.kind(),
        }
    }

    #[inline(always)]
    fn summary(&self) -> Summary {
        let leaf = Summary { weight: 1, ..Summary::default() };
        let text = |length: usize| Summary { weight: 1 + (length / Value::BYTES_PER_WEIGHT) as u32, ..leaf };
        let inner = match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => items.summary,
            Data::Map(fields) | Data::Object(fields) => fields.summary,
            Data::Unknown(unknown) => {
                let pending = unknown.is_pending();
                Summary { pending, unseen: !pending, dynamic: unknown.ty.has_dynamic(), ..leaf }
            }
            Data::String(string) => text(string.len()),
            Data::Text(it) => text(it.string.len()),
            Data::Number(number) => Summary { weight: 1 + number.excess_bits() as u32, ..leaf },
            Data::Null(ty) => Summary { dynamic: ty.has_dynamic(), ..leaf },
            Data::Bool(_) => leaf,
        };
        Summary { marks: inner.marks | self.marks, ..inner }
    }

    /// How large the value would be if written out: one for each part, and more for long strings and numbers.
    pub fn weight(&self) -> usize {
        self.summary().weight as usize
    }

    /// How many containers deep the value is.
    pub fn depth(&self) -> usize {
        self.summary().depth.into()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether the value is certainly not null.
    pub fn is_not_null(&self) -> bool {
        self.as_unknown().map_or(!self.is_null(), |unknown| unknown.not_null)
    }

    /// Whether the value itself is known. Its parts need not be.
    pub fn is_known(&self) -> bool {
        self.as_unknown().is_none()
    }

    pub fn is_wholly_known(&self) -> bool {
        let summary = self.summary();
        !summary.pending && !summary.unseen
    }

    pub fn is_pending(&self) -> bool {
        self.as_unknown().is_some_and(Unknown::is_pending)
    }

    pub fn is_unseen(&self) -> bool {
        self.as_unknown().is_some_and(|unknown| !unknown.is_pending())
    }

    /// Whether this is a whole instance of a resource whose schema is known.
    pub fn has_schema(&self) -> bool {
        self.as_unknown().and_then(Unknown::as_record).is_some_and(|record| record.schema.is_some())
    }

    pub fn has_pending(&self) -> bool {
        self.summary().pending
    }

    pub fn has_unseen(&self) -> bool {
        self.summary().unseen
    }

    /// Whether Terraform's type for this value is certainly [`Value::ty`].
    pub fn has_exact_type(&self) -> bool {
        let summary = self.summary();
        !(summary.marks.contains(Marks::LOOSE) || summary.unseen && summary.dynamic)
    }

    /// The same as asking [`Value::ty`], without making the type of a large tuple or object.
    pub fn has_dynamic_type(&self) -> bool {
        self.summary().dynamic
    }

    /// The first unseen part, or failing that the first pending one.
    pub fn first_unknown(&self) -> Option<&Unknown> {
        match self.summary() {
            Summary { unseen: true, .. } => self.find_unknown(Value::has_unseen),
            Summary { pending: true, .. } => self.first_pending(),
            _ => None,
        }
    }

    pub fn first_pending(&self) -> Option<&Unknown> {
        self.find_unknown(Value::has_pending).filter(|unknown| unknown.is_pending())
    }

    fn find_unknown(&self, holds: fn(&Value) -> bool) -> Option<&Unknown> {
        self.as_unknown().or_else(|| self.parts().find(|part| holds(part))?.find_unknown(holds))
    }

    /// The items or values directly inside, without this value's marks.
    pub fn parts(&self) -> impl Iterator<Item = &Value> + Clone {
        let fields = self.as_fields().map_or(&[][..], |fields| fields);
        self.as_items().unwrap_or_default().iter().chain(fields.iter().map(|field| &field.1))
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.data {
            Data::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        match &self.data {
            Data::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&Str> {
        match &self.data {
            Data::String(string) => Some(string),
            Data::Text(text) => Some(&text.string),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&Arc<Text>> {
        match &self.data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list, set or tuple.
    pub fn as_items(&self) -> Option<&[Value]> {
        match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of a map or object.
    pub fn as_fields(&self) -> Option<&Arc<Fields>> {
        match &self.data {
            Data::Map(fields) | Data::Object(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        match &self.data {
            Data::Unknown(unknown) => Some(unknown),
            _ => None,
        }
    }
}
