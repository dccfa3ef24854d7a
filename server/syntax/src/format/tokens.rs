//! The tokens of native syntax, told apart only as far as layout needs. Any text can be read.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// `(`, `[` or `{`.
    Open(u8),
    Close(u8),
    /// `${` or `%{`.
    OpenMarker,
    CloseMarker,
    OpenQuote,
    OpenHeredoc,
    /// The literal text of a string or heredoc.
    Text,
    CloseString,
    Assign,
    Comma,
    /// `.` or `::`.
    Joint,
    Ellipsis,
    Minus,
    Not,
    Operator,
    /// `=>`, and whatever has no place in the language.
    Other,
    BlockComment,
    /// With its line end.
    LineComment,
    LineEnd,
}

pub(super) struct Token {
    pub kind: Kind,
    /// The blanks before the token, which starts where they end.
    pub gap: Range<usize>,
    pub end: usize,
}

impl Kind {
    /// How the token changes the number of open brackets.
    pub fn nesting(self) -> isize {
        match self {
            Kind::Open(_) | Kind::OpenMarker => 1,
            Kind::Close(_) | Kind::CloseMarker => -1,
            _ => 0,
        }
    }

    pub fn ends_line(self) -> bool {
        matches!(self, Kind::LineEnd | Kind::LineComment)
    }
}

enum Within<'a> {
    Braces,
    Marker,
    Quotes,
    Heredoc(&'a str),
}

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let mut at = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let (mut tokens, mut within) = (Vec::with_capacity(text.len() / 6), Vec::new());
    while at < text.len() {
        let rest = &text[at..];
        let (blanks, (kind, length)) = match within.last() {
            Some(Within::Quotes) => (0, in_quotes(rest)),
            Some(Within::Heredoc(name)) => (0, in_heredoc(rest, name, text[..at].ends_with('\n'))),
            inner => {
                let code = rest.trim_start_matches([' ', '\t']);
                (rest.len() - code.len(), in_code(code, matches!(inner, Some(Within::Marker))))
            }
        };
        let start = at + blanks;
        match kind {
            Kind::Open(b'{') => within.push(Within::Braces),
            Kind::OpenMarker => within.push(Within::Marker),
            Kind::OpenQuote => within.push(Within::Quotes),
            Kind::OpenHeredoc => within.push(Within::Heredoc(heredoc_name(&text[start..start + length]))),
            Kind::Close(b'}') | Kind::CloseMarker | Kind::CloseString => drop(within.pop()),
            _ => {}
        }
        tokens.push(Token { kind, gap: at..start, end: start + length });
        at = start + length;
    }
    tokens
}

fn in_code(code: &str, in_marker: bool) -> (Kind, usize) {
    match code.as_bytes() {
        [] => (Kind::LineEnd, 0),
        [b'\n', ..] => (Kind::LineEnd, 1),
        [b'\r', b'\n', ..] => (Kind::LineEnd, 2),
        [b'#', ..] | [b'/', b'/', ..] => (Kind::LineComment, first_line(code).len()),
        [b'/', b'*', ..] => (Kind::BlockComment, code[2..].find("*/").map_or(code.len(), |length| length + 4)),
        [b'"', ..] => (Kind::OpenQuote, 1),
        [b'<', b'<', ..] if crate::is_identifier(heredoc_name(first_line(code))) => {
            (Kind::OpenHeredoc, first_line(code).len())
        }
        [b'}', ..] if in_marker => (Kind::CloseMarker, 1),
        [b'~', b'}', ..] if in_marker => (Kind::CloseMarker, 2),
        [bracket @ (b'(' | b'[' | b'{'), ..] => (Kind::Open(*bracket), 1),
        [bracket @ (b')' | b']' | b'}'), ..] => (Kind::Close(*bracket), 1),
        [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
        [b'.', ..] => (Kind::Joint, 1),
        [b':', b':', ..] => (Kind::Joint, 2),
        [b'=', b'>', ..] => (Kind::Other, 2),
        [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => (Kind::Operator, 2),
        [b'=', ..] => (Kind::Assign, 1),
        [b',', ..] => (Kind::Comma, 1),
        [b'-', ..] => (Kind::Minus, 1),
        [b'!', ..] => (Kind::Not, 1),
        [b'+' | b'*' | b'/' | b'%' | b'<' | b'>' | b'?' | b':', ..] => (Kind::Operator, 1),
        digits @ [b'0'..=b'9', ..] => (Kind::Number, number_length(digits)),
        word => {
            match word.iter().take_while(|it| it.is_ascii_alphanumeric() || matches!(it, b'_' | b'-' | 128..)).count() {
                0 => (Kind::Other, 1),
                length => (Kind::Word, length),
            }
        }
    }
}

/// A fraction is left to be a number of its own, since a dot has no blanks around it either way.
fn number_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b'0'..=b'9', ..] => 1,
            [b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return length,
        };
    }
}

fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

fn heredoc_name(opener: &str) -> &str {
    opener.trim_start_matches(['<', '-']).trim_end_matches(['\r', '\n'])
}

fn in_quotes(rest: &str) -> (Kind, usize) {
    match rest.as_bytes() {
        [b'"', ..] => (Kind::CloseString, 1),
        // A string that is left open ends with its line.
        [b'\n', ..] | [b'\r', b'\n', ..] => (Kind::CloseString, 0),
        bytes => literal_or_marker(bytes, true),
    }
}

fn in_heredoc(rest: &str, name: &str, starts_line: bool) -> (Kind, usize) {
    if starts_line && first_line(rest).trim() == name {
        return (Kind::CloseString, first_line(rest).trim_end_matches(['\r', '\n']).len());
    }
    literal_or_marker(rest.as_bytes(), false)
}

fn literal_or_marker(bytes: &[u8], is_quoted: bool) -> (Kind, usize) {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b'$' | b'%', b'{', b'~', ..] if length == 0 => return (Kind::OpenMarker, 3),
            [b'$' | b'%', b'{', ..] if length == 0 => return (Kind::OpenMarker, 2),
            [] | [b'$' | b'%', b'{', ..] => return (Kind::Text, length),
            [b'"' | b'\n', ..] | [b'\r', b'\n', ..] if is_quoted => return (Kind::Text, length),
            [b'\n', ..] => return (Kind::Text, length + 1),
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            [b'\\', b'"' | b'\\', ..] if is_quoted => 2,
            _ => 1,
        };
    }
}
