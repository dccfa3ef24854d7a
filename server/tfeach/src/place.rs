//! From byte offsets to lines, for both the terminal and the editor.

use std::ops::Range;

use tfeach_eval::Source;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file as people see it, which is usually without its byte order mark.
#[derive(Clone, Copy)]
pub struct Visible<'a> {
    source: &'a Source,
    start: usize,
}

impl<'a> Visible<'a> {
    pub fn of(source: &'a Source) -> Visible<'a> {
        Visible { source, start: if source.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 } }
    }

    pub fn with_mark(source: &'a Source) -> Visible<'a> {
        Visible { source, start: 0 }
    }

    /// The bytes of a line, counted from zero, without its line end.
    pub fn line_range(self, line: usize) -> Range<usize> {
        let range = self.source.lines().line_range(line);
        range.start.max(self.start)..range.end
    }

    /// The line that holds an offset, and the bytes of that line before it.
    /// An offset that is on no visible character moves to the nearest one.
    pub fn locate(self, offset: usize) -> (usize, Range<usize>) {
        let line = self.source.lines().line(offset);
        let range = self.line_range(line);
        (line, range.start..self.source.text.floor_char_boundary(offset.clamp(range.start, range.end)))
    }
}
