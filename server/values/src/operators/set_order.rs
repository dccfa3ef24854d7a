//! The order of a set's elements, which decides instance order and what `tolist()` gives.

use std::cmp::Ordering;
use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::text::split_plain;
use crate::{Data, Kind, Notation, Value};

/// Known elements come first, then unknown ones, which never merge, then null.
pub(crate) fn in_set_order(items: Vec<Value>) -> Vec<Value> {
    let (mut known, mut absent): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.is_known() && !item.is_null());
    let all_are = |kind| known.iter().all(|item| item.kind() == kind);
    if all_are(Kind::String) {
        sort_and_merge(&mut known, |a, b| a.as_str().cmp(&b.as_str()));
    } else if all_are(Kind::Number) {
        // Terraform keeps both `-0` and `0`.
        let is_plus = |item: &Value| item.as_number().map(|number| !number.has_minus_sign());
        sort_and_merge(&mut known, |a, b| a.as_number().cmp(&b.as_number()).then(is_plus(a).cmp(&is_plus(b))));
    } else {
        known = by_spelling(known);
    }
    absent.sort_by_key(Value::is_null);
    absent.dedup_by(|a, b| a.is_null() && b.is_null());
    known.append(&mut absent);
    known
}

fn sort_and_merge(items: &mut Vec<Value>, compare: impl Fn(&Value, &Value) -> Ordering) {
    items.sort_by(&compare);
    items.dedup_by(|a, b| compare(a, b).is_eq());
}

/// Terraform sorts other elements by a text that it writes for each, in which numbers have ten digits.
fn by_spelling(items: Vec<Value>) -> Vec<Value> {
    let mut spelt: Vec<(String, Value)> = items.into_iter().map(|item| (spelling(&item, Some(10)), item)).collect();
    spelt.sort_by(|a, b| a.0.cmp(&b.0));
    let mut sorted = Vec::with_capacity(spelt.len());
    for alike in spelt.chunk_by(|a, b| a.0 == b.0) {
        let mut seen = FxHashSet::default();
        let is_new = |item: &&Value| alike.len() == 1 || !item.is_wholly_known() || seen.insert(fingerprint(item));
        sorted.extend(alike.iter().map(|entry| &entry.1).filter(is_new).cloned());
    }
    sorted
}

/// A text that two wholly known values of one type share only if they are equal.
pub(crate) fn fingerprint(value: &Value) -> String {
    spelling(value, None)
}

fn spelling(value: &Value, digits: Option<usize>) -> String {
    let mut text = String::with_capacity(value.weight() * Value::BYTES_PER_WEIGHT + 2);
    spell(value, digits, &mut text);
    text
}

fn spell(value: &Value, digits: Option<usize>, out: &mut String) {
    let [open, close] = match value.data() {
        Data::Unknown(_) => return out.push('?'),
        Data::Null(_) => return out.push('~'),
        Data::Bool(bool) => return out.push(if *bool { 'T' } else { 'F' }),
        Data::Number(number) => {
            let is_short = number.to_i64().is_some_and(|whole| whole.unsigned_abs() < 10_000_000_000);
            return out.push_str(&match digits {
                None if number.is_zero() => "0".to_owned(),
                Some(_) if !is_short => number.written(Notation::Compact, digits),
                _ => number.to_string(),
            });
        }
        Data::String(string) => return quote(string, out),
        Data::Text(text) => return quote(&text.string, out),
        Data::List(_) | Data::Set(_) => ['[', ']'],
        Data::Map(_) => ['{', '}'],
        Data::Tuple(_) | Data::Object(_) => ['<', '>'],
    };
    out.push(open);
    for (position, part) in value.parts().enumerate() {
        if let Data::Map(fields) = value.data() {
            quote(&fields[position].0, out);
            out.push(':');
        }
        spell(part, digits, out);
        out.push(';');
    }
    out.push(close);
}

fn quote(string: &str, out: &mut String) {
    const NAMED: &str = "\x07\x08\t\n\x0b\x0c\r\"\\";
    const NAMES: &[u8] = br#"abtnvfr"\"#;
    out.push('"');
    let (plain, rest) = split_plain(string, |_| false);
    out.push_str(plain);
    for character in rest.chars() {
        let is_invisible =
            matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}');
        let is_plain = !(character.is_control() || character.is_whitespace() && character != ' ' || is_invisible);
        // Writing to a string cannot fail.
        let _ = match character {
            _ if is_plain && character != '"' && character != '\\' => out.write_char(character),
            _ if let Some(position) = NAMED.find(character) => write!(out, "\\{}", char::from(NAMES[position])),
            _ if character.is_ascii() => write!(out, "\\x{:02x}", u32::from(character)),
            _ => write!(out, "\\u{:04x}", u32::from(character)),
        };
    }
    out.push('"');
}
