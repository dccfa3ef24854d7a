//! Where a key is written, and how to write another there.

use tfeach_check::occurrences::{key_in_data, without_quotes, written_key};

use crate::prelude::*;

/// A string or a key, in code or in a data file.
pub(super) struct Literal {
    /// With its quotes, if it has any.
    pub span: Span,
    pub text: Str,
    /// What it is the index of.
    pub indexed: Option<Span>,
    /// It is the key of an object's item, or the header of a column.
    pub is_key: bool,
    is_bare: bool,
    format: Format,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Native,
    Csv,
    /// JSON, YAML and TOML, which all take JSON's strings.
    Data,
}

impl Literal {
    pub fn at(analysis: &Analysis, place: Span) -> Option<Literal> {
        let source = analysis.workspace().source(place.file).ok()?;
        if !source.has_body() {
            let decode = match source.path.extension()?.to_str()? {
                "csv" => decode::csv,
                "json" => decode::json,
                _ => decode::yaml,
            };
            return in_data(analysis, &decode(source.as_value()).ok()?.value, place);
        }
        let around = source.around(place);
        let (expr, outer) = around.expressions.split_last()?;
        let parent = outer.last();
        let indexed = parent.and_then(|it| it.as_index()).filter(|it| it.key.span == expr.span).map(|it| it.base.span);
        let is_key =
            parent.and_then(|it| it.as_object()).is_some_and(|items| items.iter().any(|it| it.key.span == expr.span));
        Some(Literal {
            indexed,
            is_key,
            ..Literal::new(&source, without_quotes(&source, expr.span), expr.as_string()?)
        })
    }

    fn new(source: &Source, inside: Span, text: &str) -> Literal {
        let is_bare = !source.text[..inside.start as usize].ends_with(['"', '\'']);
        let format = match source.is_native() {
            true => Format::Native,
            false if source.name().ends_with(".csv") => Format::Csv,
            false => Format::Data,
        };
        let span = if is_bare { inside } else { Span { start: inside.start - 1, end: inside.end + 1, ..inside } };
        Literal { span, text: text.into(), indexed: None, is_key: false, is_bare, format }
    }

    /// Without its quotes.
    pub fn inside(&self) -> Span {
        let quote = u32::from(!self.is_bare);
        Span { start: self.span.start + quote, end: self.span.end - quote, ..self.span }
    }

    pub fn replaced_by(&self, text: &str) -> Edit {
        // YAML would read `no` and `1.0` as something else.
        let is_word = text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '-'))
            && decode::yaml(&Value::string(text)).is_ok_and(|it| it.value.as_str().is_some_and(|it| it == text));
        let code = match self.format {
            Format::Native if self.is_bare => write::key(text),
            Format::Native => write::string(text),
            _ if is_word => return Edit::replace(self.inside(), text),
            Format::Csv if self.is_bare && !text.contains([',', '"', '\r', '\n']) => text.into(),
            Format::Csv => format!("\"{}\"", text.replace('"', "\"\"")),
            Format::Data => serde_json::Value::from(text).to_string(),
        };
        Edit::replace(self.span, code)
    }
}

/// The key or the string at a place, in what a file decodes to.
fn in_data(analysis: &Analysis, value: &Value, place: Span) -> Option<Literal> {
    let keys = value.as_fields().into_iter().flat_map(|it| it.keys()).filter_map(|key| key_of(analysis, value, key));
    let own = keys.chain(origin(analysis, value)).find(|it| it.span.contains(place));
    own.or_else(|| value.parts().find_map(|part| in_data(analysis, part, place)))
}

fn key_of(analysis: &Analysis, object: &Value, key: &str) -> Option<Literal> {
    let span = written_key(analysis, object, key)?;
    Some(Literal { is_key: true, ..Literal::new(&*analysis.workspace().source(span.file).ok()?, span, key) })
}

/// The literal that a string came from.
pub(super) fn origin(analysis: &Analysis, value: &Value) -> Option<Literal> {
    let (text, whole) = (value.as_str()?, value.origin());
    let source = analysis.workspace().source(whole.file).ok()?;
    if source.has_body() {
        return Literal::at(analysis, whole).filter(|literal| literal.text == *text);
    }
    // In a data file the origin starts at the key that the string stands under.
    let start = source.slice(whole).trim_end_matches(['"', '\'']).strip_suffix(text.as_str())?.len();
    let inside = key_in_data(&source, Span { start: whole.start + start as u32, ..whole }, text)?;
    Some(Literal::new(&source, inside, text))
}

/// The literal that gives a map or a set one of its keys.
pub(super) fn definition(analysis: &Analysis, collection: &Value, key: &str) -> Option<Literal> {
    let written = |value: &Value| origin(analysis, value).filter(|literal| literal.text == key);
    let Some(fields) = collection.as_fields() else { return collection.parts().find_map(written) };
    let entry = fields.get(key)?;
    key_of(analysis, collection, key).or_else(|| [entry].into_iter().chain(entry.parts()).find_map(written))
}
