//! YAML documents. Terraform's parser and ours both descend from libyaml, so they accept nearly the same texts.

use std::borrow::Cow;
use std::ops::Range;

use libyaml_safer::{Encoding, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};
use rustc_hash::FxHashMap;
use tfeach_syntax::Str;

use super::yaml_scalar::{CORE_TAGS, Scalar, as_string};
use super::{BYTE_ORDER_MARK, DecodeErrorKind, Document, Entry, Note, Stop, spend};
use crate::Value;
use crate::encode::is_yaml_break;

/// The parser panics if the text ends inside a block scalar or an escape, so the last line gets this
/// line break. Block scalars keep it as it is, which tells it from the breaks that were written.
const ADDED_BREAK: char = '\u{2028}';

pub(super) fn read(document: &mut Document) -> Result<Value, Stop> {
    let string = document.string;
    if let Some(offset) = string.find(is_forbidden) {
        return Err(Stop::syntax(offset, "YAML allows no control characters"));
    }
    if let Some(offset) = tag_before_comma(string) {
        return Err(in_doubt(offset));
    }
    parse(document)
}

fn parse(document: &mut Document) -> Result<Value, Stop> {
    let string = document.string;
    let body = string.strip_prefix(BYTE_ORDER_MARK).unwrap_or(string);
    let input = if body.ends_with(is_yaml_break) { body.to_owned() } else { format!("{body}{ADDED_BREAK}") };
    let mut parser = Parser::new();
    parser.set_input(input.as_bytes());
    parser.set_encoding(Encoding::Utf8);
    let skipped = string.len() - body.len();
    Reader { parser, document, skipped, anchors: FxHashMap::default(), weight: 0, end: 0 }.only_document()
}

fn in_doubt(offset: usize) -> Stop {
    Stop::InDoubt { function: "yamldecode()", offset }
}

fn is_forbidden(c: char) -> bool {
    c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}') || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Finds a tag that runs into a comma, as in `[!!null, a]`, on which the parser panics. Each `!` that may
/// start one is tried as `@`, which is as harmless inside text, and an ordinary error where a tag would start.
fn tag_before_comma(text: &str) -> Option<usize> {
    let in_tag = |c: char| c.is_ascii_alphanumeric() || "-_;/?:@&=+$.%!~*'()<>[]".contains(c);
    let before_tag = |c: char| c.is_whitespace() || "[]{},:?\"'\u{feff}".contains(c);
    let mut trial = Cow::Borrowed(text);
    for (comma, _) in text.match_indices(',') {
        let start = text[..comma].trim_end_matches(in_tag).len();
        for (offset, _) in text[start..comma].match_indices('!') {
            if text[..start + offset].chars().next_back().is_none_or(before_tag) {
                trial.to_mut().replace_range(start + offset..=start + offset, "@");
            }
        }
    }
    let Cow::Owned(trial) = trial else { return None };
    match parse(&mut Document { string: &trial, text: None, notes: Vec::new() }) {
        Err(Stop::Invalid(error)) => {
            Some(error.offset).filter(|&at| trial.as_bytes().get(at) != text.as_bytes().get(at))
        }
        _ => None,
    }
}

struct Event {
    data: EventData,
    range: Range<usize>,
}

#[derive(Default)]
struct Anchor {
    /// How many nodes with this anchor are still being read.
    open: usize,
    value: Option<Value>,
}

/// What surrounds a node.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    in_brackets: bool,
}

struct Reader<'a, 'b> {
    parser: Parser<&'b [u8]>,
    document: &'b mut Document<'a>,
    /// The length of a byte order mark, which the parser is not given.
    skipped: usize,
    anchors: FxHashMap<String, Anchor>,
    weight: usize,
    /// Where the last thing written ends. A block ends there, and not after the comments that follow it.
    end: usize,
}

impl Reader<'_, '_> {
    fn only_document(&mut self) -> Result<Value, Stop> {
        let mut root = None;
        loop {
            let Event { data, range } = self.event()?;
            match data {
                EventData::DocumentStart { .. } if root.is_some() => {
                    let message = "a second YAML document starts here, and only one can be decoded";
                    return Err(Stop::new(DecodeErrorKind::SeveralDocuments, range.start, message));
                }
                EventData::DocumentStart { version_directive: Some(version), .. } if version.minor != 1 => {
                    return Err(Stop::syntax(range.start, "Terraform reads only version 1.1 of YAML"));
                }
                EventData::DocumentStart { .. } => {
                    let first = self.event()?;
                    root = Some(self.node(first, Nesting::default())?);
                }
                EventData::StreamEnd => return root.ok_or_else(|| Stop::syntax(0, "there is no YAML document")),
                _ => {}
            }
        }
    }

