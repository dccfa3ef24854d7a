//! The values that `tfeach.toml` holds: `vars` and `[stubs]`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfeach_syntax::{Span, Str, nfc};
use tfeach_values::{Field, Marks, Number, Type, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Settings;

/// One of an environment's `vars`.
#[derive(Debug)]
pub struct Inline {
    pub name: Str,
    pub span: Span,
    pub value: Value,
}

/// Any edit to the settings makes all results stale, so the place is enough.
impl PartialEq for Inline {
    fn eq(&self, other: &Inline) -> bool {
        self.span == other.span
    }
}

impl Eq for Inline {}

impl Settings {
    pub(super) fn vars_of(&self, tree: &DeTable, environment: &str) -> Vec<Arc<Inline>> {
        let table = ["environments", environment, "vars"]
            .into_iter()
            .try_fold(tree, |table, key| table.get(key)?.get_ref().as_table());
        let inline = |(name, value): Field| Arc::new(Inline { name, span: value.origin(), value });
        table.map(|it| self.fields(it)).unwrap_or_default().into_iter().map(inline).collect()
    }

    pub(super) fn add_stubs(&mut self, tree: &DeTable) {
        let mut stubs: FxHashMap<Str, Vec<Field>> = FxHashMap::default();
        let mut waiting = Vec::from_iter(tree.get("stubs").map(|it| (Vec::<&str>::new(), it)));
        while let Some((path, value)) = waiting.pop() {
            let length = if path.first() == Some(&"module") { 2 } else { 3 };
            let is_address = matches!(path.first(), None | Some(&("data" | "module")));
            match value.get_ref().as_table() {
                _ if is_address && path.len() > length => {
                    let nest = |inner: Value, name: &&str| Value::object(vec![((*name).into(), inner)]);
                    let field =
                        (path[length].into(), path[length + 1..].iter().rev().fold(loose(self.value(value)), nest));
                    stubs.entry(path[..length].join(".").into()).or_default().push(field);
                }
                // A key may be quoted whole, with its dots.
                Some(table) if is_address => waiting.extend(
                    table
                        .iter()
                        .map(|(key, value)| (path.iter().copied().chain(key.get_ref().split('.')).collect(), value)),
                ),
                _ => self.note(value.span(), "a stub sets `data.TYPE.NAME.ATTRIBUTE` or `module.NAME.OUTPUT`".into()),
            }
        }
        self.stubs = stubs.into_iter().map(|(address, fields)| (address, merged(fields))).collect();
    }

    fn fields(&self, table: &DeTable) -> Vec<Field> {
        table.iter().map(|(key, value)| (nfc(key.get_ref()).as_ref().into(), self.value(value))).collect()
    }

    fn value(&self, written: &Spanned<DeValue>) -> Value {
        let number =
            |text: &str| Number::parse(text.trim_start_matches('+')).map_or(Value::null(Type::Number), Value::number);
        let value = match written.get_ref() {
            DeValue::String(text) => Value::string(nfc(text).as_ref()),
            DeValue::Integer(it) => {
                number(&i128::from_str_radix(it.as_str(), it.radix()).unwrap_or_default().to_string())
            }
            DeValue::Float(it) => number(it.as_str()),
            DeValue::Boolean(it) => Value::bool(*it),
            DeValue::Datetime(it) => Value::string(it.to_string()),
            DeValue::Array(items) => Value::tuple(items.iter().map(|item| self.value(item)).collect()),
            DeValue::Table(table) => Value::object(self.fields(table)),
        };
        value.at(self.span(written.span()))
    }
}

/// TOML has no sets, so an array may stand for one.
fn loose(value: Value) -> Value {
    let marks = if value.as_items().is_some() { Marks::LOOSE } else { Marks::empty() };
    value.map_parts(|part| loose(part.clone())).marked(marks)
}

/// Two quoted keys may each set a part of one attribute.
fn merged(mut fields: Vec<Field>) -> Value {
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let join = |same: &[Field]| match same {
        [only] => only.clone(),
        _ => (
            same[0].0.clone(),
            merged(same.iter().filter_map(|it| it.1.as_fields()).flat_map(|it| it.to_vec()).collect()),
        ),
    };
    Value::object(fields.chunk_by(|a, b| a.0 == b.0).map(join).collect())
}
