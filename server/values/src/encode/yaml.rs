//! Block-style YAML with every string quoted or literal. No library folds lines and escapes emoji as Terraform does.

use super::{Unwritable, check_length};
use crate::{Data, Value};

/// A quoted string is folded at the first space past this column.
const FOLD_COLUMN: usize = 80;
/// A key of more bytes than this is written after `?`, on a line of its own.
const LONGEST_SIMPLE_KEY: usize = 128;
const INDENT: usize = 2;

/// Marks are ignored.
pub(crate) fn yaml(value: &Value) -> Result<String, Unwritable> {
    let mut writer = Writer { out: String::new(), column: 0, at_line_start: true };
    writer.node(value, if value.kind().is_collection() { 0 } else { INDENT })?;
    writer.line(0);
    if matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_)) {
        writer.out.push_str("...\n");
    }
    Ok(writer.out)
}

pub(crate) fn is_yaml_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

struct Writer {
    out: String,
    column: usize,
    /// The line holds only indentation and indicators so far, so a nested block may start on it.
    at_line_start: bool,
}

impl Writer {
    /// `indent` is the column of the node's entries, or of a string's further lines.
    fn node(&mut self, value: &Value, indent: usize) -> Result<(), Unwritable> {
        match value.data() {
            Data::Unknown(_) => return Err(Unwritable::Unknown),
            Data::Null(_) => self.word("null"),
            Data::Bool(value) => self.word(&value.to_string()),
            Data::Number(number) => self.word(&number.to_string()),
            Data::String(string) => self.string(string, indent),
            Data::Text(text) => self.string(&text.string, indent),
            Data::List(items) | Data::Set(items) | Data::Tuple(items) if items.is_empty() => self.word("[]"),
            Data::Map(fields) | Data::Object(fields) if fields.is_empty() => self.word("{}"),
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => {
                for item in items.iter() {
                    self.indicator('-', indent);
                    self.node(item, indent + INDENT)?;
                }
            }
            Data::Map(fields) | Data::Object(fields) => {
                for (key, value) in fields.iter() {
                    self.entry(key, value, indent)?;
                }
            }
        }
        check_length(&self.out)
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) -> Result<(), Unwritable> {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains(is_yaml_break) {
            self.indicator('?', indent);
            self.string(key, indent + INDENT);
            self.indicator(':', indent);
            return self.node(value, indent + INDENT);
        }
        self.line(indent);
        self.quoted(key, None);
        self.push(':');
        self.node(value, if value.as_items().is_some() { indent } else { indent + INDENT })
    }

    fn string(&mut self, text: &str, indent: usize) {
        let has_trailing_space = text.split(is_yaml_break).any(|line| line.ends_with(' '));
        if text.contains('\n') && !has_trailing_space && text.chars().all(is_printable) {
            self.literal(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.word(if text.starts_with(|c| c == ' ' || is_yaml_break(c)) { "|2" } else { "|" });
        match text.strip_suffix(is_yaml_break) {
            None => self.push('-'),
            Some(rest) if rest.is_empty() || rest.ends_with(is_yaml_break) => self.push('+'),
            Some(_) => {}
        }
        for c in "\n".chars().chain(text.chars()) {
            if is_yaml_break(c) {
                self.out.push(c);
                (self.column, self.at_line_start) = (0, true);
                continue;
            }
            if self.at_line_start {
                self.line(indent);
            }
            self.push(c);
        }
    }

    /// `fold` is the indent of further lines, if there may be any.
    fn quoted(&mut self, text: &str, fold: Option<usize>) {
        // Terraform escapes the whole of a string that starts with a byte order mark.
        let escapes_all = text.starts_with('\u{feff}');
        self.word("\"");
        for (offset, c) in text.char_indices() {
            let (before, after) = (&text[..offset], &text[offset + c.len_utf8()..]);
            let may_fold = c == ' ' && self.column > FOLD_COLUMN && !before.is_empty() && !after.is_empty();
            if escapes_all || !is_printable(c) || is_yaml_break(c) || matches!(c, '"' | '\\') {
                escape(c).chars().for_each(|c| self.push(c));
            } else if let Some(indent) = fold.filter(|_| may_fold && !before.ends_with(' ')) {
                self.line(indent);
                if after.starts_with(' ') {
                    self.push('\\');
                }
            } else {
                self.push(c);
            }
        }
        self.push('"');
    }

    /// Moves to a column, on a new line unless this one is still free.
    fn line(&mut self, indent: usize) {
        if !self.at_line_start || self.column > indent {
            self.out.push('\n');
            self.column = 0;
        }
        // Past the limit the text is thrown away, and indentation is what could multiply it.
        if check_length(&self.out).is_ok() {
            self.out.extend(std::iter::repeat_n(' ', indent - self.column));
        }
        (self.column, self.at_line_start) = (indent, true);
    }

    fn indicator(&mut self, indicator: char, indent: usize) {
        self.line(indent);
        self.push(indicator);
        self.at_line_start = true;
    }

    fn word(&mut self, word: &str) {
        if self.column > 0 && !self.out.ends_with(' ') {
            self.push(' ');
        }
        word.chars().for_each(|c| self.push(c));
    }

    fn push(&mut self, c: char) {
        self.out.push(c);
        (self.column, self.at_line_start) = (self.column + 1, false);
    }
}

fn escape(c: char) -> String {
    const NAMED: &str = "\0\u{7}\u{8}\t\n\u{b}\u{c}\r\u{1b}\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const NAMES: &str = "0abtnvfre\"\\N_LP";
    match (NAMED.chars().zip(NAMES.chars()).find(|pair| pair.0 == c), u32::from(c)) {
        (Some((_, name)), _) => format!("\\{name}"),
        (None, code @ ..=0xff) => format!("\\x{code:02X}"),
        (None, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (None, code) => format!("\\U{code:08X}"),
    }
}
