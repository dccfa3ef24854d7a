//! How an included file's settings join those of the file that includes it.

use std::sync::Arc;

use tfeach_syntax::Span;
use tfeach_values::{Cause, Fields, Kind, Reason, Record, Shape, Type, Unknown, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strategy {
    None,
    Shallow,
    Deep,
}

impl Strategy {
    pub fn named(name: &str) -> Option<Strategy> {
        match name {
            "no_merge" => Some(Strategy::None),
            "shallow" => Some(Strategy::Shallow),
            "deep" => Some(Strategy::Deep),
            _ => None,
        }
    }

    pub fn merge(self, setting: &str, parent: &Value, child: &Value) -> Value {
        match setting {
            "inputs" | "dependency" | "feature" if self == Strategy::Deep => deep(parent, child),
            "inputs" | "dependency" | "feature" | "generate" | "terraform" => shallow(parent, child),
            _ => child.clone(),
        }
    }
}

/// The entries that are known to be there. An unknown may have more.
pub(super) fn entries(value: &Value) -> Option<&Arc<Fields>> {
    value.as_fields().or_else(|| Some(&value.as_unknown()?.as_record()?.fields))
}

/// The same entries, and perhaps more.
pub(super) fn open(value: &Value) -> Value {
    let Some(fields) = value.as_fields() else { return value.clone() };
    partial(fields.clone(), Cause::new(Reason::Varies, "", Span::NONE)).at(value.origin())
}

fn partial(fields: Arc<Fields>, cause: Arc<Cause>) -> Value {
    Unknown::new(Type::Dynamic, cause).never_null().shaped(Shape::Record(Record::partial(fields))).into()
}

pub(super) fn shallow(parent: &Value, child: &Value) -> Value {
    joined(parent, child, &|_, child| child.clone())
}

/// Lists are joined, parent first, and the child wins where the kinds differ.
pub(super) fn deep(parent: &Value, child: &Value) -> Value {
    if child.is_null() || parent.is_null() || !child.kind().is_collection() && child.kind() != Kind::Any {
        return child.clone();
    }
    match (parent.as_items(), child.as_items()) {
        (Some(first), Some(second)) => Value::tuple([first, second].concat()).at(child.origin()),
        _ if child.kind() == Kind::Mapping && matches!(parent.kind(), Kind::Mapping | Kind::Any) => {
            joined(parent, child, &deep)
        }
        _ if parent.is_known() && child.is_known() => child.clone(),
        _ => Unknown::from_operands(Type::Dynamic, [parent, child]).into(),
    }
}

fn joined(parent: &Value, child: &Value, join: &dyn Fn(&Value, &Value) -> Value) -> Value {
    if child.is_null() {
        return parent.clone();
    }
    // What is unknown of the child may replace any entry of the parent.
    let inherited = entries(parent).filter(|_| child.is_known());
    let mut fields: Vec<_> = inherited.iter().flat_map(|it| it.iter().cloned()).collect();
    for (name, value) in entries(child).iter().flat_map(|it| it.iter()) {
        let earlier = tfeach_values::access::attribute(parent, name).ok();
        fields.push((name.clone(), earlier.map_or(value.clone(), |earlier| join(&earlier, value))));
    }
    let merged = match child.as_unknown().or(parent.as_unknown()) {
        Some(unknown) => partial(Fields::new(fields), unknown.cause.clone()),
        None => Value::object(fields),
    };
    merged.at(child.origin()).marked(parent.marks() | child.marks())
}
