use super::{Unwritable, check_length};
use crate::text::split_plain;
use crate::{Data, Value};

/// Marks are ignored.
pub(crate) fn json(value: &Value) -> Result<String, Unwritable> {
    let mut out = String::with_capacity(value.weight() * Value::BYTES_PER_WEIGHT);
    write(value, &mut out).map(|()| out)
}

fn write(value: &Value, out: &mut String) -> Result<(), Unwritable> {
    match value.data() {
        Data::Unknown(_) => return Err(Unwritable::Unknown),
        Data::Null(_) => out.push_str("null"),
        Data::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Data::Number(number) if number.is_infinite() => return Err(Unwritable::Infinite),
        Data::Number(number) => out.push_str(&number.to_string()),
        Data::String(string) => json_string(string, out),
        Data::Text(text) => json_string(&text.string, out),
        Data::List(items) | Data::Set(items) | Data::Tuple(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.extend((position > 0).then_some(','));
                write(item, out)?;
            }
            out.push(']');
        }
        Data::Map(fields) | Data::Object(fields) => {
            out.push('{');
            for (position, (key, value)) in fields.iter().enumerate() {
                out.extend((position > 0).then_some(','));
                json_string(key, out);
                out.push(':');
                write(value, out)?;
            }
            out.push('}');
        }
    }
    check_length(out)
}

/// Terraform also escapes the characters that are unsafe in HTML and JavaScript.
pub(crate) fn json_string(text: &str, out: &mut String) {
    out.push('"');
    let (plain, rest) = split_plain(text, |byte| matches!(byte, b'<' | b'>' | b'&'));
    out.push_str(plain);
    for c in rest.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => out.push(c),
        }
    }
    out.push('"');
}
