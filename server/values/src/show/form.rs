//! The words and brackets of a value or type, one level at a time, so that what is cut costs nothing.

use super::{LINE_WIDTH, layout, quoted};
use crate::{AttributeType, Data, Marks, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Value(&'a Value),
    Type(&'a Type),
    Attribute(&'a AttributeType),
}

pub(super) enum Form<'a> {
    Word(String),
    String(&'a str),
    Group(Group<'a>),
}

pub(super) struct Group<'a> {
    pub open: String,
    pub close: String,
    /// In braces, each has a key.
    pub members: Box<dyn ExactSizeIterator<Item = (Option<&'a str>, Item<'a>)> + 'a>,
}

impl<'a> Item<'a> {
    /// With `abridged`, the default of an optional attribute may be cut.
    pub fn form(self, abridged: bool) -> Form<'a> {
        match self {
            Item::Value(value) => value_form(value),
            Item::Type(ty) => type_form(ty),
            Item::Attribute(AttributeType { ty, optional: false, .. }) => type_form(ty),
            Item::Attribute(AttributeType { ty, default: None, .. }) => type_form(ty).inside("optional", ""),
            Item::Attribute(AttributeType { ty, default: Some(default), .. }) => {
                let room = if abridged { LINE_WIDTH } else { usize::MAX };
                let default = layout::line(Item::Value(&as_literal(default)), room).text;
                type_form(ty).inside("optional", &format!(", {default}"))
            }
        }
    }

    /// Whether this reads well on one line if it fits: any type, and a list of single words.
    pub fn suits_one_line(self) -> bool {
        let is_single = |part: &Value| part.depth() == 0 || part.marks().intersects(Marks::SECRET);
        match self {
            Item::Value(value) => value.as_items().is_some_and(|items| items.iter().take(LINE_WIDTH).all(is_single)),
            Item::Type(_) | Item::Attribute(_) => true,
        }
    }
}

impl<'a> Form<'a> {
    fn sequence(items: impl ExactSizeIterator<Item = Item<'a>> + 'a) -> Form<'a> {
        Form::Group(Group { open: "[".into(), close: "]".into(), members: Box::new(items.map(|item| (None, item))) })
    }

    fn mapping(entries: impl ExactSizeIterator<Item = (&'a str, Item<'a>)> + 'a) -> Form<'a> {
        let members = Box::new(entries.map(|(key, item)| (Some(key), item)));
        Form::Group(Group { open: "{".into(), close: "}".into(), members })
    }

    /// As the first argument of a call.
    fn inside(self, function: &str, more: &str) -> Form<'a> {
        match self {
            Form::Word(word) => Form::Word(format!("{function}({word}{more})")),
            Form::String(text) => Form::Word(quoted(text)).inside(function, more),
            Form::Group(Group { open, close, members }) => {
                Form::Group(Group { open: format!("{function}({open}"), close: format!("{close}{more})"), members })
            }
        }
    }
}

fn value_form(value: &Value) -> Form<'_> {
    let word = match value.data() {
        _ if value.marks().contains(Marks::SENSITIVE) => "(sensitive value)",
        _ if value.marks().contains(Marks::EPHEMERAL) => "(ephemeral value)",
        _ if value.marks().contains(Marks::MASKED) => "(sensitive value)",
        Data::Unknown(unknown) if unknown.is_pending() => "(known after apply)",
        Data::Unknown(_) => "(unseen)",
        Data::Null(_) => "null",
        Data::Bool(value) => return Form::Word(value.to_string()),
        Data::Number(number) => return Form::Word(number.to_string()),
        Data::String(string) => return Form::String(string),
        Data::Text(text) => return Form::String(&text.string),
        Data::List(items) | Data::Tuple(items) => return Form::sequence(items.iter().map(Item::Value)),
        Data::Set(items) => return Form::sequence(items.iter().map(Item::Value)).inside("toset", ""),
        Data::Map(fields) | Data::Object(fields) => {
            return Form::mapping(fields.iter().map(|(key, value)| (key.as_str(), Item::Value(value))));
        }
    };
    Form::Word(word.into())
}

fn type_form(ty: &Type) -> Form<'_> {
    let inner = match ty {
        Type::Dynamic | Type::Bool | Type::Number | Type::String => return Form::Word(ty.keyword().into()),
        Type::List(element) | Type::Set(element) | Type::Map(element) => type_form(element),
        Type::Tuple(elements) => Form::sequence(elements.iter().map(Item::Type)),
        Type::Object(object) => {
            Form::mapping(object.attributes().iter().map(|it| (it.name.as_str(), Item::Attribute(it))))
        }
    };
    inner.inside(ty.keyword(), "")
}

/// A constraint may call no function, so the sets in a default are written as tuples.
fn as_literal(value: &Value) -> Value {
    match value.data() {
        Data::Set(items) => Value::tuple(items.iter().map(as_literal).collect()).marked(value.marks()),
        _ => value.map_parts(as_literal),
    }
}
