//! The blanks that `terraform fmt` puts between tokens.

mod file;
mod tokens;

use std::ops::Range;

use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;

pub use self::file::formatted_file;
use self::tokens::{Kind, Token, tokens};

const INDENT: &str = "  ";

#[derive(Clone, Copy)]
enum Gap {
    /// At the start of a line, in levels.
    Indent(usize),
    Spaces(usize),
}

/// A text, with the blanks that belong before each of its tokens.
pub struct Spacing<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// What belongs before each token.
    gaps: Vec<Gap>,
}

/// The whole text with the blanks that `terraform fmt` would give it.
pub fn formatted(text: &str) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (gap, blanks) in Spacing::of(text).corrections(INDENT) {
        result.extend([&text[copied..gap.start], &blanks]);
        copied = gap.end;
    }
    result + &text[copied..]
}

impl<'a> Spacing<'a> {
    pub fn of(text: &'a str) -> Spacing<'a> {
        let tokens = tokens(text);
        let mut layout = Spacing { text, gaps: Vec::with_capacity(tokens.len()), tokens };
        let (mut lines, mut levels) = (Vec::new(), Vec::new());
        for line in layout.tokens.split_inclusive(|token| token.kind.ends_line()) {
            lines.push(layout.gaps.len()..layout.gaps.len() + line.len());
            let level = indent(line, &mut levels);
            layout.gaps.push(if line[0].kind == Kind::LineEnd { Gap::Spaces(0) } else { Gap::Indent(level) });
            layout.gaps.extend((1..line.len()).map(|it| Gap::Spaces(is_spaced(text, &line[..it], &line[it]).into())));
        }
        layout.align(&lines, assignment);
        layout.align(&lines, trailing_comment);
        layout
    }

    /// Brings one token of each line into a column, in each run of lines that have such a token.
    fn align(&mut self, lines: &[Range<usize>], pick: fn(&[Token]) -> Option<usize>) {
        let cell = |line: &Range<usize>| {
            let position = line.start + pick(&self.tokens[line.clone()])?;
            Some((position, (line.start..position).map(|it| self.width(it)).sum::<usize>()))
        };
        let cells: Vec<Option<(usize, usize)>> = lines.iter().map(cell).collect();
        for run in cells.split(Option::is_none) {
            let widest = run.iter().flatten().map(|(_, width)| *width).max().unwrap_or_default();
            for (position, width) in run.iter().flatten() {
                self.gaps[*position] = Gap::Spaces(widest - width + 1);
            }
        }
    }

    /// Of a token and its gap. Terraform counts grapheme clusters.
    fn width(&self, position: usize) -> usize {
        let token = &self.tokens[position];
        let text = &self.text[token.gap.end..token.end];
        let (blank, count) = self.wanted(position, INDENT);
        blank.len() * count + if text.is_ascii() { text.len() } else { text.graphemes(true).count() }
    }

    /// A text, and how many times it is repeated.
    fn wanted<'u>(&self, position: usize, unit: &'u str) -> (&'u str, usize) {
        match self.gaps[position] {
            Gap::Indent(level) => (unit, level),
            Gap::Spaces(count) => (" ", count),
        }
    }

    fn blanks(&self, position: usize) -> &'a str {
        &self.text[self.tokens[position].gap.clone()]
    }

    /// Each gap that is not as it should be, with the blanks that belong there. `unit` is one level of indentation.
    pub fn corrections(&self, unit: &str) -> impl Iterator<Item = (Range<usize>, String)> {
        (0..self.tokens.len()).filter_map(move |position| {
            let ((blank, count), blanks) = (self.wanted(position, unit), self.blanks(position).as_bytes());
            let is_regular =
                blanks.len() == blank.len() * count && blanks.chunks(blank.len()).all(|it| it == blank.as_bytes());
            (!is_regular).then(|| (self.tokens[position].gap.clone(), blank.repeat(count)))
        })
    }

    /// What most lines of the first level are indented with, so that new lines fit into a file that uses tabs.
    pub fn indent_unit(&self) -> &'a str {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        let first_level = (0..self.gaps.len()).filter(|it| matches!(self.gaps[*it], Gap::Indent(1)));
        first_level.for_each(|position| *counts.entry(self.blanks(position)).or_default() += 1);
        let units = counts.into_iter().filter(|(unit, _)| !unit.is_empty());
        units.max_by_key(|(unit, count)| (*count, *unit == INDENT, *unit)).map_or(INDENT, |(unit, _)| unit)
    }
}

/// The level of a line. However many brackets a line leaves open, they make one level; `levels` holds their numbers.
fn indent(line: &[Token], levels: &mut Vec<isize>) -> usize {
    // Terraform stops counting at a heredoc, even if one of its interpolations goes on in the next line.
    let heredoc = line.iter().position(|token| token.kind == Kind::OpenHeredoc).filter(|_| assignment(line).is_none());
    let mut balance = nesting(&line[..heredoc.unwrap_or(line.len())]);
    if balance > 0 {
        levels.push(balance);
        return levels.len() - 1;
    }
    while balance < 0
        && let Some(open) = levels.pop()
    {
        balance += open;
        levels.extend((balance > 0).then_some(balance));
    }
    levels.len()
}

fn nesting(tokens: &[Token]) -> isize {
    tokens.iter().map(|token| token.kind.nesting()).sum()
}

/// The first `=` of a line, if the value ends on that line.
fn assignment(line: &[Token]) -> Option<usize> {
    let position = line.iter().position(|token| token.kind == Kind::Assign)?;
    (position > 0 && nesting(&line[position..]) == 0).then_some(position)
}

fn trailing_comment(line: &[Token]) -> Option<usize> {
    (line.len() > 1 && line.last()?.kind == Kind::LineComment).then(|| line.len() - 1)
}

/// Whether a space goes between the tokens so far in a line and the next.
fn is_spaced(text: &str, so_far: &[Token], next: &Token) -> bool {
    use Kind::*;
    let [earlier @ .., last] = so_far else { return false };
    let earlier = earlier.last().map(|token| token.kind);
    match (last.kind, next.kind) {
        (Joint | OpenQuote | OpenHeredoc | Text, _) | (_, LineEnd | Joint | Comma | Ellipsis | Text | CloseString) => {
            false
        }
        (Word, Open(b'(')) | (CloseMarker, OpenMarker) | (Open(b'{'), Close(b'}')) | (Not, _) => false,
        (Comma, _) => true,
        // `for x in [1]` against `list[1]`.
        (Word, Open(b'[')) => earlier == Some(Word) && &text[last.gap.end..last.end] == "in",
        (Number | Close(_) | CloseMarker, Open(b'[')) => false,
        // `a - 1` against `-1`.
        (Minus, _) => !matches!(earlier, None | Some(Open(_) | Assign | Comma | Minus | Not | Operator)),
        (Open(b'{'), _) | (_, Close(b'}')) | (OpenMarker, Open(b'{')) | (Close(b'}'), CloseMarker) => true,
        (last, next) => last.nesting() <= 0 && next.nesting() >= 0,
    }
}
