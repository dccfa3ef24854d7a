//! Strict JSON.

use std::borrow::Cow;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};

use super::{BYTE_ORDER_MARK, DecodeErrorKind, Document, Entry, Stop, number, spend};
use crate::{Type, Value};
use tfeach_syntax::{copied, nfc, normalized};

const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn read(document: &mut Document) -> Result<Value, Stop> {
    let string = document.string;
    if string.starts_with(BYTE_ORDER_MARK) {
        return Err(Stop::new(DecodeErrorKind::ByteOrderMark, 0, "JSON cannot start with a byte order mark"));
    }
    let may_have_odd_space =
        string.bytes().fold(false, |any, byte| any | (byte >= 0x80) | (byte == 0x0B) | (byte == 0x0C));
    let scanner = Scanner::new(string, &STRICT);
    let mut reader = Reader { scanner, document, weight: 0, may_have_odd_space, entries: Vec::new() };
    let first = reader.token()?;
    let value = reader.value(first, reader.scanner.token_start(), 0)?;
    let rest = string[reader.scanner.token_end()..].trim_start_matches(WHITESPACE);
    let offset = string.len() - rest.len();
    match rest.chars().next() {
        // Terraform stops reading at a closing bracket that is left over.
        None | Some(']' | '}') => Ok(value),
        Some('{' | '[') => {
            Err(Stop::new(DecodeErrorKind::SeveralDocuments, offset, "a second JSON document starts here"))
        }
        Some(_) => Err(Stop::syntax(offset, "there is more text after the JSON value")),
    }
}

struct Reader<'a, 'b> {
    scanner: Scanner<'a>,
    document: &'b mut Document<'a>,
    weight: usize,
    may_have_odd_space: bool,
    /// Those of all the objects that are open.
    entries: Vec<Entry>,
}

impl<'a> Reader<'a, '_> {
    fn token(&mut self) -> Result<Token<'a>, Stop> {
        let (string, previous) = (self.document.string, self.scanner.token_end());
        let expected = || string.len() - string[previous..].trim_start_matches(WHITESPACE).len();
        match self.scanner.scan().map_err(|error| rejected(&error))? {
            // The scanner passes over more kinds of space than JSON has.
            Some(_) if self.may_have_odd_space && self.scanner.token_start() != expected() => {
                Err(Stop::syntax(expected(), "this kind of space is not allowed in JSON"))
            }
            Some(Token::CommentLine(_) | Token::CommentBlock(_)) => Err(self.wrong("JSON has no comments")),
            Some(token) => Ok(token),
            None => Err(Stop::syntax(previous, "the JSON ends too soon")),
        }
    }

    fn wrong(&self, message: &str) -> Stop {
        Stop::syntax(self.scanner.token_start(), message)
    }

    /// The value's origin starts at `from`, so that it can take in a key.
    fn value(&mut self, first: Token, from: usize, depth: usize) -> Result<Value, Stop> {
        let start = self.scanner.token_start();
        let value = match first {
            Token::OpenBrace | Token::OpenBracket if depth >= Value::MAX_DEPTH => return Err(Stop::too_large(start)),
            Token::OpenBrace => self.object(depth + 1)?,
            Token::OpenBracket => self.array(depth + 1)?,
            Token::String(text) => Value::string(normalized(&text)),
            Token::Number(text) => number(text, start)?.ok_or_else(|| self.wrong("this number is out of range"))?,
            Token::Boolean(value) => Value::bool(value),
            Token::Null => Value::null(Type::Dynamic),
            _ => return Err(self.wrong("a JSON value must come here; text needs double quotes")),
        };
        spend(&mut self.weight, if value.depth() == 0 { value.weight() } else { 1 }, start)?;
        Ok(value.at(self.document.span(from..self.scanner.token_end())))
    }

    /// The first token of a container's next member, if it has one more.
    fn member(&mut self, close: &Token, is_first: bool) -> Result<Option<Token<'a>>, Stop> {
        let token = self.token()?;
        if token == *close {
            return Ok(None);
        }
        if is_first {
            return Ok(Some(token));
        }
        if token != Token::Comma {
            return Err(self.wrong(&format!("a comma or `{}` must come here", close.as_str())));
        }
        let comma = self.scanner.token_start();
        let token = self.token()?;
        if token == *close {
            return Err(Stop::new(DecodeErrorKind::TrailingComma, comma, "JSON allows no comma after the last item"));
        }
        Ok(Some(token))
    }

    fn array(&mut self, depth: usize) -> Result<Value, Stop> {
        let mut items = Vec::new();
        while let Some(first) = self.member(&Token::CloseBracket, items.is_empty())? {
            items.push(self.value(first, self.scanner.token_start(), depth)?);
        }
        Ok(Value::tuple(items))
    }

    fn object(&mut self, depth: usize) -> Result<Value, Stop> {
        let outer = self.entries.len();
        while let Some(token) = self.member(&Token::CloseBrace, self.entries.len() == outer)? {
            let Token::String(key) = token else { return Err(self.wrong("a key in double quotes must come here")) };
            let written = self.scanner.token_start()..self.scanner.token_end();
            if matches!(nfc(&key), Cow::Owned(_)) {
                return Err(self.wrong("Terraform cannot decode a key whose escapes spell a decomposed character"));
            }
            if self.token()? != Token::Colon {
                return Err(self.wrong("a colon must follow the key"));
            }
            let first = self.token()?;
            let value = self.value(first, written.start, depth)?;
            self.entries.push(Entry { key: copied(&key), value, written, merged: false });
        }
        let entries = &mut self.entries[outer..];
        self.document.sort(entries);
        match entries.windows(2).find(|pair| pair[0].key == pair[1].key && pair[0].value.ty() != pair[1].value.ty()) {
            Some(pair) => Err(Stop::syntax(pair[1].written.start, "this key is repeated with a value of another type")),
            None => Ok(super::object(self.entries.drain(outer..))),
        }
    }
}

fn rejected(error: &ParseError) -> Stop {
    let offset = error.range().start;
    let message = match error.kind() {
        // Terraform reads half a surrogate pair as U+FFFD.
        ParseErrorKind::String(ParseStringErrorKind::InvalidUnicodeEscapeSequence(_)) => {
            return Stop::InDoubt { function: "jsondecode()", offset };
        }
        ParseErrorKind::String(ParseStringErrorKind::UnterminatedStringLiteral) => "this string is never closed",
        ParseErrorKind::String(ParseStringErrorKind::UnexpectedControlCharacter) => {
            "a line break or control character in a JSON string must be escaped"
        }
        ParseErrorKind::String(_) => "JSON has no such escape",
        ParseErrorKind::SingleQuotedStringsNotAllowed => "JSON strings need double quotes",
        _ => "this is not a JSON value",
    };
    Stop::syntax(offset, message)
}