    fn offset(&self, index: u64) -> usize {
        (index as usize + self.skipped).min(self.document.string.len())
    }

    fn event(&mut self) -> Result<Event, Stop> {
        let event = self.parser.parse().map_err(|error| self.rejected(&error))?;
        let (start, end) = (self.offset(event.start_mark.index), self.offset(event.end_mark.index));
        let mut data = event.data;
        if let EventData::Scalar { value, .. } = &mut data
            && event.end_mark.index as usize + self.skipped > end
            && value.ends_with(ADDED_BREAK)
        {
            value.pop();
        }
        let length = self.document.string.get(start..end).map_or(0, |written| written.trim_end().len());
        if length > 0 || matches!(data, EventData::Scalar { .. }) {
            self.end = start + length;
        }
        Ok(Event { data, range: start..start + length })
    }

    fn rejected(&self, error: &libyaml_safer::Error) -> Stop {
        let offset = error.problem_mark().map_or(0, |mark| self.offset(mark.index));
        let rest = self.document.string.get(offset..).unwrap_or_default();
        // Terraform accepts `[a:]` and the escape `\'`.
        if error.problem() == "found unexpected ':'" || error.problem().contains("escape") && rest.starts_with("\\'") {
            return in_doubt(offset);
        }
        // A missing colon or closing quote comes to light only further on.
        let noticed_late = error.problem() == "could not find expected ':'" || rest.trim_end().is_empty();
        let offset = error.context_mark().filter(|_| noticed_late).map_or(offset, |mark| self.offset(mark.index));
        if rest.starts_with('\t') && !noticed_late {
            return Stop::syntax(offset, "YAML cannot be indented with tabs");
        }
        let words = [Some(error.problem()), error.context()];
        Stop::syntax(offset, words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }

    fn node(&mut self, event: Event, nesting: Nesting) -> Result<Value, Stop> {
        let start = event.range.start;
        let anchor = match &event.data {
            EventData::Scalar { anchor, .. }
            | EventData::SequenceStart { anchor, .. }
            | EventData::MappingStart { anchor, .. } => anchor.clone(),
            _ => None,
        };
        if let Some(name) = &anchor {
            self.anchors.entry(name.clone()).or_default().open += 1;
        }
        let value = match &event.data {
            EventData::SequenceStart { tag, style, .. } => {
                let inside = self.enter(nesting, *style == SequenceStyle::Flow, tag.as_deref(), "seq", start)?;
                self.sequence(inside)?
            }
            EventData::MappingStart { tag, style, .. } => {
                let inside = self.enter(nesting, *style == MappingStyle::Flow, tag.as_deref(), "map", start)?;
                self.mapping(inside)?
            }
            EventData::Alias { anchor } => self.alias(anchor, nesting, start)?,
            _ => self.scalar(&event, nesting)?,
        };
        if let Some(anchor) = anchor.and_then(|name| self.anchors.get_mut(&name)) {
            *anchor = Anchor { open: anchor.open - 1, value: Some(value.clone()) };
        }
        Ok(value.at(self.document.span(start..self.end.max(start))))
    }

    fn enter(&mut self, outer: Nesting, flow: bool, tag: Option<&str>, own: &str, at: usize) -> Result<Nesting, Stop> {
        if tag.is_some_and(|tag| tag.strip_prefix(CORE_TAGS) != Some(own)) {
            return Err(Stop::syntax(at, "Terraform does not know this YAML tag for a list or mapping"));
        }
        if outer.depth >= Value::MAX_DEPTH {
            return Err(Stop::too_large(at));
        }
        spend(&mut self.weight, 1, at)?;
        Ok(Nesting { depth: outer.depth + 1, in_brackets: flow })
    }

    fn alias(&mut self, name: &str, nesting: Nesting, offset: usize) -> Result<Value, Stop> {
        match self.anchors.get(name) {
            Some(Anchor { open: 0, value: Some(value) }) if nesting.depth + value.depth() > Value::MAX_DEPTH => {
                Err(Stop::too_large(offset))
            }
            Some(Anchor { open: 0, value: Some(value) }) => {
                spend(&mut self.weight, value.weight(), offset).map(|()| value.clone())
            }
            Some(_) => Err(Stop::syntax(offset, "this alias is inside the node that it refers to")),
            None => Err(Stop::syntax(offset, "no anchor of this name comes before the alias")),
        }
    }

    fn scalar(&mut self, event: &Event, nesting: Nesting) -> Result<Value, Stop> {
        let offset = event.range.start;
        let EventData::Scalar { value: text, tag, style, .. } = &event.data else {
            return Err(Stop::syntax(offset, "a key must be text, and cannot be a list, a mapping or an alias"));
        };
        // Terraform's parser ends a plain scalar at the `?` of `[http://host/?query]`.
        if nesting.in_brackets && *style == ScalarStyle::Plain && text.contains('?') {
            return Err(Stop::syntax(offset, "inside brackets or braces, text that holds a `?` needs quotes"));
        }
        if *style == ScalarStyle::DoubleQuoted
            && self.document.string.get(event.range.clone()).is_some_and(escapes_slash)
        {
            return Err(Stop::syntax(offset, "Terraform's YAML has no `\\/` escape; write the slash alone"));
        }
        let value = Scalar { text, tag: tag.as_deref(), style: *style, offset }.resolve()?;
        spend(&mut self.weight, value.weight(), offset)?;
        Ok(value)
    }

    fn sequence(&mut self, nesting: Nesting) -> Result<Value, Stop> {
        let mut items = Vec::new();
        loop {
            match self.event()? {
                Event { data: EventData::SequenceEnd, .. } => return Ok(Value::tuple(items)),
                first => items.push(self.node(first, nesting)?),
            }
        }
    }

    fn mapping(&mut self, nesting: Nesting) -> Result<Value, Stop> {
        let mut entries = Vec::new();
        loop {
            let event = self.event()?;
            if matches!(event.data, EventData::MappingEnd) {
                self.document.sort(&mut entries);
                return Ok(super::object(entries.into_iter()));
            }
            let key = if is_merge(&event.data) { None } else { Some(self.key(&event, nesting)?) };
            let first = self.event()?;
            let value = self.node(first, nesting)?;
            let written = event.range;
            match key {
                Some(key) => {
                    let value = value.at(self.document.span(written.start..self.end));
                    entries.push(Entry { key, value, written, merged: false });
                }
                None => merge(&mut entries, &value, &written)?,
            }
        }
    }

    fn key(&mut self, event: &Event, nesting: Nesting) -> Result<Str, Stop> {
        let Some(key) = as_string(&self.scalar(event, nesting)?).as_str().cloned() else {
            return Err(Stop::syntax(event.range.start, "YAML reads this key as null; quote it to make it text"));
        };
        if let EventData::Scalar { value: written, style: ScalarStyle::Plain, tag: None, .. } = &event.data
            && written.is_ascii()
            && key != **written
        {
            let span = self.document.span(event.range.clone());
            self.document.notes.push(Note::ChangedKey { written: written.into(), key: key.clone(), span });
        }
        Ok(key)
    }
}

/// Terraform merges at `<<` even when it is quoted.
fn is_merge(key: &EventData) -> bool {
    let EventData::Scalar { value, tag, .. } = key else { return false };
    value == "<<" && tag.as_ref().is_none_or(|tag| tag.strip_prefix(CORE_TAGS) == Some("merge"))
}

/// Against YAML's own rule, Terraform lets merged entries replace those that come before them.
fn merge(entries: &mut Vec<Entry>, value: &Value, written: &Range<usize>) -> Result<(), Stop> {
    let Some(fields) = value.as_fields() else {
        return Err(Stop::syntax(written.start, super::MERGES_LIST));
    };
    let entry = |(key, value)| Entry { key, value, written: written.clone(), merged: true };
    entries.extend(fields.iter().cloned().map(entry));
    Ok(())
}

fn escapes_slash(quoted: &str) -> bool {
    quoted.contains("\\/") && quoted.split("\\\\").any(|part| part.contains("\\/"))
}
