//! Values and types as text for people: messages, hovers and the console. Secrets never show, and
//! control characters are escaped.

mod form;
mod layout;

use form::Item;

use crate::{Marks, Type, Value, encode};

/// About how many characters a value or type may take on one line.
const LINE_WIDTH: usize = 60;

/// The value as `terraform show -json` writes an output. `None` if any part is unknown, secret or infinite.
pub fn json(value: &Value) -> Option<String> {
    if value.all_marks().intersects(Marks::SECRET) { None } else { encode::json(value).ok().map(escape_controls) }
}

/// The type as `terraform show -json` writes that of an output.
pub fn type_json(ty: &Type) -> String {
    escape_controls(encode::json(&describe(ty)).unwrap_or_default())
}

/// One line of HCL of about 60 characters. `…` stands for what is left out.
pub fn brief(value: &Value) -> String {
    layout::line(Item::Value(value), LINE_WIDTH).text
}

/// The whole value as one line of HCL.
pub fn one_line(value: &Value) -> String {
    layout::line(Item::Value(value), usize::MAX).text
}

/// HCL laid out as `terraform fmt` would. `budget` is the most **lines** to take; with one, long strings are cut too.
pub fn pretty(value: &Value, budget: Option<usize>) -> String {
    layout::block(Item::Value(value), budget)
}

/// The whole type in the syntax of a constraint. `budget` is the most **lines** to take.
pub fn constraint(ty: &Type, budget: Option<usize>) -> String {
    layout::block(Item::Type(ty), budget)
}

/// An HCL string literal, as Terraform prints the key in an instance's address.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            '$' | '%' if chars.peek() == Some(&'{') => out.extend([c, c]),
            _ if is_printable(c) => out.push(c),
            '\0'..='\u{ffff}' => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => out.push_str(&format!("\\U{:08x}", u32::from(c))),
        }
    }
    out.push('"');
    out
}

/// Whether this is a letter, mark, number, punctuation, symbol or plain space.
fn is_printable(c: char) -> bool {
    // The standard library draws the same line, except that it escapes a combining mark that comes first.
    matches!(c, ' '..='~') || String::from_iter([' ', c]).escape_debug().count() == 2
}

/// One line of a user's text, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    let is_active = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown
}

/// JSON lets DEL and the C1 controls through, and a terminal would act on them.
pub fn escape_controls(json: String) -> String {
    if !json.contains(char::is_control) {
        return json;
    }
    json.chars().map(|c| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

fn describe(ty: &Type) -> Value {
    let inside = match ty {
        Type::Dynamic => return Value::string("dynamic"),
        Type::Bool | Type::Number | Type::String => return Value::string(ty.keyword()),
        Type::List(element) | Type::Set(element) | Type::Map(element) => describe(element),
        Type::Tuple(elements) => Value::tuple(elements.iter().map(describe).collect()),
        Type::Object(object) => {
            Value::object(object.attributes().iter().map(|it| (it.name.clone(), describe(&it.ty))).collect())
        }
    };
    Value::tuple(vec![Value::string(ty.keyword()), inside])
}
