//! Between byte offsets and lines.

use std::ops::Range;

/// The lines of a text. As in LSP, a line ends at `\n`, `\r\n` or a lone `\r`.
/// Lines count from zero, and columns are bytes from the start of the line.
#[derive(Clone, Debug)]
pub struct LineIndex {
    /// Each line without its line end. There is always one.
    lines: Box<[Range<u32>]>,
}

impl LineIndex {
    pub fn new(text: &str) -> LineIndex {
        let bytes = text.as_bytes();
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            if end >= start {
                lines.push(start as u32..end as u32);
                start = end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
            }
        }
        lines.push(start as u32..bytes.len() as u32);
        LineIndex { lines: lines.into() }
    }

    /// Counts the empty line after a final line end.
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The line that holds `offset`, or the last line if the offset is past the text.
    pub fn line(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start as usize <= offset) - 1
    }

    /// The line and column of `offset`. The column stops at the end of the line.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line(offset);
        let range = self.line_range(line);
        (line, offset.min(range.end) - range.start)
    }

    /// The offset of a line and column. A column past the end of the line means its end.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let range = self.line_range(line);
        range.start + column.min(range.len())
    }

    /// The bytes of a line, without its line end. A line past the last is empty, at the end of the text.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let text_end = self.lines.last().map_or(0, |last| last.end);
        let range = self.lines.get(line).cloned().unwrap_or(text_end..text_end);
        range.start as usize..range.end as usize
    }
}
