use crate::{Data, Value};

/// `None` if the value holds something unknown or an infinity. Marks are ignored.
pub(crate) fn json(value: &Value) -> Option<String> {
    let mut out = String::new();
    write(value, &mut out).map(|()| out)
}

fn write(value: &Value, out: &mut String) -> Option<()> {
    match value.data() {
        Data::Unknown(_) => return None,
        Data::Null(_) => out.push_str("null"),
        Data::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Data::Number(number) if number.is_infinite() => return None,
        Data::Number(number) => out.push_str(&number.to_string()),
        Data::String(_) | Data::Text(_) => json_string(value.as_str()?, out),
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
    Some(())
}

/// Terraform also escapes the characters that are unsafe in HTML and JavaScript.
pub(crate) fn json_string(text: &str, out: &mut String) {
    out.push('"');
    for c in text.chars() {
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
