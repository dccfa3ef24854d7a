//! CSV. Terraform rejects stray quotes and keeps a byte order mark, and the `csv` crate does neither.

use std::ops::Range;

use tfeach_syntax::Str;

use super::{BYTE_ORDER_MARK, DecodeErrorKind, Document, Note, Stop, spend};
use crate::{AttributeType, Type, Value};
use tfeach_syntax::normalized;

struct Cell {
    text: Str,
    written: Range<usize>,
}

pub(super) fn read(document: &mut Document) -> Result<Value, Stop> {
    let mut reader = Reader { string: document.string, offset: 0 };
    let header = reader.row()?.ok_or_else(|| Stop::syntax(0, "there is no header line to name the columns"))?;
    if let Some(column) = header[0].text.strip_prefix(BYTE_ORDER_MARK) {
        let span = document.span(header[0].written.clone());
        document.notes.push(Note::ByteOrderMark { column: column.into(), span });
    }
    let mut by_name: Vec<usize> = (0..header.len()).collect();
    by_name.sort_by_key(|&column| &header[column].text);
    if let Some(pair) = by_name.windows(2).find(|pair| header[pair[0]].text == header[pair[1]].text) {
        return Err(Stop::syntax(header[pair[1]].written.start, "two columns have the same name"));
    }
    let attribute = |name: &Cell| AttributeType {
        origin: document.span(name.written.clone()),
        ..AttributeType::required(name.text.clone(), Type::String)
    };
    let row_type = Type::object(header.iter().map(attribute).collect());

    let (mut rows, mut weight) = (Vec::new(), 0);
    while let Some(cells) = reader.row()? {
        let written = cells[0].written.start..cells[cells.len() - 1].written.end;
        if cells.len() != header.len() {
            let message = format!("the header has {} columns, but this row has {}", header.len(), cells.len());
            return Err(Stop::syntax(written.start, message));
        }
        let field = |&column: &usize| {
            let Cell { text, written } = &cells[column];
            (header[column].text.clone(), Value::string(text.clone()).at(document.span(written.clone())))
        };
        let row = Value::object_of(row_type.clone(), by_name.iter().map(field).collect());
        spend(&mut weight, row.weight(), written.start)?;
        rows.push(row.at(document.span(written)));
    }
    Ok(Value::list(Type::list(row_type), rows).at(document.span(0..document.string.trim_end().len())))
}

struct Reader<'a> {
    string: &'a str,
    offset: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.string[self.offset..]
    }

    fn skip(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.offset += if found { expected.len() } else { 0 };
        found
    }

    fn skip_line_end(&mut self) -> bool {
        self.skip("\n") || self.skip("\r\n") || self.rest() == "\r" && self.skip("\r")
    }

    /// The next row, which has at least one cell. Empty lines are no rows.
    fn row(&mut self) -> Result<Option<Vec<Cell>>, Stop> {
        while self.skip_line_end() {}
        if self.rest().is_empty() {
            return Ok(None);
        }
        let mut cells = Vec::new();
        loop {
            let start = self.offset;
            let text = if self.skip("\"") { self.quoted(start)? } else { self.bare()? };
            cells.push(Cell { text, written: start..self.offset });
            if self.rest().is_empty() || self.skip_line_end() {
                return Ok(Some(cells));
            }
            if !self.skip(",") {
                return Err(Stop::syntax(self.offset, "a closing quote must be followed by a comma or a line end"));
            }
        }
    }

    fn bare(&mut self) -> Result<Str, Stop> {
        let rest = self.rest();
        let (cell, after) = rest.split_at(rest.find([',', '\n', '"']).unwrap_or(rest.len()));
        if after.starts_with('"') {
            return Err(if self.offset == 0 && cell.chars().eq([BYTE_ORDER_MARK]) {
                Stop::new(DecodeErrorKind::ByteOrderMark, 0, "a byte order mark comes before the first quote")
            } else {
                Stop::syntax(self.offset + cell.len(), "a cell that holds a quote must itself be quoted")
            });
        }
        let cell = if after.starts_with(',') { cell } else { cell.strip_suffix('\r').unwrap_or(cell) };
        self.offset += cell.len();
        Ok(normalized(cell))
    }

    fn quoted(&mut self, opening: usize) -> Result<Str, Stop> {
        loop {
            let length = self.rest().find('"').ok_or_else(|| Stop::syntax(opening, "this quote is never closed"))?;
            self.offset += length + 1;
            if !self.skip("\"") {
                let inside = &self.string[opening + 1..self.offset - 1];
                return Ok(normalized(&inside.replace("\"\"", "\"").replace("\r\n", "\n")));
            }
        }
    }
}
