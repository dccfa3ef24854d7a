//! YAML, JSON and CSV, read as Terraform reads them. Values that come from a file remember their place in it.

mod csv;
mod json;
mod yaml;
mod yaml_scalar;

use std::ops::Range;
use std::sync::OnceLock;

use tfeach_syntax::{Span, Str};

pub use crate::functions::{DecodeError, DecodeErrorKind};
use crate::{Cause, Marks, Number, NumberError, Reason, Text, Type, Unknown, Value, operators};

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Debug)]
pub struct Decoded {
    /// Unseen where tfeach cannot tell what Terraform makes of the text.
    pub value: Value,
    /// Empty for a secret text, since notes quote it.
    pub notes: Vec<Note>,
}

/// Something that decodes without complaint, and probably not as its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// The later entry replaces the earlier with another value. The spans are those of the keys.
    RepeatedKey { key: Str, earlier: Span, later: Span },
    /// YAML reads the key as a bool, number or date, which Terraform writes differently: `no` becomes `false`.
    ChangedKey { written: Str, key: Str, span: Span },
    /// The `<<` at `merge` replaces what the mapping gave the key at `own` with another value.
    MergeOverwrites { key: Str, own: Span, merge: Span },
    /// A byte order mark became part of the first column's name. `column` is the name without it.
    ByteOrderMark { column: Str, span: Span },
}

pub const MERGES_LIST: &str = "`<<` takes one mapping; to merge several, give each its own `<<`";

pub fn yaml(text: &Value) -> Result<Decoded, DecodeError> {
    decode(text, |cache| &cache.yaml, yaml::read)
}

pub fn json(text: &Value) -> Result<Decoded, DecodeError> {
    decode(text, |cache| &cache.json, json::read)
}

pub fn csv(text: &Value) -> Result<Decoded, DecodeError> {
    decode(text, |cache| &cache.csv, csv::read)
}

type Slot = OnceLock<Box<Result<Decoded, DecodeError>>>;

/// What a text decodes to. One file is decoded in every scenario, and often in every instance.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    yaml: Slot,
    json: Slot,
    csv: Slot,
}

type Reader = fn(&mut Document) -> Result<Value, Stop>;

fn decode(value: &Value, slot: fn(&Cache) -> &Slot, read: Reader) -> Result<Decoded, DecodeError> {
    let mut decoded = match (value.as_text(), value.as_str()) {
        (Some(text), _) => {
            let outcome = slot(text.decoded()).get_or_init(|| Box::new(run(&text.string, Some(text), read)));
            (**outcome).clone()?
        }
        (None, Some(string)) => run(string, None, read)?,
        (None, None) => Decoded { value: Unknown::from_operands(Type::Dynamic, [value]).into(), notes: Vec::new() },
    };
    if value.marks().intersects(Marks::SECRET) {
        decoded.notes.clear();
    }
    Ok(Decoded { value: decoded.value.part_of(value), ..decoded })
}

fn run(string: &str, text: Option<&Text>, read: Reader) -> Result<Decoded, DecodeError> {
    let mut document = Document { string, text, notes: Vec::new() };
    match read(&mut document) {
        Ok(value) => Ok(Decoded { value, notes: document.notes }),
        Err(Stop::Invalid(error)) => Err(error),
        Err(Stop::InDoubt { function, offset }) => {
            let cause = Cause::new(Reason::Function, function, document.span(offset..offset));
            Ok(Decoded { value: Value::unknown(Type::Dynamic, cause), notes: Vec::new() })
        }
    }
}

/// Why a reader gave no value.
enum Stop {
    Invalid(DecodeError),
    /// Our parser and Terraform's are known to differ on what stands here.
    InDoubt {
        function: &'static str,
        offset: usize,
    },
}

impl Stop {
    fn new(kind: DecodeErrorKind, offset: usize, message: impl Into<String>) -> Stop {
        Stop::Invalid(DecodeError { offset, kind, message: message.into() })
    }

    fn syntax(offset: usize, message: impl Into<String>) -> Stop {
        Stop::new(DecodeErrorKind::Syntax, offset, message)
    }

    fn too_large(offset: usize) -> Stop {
        Stop::new(DecodeErrorKind::Limit, offset, "the data is too large or too deeply nested to evaluate")
    }
}

/// The text being read, and the notes taken so far.
struct Document<'a> {
    string: &'a str,
    text: Option<&'a Text>,
    notes: Vec<Note>,
}

/// An entry of a mapping, before repeats are settled.
struct Entry {
    key: Str,
    value: Value,
    /// The key, or the `<<` that brought the entry in.
    written: Range<usize>,
    merged: bool,
}

impl Document<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        self.text.map_or(Span::NONE, |text| text.source_of(range.start, range.end))
    }

    /// Sorts the entries of a mapping, and notes those that replace another.
    fn sort(&mut self, entries: &mut [Entry]) {
        entries.sort_by(|a, b| a.key.cmp(&b.key));
        for rivals in entries.chunk_by(|a, b| a.key == b.key).filter(|rivals| rivals.len() > 1) {
            self.note_rivals(rivals);
        }
    }

    fn note_rivals(&mut self, rivals: &[Entry]) {
        let own: Vec<&Entry> = rivals.iter().filter(|entry| !entry.merged).collect();
        for pair in own.windows(2).filter(|pair| !operators::identical(&pair[0].value, &pair[1].value)) {
            let (earlier, later) = (self.span(pair[0].written.clone()), self.span(pair[1].written.clone()));
            self.notes.push(Note::RepeatedKey { key: pair[0].key.clone(), earlier, later });
        }
        if let (Some(loser), Some(winner)) = (own.last(), rivals.last())
            && winner.merged
            && !operators::identical(&loser.value, &winner.value)
        {
            let (own, merge) = (self.span(loser.written.clone()), self.span(winner.written.clone()));
            self.notes.push(Note::MergeOverwrites { key: loser.key.clone(), own, merge });
        }
    }
}

/// Of the entries with one key, the last wins.
fn object(entries: impl Iterator<Item = Entry>) -> Value {
    Value::object(entries.map(|entry| (entry.key, entry.value)).collect())
}

/// The number, if the text is one.
fn number(text: &str, offset: usize) -> Result<Option<Value>, Stop> {
    match Number::parse(text) {
        Ok(number) => Ok(Some(Value::number(number))),
        Err(NumberError::Limit) => Err(Stop::too_large(offset)),
        Err(_) => Ok(None),
    }
}

/// Adds a part's weight to the total so far, and refuses to go past the limit.
fn spend(total: &mut usize, weight: usize, offset: usize) -> Result<(), Stop> {
    *total += weight;
    if *total > Value::MAX_WEIGHT { Err(Stop::too_large(offset)) } else { Ok(()) }
}
