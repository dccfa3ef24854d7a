//! A template as a flat list of pieces, and the step from there to a tree.
//!
//! Strip markers and heredoc indentation act on neighbours in the text, whatever directive they are in.

use std::ops::Range;

use crate::cursor::Parser;
use crate::text::normalized;
use crate::{ForDirective, IfDirective, Marker, Part, Span, Str};

pub(crate) enum Piece {
    /// Unquoted text, up to and including a line end.
    Line(Range<usize>),
    /// Quoted text, already unescaped, or an interpolation.
    Part(Part),
    If(Box<IfDirective>),
    For(Box<ForDirective>),
    Else(Marker),
    /// Ends the innermost directive. Every directive has one, with no marker if the text lacks it.
    Close(Option<Marker>),
}

impl Piece {
    /// Applies a `~}` that stands before this piece.
    pub fn strip_start(&mut self, source: &str) {
        match self {
            Piece::Line(line) => line.start = line.end - source[line.clone()].trim_start().len(),
            Piece::Part(Part::Literal { text, .. }) => *text = text.trim_start().into(),
            _ => {}
        }
    }

    /// Applies a `${~` or `%{~` that stands after this piece.
    pub fn strip_end(&mut self, source: &str) {
        match self {
            Piece::Line(line) => {
                let text = &source[line.clone()];
                line.end = line.start
                    + match text.as_bytes() {
                        // Terraform cuts such a line before its line end, and strips only the last cut.
                        [.., b'$' | b'%', b' ' | b'\t' | b'\r', b'\n'] => text.len() - 1,
                        [.., b'$' | b'%', b' ' | b'\t', b'\r', b'\n'] => text.len() - 2,
                        _ => text.trim_end().len(),
                    };
            }
            Piece::Part(Part::Literal { text, .. }) => *text = text.trim_end().into(),
            _ => {}
        }
    }
}

/// Removes the indentation that the lines of a `<<-` heredoc share. Terraform does this after strip markers,
/// so a line whose line end before it was stripped neither counts nor changes. Nor does a blank line.
pub(crate) fn remove_indentation(pieces: &mut [Piece], source: &str) {
    let mut shared = usize::MAX;
    each_line_start(pieces, source, |piece| {
        shared = shared.min(match piece {
            Piece::Line(line) => source[line.clone()].chars().take_while(|next| next.is_whitespace()).count(),
            _ => 0,
        });
    });
    each_line_start(pieces, source, |piece| {
        if let Piece::Line(line) = piece {
            line.start += source[line.clone()].chars().take(shared).map(char::len_utf8).sum::<usize>();
        }
    });
}

fn each_line_start(pieces: &mut [Piece], source: &str, mut visit: impl FnMut(&mut Piece)) {
    let mut starts_line = true;
    for piece in pieces {
        let text = if let Piece::Line(line) = piece { &source[line.clone()] } else { "" };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim_start().is_empty()) {
            visit(piece);
        }
        starts_line = ends_line;
    }
}

impl Parser<'_> {
    /// Takes the pieces from `mark` on off the stack, and nests them.
    pub fn assemble(&mut self, mark: usize) -> Vec<Part> {
        let mut pieces = std::mem::take(&mut self.pieces);
        let mut parts = Vec::with_capacity(pieces.len() - mark);
        // Each open directive, with the number of parts that stand before its own.
        let mut open: Vec<(Part, usize)> = Vec::new();
        for piece in pieces.drain(mark..) {
            match piece {
                Piece::Line(line) if line.is_empty() => {}
                Piece::Line(line) => parts.push(literal(&self.text[line.clone()], self.span(line.start, line.end))),
                Piece::Part(Part::Literal { text, .. }) if text.is_empty() => {}
                Piece::Part(part) => parts.push(part),
                Piece::If(directive) => open.push((Part::If(directive), parts.len())),
                Piece::For(directive) => open.push((Part::For(directive), parts.len())),
                Piece::Else(marker) => {
                    if let Some((Part::If(directive), before)) = open.last_mut() {
                        directive.then = parts.split_off(*before);
                        directive.else_marker = Some(marker);
                    }
                }
                Piece::Close(marker) => {
                    if let Some((mut directive, before)) = open.pop() {
                        fill(&mut directive, parts.split_off(before), marker);
                        parts.push(directive);
                    }
                }
            }
        }
        self.pieces = pieces;
        parts.shrink_to_fit();
        parts
    }
}

fn fill(directive: &mut Part, inside: Vec<Part>, close: Option<Marker>) {
    match directive {
        Part::If(it) if it.else_marker.is_some() => (it.otherwise, it.close) = (inside, close),
        Part::If(it) => (it.then, it.close) = (inside, close),
        Part::For(it) => (it.body, it.close) = (inside, close),
        Part::Literal { .. } | Part::Interpolation { .. } => {}
    }
}

fn literal(written: &str, span: Span) -> Part {
    let has_escape = memchr::memchr_iter(b'{', written.as_bytes())
        .any(|brace| written[..brace].ends_with("$$") || written[..brace].ends_with("%%"));
    let text: Str = match has_escape {
        true => normalized(&written.replace("$${", "${").replace("%%{", "%{")),
        false => normalized(written),
    };
    Part::Literal { text, span }
}
