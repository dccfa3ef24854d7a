use std::ops::Range;

use tfeach_syntax::{Span, Str};

use crate::decode::Cache;

/// A string that remembers where each piece of it was written: a file, or a rendered template.
#[derive(Debug, Default)]
pub struct Text {
    pub string: Str,
    /// In order of offset. Each reaches to the next.
    pub pieces: Vec<Piece>,
    decoded: Cache,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub offset: u32,
    pub source: Span,
    /// Copied from the source, where the alternative is that an interpolation there produced it.
    pub literal: bool,
}

impl Text {
    /// Whether this is one piece from the start of a file, as `file()` gives it.
    pub fn is_whole_file(&self) -> bool {
        matches!(&self.pieces[..], [piece] if piece.literal && piece.source.start == 0 && piece.source.is_in_file())
    }

    pub fn new(string: Str, pieces: Vec<Piece>) -> Text {
        Text { string, pieces, decoded: Cache::default() }
    }

    pub(crate) fn decoded(&self) -> &Cache {
        &self.decoded
    }

    /// The bytes in `range`, which lies on character boundaries, with their sources.
    pub fn slice(&self, range: Range<usize>) -> Text {
        let (start, end) = (range.start as u32, range.end as u32);
        let first = self.pieces.partition_point(|piece| piece.offset <= start).saturating_sub(1);
        let moved = |piece: &Piece| {
            let cut = if piece.literal { start.saturating_sub(piece.offset) } else { 0 };
            let source = Span { start: (piece.source.start + cut).min(piece.source.end), ..piece.source };
            Piece { offset: piece.offset.saturating_sub(start), source, ..*piece }
        };
        let pieces = self.pieces[first..].iter().take_while(|piece| piece.offset <= end).map(moved).collect();
        Text::new(self.string.get(range).unwrap_or_default().into(), pieces)
    }

    /// Each piece with its text.
    pub fn segments(&self) -> impl Iterator<Item = (&str, &Piece)> {
        let ends = self.pieces.iter().skip(1).map(|piece| piece.offset as usize).chain([self.string.len()]);
        self.pieces
            .iter()
            .zip(ends)
            .filter_map(|(piece, end)| Some((self.string.get(piece.offset as usize..end)?, piece)))
    }

    pub fn piece_at(&self, offset: usize) -> Option<&Piece> {
        let after = self.pieces.partition_point(|piece| piece.offset as usize <= offset);
        self.pieces.get(after.checked_sub(1)?)
    }

    /// Where the bytes `start..end` of the string were written. Escapes and normalisation can shift
    /// the result by a few bytes, so it need not lie on character boundaries.
    pub fn source_of(&self, start: usize, end: usize) -> Span {
        let after = self.pieces.partition_point(|piece| piece.offset as usize <= start);
        let Some(first) = after.checked_sub(1).map(|position| &self.pieces[position]) else { return Span::NONE };
        let is_one_piece = self.pieces.get(after).is_none_or(|next| end <= next.offset as usize);
        let last = if is_one_piece { first } else { self.piece_at(end - 1).unwrap_or(first) };
        let inside = |piece: &Piece, offset: usize| {
            piece.literal.then(|| (piece.source.start + offset as u32 - piece.offset).min(piece.source.end))
        };
        let start = inside(first, start).unwrap_or(first.source.start);
        let end = inside(last, end.max(last.offset as usize)).unwrap_or(last.source.end);
        // A loop's later iterations come from earlier lines.
        let end = if last.source.file == first.source.file && end >= start { end } else { first.source.end };
        Span { file: first.source.file, start, end }
    }
}

/// Splits off the start that can be copied between quotes as it is: printable ASCII, less `"`, `\` and what is special.
pub(crate) fn split_plain(text: &str, is_special: impl Fn(u8) -> bool) -> (&str, &str) {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\') & !is_special(byte);
    // With no early exit, the compiler checks many bytes at a time.
    let is_all_plain = text.bytes().fold(true, |all, byte| all & is_plain(byte));
    text.split_at(if is_all_plain { text.len() } else { text.bytes().take_while(|byte| is_plain(*byte)).count() })
}
