//! Results in the form that `record.py` gives to what `terraform console` prints.

use tfeach_values::{Data, Marks, Type, Value};

use crate::console::Evaluated;

/// `VALUE : TYPE`, or `error`. A pending value is `?`, an unseen one `unseen`, and a loose one starts with `~`.
pub fn describe(result: &Evaluated) -> String {
    result.as_ref().map_or_else(|_| "error".to_owned(), |it| format!("{} : {}", value(it), ty(&it.ty())))
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn value(it: &Value) -> String {
    let text = match it.data() {
        Data::Unknown(unknown) => if unknown.is_pending() { "?" } else { "unseen" }.to_owned(),
        _ if it.marks().contains(Marks::SENSITIVE) => "sensitive".to_owned(),
        Data::Null(_) => "null".to_owned(),
        Data::Bool(bool) => bool.to_string(),
        Data::Number(number) => number.to_string(),
        Data::String(_) | Data::Text(_) => format!("{:?}", it.as_str().expect("a string").as_str()),
        Data::List(items) | Data::Set(items) | Data::Tuple(items) => format!("[{}]", joined(items.iter().map(value))),
        Data::Map(fields) | Data::Object(fields) => {
            format!(
                "{{{}}}",
                joined(fields.iter().map(|(name, part)| format!("{:?} = {}", name.as_str(), value(part))))
            )
        }
    };
    if it.is_loose() { format!("~{text}") } else { text }
}

fn ty(it: &Type) -> String {
    match (it, it.element()) {
        (Type::Tuple(elements), _) => format!("[{}]", joined(elements.iter().map(ty))),
        (Type::Object(object), _) => {
            format!("{{{}}}", joined(object.attributes().iter().map(|it| format!("{} = {}", it.name, ty(&it.ty)))))
        }
        (_, Some(element)) => format!("{}({})", it.keyword(), ty(element)),
        _ => it.keyword().to_owned(),
    }
}
